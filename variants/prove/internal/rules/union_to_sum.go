package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// unionToSum counts the rows of a UNION ALL whose arms differ only in their conditions, by adding up how many
// arms each row meets. There must be a GROUP BY, as a sum of no rows is not 0, and no aggregate but count.
//
//	before: SELECT b, count(*) FROM (SELECT b FROM heap WHERE n = 1 UNION ALL SELECT b FROM heap WHERE m = 1) GROUP BY b
//	after:  SELECT b, sum(iif(n = 1, 1, 0) + iif(m = 1, 1, 0)) FROM heap WHERE n = 1 OR m = 1 GROUP BY b
func unionToSum(b *block) *algebra.Query {
	if len(b.Keys) == 0 || len(b.Aggregates) == 0 || b.Bare || len(b.From) != 1 || len(b.From[0].Arms) < 2 {
		return nil
	}
	union := b.From[0]
	rows, own := b.overlaid(union.Arms...)
	if rows == nil {
		return nil
	}
	times := algebra.False
	for _, c := range own {
		times = algebra.Func("+", algebra.Case(c, algebra.True, algebra.False), times)
	}
	rows.Join = rows.Filter(algebra.Or(own...))
	rows.Out = append(rows.Out, times)
	source := &algebra.Source{ID: union.ID, Arms: []*algebra.Query{rows}}
	sums := make([]*algebra.Call, len(b.Aggregates))
	for i, call := range b.Aggregates {
		if call.Name != "count" || call.Distinct {
			return nil
		}
		counted := algebra.Case(notNull(call.Args[0]), source.Column(len(rows.Out)-1), algebra.False)
		sums[i] = &algebra.Call{Name: "sum", Args: []*algebra.Expr{counted}}
	}
	return b.edit(func(q *algebra.Query) { q.Join, q.Aggregates = replaced(q.Join, source), sums })
}
