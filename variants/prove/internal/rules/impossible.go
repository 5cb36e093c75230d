package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/canon"
)

// impossible finds conditions that contradict each other, such as two ranges that do not meet.
//
//	before: SELECT n FROM heap WHERE n > 5 AND n < 2
//	after:  SELECT n FROM heap WHERE 0
func impossible(b *block, p place) *algebra.Query {
	// Only a value that is tested twice can be asked for too much.
	all := slices.DeleteFunc(p.known(), func(c *algebra.Expr) bool { return c.Nested || !hasConstant(c) })
	var seen []*algebra.Expr
	twice := false
	for _, c := range all {
		c.Refs(c.Uses, func(ref *algebra.Expr) {
			twice = twice || ref.In(seen)
			seen = append(seen, ref)
		})
	}
	known := func(list []*algebra.Expr) bool { return slices.Equal(list, all) }
	if !twice || algebra.Never(p.Where) || slices.ContainsFunc(b.possible, known) {
		return nil
	}
	if !canon.Impossible(b.Work, all) {
		b.possible = append(b.possible, all)
		return nil
	}
	return b.put(p, p.Filter(algebra.False))
}

func hasConstant(e *algebra.Expr) bool {
	return e.Op == algebra.OpConst || e.Op == algebra.OpIsNull || slices.ContainsFunc(e.Args, hasConstant)
}
