package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// aggregateToSubquery computes each aggregate in a subquery of its own, over the rows that have the
// same keys. Grouping before a join and grouping after it then come to the same form.
// The join is copied, so it must make no open choice.
//
//	before: SELECT n, sum(m) FROM heap GROUP BY n
//	after:  SELECT n, (SELECT sum(m) FROM heap WHERE n IS h.n) FROM heap h GROUP BY n
func aggregateToSubquery(b *block) *algebra.Query {
	done := b.scalar && b.Total() && b.Out[0].Op == algebra.OpAggregate && b.Out[0].ID == b.ID && len(b.Aggregates) == 1
	if done || len(b.Aggregates) == 0 || b.Bare || !copiable(b.Join, b.Keys, b.Aggregates) {
		return nil
	}
	values := make([]*algebra.Expr, len(b.Aggregates))
	for i, call := range b.Aggregates {
		values[i] = b.over(call, b.Keys, nil)
	}
	q := b.edit(func(q *algebra.Query) { q.Aggregates = nil })
	return q.MapResults(algebra.Substitution(algebra.Only(b.ID), func(ref *algebra.Expr) *algebra.Expr {
		if ref.Op == algebra.OpAggregate {
			return values[ref.Index]
		}
		return ref
	}))
}

func copiable(j algebra.Join, keys []*algebra.Expr, calls []*algebra.Call) bool {
	inexact := func(c *algebra.Call) bool { return c.Detail != "" }
	return !slices.ContainsFunc(calls, inexact) && !(&algebra.Query{Join: j, Keys: keys, Aggregates: calls}).Summary().Open
}

// over returns an aggregate of the rows of the block's join that agree with the present row in the keys
// and, if there is an order, come before it.
func (b *block) over(call *algebra.Call, keys []*algebra.Expr, order []algebra.Sort) *algebra.Expr {
	q := b.Work.Copy(&algebra.Query{ID: b.ID, Join: b.Join, Grouped: true, Keys: keys, Aggregates: []*algebra.Call{call}, Order: order})
	for i, key := range keys {
		q.Join = q.Filter(algebra.Is(q.Keys[i], key))
	}
	if len(order) > 0 {
		q.Join = q.Filter(before(q.Order, order))
	}
	q.Keys, q.Order = nil, nil
	return algebra.Subquery(algebra.OpScalar, aggregateOf(q.ID, q.Join, q.Aggregates[0]))
}

func aggregateOf(id algebra.ID, j algebra.Join, call *algebra.Call) *algebra.Query {
	kinds := call.Kinds()
	if call.Name != "count" {
		kinds |= algebra.Null
	}
	out := algebra.Ref(algebra.OpAggregate, id, 0, kinds)
	return &algebra.Query{ID: id, Join: j, Grouped: true, Aggregates: []*algebra.Call{call}, Out: []*algebra.Expr{out}}
}

// soleAggregate returns the call of a query that gives nothing but one plain aggregate, or nil.
func soleAggregate(q *algebra.Query) *algebra.Call {
	if q == nil || !q.Total() || q.Bare || len(q.Out) != 1 || len(q.Aggregates) != 1 {
		return nil
	}
	if q.Out[0].Op != algebra.OpAggregate || q.Out[0].ID != q.ID || !copiable(q.Join, nil, q.Aggregates) {
		return nil
	}
	return q.Aggregates[0]
}
