package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// antiJoin turns an outer join into NOT EXISTS, if a condition rejects every row that found a partner.
//
//	before: SELECT name FROM team LEFT JOIN heap ON n = id WHERE n IS NULL
//	after:  SELECT name FROM team WHERE NOT EXISTS (SELECT 1 FROM heap WHERE n = id)
func antiJoin(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Optional == nil {
			continue
		}
		matched, tests := algebra.Assuming(s.ID, algebra.True), nullTests(s.Optional.Where)
		rejectsMatched := func(c *algebra.Expr) bool { return c.Uses.Has(s.ID) && algebra.Holds(tests(matched(c))).IsInt(0) }
		if slices.ContainsFunc(p.Where, rejectsMatched) {
			q := absent(b.put(p, p.Without(s)), s)
			return (&block{Query: q}).filtered(p, algebra.Not(b.exists(*s.Optional)))
		}
	}
	return nil
}

// filtered returns the query with one more condition on the join that it now has in the place.
func (b *block) filtered(p place, condition *algebra.Expr) *algebra.Query {
	j := b.Join
	b.Sources(func(s *algebra.Source) {
		if s.ID == p.id {
			j = *s.Optional
		}
	})
	return b.put(p, j.Filter(condition))
}
