package fix

import (
	"math"
	"regexp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// factors is what a number is multiplied or divided with, however the product is bracketed or aggregated.
type factors struct {
	whole *term
	// divides is set if the number is a divisor.
	divides bool
	columns []*term
	others  []float64
}

// productAround returns the factors beside a number, or nil if none of them is a column.
func (s *Statement) productAround(number *syntax.Expr) *factors {
	if !number.Value.IsNumber() {
		return nil
	}
	f, top := &factors{}, number
	for ; isProduct(top.Parent); top = top.Parent {
		f.divides = f.divides != (top.Parent.Op == "/" && top.Parent.Args[1] == top)
	}
	f.whole = s.termAt(top)
	f.collect(s, f.whole, number)
	if len(f.columns) == 0 {
		return nil
	}
	return f
}

// isProduct reports whether e, which may be nil, multiplies, divides, or aggregates in the unit of its argument.
func isProduct(e *syntax.Expr) bool {
	return analysis.IsBinary(e, "*", "/") || e.Is(function.Carries) && e.SpansRows() || e != nil && e.Kind == syntax.Cast
}

func (f *factors) collect(s *Statement, t *term, except *syntax.Expr) {
	switch {
	case t.column != nil:
		f.columns = append(f.columns, t)
	case isLiteral(t) && t.defined != except && t.value().IsNumber():
		f.others = append(f.others, t.value().Float())
	case isProduct(t.defined):
		for _, arg := range t.args {
			f.collect(s, arg, except)
		}
	case t.defined.Is(function.Defaults), analysis.IsCall(t.defined, "round", "abs"):
		f.collect(s, t.args[0], except)
	case t.defined.Kind == syntax.Subquery:
		f.collect(s, s.terms[t.defined.Select.Blocks[0].Outputs[0].Expr], except)
	}
}

// matchFactor matches the old number where it scales the same columns in the same direction.
func (r *replacement) matchFactor(s *Statement, t *term) (binding, bool) {
	if _, same := r.match(r.from, t, binding{}); !same {
		return binding{}, false
	}
	have := s.productAround(t.written)
	if have == nil || have.divides != r.factor.divides {
		return binding{}, false
	}
	b, _, ok := r.matchAmong(r.factor.columns, have.columns, binding{})
	return b, ok
}

// convertsItself reports whether a product makes up for the old number with another one.
func (r *replacement) convertsItself(s *Statement, p place) bool {
	ratio := r.to.value().Float() / r.from.value().Float()
	return slices.ContainsFunc(s.productAround(p.written).others, func(n float64) bool {
		const tolerance = 1e-9
		return ratio != 1 && (math.Abs(n/ratio-1) < tolerance || math.Abs(n*ratio-1) < tolerance)
	})
}

var units = regexp.MustCompile(`(?:^|[_ ])(seconds|minutes|hours|days|weeks|months|years|cents|[kmg]b|km|miles)(?:$|[_ ])`)

// namesOtherUnit reports whether a result is named after another unit than the one that was corrected.
func (r *replacement) namesOtherUnit(e *syntax.Expr) bool {
	own, taught := units.FindStringSubmatch(aliasOf(e)), units.FindStringSubmatch(aliasOf(r.from.written))
	return own != nil && taught != nil && own[1] != taught[1]
}
