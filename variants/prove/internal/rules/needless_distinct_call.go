package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// needlessDistinctCall drops DISTINCT from an aggregate whose argument differs on every row of a group.
//
//	before: SELECT count(DISTINCT code) FROM team
//	after:  SELECT count(code) FROM team
func needlessDistinctCall(b *block) *algebra.Query {
	for i, call := range b.Aggregates {
		if !call.Distinct || call.Picks() || call.Detail != "" || call.Args[0].Open {
			continue
		}
		// Rows on which the argument is NULL are not counted.
		arg := call.Args[0]
		counted := b.Filter(notNull(arg))
		if b.closure(counted, append(slices.Clip(b.Keys), arg)...).Covers(b.Join) {
			plain := *call
			plain.Distinct = false
			return b.edit(func(q *algebra.Query) {
				q.Aggregates = slices.Clone(q.Aggregates)
				q.Aggregates[i] = &plain
			})
		}
	}
	return nil
}
