package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// nestedUnion lifts the arms of a UNION ALL out of an arm of another.
//
//	before: SELECT age FROM fan UNION ALL SELECT * FROM (SELECT id FROM team UNION ALL SELECT n FROM heap)
//	after:  SELECT age FROM fan UNION ALL SELECT id FROM team UNION ALL SELECT n FROM heap
func nestedUnion(b *block) *algebra.Query {
	for _, s := range b.From {
		for i, arm := range s.Arms {
			isUnion := arm.Plain() && len(arm.From) == 1 && len(arm.From[0].Arms) > 1 && len(arm.Where) == 0
			if len(s.Arms) == 1 || !isUnion || arm.Summary().Open {
				continue
			}
			var lifted []*algebra.Query
			for _, inner := range arm.From[0].Arms {
				alone := &algebra.Source{ID: arm.From[0].ID, Arms: []*algebra.Query{inner}}
				lifted = append(lifted, b.Work.Copy(arm.WithJoin(algebra.Join{From: []*algebra.Source{alone}})))
			}
			return b.WithJoin(replaced(b.Join, &algebra.Source{ID: s.ID, Arms: slices.Concat(s.Arms[:i], lifted, s.Arms[i+1:])}))
		}
	}
	return nil
}
