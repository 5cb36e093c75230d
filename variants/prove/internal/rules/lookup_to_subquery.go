package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// lookupToSubquery writes an outer join that finds at most one row as a subquery for each column that is read.
//
//	before: SELECT n, name FROM heap LEFT JOIN team ON id = n
//	after:  SELECT n, (SELECT name FROM team WHERE id = n) FROM heap
func lookupToSubquery(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Optional == nil || s.Optional.Summary().Open || !b.closure(*s.Optional).Covers(*s.Optional) {
			continue
		}
		lookUp := func(value *algebra.Expr) *algebra.Expr {
			q := &algebra.Query{Join: *s.Optional, Out: []*algebra.Expr{value}, Single: true}
			return algebra.Subquery(algebra.OpScalar, b.Work.Copy(q))
		}
		var walk func(e *algebra.Expr) *algebra.Expr
		walk = func(e *algebra.Expr) *algebra.Expr {
			switch id, value := e.Guard(); {
			case !e.Uses.Meets(s.IDs()):
				return e
			case id == s.ID && !value.Uses.Has(s.ID) && !value.Uses.Has(b.ID) && !value.Open:
				return lookUp(value)
			case e.Op == algebra.OpPresent && e.ID == s.ID:
				return b.exists(b.Work.Copy(&algebra.Query{Join: *s.Optional}).Join)
			case e.Query == nil && len(e.Args) == 0:
				return lookUp(e)
			}
			return e.Map(walk)
		}
		return b.put(p, p.Without(s)).Map(walk)
	}
	return nil
}
