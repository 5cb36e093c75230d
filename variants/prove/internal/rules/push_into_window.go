package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// pushIntoWindow moves a filter into a subquery with windows, if it keeps or drops whole partitions of
// each of them. No limit may follow the windows.
//
//	before: SELECT * FROM (SELECT team, sum(score) OVER (PARTITION BY team) FROM player) WHERE team = :p
//	after:  SELECT * FROM (SELECT team, sum(score) OVER (PARTITION BY team) FROM player WHERE team = :p)
func pushIntoWindow(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Derived() == nil || len(s.Derived().Windows) == 0 || s.Derived().Limit != nil || s.Derived().Grouped {
			continue
		}
		for _, c := range p.Where {
			if c.Nested || c.Uses != s.IDs() {
				continue
			}
			inner := s.Derived()
			filter := columnsOf(s, inner.Out)(c)
			splits := func(call *algebra.Call) bool {
				return !infer.Closure(b.Facts, b.Work, inner.ID, inner.Join, call.Partition...).Has(filter)
			}
			if !filter.Open && !filter.Uses.Has(inner.ID) && !slices.ContainsFunc(inner.Windows, splits) {
				arms := []*algebra.Query{inner.WithJoin(inner.Filter(filter))}
				return b.put(p, replaced(p.Drop(c), &algebra.Source{ID: s.ID, Arms: arms}))
			}
		}
	}
	return nil
}
