package analysis

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Extreme returns x if a condition says that x is the highest or lowest value of an uncorrelated subquery.
func Extreme(e *syntax.Expr) (x *syntax.Expr, highest bool) {
	x, inner := AgainstSubquery(e)
	if inner == nil || e.Not || e.Kind == syntax.Binary && e.Op != "=" {
		return nil, false
	}
	switch s, y := inner.Select, inner.Outputs[0].Expr; {
	case y.Is(function.Extreme) && y.Aggregate && Total(inner):
		return x, y.Name == "max"
	case s.Limit != nil && OneRow(s) && s.Limit.Offset == nil && len(s.OrderBy) > 0 && s.OrderBy[0].Expr.Same(y):
		return x, s.OrderBy[0].Desc
	}
	return nil, false
}

// PicksTop reports whether a query takes a top row, a rank or an extreme in any way.
func PicksTop(q *syntax.Query) bool {
	return slices.ContainsFunc(q.Selects, sortsAndCuts) || slices.ContainsFunc(q.Exprs, func(e *syntax.Expr) bool {
		return isExtreme(e) || e.Is(function.Ranks)
	})
}

func sortsAndCuts(s *syntax.Select) bool { return s.Limit != nil && len(s.OrderBy) > 0 }

func isExtreme(e *syntax.Expr) bool { return e.Aggregate && e.Is(function.Extreme) }

// RivalTop reports whether a condition picks the top rows where another query, which may be nil,
// has its own way to. That is a matter of ties and NULLs, and no stray filter.
func RivalTop(e *syntax.Expr, other *syntax.Query) bool {
	x, inner := AgainstSubquery(e)
	picks := inner != nil && (sortsAndCuts(inner.Select) || isExtreme(inner.Outputs[0].Expr)) && (e.Kind == syntax.In || e.Op == "=")
	if x == nil && e.IsComparison() {
		picks = e.Args[0].Origin().Is(function.Ranks)
	}
	return picks && other != nil && PicksTop(other)
}

// AgainstSubquery returns what a comparison or an IN holds against a plain uncorrelated subquery, and its block.
func AgainstSubquery(e *syntax.Expr) (x *syntax.Expr, inner *syntax.Block) {
	s := e.Select
	switch {
	case e.Kind == syntax.In:
		x = e.Args[0]
	case e.IsComparison() && e.Args[1].Kind == syntax.Subquery:
		x, s = e.Args[0], e.Args[1].Select
	case e.IsComparison() && e.Args[0].Kind == syntax.Subquery:
		x, s = e.Args[1], e.Args[0].Select
	}
	if x == nil || Only(s) == nil || s.Correlated {
		return nil, nil
	}
	return x, s.Blocks[0]
}

// SameScope reports whether the subquery of a condition reads the same rows as the block around it.
func SameScope(e *syntax.Expr) bool {
	_, inner := AgainstSubquery(e)
	return slices.Equal(Scope(e.Block, e), Scope(inner, nil))
}

// Scope spells the tables and conditions of a block, but for one.
func Scope(c *syntax.Block, except *syntax.Expr) []string {
	var parts []string
	for _, s := range c.From {
		parts = append(parts, schema.Fold(s.TableName))
	}
	for _, e := range c.Conditions() {
		if e != except {
			parts = append(parts, Canon(e))
		}
	}
	slices.Sort(parts)
	return parts
}

// AgainstOwnExtreme finds, in a condition, a table's column x that is held against the MIN, MAX or AVG of the
// same column, which another block reads as y. X is nil if there is none.
func AgainstOwnExtreme(e *syntax.Expr) (x, y *syntax.Expr, aggregate string) {
	var mine, theirs []*syntax.Expr
	switch {
	case e.IsComparison():
		mine, theirs = e.Args, []*syntax.Expr{e.Args[1], e.Args[0]}
	case e.Kind != syntax.In || Only(e.Select) == nil || e.Not:
	case e.Args[0].Kind == syntax.Vector:
		mine, theirs = e.Args[0].Args, Outputs(e.Select.Blocks[0])
	default:
		mine, theirs = e.Args, Outputs(e.Select.Blocks[0])
	}
	for i, x := range mine[:min(len(mine), len(theirs))] {
		y, aggregate := extremeOf(theirs[i])
		sameColumn := y != nil && x.Column != nil && y.Column == x.Column
		if sameColumn && x.Block == x.Source.Block && y.Block == y.Source.Block && y.Block != x.Block {
			return x, y, aggregate
		}
	}
	return nil, nil, ""
}

// extremeOf returns what e is the MIN, MAX or AVG of, or nil.
func extremeOf(e *syntax.Expr) (*syntax.Expr, string) {
	e = e.Origin()
	if e.Kind == syntax.Subquery && Only(e.Select) != nil {
		s := e.Select
		e = s.Blocks[0].Outputs[0].Expr
		if sortsAndCuts(s) && IsNumber(s.Limit.Count, 1) && s.OrderBy[0].Expr.Same(e) {
			if s.OrderBy[0].Desc {
				return e, "MAX"
			}
			return e, "MIN"
		}
		e = e.Origin()
	}
	if e.Aggregate && IsCall(e, "min", "max", "avg") && len(e.Args) == 1 {
		return e.Args[0], strings.ToUpper(e.Name)
	}
	return nil, ""
}
