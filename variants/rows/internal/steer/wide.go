package steer

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Beyond 2^53 a real cannot hold every integer. That parts almost any two formulas of which one has a real in it, as
// cents / 100 and CAST(cents / 100.0 AS INTEGER), and mostly nobody means it. So such integers are tried only in
// a column that is meant for them, or where one side keeps the stored value and the other converts it.
const exactUpTo = 1 << 53

var (
	// pastExact are one real. They leave room for a factor of 1000 before an overflow.
	pastExact = []value.Value{value.Integer(9_007_199_999_999_999), value.Integer(9_007_200_000_000_000)}
	// fullWidth has all 19 digits, as a time in nanoseconds does.
	fullWidth = value.Integer(1_700_000_000_999_999_999)
)

// wideValues returns the integers beyond 2^53 that a column may take in this difference.
func (d *difference) wideValues(c *model.Column) []value.Value {
	f := c.Format()
	switch {
	case f.Kind != domain.Integer || c == d.counter || d.isEffect:
		return nil
	case f.Wide && d.onlyConverts:
		return append(slices.Clip(pastExact), fullWidth)
	case f.Wide || d.onlyConverts:
		return pastExact
	}
	return nil
}

// onlyConverts reports whether one term leaves its inputs as they are stored, and the other takes no ratio of them.
func onlyConverts(plain, other term) bool {
	computes := func(e *syntax.Expr) bool {
		return e.Kind == syntax.Cast || model.IsArithmetic(e) || e.Function().Result == function.Real
	}
	isRatio := func(e *syntax.Expr) bool { return e.Op == "/" || e.Name == "avg" }
	return plain.exprs != nil && !plain.flowsFrom(computes) && !other.flowsFrom(isRatio)
}

func (t term) flowsFrom(test func(*syntax.Expr) bool) bool {
	return slices.ContainsFunc(t.exprs, func(e *syntax.Expr) bool { return model.FlowsFrom(e, test) })
}

func hasWide(inputs []value.Value) bool {
	return slices.ContainsFunc(inputs, func(v value.Value) bool { return v == fullWidth || slices.Contains(pastExact, v) })
}
