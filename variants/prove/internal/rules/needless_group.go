package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// needlessGroup removes a GROUP BY or DISTINCT whose groups each have one row, or one with no
// aggregates whose reader ignores repeats.
//
//	before: SELECT id, max(budget) FROM team GROUP BY id
//	after:  SELECT id, budget FROM team
func needlessGroup(b *block) *algebra.Query {
	switch {
	case b.Keyless() && len(b.Aggregates) == 0:
		return ungrouped(b.WithJoin(algebra.Join{}), nil)
	case len(b.Keys) == 0:
		return nil
	case b.Set && len(b.Aggregates) == 0 && !b.Bare && b.Streams():
		return ungrouped(b.Query, nil)
	case slices.ContainsFunc(b.Aggregates, func(c *algebra.Call) bool { return ofOneRow(c) == nil }):
		return nil
	case b.closure(b.Join, b.Keys...).Covers(b.Join):
		return ungrouped(b.Query, ofOneRow)
	}
	return nil
}

// ungrouped removes the grouping, given the value of each aggregate.
func ungrouped(q *algebra.Query, value func(*algebra.Call) *algebra.Expr) *algebra.Query {
	r := *q
	r.Grouped, r.Bare, r.Keys, r.Aggregates = false, false, nil, nil
	r = *r.MapResults(algebra.Substitution(algebra.Only(q.ID), func(ref *algebra.Expr) *algebra.Expr {
		if ref.Op == algebra.OpAggregate {
			return value(q.Aggregates[ref.Index])
		}
		return ref
	}))
	r.Join, r.Having = r.Filter(r.Having...), nil
	return &r
}

// ofOneRow returns the value of an aggregate over one row, or nil if the algebra cannot say it.
func ofOneRow(call *algebra.Call) *algebra.Expr {
	switch x := call.Args[0]; {
	case call.Name == "count":
		return notNull(x)
	case call.Picks(), call.Name == "sum" && x.Kinds.Within(algebra.Number):
		return x
	case call.Name == "avg":
		return algebra.Func(algebra.CastReal, x)
	}
	return nil
}
