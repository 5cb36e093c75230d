package infer

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// Determined reports whether SQL allows a query only one set of rows. Unlike Summary, it sees that a LIMIT,
// or a subquery that gives its first row, chooses nothing if no two rows can tie.
func Determined(base *premise.Base, work *algebra.Work, root *algebra.Query) bool {
	determined := true
	root.Queries(func(q *algebra.Query, within *algebra.Expr) {
		cuts := q.Limit != nil || within != nil && within.Op == algebra.OpScalar && !q.Single
		open := func(c *algebra.Call) bool { return c.Site != 0 }
		chooses := q.Bare || slices.ContainsFunc(slices.Concat(q.Aggregates, q.Windows), open)
		determined = determined && !chooses && (!cuts || untied(base, work, *q))
	})
	return determined
}

func untied(base *premise.Base, work *algebra.Work, q algebra.Query) bool {
	keys := make([]*algebra.Expr, len(q.Order))
	for i, term := range q.Order {
		keys[i] = term.Key
	}
	q.Limit, q.Single = nil, false
	return Unique(base, work, &q, keys...)
}
