package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// unusedCall drops an aggregate or window call that nothing reads. While a query has bare columns
// its min and max stay, because they choose the row that those are read from.
//
//	before: SELECT n FROM (SELECT n, rank() OVER (ORDER BY m) FROM heap)
//	after:  SELECT n FROM (SELECT n FROM heap)
func unusedCall(b *block) *algebra.Query {
	if len(b.Aggregates)+len(b.Windows) == 0 {
		return nil
	}
	refs := b.Refs(algebra.Only(b.ID))
	for _, op := range []algebra.Op{algebra.OpWindow, algebra.OpAggregate} {
		q := *b.Query
		calls := &q.Windows
		if op == algebra.OpAggregate {
			calls = &q.Aggregates
		}
		for i, call := range *calls {
			read := slices.ContainsFunc(refs, func(ref *algebra.Expr) bool { return ref.Op == op && ref.Index == i })
			if read || op == algebra.OpAggregate && b.Bare && call.Picks() {
				continue
			}
			*calls = slices.Delete(slices.Clone(*calls), i, i+1)
			return q.MapResults(algebra.Substitution(algebra.Only(b.ID), func(ref *algebra.Expr) *algebra.Expr {
				if ref.Op == op && ref.Index > i {
					return algebra.Ref(op, ref.ID, ref.Index-1, ref.Kinds)
				}
				return ref
			}))
		}
	}
	return nil
}
