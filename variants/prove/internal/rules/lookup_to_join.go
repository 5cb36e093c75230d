package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// lookupToJoin turns a subquery that reads a value from at most one row into a join. No row may be lost by
// that: either a condition rejects its NULL, or it only follows a foreign key that is not NULL.
//
//	before: SELECT (SELECT code FROM team WHERE id = team) FROM player
//	after:  SELECT code FROM player JOIN team t ON t.id = team
func lookupToJoin(b *block) *algebra.Query {
	var found, joined *algebra.Query
	var walk func(e *algebra.Expr) *algebra.Expr
	walk = func(e *algebra.Expr) *algebra.Expr {
		switch {
		case !e.Nested:
			return e
		case e.Query == nil:
			return e.Map(walk)
		case found == nil && b.looksUp(e):
			found, joined = e.Query, b.Work.Copy(e.Query)
		case e.Query != found:
			return e
		}
		return joined.Out[0]
	}
	q := mapRows(b.WithJoin(b.Rebuild(func(s *algebra.Source) *algebra.Source { return s }, walk)), walk)
	if found == nil {
		return nil
	}
	return q.WithJoin(q.With(joined.Join))
}

func (b *block) looksUp(e *algebra.Expr) bool {
	if e.Op != algebra.OpScalar || !e.Query.Plain() || !e.Query.Single || e.Open || e.Uses.Has(b.ID) || lateral(e.Query.Join, b.IDs()) {
		return false
	}
	return infer.NotNull(b.Where, e) || e.Uses.Meets(b.IDs()) && b.findsParent(place{Join: e.Query.Join, Context: b.within(b.Join)})
}
