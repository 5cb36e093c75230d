package translate

import (
	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// nested translates a subquery of an expression, which passes on neither its COLLATEs nor its aggregates.
func (t *translator) nested(s *scope, n *ast.SelectStmt) relation {
	collates, calls, picks := t.collates, t.calls, t.picks
	t.depth++
	r := t.selectStatement(n, s)
	t.depth--
	t.collates, t.calls, t.picks = collates, calls, picks
	return r
}

func (t *translator) scalar(s *scope, n *ast.SelectStmt) operand {
	r := t.nested(s, n)
	if len(r.columns) != 1 || r.query.Limit != nil && r.query.Limit.Op != algebra.OpConst {
		algebra.Refuse("a subquery that gives a row, or has a computed limit")
	}
	c := r.columns[0]
	if len(c.doubts) > 0 {
		c.mustSurviveStorage()
	}
	return operand{value: algebra.Subquery(algebra.OpScalar, r.query), affinity: c.affinity, doubts: c.doubts}
}

func (t *translator) exists(s *scope, n *ast.SelectStmt) *algebra.Expr {
	q := t.nested(s, n).query
	if q.Limit != nil && (q.Limit.Op != algebra.OpConst || !q.Offset.IsInt(0)) {
		algebra.Refuse("EXISTS with an offset or a computed limit")
	}
	q = t.work.Select(q)
	q.Out = nil
	return algebra.Subquery(algebra.OpExists, q)
}

func (t *translator) inSelect(s *scope, left []operand, n *ast.SelectStmt) *algebra.Expr {
	r := t.nested(s, n)
	q := t.work.Select(r.query)
	right := make([]operand, len(r.columns))
	for i, c := range r.columns {
		right[i] = c.with(q.Out[i])
	}
	q.Out = []*algebra.Expr{equalRows(left, right)}
	for i := range left {
		if roundsIntegers(left[i], r.columns[i].operand) || roundsIntegers(r.columns[i].operand, left[i]) {
			algebra.Refuse("IN under REAL affinity, which rounds large integers")
		}
	}
	return algebra.Subquery(algebra.OpAny, q)
}
