package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// pullColumn computes outside a DISTINCT subquery a column that it computes from its keys.
//
//	before: SELECT k FROM fan JOIN (SELECT n, n + 1 AS k FROM heap GROUP BY n) ON n < age
//	after:  SELECT n + 1 FROM fan JOIN (SELECT n FROM heap GROUP BY n) ON n < age
func pullColumn(b *block, p place) *algebra.Query {
	if p.id == 0 && len(b.From) == 1 && !b.Grouped && len(b.Windows) == 0 {
		return nil // merge has the last word on these.
	}
	for _, s := range p.From {
		if s.Derived() == nil || !onlyDistinct(s.Derived()) {
			continue
		}
		inner := *s.Derived()
		for i, out := range inner.Out {
			isPlain := out.Kinds == algebra.Null || out.Op == algebra.OpColumn && inner.IDs().Has(out.ID)
			if isPlain || out.Open || out.Uses.Meets(inner.Optionals()) {
				continue
			}
			fixed := infer.Closure(b.Facts, b.Work, inner.ID, inner.Join, inner.Keys...)
			if slices.ContainsFunc(refsOf(inner.IDs(), out), func(ref *algebra.Expr) bool { return !fixed.Has(ref) }) {
				continue
			}
			value := exported(&inner, s.ID, out)
			inner.Out[i] = algebra.Unknown
			return b.put(p, replaced(p.Join, &algebra.Source{ID: s.ID, Arms: []*algebra.Query{&inner}})).Map(replacing(s.Column(i), value))
		}
	}
	return nil
}
