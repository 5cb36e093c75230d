package today

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
)

// These bound the search for a cause in a machine-made query.
const maxConditions, maxNesting = 24, 8

// emptiness says that a query has no rows, or none to aggregate, and what empties it. It is "" if it has some,
// and for a statement whose rows depend on parameters.
func (d *Data) emptiness(q *syntax.Query) string {
	if len(q.Writes) > 0 || len(syntax.Placeholders(q.SQL)) > 0 {
		return ""
	}
	t := tracer{Data: d, Query: q}
	if t.selectRows(q.Root) != none {
		return ""
	}
	text := "returns no rows today"
	if isTotal(q.Root) {
		text = "finds no rows to count or add up today"
	}
	if cause := t.ofSelect(q.Root); cause != "" {
		text += ": " + cause
	}
	return text
}

// isTotal reports whether a select gives one row even for none.
func isTotal(s *syntax.Select) bool {
	c := s.Blocks[0]
	return len(s.Blocks) == 1 && c.Grouped() && len(c.GroupBy) == 0 && c.Having == nil && len(c.From) > 0
}

// tracer runs parts of an empty query to find the one at which its rows end.
// A part that cannot run alone is unknown, and is passed over.
type tracer struct {
	*Data
	*syntax.Query
	depth int
}

// part runs a piece of the query, which may read the query's CTEs.
func (t tracer) part(sql string) answer {
	return t.rows(t.SQL[t.Root.Pos:t.Root.Blocks[0].Pos] + "SELECT 1 FROM (" + sql + ")")
}

func (t tracer) selectRows(s *syntax.Select) answer {
	switch {
	case s.Correlated:
		return unknown
	case isTotal(s):
		return t.part("SELECT 1 FROM " + t.SQL[s.Blocks[0].From[0].Pos:s.Blocks[0].End])
	}
	return t.part(t.Text(s.Span))
}

// keeping runs the rows of a block with some of its conditions, and the others taken as met.
func (t tracer) keeping(c *syntax.Block, conditions []*syntax.Expr, keep func(int) bool) answer {
	var edits []syntax.Edit
	for i, e := range conditions {
		if !keep(i) {
			edits = append(edits, e.Outer.Replace(" 1 "))
		}
	}
	if c.Grouped() && len(c.GroupBy) == 0 && c.Having == nil {
		return t.part("SELECT 1 FROM " + t.Edited(syntax.Span{Pos: c.From[0].Pos, End: c.End}, edits...))
	}
	return t.part(t.Edited(c.Span, edits...))
}

// ofSelect names the cause for a select that is known to be empty, or returns "".
func (t tracer) ofSelect(s *syntax.Select) string {
	if t.depth++; t.depth > maxNesting {
		return ""
	}
	for i, c := range s.Blocks {
		// What an EXCEPT takes away may well be empty.
		if len(c.From) > 0 && (i == 0 || s.Ops[i-1].Op != "EXCEPT") && t.keeping(c, nil, nil) == none {
			return t.ofBlock(c)
		}
	}
	switch {
	case s.Limit != nil && t.part(t.SQL[s.Pos:s.Limit.Pos]) == some:
		return t.quote(s.Limit.Span) + " keeps none of its rows"
	case len(s.Ops) == 1 && s.Ops[0].Op == "INTERSECT":
		return "the two lists of its INTERSECT have nothing in common"
	case len(s.Ops) == 1 && s.Ops[0].Op == "EXCEPT":
		return "the second list of its EXCEPT holds all of the first"
	}
	return ""
}

// ofBlock looks at the tables of an empty block, then at its joins, at each filter alone, and at the filters together.
func (t tracer) ofBlock(c *syntax.Block) string {
	for _, s := range c.From {
		switch {
		case s.Optional:
		case s.Select != nil && !isTotal(s.Select) && t.selectRows(s.Select) == none:
			return t.ofSelect(s.Select)
		case s.Table != nil && t.rows("SELECT 1 FROM "+syntax.Name(s.Table.Name)) == none:
			return "the table " + s.Table.Name + " is empty"
		}
	}
	joins, filters := conditionsOf(c)
	for _, e := range joins {
		if cause := t.ofJoin(e); cause != "" {
			return cause
		}
	}
	if t.keeping(c, filters, func(int) bool { return false }) == none {
		return "each join has matches, but no row gets through all of them"
	}
	for i, e := range filters {
		if t.keeping(c, filters, func(j int) bool { return j == i }) == none {
			return t.ofFilter(e)
		}
	}
	for i, e := range filters {
		if t.keeping(c, filters, func(j int) bool { return j <= i }) == none {
			return fmt.Sprintf("the filter %s leaves none of the rows that pass the filters before it", t.quote(e.Span))
		}
	}
	return ""
}

// conditionsOf splits the conditions that can drop a block's rows into its equalities between two sources and the rest.
func conditionsOf(c *syntax.Block) (joins, filters []*syntax.Expr) {
	var conditions []*syntax.Expr
	for _, s := range c.From {
		if s.Join <= syntax.InnerJoin {
			conditions = slices.Concat(conditions, s.On.Conjuncts(), s.Implied)
		}
	}
	conditions = slices.Concat(conditions, c.Where.Conjuncts(), c.Having.Conjuncts())
	for _, e := range conditions[:min(len(conditions), maxConditions)] {
		if isJoin(e) {
			joins = append(joins, e)
		} else if e.End > 0 {
			filters = append(filters, e)
		}
	}
	return joins, filters
}

func isJoin(e *syntax.Expr) bool {
	if e.Kind != syntax.Binary || e.Op != "=" {
		return false
	}
	a, b := e.Args[0].Source, e.Args[1].Source
	return a != nil && b != nil && a != b && a.Name != "" && b.Name != ""
}

func (t tracer) ofJoin(e *syntax.Expr) string {
	a, b := e.Args[0], e.Args[1]
	column := func(x *syntax.Expr) string { return syntax.Name(x.Source.Name) + "." + syntax.Name(x.Name) }
	condition := column(a) + " = " + column(b)
	if t.part("SELECT 1 FROM "+t.Text(a.Source.Span)+", "+t.Text(b.Source.Span)+" WHERE "+condition) != none {
		return ""
	}
	return fmt.Sprintf("the join on %s matches no %s with any %s", condition, english.Source(a.Source).One, english.Source(b.Source).One)
}

// ofFilter follows a filter into a subquery that gives it nothing to match, or else names it.
func (t tracer) ofFilter(e *syntax.Expr) string {
	for _, x := range append([]*syntax.Expr{e}, e.Args...) {
		needsRows := x.Select != nil && !e.Not && e.Kind != syntax.Unary
		if needsRows && t.selectRows(x.Select) == none {
			if cause := t.ofSelect(x.Select); cause != "" {
				return "a subquery finds nothing, since " + cause
			}
		}
	}
	if table, x := overOneTable(t.Query, e); table != nil && t.rows("SELECT 1 FROM "+syntax.Name(table.Name)+" WHERE "+x) == some {
		return fmt.Sprintf("the rows of %s that pass the filter %s have no match in the joined tables", table.Name, t.quote(e.Span))
	}
	return fmt.Sprintf("no %s passes the filter %s", english.Owner(e).One, t.quote(e.Span))
}

func (t tracer) quote(span syntax.Span) string {
	return fmt.Sprintf("%.120s", strings.Join(strings.Fields(t.Text(span)), " "))
}
