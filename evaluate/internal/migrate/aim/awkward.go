package aim

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// This file asks for the values that conversions are known to spoil, and that no condition of a step leads to.

// awkward asks for what a column's new type may not hold: a numeral with leading zeros, cents that
// no real holds exactly, a key that is too long for a real, and a default of another type than the column's own.
func awkward(c *trace.Column) (aims []string) {
	becomes := func(test func(trace.Home) bool) bool { return slices.ContainsFunc(c.Homes, test) }
	toNumber := becomes(func(h trace.Home) bool { return holdsNumbers(h.Column) })
	retyped := becomes(func(h trace.Home) bool { return h.Verbatim && h.Column.Affinity != c.Old.Affinity })
	toReal := becomes(func(h trace.Home) bool { return h.Verbatim && h.Column.Affinity == schema.Real })
	switch {
	case toNumber && c.Old.Affinity == schema.Text:
		aims = append(aims, holding(c.Old, "'007'"), holding(c.Old, "'none'"))
	case toNumber && c.Consulted && c.Old.Affinity == schema.Real:
		aims = append(aims, holding(c.Old, "1.15"), holding(c.Old, "19.99"))
	case toReal && isWide(c.Old):
		aims = append(aims, holding(c.Old, "9007199254740993"))
	}
	if strings.HasPrefix(c.Old.Default, "'") && (retyped || c.Consulted) {
		aims = append(aims, holding(c.Old, c.Old.Default))
	}
	return aims
}

// holdsNumbers is false of a column of dates or times, whose type only happens to have the affinity of one.
func holdsNumbers(c *schema.Column) bool {
	declared := schema.Fold(c.Type)
	return c.Affinity != schema.Text && c.Affinity != schema.Blob &&
		!strings.Contains(declared, "date") && !strings.Contains(declared, "time")
}

// isWide reports whether a column's type or name says that its integers may use all 64 bits.
func isWide(c *schema.Column) bool {
	name := schema.Fold(c.Name)
	return c.Affinity == schema.Integer && (strings.Contains(schema.Fold(c.Type), "big") || name == "id" || strings.HasSuffix(name, "_id"))
}

// holding asks for a row with each of some constants in a column.
func holding(c *schema.Column, constants ...string) string {
	rows := make([][]string, len(constants))
	for i, constant := range constants {
		rows[i] = []string{constant}
	}
	return rowsWith([]*schema.Column{c}, rows...)
}

// rowsWith asks for rows of one table that have the given constants in some of its columns.
func rowsWith(columns []*schema.Column, rows ...[]string) string {
	var from, terms []string
	for i, row := range rows {
		alias := string(rune('a' + i))
		from = append(from, schema.Quote(columns[0].Table.Name)+" AS "+alias)
		for k, c := range columns {
			terms = append(terms, alias+"."+schema.Quote(c.Name)+" = "+row[k])
		}
	}
	return "SELECT 1 FROM " + strings.Join(from, ", ") + " WHERE " + strings.Join(terms, " AND ")
}

// unescaped asks for a quotation mark in each text that a step pastes into a document.
func unescaped(q *syntax.Query) (aims []string) {
	eachFormatted(q, func(e *syntax.Expr, kind function.Kind) {
		for _, x := range textsIn(e) {
			if kind == function.JSON && e.Op == "||" {
				aims = append(aims, holding(x.Column, `'12" vinyl'`))
			}
		}
	})
	return aims
}
