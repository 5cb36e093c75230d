package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// splitExists takes out of an EXISTS the conditions that read none of its sources, and splits one whose
// sources fall into unconnected parts, or that reads a UNION ALL. It returns nil if there is nothing to do.
//
//	before: SELECT id FROM team WHERE EXISTS (SELECT 1 FROM heap WHERE n = id AND budget > 1)
//	after:  SELECT id FROM team WHERE budget > 1 AND EXISTS (SELECT 1 FROM heap WHERE n = id)
func splitExists(b *block) *algebra.Expr {
	if len(b.Out) > 0 || len(b.Order) > 0 || b.Limit != nil && keepsFirst(b.Query) {
		return algebra.Subquery(algebra.OpExists, b.edit(func(q *algebra.Query) {
			q.Out, q.Order = nil, nil
			if q.Limit != nil && keepsFirst(q) {
				q.Limit, q.Offset = nil, nil
			}
		}))
	}
	switch {
	case b.Total():
		return algebra.True
	case !b.Plain():
		return nil
	case len(b.From) == 0:
		return b.exists(b.Join)
	case len(b.From) == 1 && len(b.From[0].Arms) > 1 && len(b.Where) == 0:
		var arms []*algebra.Expr
		for _, arm := range b.From[0].Arms {
			arms = append(arms, algebra.Subquery(algebra.OpExists, arm))
		}
		return algebra.Or(arms...)
	}
	// The first source, and all that is connected to it.
	connected := b.From[0].IDs()
	for before := (algebra.Set{}); before != connected; {
		before = connected
		for _, s := range b.From {
			if s.Optional == nil {
				continue
			}
			if ids := s.IDs().With(s.Optional.Summary().Uses.Within(b.IDs())); ids.Meets(connected) {
				connected = connected.With(ids)
			}
		}
		for _, c := range b.Where {
			if c.Uses.Meets(connected) {
				connected = connected.With(c.Uses.Within(b.IDs()))
			}
		}
	}
	rest, first, _ := divide(b.Join, b.IDs().Without(connected))
	if len(rest.From)+len(rest.Where) == 0 {
		return nil
	}
	return algebra.And(b.exists(rest), algebra.Subquery(algebra.OpExists, b.WithJoin(first)))
}
