package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// groupToExists removes a DISTINCT, or a GROUP BY with no aggregates, whose groups are the rows of some
// of its sources. The other sources only say whether such a row is kept.
//
//	before: SELECT DISTINCT id FROM team JOIN heap ON n = id
//	after:  SELECT id FROM team WHERE EXISTS (SELECT 1 FROM heap WHERE n = id)
func groupToExists(b *block) *algebra.Query {
	if len(b.Keys) == 0 || len(b.Aggregates) > 0 || b.Bare {
		return nil
	}
	kept, rest, ok := divide(b.Join, b.closure(b.Join, b.Keys...).Rows)
	if !ok {
		return nil
	}
	others := rest.IDs()
	q := b.WithJoin(algebra.Join{}).MapResults(algebra.Substitution(others, func(ref *algebra.Expr) *algebra.Expr {
		for _, value := range infer.Identical(b.Where, ref) {
			if !value.Uses.Meets(others) {
				return value
			}
		}
		return ref
	}))
	if uses(q, others) {
		return nil
	}
	return ungrouped(q.WithJoin(kept.Filter(b.exists(rest))), nil)
}
