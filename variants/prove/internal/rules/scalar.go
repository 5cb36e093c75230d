package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// scalar simplifies a subquery that gives one value, or returns nil. Only its first row counts, so a
// LIMIT that keeps that row can go; and if it has at most one row, it makes no open choice.
//
//	before: SELECT (SELECT name FROM player ORDER BY age LIMIT 1)
//	after:  SELECT (SELECT name FROM player ORDER BY age)
func scalar(b *block) *algebra.Expr {
	change := func(edit func(q *algebra.Query)) *algebra.Expr {
		return algebra.Subquery(algebra.OpScalar, b.edit(edit))
	}
	switch {
	case b.Limit != nil && keepsFirst(b.Query):
		return change(func(q *algebra.Query) { q.Limit, q.Offset, q.Single = nil, nil, false })
	case b.Plain() && !b.Out[0].Uses.Meets(b.IDs()):
		return algebra.Case(b.exists(b.Join), b.Out[0], algebra.Unknown)
	case !b.Single && !b.Keyless() && infer.Unique(b.Facts, b.Work, b.Query):
		return change(func(q *algebra.Query) { q.Single = true })
	}
	return nil
}
