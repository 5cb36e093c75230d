package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var extraFilterEntry = entry{generic: true, opposite: "missing_filter", rewrite: extraFilter, Info: Info{
	Name:    "extra_filter",
	Summary: "A further condition leaves rows out.",
	Title:   "Filter only on what the question says",
	Rule: "When adding a condition, check that the question asks for it. If it only happens to hold for today's rows, " +
		"remove it.",
}}

func extraFilter(p *pass) {
	for c := range p.filtering() {
		var all []*syntax.Expr
		for _, e := range append(c.Conditions(), c.Having.Conjuncts()...) {
			extra := p.other == nil ||
				slices.ContainsFunc(p.gap.Extra, func(part analysis.Part) bool { return part.Expr == e }) || e.Select != nil
			if extra && e.End > 0 && !analysis.IsLink(e) && !analysis.RivalTop(e, p.other) {
				p.offer(edit.Drop(e)).filters(false, c, e)
				all = append(all, e)
			}
		}
		rows := edit.RowsOf(p.Query, c)
		if rows != nil && p.other != nil && len(rows.Drop(func(e *syntax.Expr) bool { return slices.Contains(all, e) })) > 1 {
			p.offer(rows.Edits()...).filters(false, c, all...)
		}
		removeBranches(p, c, true)
	}
}
