package aim

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// This file writes what a migration takes for granted of single rows that it names by their keys.

// Seeded says that the rows are there which the steps look up by a constant key, or point a new table's foreign key at.
// An earlier migration may well have added them.
func Seeded(before *schema.Schema, t *trace.Trace, script migration.Script) (premises []assume.Assumption) {
	wanted := map[*schema.Column][]string{}
	want := func(key *schema.Column, constant string) {
		if key != nil && key.Table.IsKey(key) && !slices.Contains(wanted[key], constant) {
			wanted[key] = append(wanted[key], constant)
		}
	}
	for _, sql := range t.Restated {
		eachLookup(before, sql, want)
	}
	eachConstantReference(t.After.Schema, script, func(parent *schema.Column, constant string) {
		if old := before.Table(parent.Table.Name); old != nil {
			want(old.Column(parent.Name), constant)
		}
	})
	for _, table := range before.Tables {
		var missing []string
		for _, c := range table.Columns {
			for _, constant := range wanted[c] {
				missing = append(missing, "NOT EXISTS (SELECT 1 FROM "+syntax.Name(table.Name)+" WHERE "+syntax.Name(c.Name)+" = "+constant+")")
			}
		}
		if len(missing) > 0 {
			premises = append(premises, assume.Assumption{Kind: assume.NoRows, SQL: "SELECT 1 WHERE " + strings.Join(missing, " OR ")})
		}
	}
	return premises
}

// eachLookup visits the columns that a statement compares with a constant, in tables that it does not write to.
func eachLookup(s *schema.Schema, sql string, visit func(c *schema.Column, constant string)) {
	q, err := syntax.Parse(sql, s)
	if err != nil {
		return
	}
	for _, e := range q.Exprs {
		if e.Op == "=" && e.Args[1].Kind == syntax.Literal && (len(q.Writes) == 0 || e.Args[0].Source != q.Writes[0].Target) {
			visit(e.Args[0].Column, e.Args[1].Value.SQL())
		}
	}
}

// eachConstantReference visits the constants that steps put in foreign keys of the new schema, each with the column that it refers to.
func eachConstantReference(after *schema.Schema, script migration.Script, visit func(parent *schema.Column, constant string)) {
	refer := func(c *schema.Column, constant string) {
		for _, key := range c.Table.ForeignKeys {
			if key.Sound && slices.Equal(key.Columns, []*schema.Column{c}) && constant != "" && !strings.EqualFold(constant, "NULL") {
				visit(key.ParentColumns[0], constant)
			}
		}
	}
	for _, step := range script.Steps {
		change := syntax.ChangeOf(step.SQL)
		if table := after.Table(change.Table); change.Kind == syntax.AddColumn && table != nil && table.Column(change.Name) != nil {
			refer(table.Column(change.Name), table.Column(change.Name).Default)
		}
		q, err := syntax.Parse(step.SQL, after)
		if err != nil || len(q.Writes) == 0 || q.Writes[0].Target.Table == nil {
			continue
		}
		for _, row := range written(q.Writes[0]) {
			for _, c := range q.Writes[0].Target.Table.Columns {
				if e := row[c]; e != nil && e.Kind == syntax.Literal {
					refer(c, e.Value.SQL())
				}
			}
		}
	}
}

// unseeded says, for each key that a write gives constants, that no row has those.
func unseeded(w *syntax.Write) (premises []assume.Assumption) {
	t := w.Target.Table
	if t == nil {
		return nil
	}
	for _, key := range t.Keys {
		var tuples, names []string
		for _, c := range key {
			names = append(names, syntax.Name(c.Name))
		}
		for _, row := range written(w) {
			var constants []string
			for _, c := range key {
				if e := row[c]; e != nil && e.Kind == syntax.Literal {
					constants = append(constants, e.Value.SQL())
				}
			}
			if len(constants) == len(key) {
				tuples = append(tuples, tuple(constants))
			}
		}
		if len(tuples) > 0 {
			query := "SELECT 1 FROM " + syntax.Name(t.Name) + " WHERE " + tuple(names) + " IN (" + strings.Join(tuples, ", ") + ")"
			premises = append(premises, assume.Assumption{Kind: assume.NoRows, SQL: query})
		}
	}
	return premises
}

// written returns the expressions that a write gives to columns, for each row that it lists or else for all.
func written(w *syntax.Write) (rows []map[*schema.Column]*syntax.Expr) {
	if w.Input == nil || len(w.Input.Blocks[0].Rows) == 0 {
		row := map[*schema.Column]*syntax.Expr{}
		for _, a := range slices.Concat(w.Set, w.Inserted) {
			row[a.Column] = a.Expr
		}
		return append(rows, row)
	}
	for _, listed := range w.Input.Blocks[0].Rows {
		row := map[*schema.Column]*syntax.Expr{}
		for i, a := range w.Inserted[:min(len(w.Inserted), len(listed))] {
			row[a.Column] = listed[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func tuple(parts []string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
