package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// nullsLast writes ORDER BY x IS NULL, x with NULLS LAST or NULLS FIRST. No other key may stand between the two.
//
//	before: SELECT id FROM player ORDER BY age IS NULL, age, id LIMIT 3
//	after:  SELECT id FROM player ORDER BY age NULLS LAST, id LIMIT 3
func nullsLast(b *block) *algebra.Query {
	for i := 1; i < len(b.Order); i++ {
		test, term := b.Order[i-1], b.Order[i]
		switch missing := algebra.IsNull(term.Key); {
		case test.Key.Equal(missing):
			term.NullsLast = !test.Descending
		case test.Key.Equal(algebra.Not(missing)):
			term.NullsLast = test.Descending
		default:
			continue
		}
		return b.edit(func(q *algebra.Query) { q.Order = slices.Replace(slices.Clone(q.Order), i-1, i+1, term) })
	}
	return nil
}
