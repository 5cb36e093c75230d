package aim

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// This file asks for the values that conversions are known to spoil, and that no condition of a step leads to.

// longestCut bounds the texts that are asked for to see a cut.
const longestCut = 4096

// awkward asks for what a column's new type may not hold: a numeral with leading zeros, cents that
// no real holds exactly, a key that is too long for a real, and a default of another type than the column's own.
func awkward(c *trace.Column) (aims []string) {
	becomes := func(test func(trace.Home) bool) bool { return slices.ContainsFunc(c.Homes, test) }
	toNumber := becomes(func(h trace.Home) bool { return holdsNumbers(h.Column) })
	retyped := becomes(func(h trace.Home) bool { return h.Verbatim && h.Column.Affinity != c.Old.Affinity })
	toReal := becomes(func(h trace.Home) bool { return h.Verbatim && h.Column.Affinity == schema.Real })
	switch {
	case toNumber && retyped && c.Old.Affinity == schema.Text:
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

// confusable asks for two rows that an expression makes alike: by replacing a text, cutting it short, or joining two.
func confusable(q *syntax.Query) (aims []string) {
	isConstant := func(e *syntax.Expr) bool { return e.Kind == syntax.Literal }
	for _, e := range q.Exprs {
		var pair [2]string
		switch {
		case e.Op == "||":
			aims = append(aims, runTogether(e)...)
			continue
		case e.Kind != syntax.Call || len(e.Args) != 3 || !isConstant(e.Args[1]) || !isConstant(e.Args[2]):
			continue
		case e.Name == "replace":
			pair = [2]string{"a" + e.Args[1].Value.String() + "b", "a" + e.Args[2].Value.String() + "b"}
		case e.Name == "substr" || e.Name == "substring":
			kept := strings.Repeat("a", int(max(0, min(longestCut, e.Args[1].Value.Int()+e.Args[2].Value.Int()))))
			pair = [2]string{kept + "x", kept + "y"}
		default:
			continue
		}
		if c := innermost(e.Args[0]); c != nil && c.Affinity == schema.Text {
			aims = append(aims, holding(c, value.Text(pair[0]).SQL(), value.Text(pair[1]).SQL()))
		}
	}
	return aims
}

// runTogether asks for two rows that give one text where a concatenation ends in two columns,
// side by side or around a separator that they may hold themselves.
func runTogether(e *syntax.Expr) []string {
	left, separator := e.Args[0], ""
	if left.Op == "||" && left.Args[1].Kind == syntax.Literal {
		left, separator = left.Args[0], left.Args[1].Value.String()
	}
	if left.Op == "||" {
		left = left.Args[1]
	}
	a, b := innermost(left), innermost(e.Args[1])
	switch {
	case a == nil || b == nil || a == b || a.Table != b.Table:
		return nil
	case separator == "":
		return []string{rowsWith([]*schema.Column{a, b}, []string{digits(a, "1"), digits(b, "23")}, []string{digits(a, "12"), digits(b, "3")})}
	case a.Affinity != schema.Text || b.Affinity != schema.Text:
		return nil
	}
	joined := func(parts ...string) string { return value.Text(strings.Join(parts, separator)).SQL() }
	return []string{rowsWith([]*schema.Column{a, b}, []string{joined("a", "b"), joined("c")}, []string{joined("a"), joined("b", "c")})}
}

// digits writes a numeral as a constant of a column's type.
func digits(c *schema.Column, numeral string) string {
	if c.Affinity == schema.Text {
		return "'" + numeral + "'"
	}
	return numeral
}

// innermost returns the column that calls such as lower(trim(name)) work on, or nil.
func innermost(e *syntax.Expr) *schema.Column {
	for e = e.Origin(); e.Kind == syntax.Call && len(e.Args) > 0; {
		e = e.Args[0].Origin()
	}
	return e.Column
}
