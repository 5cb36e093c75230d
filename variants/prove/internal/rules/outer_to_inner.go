package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// outerToInner makes an outer join inner, if a condition rejects the rows that found no partner.
//
//	before: SELECT n, name FROM heap LEFT JOIN team ON id = n WHERE budget > 1
//	after:  SELECT n, name FROM heap JOIN team ON id = n WHERE budget > 1
func outerToInner(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Optional == nil {
			continue
		}
		unmatched := algebra.Assuming(s.ID, algebra.False)
		if slices.ContainsFunc(p.Where, func(c *algebra.Expr) bool { return algebra.Holds(unmatched(c)).IsInt(0) }) {
			return b.inner(p, s)
		}
	}
	return nil
}

func (b *block) inner(p place, s *algebra.Source) *algebra.Query {
	return b.put(p, p.Without(s).With(*s.Optional)).Map(algebra.Assuming(s.ID, algebra.True))
}
