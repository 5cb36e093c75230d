package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// regroup merges two levels of grouping: a sum of counts is a count, a sum of integer sums is a sum, and
// the least of the least values is the least. Reals are left alone, as each partial sum is rounded.
// The outer query must have a GROUP BY, and read no partial result except through such an aggregate.
//
//	before: SELECT n, sum(k) FROM (SELECT n, count(b) AS k FROM heap GROUP BY n, m) GROUP BY n
//	after:  SELECT n, count(b) FROM heap GROUP BY n
func regroup(b *block) *algebra.Query {
	if len(b.Keys) == 0 || len(b.Aggregates) == 0 || b.Bare {
		return nil
	}
	for _, s := range b.From {
		if len(s.Arms) == 0 {
			continue
		}
		if q := b.regrouped(s); q != nil {
			return q
		}
	}
	return nil
}

func (b *block) regrouped(s *algebra.Source) *algebra.Query {
	partial := func(ref *algebra.Expr) bool {
		return slices.ContainsFunc(s.Arms, func(arm *algebra.Query) bool { return arm.Out[ref.Index].Uses.Has(arm.ID) })
	}
	q := b.edit(func(q *algebra.Query) { q.Aggregates = nil })
	unfit := func(arm *algebra.Query) bool {
		return len(arm.Keys) == 0 || len(arm.Having) > 0 || arm.Bare || !arm.Streams()
	}
	if slices.ContainsFunc(s.Arms, unfit) || slices.ContainsFunc(q.Refs(s.IDs()), partial) {
		return nil
	}
	for _, call := range b.Aggregates {
		x := call.Args[0]
		if (call.Picks() || call.Distinct) && call.Site == 0 && !slices.ContainsFunc(refsOf(s.IDs(), call.Args...), partial) {
			q.Aggregates = append(q.Aggregates, call)
			continue
		}
		if x.Op != algebra.OpColumn || x.ID != s.ID || call.Distinct || call.Detail != "" {
			return nil
		}
		whole := &algebra.Call{}
		var kinds algebra.Kinds
		for _, arm := range s.Arms {
			out := arm.Out[x.Index]
			if out.Op != algebra.OpAggregate || out.ID != arm.ID || !combines(call.Name, arm.Aggregates[out.Index]) {
				return nil
			}
			part := arm.Aggregates[out.Index]
			if whole.Name != "" && whole.Name != part.Name {
				return nil
			}
			whole.Name, kinds = part.Name, kinds|part.Args[0].Kinds
		}
		whole.Args = []*algebra.Expr{algebra.Ref(algebra.OpColumn, s.ID, x.Index, kinds)}
		q.Aggregates = append(q.Aggregates, whole)
	}
	rows := s.MapArms(func(arm *algebra.Query) *algebra.Query {
		return ungrouped(arm, func(part *algebra.Call) *algebra.Expr { return part.Args[0] })
	})
	return q.WithJoin(replaced(q.Join, rows))
}

func combines(outer string, part *algebra.Call) bool {
	if part.Distinct || part.Detail != "" {
		return false
	}
	addsIntegers := part.Name == "count" || part.Name == "sum" && part.Args[0].Kinds.Within(algebra.Int)
	return outer == part.Name && part.Picks() || outer == "sum" && addsIntegers
}
