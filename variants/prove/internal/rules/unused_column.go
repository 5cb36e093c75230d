package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// unusedColumn blanks the columns of a derived table that nothing reads. A DISTINCT or a UNION keeps
// its own list of keys, so its rows stay the same.
//
//	before: SELECT team FROM (SELECT team, count(*) FROM player GROUP BY team)
//	after:  SELECT team FROM (SELECT team, NULL FROM player GROUP BY team)
func unusedColumn(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if len(s.Arms) == 0 || s.Derived() != nil && s.Derived().Plain() {
			continue
		}
		used := make([]bool, len(s.Arms[0].Out))
		for _, ref := range b.Refs(algebra.Only(s.ID)) {
			used[ref.Index] = true
		}
		now := s.MapArms(func(arm *algebra.Query) *algebra.Query {
			for i, out := range arm.Out {
				if !used[i] && out.Kinds != algebra.Null {
					blanked := *arm
					blanked.Out = slices.Clone(arm.Out)
					blanked.Out[i], arm = algebra.Unknown, &blanked
				}
			}
			return arm
		})
		if now != s {
			return b.put(p, replaced(p.Join, now))
		}
	}
	return nil
}

// replaced returns the join with a new form of one of its sources.
func replaced(j algebra.Join, s *algebra.Source) algebra.Join {
	j.From = slices.Clone(j.From)
	j.From[slices.IndexFunc(j.From, func(old *algebra.Source) bool { return old.ID == s.ID })] = s
	return j
}
