package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// knownNotNull settles a test of NULL on a value that another condition rejects NULL for, and drops a
// condition that the outer query has already made.
//
//	before: SELECT coalesce(n, 0) FROM heap WHERE n > 1
//	after:  SELECT n FROM heap WHERE n > 1
func knownNotNull(b *block, p place) *algebra.Query {
	for i, c := range p.Where {
		if !testsNull(c) && len(p.given) == 0 {
			continue
		}
		others := slices.Delete(slices.Clone(p.Where), i, i+1)
		now := nullTests(slices.Concat(p.given, others))(c)
		if !c.Open && infer.Implies(p.given, c) {
			now = algebra.True
		}
		if now != c {
			return b.put(p, algebra.Join{From: p.From, Where: others}.Filter(now))
		}
	}
	if p.id == 0 {
		if q := mapRows(b.Query, nullTests(p.known())); q != b.Query {
			return q
		}
	}
	return nil
}

func testsNull(e *algebra.Expr) bool {
	return e.Op == algebra.OpIsNull || e.Op == algebra.OpIs || slices.ContainsFunc(e.Args, testsNull)
}

// nullTests returns a function for Map that simplifies IS NULL and IS where the conditions hold.
func nullTests(conditions []*algebra.Expr) func(*algebra.Expr) *algebra.Expr {
	var walk func(e *algebra.Expr) *algebra.Expr
	walk = func(e *algebra.Expr) *algebra.Expr {
		switch {
		case e.Query != nil:
			return e
		case e.Op == algebra.OpIsNull && infer.NotNull(conditions, e.Args[0]):
			return algebra.False
		case e.Op == algebra.OpIs && (infer.NotNull(conditions, e.Args[0]) || infer.NotNull(conditions, e.Args[1])):
			return algebra.Case(algebra.Eq(e.Args[0], e.Args[1]), algebra.True, algebra.False)
		}
		return e.Map(walk)
	}
	return walk
}
