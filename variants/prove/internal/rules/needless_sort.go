package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// needlessSort drops an ORDER BY that nobody can see, and a sort key that breaks no tie: one that
// the keys before it fix, or that comes after keys on which no two rows agree.
//
//	before: SELECT name FROM player ORDER BY id, age LIMIT 3
//	after:  SELECT name FROM player ORDER BY id LIMIT 3
func needlessSort(b *block) *algebra.Query {
	if len(b.Order) == 0 {
		return nil
	}
	if !b.Ordered && b.Limit == nil {
		return b.edit(func(q *algebra.Query) { q.Order = nil })
	}
	if q := b.withoutRoute(); q != nil {
		return q
	}
	var before []*algebra.Expr
	unlimited := b.edit(func(q *algebra.Query) { q.Limit, q.Single = nil, false })
	for i, term := range b.Order {
		if infer.Unique(b.Facts, b.Work, unlimited, before...) || !term.Key.Open && b.closure(b.Join, before...).Alike(term.Key) {
			return b.edit(func(q *algebra.Query) { q.Order = slices.Delete(slices.Clone(q.Order), i, i+1) })
		}
		if !term.Key.Open {
			before = append(before, term.Key)
		}
	}
	return nil
}

// withoutRoute forgets the way of a sort that only chooses the rows of a LIMIT. It returns nil if there is nothing to do.
func (b *block) withoutRoute() *algebra.Query {
	route := b.Order[0].Route
	switch {
	case cutToOneRow(b.Query):
		route = ""
	case !b.Ordered:
		route = algebra.Unseen
	}
	if route == b.Order[0].Route {
		return nil
	}
	return b.edit(func(q *algebra.Query) {
		q.Order = slices.Clone(q.Order)
		for i := range q.Order {
			q.Order[i].Route = route
		}
	})
}

func cutToOneRow(q *algebra.Query) bool { return q.Limit != nil && q.Limit.IsInt(1) }
