package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongConditionEntry = entry{generic: true, rewrite: wrongCondition, Info: Info{
	Name:    "wrong_condition",
	Summary: "A condition tests something else.",
	Title:   "Test what the question asks, not something that agrees with it today",
	Rule: "When a condition stands in for what the question says, check whether the two could ever part. If they could, " +
		"test the thing itself.",
}}

func wrongCondition(p *pass) {
	for _, mine := range analysis.With(p.gap.Extra, analysis.Filter) {
		for _, theirs := range analysis.With(p.gap.Missing, analysis.Filter) {
			if (mine.Expr.Clause == syntax.InHaving) != (theirs.Expr.Clause == syntax.InHaving) || analysis.HasSubquery(theirs.Expr) {
				continue
			}
			for _, text := range edit.Borrow(p.other, theirs.Expr, mine.Expr.Block.From) {
				p.replace(mine.Expr, edit.Conjunct(theirs.Expr, text)).borrowed(mine.Expr, theirs.Expr)
			}
		}
	}
	for e := range p.binaries("OR") {
		if p.other == nil {
			p.offer(edit.Drop(e.Args[0]))
			p.offer(edit.Drop(e.Args[1]))
		}
	}
	// A join on either of two columns, against a join on one of them.
	for _, mine := range analysis.With(p.gap.Extra, analysis.Joining) {
		for _, theirs := range analysis.With(p.gap.Missing, analysis.Filter) {
			if analysis.IsLink(mine.Expr) && mine.Expr.End > 0 && theirs.Expr.Has(analysis.IsLink) {
				p.borrow(analysis.Mismatch{Mine: mine.Expr, Theirs: theirs.Expr})
			}
		}
	}
}
