package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var wrongExpressionEntry = entry{generic: true, rewrite: wrongExpression, Info: Info{
	Name:    "wrong_expression",
	Summary: "A value is calculated in another way.",
	Title:   "Check a formula on unusual rows",
	Rule: "When a value is calculated, work it out by hand for a NULL, a zero and a repeated row. Correct the formula where " +
		"it departs from what was asked.",
}}

func wrongExpression(p *pass) {
	for _, m := range p.gap.Mismatches {
		// Two columns, and aggregates of any kind, are the business of the entries named after them.
		alike := m.Mine.Kind == syntax.Column && m.Theirs.Kind == syntax.Column || m.Mine.Aggregate || m.Theirs.Aggregate
		if m.Role == analysis.Output && !analysis.HasSubquery(m.Theirs) && !alike && sharesColumn(m.Mine, m.Theirs) {
			p.borrow(m)
		}
	}
}
