package loss

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// This file writes the conditions of regression scripts. Each is false after the migration, and true after a mended one.

// rowsIntact asks for as many rows as there were, and for one that is lost.
func (c *comparison) rowsIntact(lost row) string {
	t := lost.table
	into, rows := t.New, len(c.Before[t.Old])
	switch {
	case into == nil && len(t.Copies) > 0:
		into = t.Copies[0].Into
		rows = len(c.After[into]) + 1
	case into == nil:
		into = t.Old
	}
	intact := atLeast(into, rows)
	if terms := steadyValues(t, lost.before, "", nil); len(terms) > 0 && len(c.After[into]) >= rows {
		intact += fmt.Sprintf(" AND EXISTS (SELECT 1 FROM %s WHERE %s)", syntax.Name(into.Name), strings.Join(terms, " AND "))
	}
	return intact
}

func atLeast(t *schema.Table, rows int) string {
	return fmt.Sprintf("(SELECT count(*) FROM %s) >= %d", syntax.Name(t.Name), rows)
}

// steadyValues compares the columns of a table's successor with an old row's values, where no step means to change those.
func steadyValues(t *trace.Table, before []value.Value, qualifier string, except []*schema.Column) (terms []string) {
	for _, column := range t.Columns {
		v := before[column.Old.Index]
		converted := slices.ContainsFunc(column.Homes, func(h trace.Home) bool { return h.Column == column.New && !h.Verbatim })
		if column.New != nil && !converted && len(column.Updates) == 0 && !v.IsNull() && !slices.Contains(except, column.New) {
			terms = append(terms, qualifier+syntax.Name(column.New.Name)+" IS "+v.SQL())
		}
	}
	return terms
}

// referenceIntact asks for a child of the row that has the old parent's other values.
func (c *comparison) referenceIntact(parent *trace.Table, was int, from, to []*schema.Column) string {
	before := c.Before[parent.Old][was].Values()
	terms := steadyValues(parent, before, "parent.", to)
	if len(terms) == 0 {
		// Only the key tells the parents apart, so at least all of them must be there.
		terms = append(steadyValues(parent, before, "parent.", nil), atLeast(parent.New, len(c.Before[parent.Old])))
	}
	for i := range from {
		terms = append(terms, "child."+syntax.Name(from[i].Name)+" = parent."+syntax.Name(to[i].Name))
	}
	return fmt.Sprintf("EXISTS (SELECT 1 FROM %s AS child, %s AS parent WHERE %s)",
		syntax.Name(from[0].Table.Name), syntax.Name(to[0].Table.Name), strings.Join(terms, " AND "))
}

// valueIntact asks for one more row with a value: in its own column or, if there is none, in those that take no other's place.
func (c *comparison) valueIntact(r row, column *trace.Column) string {
	v := r.before[column.Old.Index]
	table, places := column.Old.Table, []*schema.Column{column.Old}
	if into := cmp.Or(r.namesake(column), r.columnFor(column)); into != nil {
		table, places = into.Table, []*schema.Column{into}
	} else if r.into != nil {
		fresh := slices.DeleteFunc(slices.Clone(r.into.Columns), func(other *schema.Column) bool {
			return other == r.into.RowID || slices.ContainsFunc(r.table.Columns, func(old *trace.Column) bool { return old.New == other })
		})
		if table = r.into; len(fresh) > 0 {
			places = fresh
		}
	}
	var names []string
	for _, place := range places {
		names = append(names, syntax.Name(place.Name))
	}
	holders := 0
	for _, row := range c.After[table] {
		if slices.ContainsFunc(places, func(place *schema.Column) bool { return place.Table == table && same(row.Values()[place.Index], v) }) {
			holders++
		}
	}
	return fmt.Sprintf("(SELECT count(*) FROM %s WHERE %s IN (%s)) > %d",
		syntax.Name(table.Name), v.SQL(), strings.Join(names, ", "), holders)
}
