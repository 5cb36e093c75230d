package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// unusedLeftJoin removes an outer join whose columns nothing reads, if it cannot repeat a row or
// repeats do not matter. A test of whether it found a partner becomes EXISTS.
//
//	before: SELECT n FROM heap LEFT JOIN team ON id = n
//	after:  SELECT n FROM heap
func unusedLeftJoin(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Optional == nil {
			continue
		}
		rest := b.put(p, p.Without(s))
		if uses(rest, s.Optional.IDs()) || !b.ignoresRepeats() && !b.closure(*s.Optional).Covers(*s.Optional) {
			continue
		}
		if !uses(rest, s.IDs()) {
			return rest
		}
		if !s.Optional.Summary().Open {
			return rest.Map(algebra.Assuming(s.ID, b.exists(*s.Optional)))
		}
	}
	return nil
}
