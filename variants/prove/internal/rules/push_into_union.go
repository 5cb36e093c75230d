package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// pushIntoUnion moves the joins, filters and computations of a query into each arm of a UNION ALL
// that it reads. What is copied must make no open choice, since the copies could choose differently.
//
//	before: SELECT n + 1 FROM (SELECT n FROM heap UNION ALL SELECT age FROM fan) WHERE n > 1
//	after:  SELECT n + 1 FROM heap WHERE n > 1 UNION ALL SELECT age + 1 FROM fan WHERE age > 1
func pushIntoUnion(b *block) *algebra.Query {
	at := slices.IndexFunc(b.From, func(s *algebra.Source) bool { return len(s.Arms) > 1 })
	if at < 0 {
		return nil
	}
	union := b.From[at]
	var out []*algebra.Expr
	column := func(e *algebra.Expr) *algebra.Expr {
		i := slices.IndexFunc(out, e.Equal)
		if i < 0 {
			i = len(out)
			out = append(out, e)
		}
		return algebra.Ref(algebra.OpColumn, union.ID, i, e.Kinds)
	}
	lift := func(e *algebra.Expr) *algebra.Expr {
		switch {
		case !e.Uses.Meets(b.IDs()):
			return e
		case !e.Uses.Has(b.ID) && !e.Open:
			return column(e)
		}
		return algebra.Substitution(b.IDs(), column)(e)
	}
	q := b.WithJoin(algebra.Join{}).MapResults(lift)
	computes := slices.ContainsFunc(out, func(e *algebra.Expr) bool { return e.Op != algebra.OpColumn })
	if len(b.From) == 1 && len(b.Where) == 0 && !computes || b.Without(union).Summary().Open {
		return nil
	}
	arms := make([]*algebra.Query, len(union.Arms))
	for i, arm := range union.Arms {
		j := replaced(b.Join, &algebra.Source{ID: union.ID, Arms: []*algebra.Query{arm}})
		arms[i] = b.Work.Copy(&algebra.Query{ID: b.ID, Join: j, Out: out})
	}
	return q.WithJoin(algebra.Join{From: []*algebra.Source{{ID: union.ID, Arms: arms}}})
}
