package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// distinctJoin turns a join with a DISTINCT subquery into EXISTS, if every column that is read of it is
// equated to another value. Those columns must leave it at most one row.
//
//	before: SELECT city FROM fan JOIN (SELECT DISTINCT n FROM heap) ON n = age
//	after:  SELECT city FROM fan WHERE EXISTS (SELECT 1 FROM heap WHERE n = age)
func distinctJoin(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		inner := s.Derived()
		if inner == nil || !onlyDistinct(inner) {
			continue
		}
		values := make([]*algebra.Expr, len(inner.Out))
		j := p.Without(s)
		keys := []*algebra.Expr(nil)
		tests, foreign := inner.Join, p.Optionals().With(s.IDs())
		for _, c := range p.Where {
			column, value, ok := infer.Identity(c)
			if ok && value.Op == algebra.OpColumn && value.ID == s.ID {
				column, value = value, column
			}
			if ok && column.Op == algebra.OpColumn && column.ID == s.ID && !value.Uses.Meets(foreign) && values[column.Index] == nil {
				values[column.Index] = value
				keys = append(keys, inner.Out[column.Index])
				j, tests = j.Drop(c), tests.Filter(columnsOf(s, inner.Out)(c))
			}
		}
		unmatched := func(ref *algebra.Expr) bool { return values[ref.Index] == nil }
		if !slices.ContainsFunc(b.Refs(s.IDs()), unmatched) && infer.Unique(b.Facts, b.Work, inner, keys...) {
			return b.put(p, j.Filter(b.exists(tests))).Map(columnsOf(s, values))
		}
	}
	return nil
}

// onlyDistinct reports whether a query's grouping does nothing but remove repeats.
func onlyDistinct(q *algebra.Query) bool {
	return len(q.Keys) > 0 && len(q.Aggregates)+len(q.Having) == 0 && !q.Bare && q.Streams()
}
