package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// pullDistinct moves a DISTINCT out of a subquery that is joined to tables: the join is then
// grouped by the subquery's keys and by the tables' rows.
//
//	before: SELECT id, n FROM team JOIN (SELECT DISTINCT n FROM heap) ON n < id
//	after:  SELECT id, n FROM team JOIN heap ON n < id GROUP BY id, n
func pullDistinct(b *block) *algebra.Query {
	if b.Grouped || len(b.From) < 2 {
		return nil
	}
	q := *b.Query
	for _, s := range b.From {
		inner := s.Derived()
		switch {
		case s.Table != nil:
			q.Keys = append(q.Keys, algebra.Ref(algebra.OpColumn, s.ID, algebra.RowID, algebra.Int))
		case inner == nil || !onlyDistinct(inner) || inner.Summary().Open:
			return nil
		default:
			q.Grouped = true
			q.Keys = append(q.Keys, inner.Keys...)
			q.Join = replaced(q.Join, &algebra.Source{ID: s.ID, Arms: []*algebra.Query{ungrouped(inner, nil)}})
		}
	}
	if !q.Grouped || b.Join.Summary().Open {
		return nil
	}
	// The keys read the subqueries' own sources, so those are flattened at once.
	for r := (&block{&q, b.Context, b.Normalizer}); ; {
		next := flatten(r, place{Join: r.Join})
		if next == nil {
			return r.Query
		}
		r.Query = next
	}
}
