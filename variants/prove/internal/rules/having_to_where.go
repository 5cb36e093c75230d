package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// havingToWhere moves a HAVING that the keys fix to the WHERE. There must be a GROUP BY, or an empty
// group would remain.
//
//	before: SELECT n, count(*) FROM heap GROUP BY n HAVING n > 1
//	after:  SELECT n, count(*) FROM heap WHERE n > 1 GROUP BY n
func havingToWhere(b *block) *algebra.Query {
	if len(b.Keys) == 0 {
		return nil
	}
	for i, c := range b.Having {
		if !c.Uses.Has(b.ID) && !c.Open && b.closure(b.Join, b.Keys...).Has(c) {
			return b.edit(func(q *algebra.Query) {
				q.Join, q.Having = q.Filter(c), slices.Delete(slices.Clone(q.Having), i, i+1)
			})
		}
	}
	return nil
}
