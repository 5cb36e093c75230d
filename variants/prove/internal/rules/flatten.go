package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// flatten replaces a derived table, view or CTE that only joins, filters and computes by its sources.
// Its columns keep their affinity and collation, which the translation has already applied.
//
//	before: SELECT name FROM (SELECT * FROM player WHERE age > 1) WHERE team = 1
//	after:  SELECT name FROM player WHERE age > 1 AND team = 1
func flatten(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if inner := s.Derived(); inner != nil && inner.Plain() {
			q := *b.put(p, p.Without(s).With(inner.Join)).Map(columnsOf(s, inner.Out))
			q.Follows = q.Follows && inner.Follows
			return &q
		}
	}
	return nil
}
