package choice

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Denoised returns the query with its computed sort keys rounded to 13 digits, or "" if it has none.
// Two ways to add the same reals can differ in the last bit, and would then break a tie differently.
func (p *plan) Denoised() string {
	q := p.query
	if q == nil {
		return ""
	}
	var terms []*syntax.Term
	for _, s := range q.Selects {
		if len(s.Blocks) == 1 { // A compound sorts only by its own columns.
			terms = append(terms, s.OrderBy...)
		}
	}
	for _, e := range q.Exprs {
		// A RANGE frame would measure distances between the rounded keys.
		if e.Window != nil && e.Window.Frame != "RANGE" {
			terms = append(terms, e.Window.OrderBy...)
		}
	}
	var edits []syntax.Edit
	for _, term := range terms {
		if key := term.Expr.Unaliased(); key.Has(computes) && !key.Has(collates) {
			text := q.Text(key.Span)
			if text == "" {
				text = reference(key)
			}
			edits = append(edits, term.Expr.Replace(fmt.Sprintf(
				" CASE WHEN typeof(%[1]s) = 'real' AND abs(%[1]s) < 1e300 THEN CAST(printf('%%.12e', %[1]s) AS REAL) ELSE %[1]s END ", text)))
		}
	}
	if len(edits) == 0 {
		return ""
	}
	return q.Apply(edits...)
}

// computes reports whether an expression does arithmetic that can round.
func computes(e *syntax.Expr) bool {
	switch {
	case e.Target != nil:
		return e.Target.Has(computes)
	case e.Kind == syntax.Subquery:
		return e.Select.Blocks[0].Outputs[0].Expr.Has(computes)
	case e.Kind == syntax.Call:
		return e.Is(function.Sums)
	}
	return e.Kind == syntax.Binary && slices.Contains([]string{"+", "-", "*", "/"}, e.Op)
}
