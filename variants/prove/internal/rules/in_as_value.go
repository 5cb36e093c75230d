package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// inAsValue writes IN (SELECT ...) with EXISTS where its NULL can be told from its false.
// In a condition, the algebra has already done so.
//
//	before: SELECT id IN (SELECT team FROM player) FROM team
//	after:  SELECT EXISTS (SELECT 1 FROM player WHERE team = t.id) FROM team t
func inAsValue(e *algebra.Expr) *algebra.Expr {
	if !e.Kinds.May(algebra.Null) {
		return algebra.Holds(e)
	}
	return algebra.Case(e, algebra.True, algebra.Case(algebra.Not(e), algebra.False, algebra.Unknown))
}
