package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var nullAsZeroEntry = entry{rewrite: nullAsZero, Info: Info{
	Name:    "null_as_zero",
	Hazard:  true,
	Summary: "A NULL counts as zero in one query and stays NULL in the other, which changes a value or an average.",
	Title:   "NULL is not zero",
	Rule: "When averaging a column that can be NULL, check whether a missing value means zero or unknown. For unknown use " +
		"AVG(column); for zero use AVG(COALESCE(column, 0)) or SUM(column) / COUNT(*).",
}}

func nullAsZero(p *pass) {
	const asZero = "When %s has no %s, should that count as zero, rather than as unknown?"
	for e := range p.callsThat(function.Defaults) {
		// In a sort key it only places the NULLs, which is another matter.
		if e.Clause == syntax.InOrderBy && (e.Parent == nil || !e.Parent.Aggregate) {
			continue
		}
		if len(e.Args) == 2 && analysis.IsNumber(e.Args[1], 0) && !e.Args[0].Aggregate && facts.Nullable(e.Args[0]) {
			r := p.offer(edit.Unwrap(p.Query, e)).ifNo(asZero, aside{aRow{e.Args[0]}}, noun{e.Args[0]})
			if analysis.IsCall(e.Parent, "avg", "min", "count") && e.Parent.Aggregate && !facts.IsOptional(e.Args[0].Source) {
				askNull(r, e.Args[0])
			}
		}
	}
	for e := range p.calls("avg", "min") {
		if len(e.Args) == 1 && facts.Nullable(e.Args[0]) && (e.Name == "avg" || p.other != nil) {
			p.replace(e.Args[0], "COALESCE("+p.Text(e.Args[0].Span)+", 0)").ifYes(asZero, aside{aRow{e.Args[0]}}, noun{e.Args[0]})
			if e.Name == "avg" && e.Aggregate && !e.Distinct && e.Filter == nil {
				p.replace(e, "(1.0 * SUM("+p.Text(e.Args[0].Span)+") / COUNT(*))").ifYes(asZero, aside{aRow{e.Args[0]}}, noun{e.Args[0]})
			}
		}
	}
	for e := range p.binaries("/") {
		count := e.Args[1]
		e.Args[0].Walk(func(sum *syntax.Expr) bool {
			if analysis.IsCall(sum, "sum", "total") && len(sum.Args) == 1 && sum.Args[0].Kind == syntax.Column && facts.Nullable(sum.Args[0]) &&
				analysis.IsCall(count, "count") && !count.Distinct {
				if len(count.Args) == 0 || !count.Args[0].Same(sum.Args[0]) {
					askNull(p.offer(edit.Call(count, "COUNT", p.text(sum.Args[0]))).
						ifNo(asZero, aside{aRow{sum.Args[0]}}, noun{sum.Args[0]}), sum.Args[0])
				}
			}
			return true
		})
	}
}
