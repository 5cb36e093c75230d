// Package aim writes the statements, on the old schema, that the search builds its states for.
// They lead it to the rows that a migration's steps read and that its new constraints refuse.
package aim

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// alikeSteps is how many steps are aimed at among those that differ only in their constants.
const alikeSteps = 4

// shapes counts statements by their words.
type shapes map[string]int

// admits reports whether a statement is among the first of its shape.
func (s shapes) admits(sql string) bool {
	names, _ := syntax.Words(sql)
	shape := strings.Join(names, " ")
	s[shape]++
	return s[shape] <= alikeSteps
}

// Statements lists the aims. Used are the tables that need rows, and changed those of them whose every value matters.
func Statements(before *schema.Schema, t *trace.Trace, used, changed []*schema.Table, breaches []Breach) (aims []string) {
	for _, table := range used {
		if slices.Contains(changed, table) {
			aims = append(aims, "SELECT * FROM "+schema.Quote(table.Name))
		} else {
			aims = append(aims, "SELECT 1 FROM "+schema.Quote(table.Name))
		}
	}
	for _, table := range changed {
		for _, key := range table.ForeignKeys {
			if slices.Contains(changed, key.Parent) {
				aims = append(aims, family(key))
			}
		}
		for _, c := range t.Table(table).Columns {
			aims = slices.Concat(aims, awkward(c), shared(c))
		}
	}
	seen := shapes{}
	for _, sql := range t.Restated {
		if seen.admits(sql) {
			aims = append(aims, sql)
			if q, err := syntax.Parse(sql, before); err == nil {
				aims = append(aims, unescaped(q)...)
			}
		}
	}
	for _, b := range breaches {
		aims = append(aims, b.Aims...)
	}
	return aims
}

// family asks for a child with its parent.
func family(key *schema.ForeignKey) string {
	var terms []string
	for i, c := range key.Columns {
		terms = append(terms, "child."+schema.Quote(c.Name)+" = parent."+schema.Quote(key.ParentColumns[i].Name))
	}
	return "SELECT 1 FROM " + schema.Quote(key.Child.Name) + " AS child JOIN " +
		schema.Quote(key.Parent.Name) + " AS parent ON " + strings.Join(terms, " AND ")
}

// shared asks, of a column that moves to another table, for two rows with one value and a third with another.
// Only then does it show whether the new table still says which row had which.
func shared(c *trace.Column) []string {
	if c.Old.Table.IsKey(c.Old) || !c.Leaves() {
		return nil
	}
	table, name := schema.Quote(c.Old.Table.Name), schema.Quote(c.Old.Name)
	return []string{"SELECT 1 FROM " + table + " AS a, " + table + " AS b, " + table + " AS c WHERE a." + name + " = b." + name +
		" AND c." + name + " <> a." + name + " GROUP BY a." + name + " HAVING count(*) > 3"}
}
