package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: generic + 11, opposite: "missing_filter", rewrite: extraFilter, Info: Info{
		Name:    "extra_filter",
		Summary: "A condition that was not asked for leaves rows out.",
		Title:   "Filter only on what the question says",
		Rule: "When adding a condition, check that the question asks for it. If it only happens to hold for today's rows, " +
			"remove it.",
	}})
}

func extraFilter(p *pass) {
	for c := range p.filtering() {
		var all []*syntax.Expr
		for _, e := range append(c.Conditions(), c.Having.Conjuncts()...) {
			extra := p.other == nil || slices.ContainsFunc(p.gap.Extra, func(part shape.Part) bool { return part.Expr == e }) || e.Select != nil
			if extra && e.End > 0 && !shape.IsLink(e) && !shape.RivalTop(e, p.other) {
				p.offer(edit.Drop(e)).filters(false, c, e)
				all = append(all, e)
			}
		}
		if rows := edit.RowsOf(p.Query, c); rows != nil && p.other != nil && len(rows.Drop(func(e *syntax.Expr) bool { return slices.Contains(all, e) })) > 1 {
			p.offer(rows.Edits()...).filters(false, c, all...)
		}
		removeBranches(p, c, true)
	}
}
