package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// Where adds a condition to the WHERE clause of a block.
func Where(q *syntax.Query, c *syntax.Block, condition string) syntax.Edit {
	return and(q, c.Where, syntax.Insert(c.FromEnd, " WHERE "+condition), condition)
}

// Having adds a condition to the HAVING clause of a block.
func Having(q *syntax.Query, c *syntax.Block, condition string) syntax.Edit {
	return and(q, c.Having, syntax.Insert(c.HavingEnd, " HAVING "+condition), condition)
}

// On adds a condition to the ON clause of a source.
func On(q *syntax.Query, s *syntax.Source, condition string) syntax.Edit {
	return and(q, s.On, syntax.Insert(s.Whole.End, " ON "+condition), condition)
}

// Require adds a condition about e to WHERE or, if e holds an aggregate, to HAVING.
func Require(q *syntax.Query, c *syntax.Block, e *syntax.Expr, condition string) syntax.Edit {
	if e.Unaliased().Has(analysis.IsAggregate) {
		return Having(q, c, condition)
	}
	return Where(q, c, condition)
}

func and(q *syntax.Query, clause *syntax.Expr, first syntax.Edit, condition string) syntax.Edit {
	switch {
	case clause == nil:
		return first
	case analysis.IsBinary(clause, "OR") && clause.Span == clause.Outer:
		return clause.Replace("(" + q.Text(clause.Span) + ") AND " + condition)
	}
	return syntax.Insert(clause.Outer.End, " AND "+condition)
}

// Drop removes an operand of AND or OR, or a whole ON, WHERE or HAVING clause.
func Drop(e *syntax.Expr) syntax.Edit {
	switch c := e.Block; {
	case analysis.IsBinary(e.Parent, "AND", "OR") && e.Parent.Args[0] == e:
		return syntax.Span{Pos: e.Outer.Pos, End: analysis.Sibling(e).Outer.Pos}.Replace("")
	case analysis.IsBinary(e.Parent, "AND", "OR"):
		return syntax.Span{Pos: analysis.Sibling(e).Outer.End, End: e.Outer.End}.Replace("")
	case e == c.Where:
		return syntax.Span{Pos: c.FromEnd, End: e.Outer.End}.Replace("")
	case e == c.Having && len(c.GroupBy) > 0:
		return syntax.Span{Pos: c.GroupBy[len(c.GroupBy)-1].Outer.End, End: e.Outer.End}.Replace("")
	}
	return e.Replace("TRUE")
}

// JoinKind replaces the keywords or the comma that join a source.
func JoinKind(s *syntax.Source, kind string) syntax.Edit {
	return syntax.Span{Pos: s.JoinSpan.Pos, End: s.Pos}.Replace(kind + " ")
}

// GroupBy sets the keys of a block. With none it removes the clause.
func GroupBy(c *syntax.Block, keys string) syntax.Edit {
	end := analysis.RowsSpan(c).End
	span := syntax.Span{Pos: end, End: end}
	if len(c.GroupBy) > 0 {
		span.End = c.GroupBy[len(c.GroupBy)-1].Outer.End
	}
	if keys == "" {
		return span.Replace("")
	}
	return span.Replace(" GROUP BY " + keys)
}

// AlsoGroupBy adds keys to those that a block has.
func AlsoGroupBy(c *syntax.Block, keys string) syntax.Edit {
	return syntax.Insert(c.GroupBy[len(c.GroupBy)-1].Outer.End, ", "+keys)
}

// Distinct sets whether a block is DISTINCT.
func Distinct(c *syntax.Block, distinct bool) syntax.Edit {
	head := syntax.Span{Pos: c.Pos + len("SELECT"), End: c.Results[0].Pos}
	if distinct {
		return head.Replace(" DISTINCT ")
	}
	return head.Replace(" ")
}

// Results is the span of the result columns of a block.
func Results(c *syntax.Block) syntax.Span {
	return syntax.Span{Pos: c.Results[0].Pos, End: c.Results[len(c.Results)-1].End}
}

// TakesColumn reports whether a source is a subquery that can be given one more result column with no other effect.
func TakesColumn(q *syntax.Query, s *syntax.Source) bool {
	inner := analysis.Only(s.Select)
	if inner == nil || inner.Distinct || s.CTE != nil && len(s.CTE.Columns) > 0 {
		return false
	}
	return !slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool {
		showsAll := analysis.HasStar(c) && (c.Select.Role == syntax.RoleRoot || c.Distinct || len(c.Select.Blocks) > 1)
		return showsAll && slices.ContainsFunc(c.From, func(x *syntax.Source) bool { return x.Select == s.Select })
	})
}

// Tail is the span of the ORDER BY and LIMIT of a select, with the space before them.
func Tail(s *syntax.Select) syntax.Span {
	return syntax.Span{Pos: s.Blocks[len(s.Blocks)-1].End, End: s.End}
}

// OrderBy sets the sort terms of a select. With none it removes the clause.
func OrderBy(s *syntax.Select, terms string) syntax.Edit {
	span := Tail(s)
	if span.End = span.Pos; len(s.OrderBy) > 0 {
		span.End = s.OrderBy[len(s.OrderBy)-1].End
	}
	if terms == "" {
		return span.Replace("")
	}
	return span.Replace(" ORDER BY " + terms)
}

// DropLimit removes the LIMIT of a select.
func DropLimit(s *syntax.Select) syntax.Edit {
	return syntax.Span{Pos: OrderBy(s, "").End, End: s.End}.Replace("")
}

// Terms spells sort terms for use in another clause of their block.
func Terms(q *syntax.Query, terms []*syntax.Term) string {
	list := make([]string, len(terms))
	for i, t := range terms {
		list[i] = Spelled(q, t.Expr) + q.SQL[t.Expr.Outer.End:t.End]
	}
	return strings.Join(list, ", ")
}

var notInName = regexp.MustCompile(`\W+`)

// Wrapped names the result columns of a block so that a query around it can select them.
// It returns the new result list, and the names as a list. The block must have no unknown star.
func Wrapped(q *syntax.Query, c *syntax.Block) (results, names string) {
	var inner, outer []string
	for _, r := range c.Outputs {
		text, name := Spelled(q, r.Expr), r.Name()
		if name == "" {
			name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(r.Expr.Name+" value"), "_"), "_")
		}
		for slices.ContainsFunc(outer, func(taken string) bool { return strings.EqualFold(taken, syntax.Name(name)) }) {
			name += "_"
		}
		if r.Expr.Kind != syntax.Column || name != r.Expr.Name {
			text += " AS " + syntax.Name(name)
		}
		inner, outer = append(inner, text), append(outer, syntax.Name(name))
	}
	return strings.Join(inner, ", "), strings.Join(outer, ", ")
}
