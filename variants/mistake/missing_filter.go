package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var missingFilterEntry = entry{generic: true, opposite: "extra_filter", rewrite: missingFilter, Info: Info{
	Name:    "missing_filter",
	Summary: "A condition is missing, so more rows get in.",
	Title:   "Turn every restriction in the question into a filter",
	Rule: "When a question restricts its rows, check that each restriction has a condition, even one that all of today's " +
		"rows meet. Add the ones that are missing.",
}}

func missingFilter(p *pass) {
	for c := range p.filtering() {
		var all []string
		var conditions []*syntax.Expr
		for _, part := range analysis.With(p.gap.Missing, analysis.Filter, analysis.Joining) {
			if e := part.Expr; !analysis.IsLink(e) && !analysis.RivalTop(e, p.Query) {
				for i, text := range edit.Borrow(p.other, e, c.From) {
					if text = edit.Conjunct(e, text); e.Clause == syntax.InHaving && c.Write == nil {
						p.offer(edit.Having(p.Query, c, text)).filters(true, c, e)
					} else if p.offer(edit.Where(p.Query, c, text)).filters(true, c, e); i == 0 {
						all, conditions = append(all, text), append(conditions, e)
					}
				}
			}
		}
		if len(all) > 1 && c.Where != nil {
			p.offer(edit.Where(p.Query, c, strings.Join(all, " AND "))).filters(true, c, conditions...)
		}
		for _, l := range p.lookups(c) {
			far, edits := edit.Joined(p.Query, l.near, l.column, l.far.Column)
			for _, e := range slices.DeleteFunc(analysis.Filters(p.other, l.far.Source), analysis.HasSubquery) {
				for _, text := range edit.Borrow(p.other, e, []*syntax.Source{far}) {
					p.offer(append(slices.Clone(edits), syntax.Insert(c.FromEnd, " AND "+edit.Conjunct(e, text)))...).filters(true, c, e)
				}
			}
		}
	}
}
