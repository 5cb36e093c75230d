package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 30, rewrite: nullAsZero, Info: Info{
		Name:    "null_as_zero",
		Hazard:  true,
		Summary: "A NULL is counted as zero in one query and left out in the other, which changes an average or an extreme.",
		Title:   "NULL is not zero in an average",
		Rule: "When averaging a column that can be NULL, check whether a missing value means zero or unknown. For unknown use " +
			"AVG(column); for zero use AVG(COALESCE(column, 0)) or SUM(column) / COUNT(*).",
	}})
}

func nullAsZero(p *pass) {
	const asZero = "Should a missing %s count as zero?"
	const then = "should it then count as zero"
	for e := range p.calls("coalesce", "ifnull") {
		if len(e.Args) == 2 && shape.IsNumber(e.Args[1], 0) && !e.Args[0].Aggregate && shape.Nullable(e.Args[0]) {
			r := p.offer(edit.Unwrap(p.Query, e)).ifNo(asZero, noun{e.Args[0]})
			if shape.IsCall(e.Parent, "avg", "min", "count") && e.Parent.Aggregate && !shape.Optional(e.Args[0].Source) {
				p.askNull(r, e.Args[0], then)
			}
		}
	}
	for e := range p.calls("avg", "min") {
		if len(e.Args) == 1 && shape.Nullable(e.Args[0]) && (e.Name == "avg" || p.other != nil) {
			p.replace(e.Args[0], "COALESCE("+p.Text(e.Args[0].Span)+", 0)").ifYes(asZero, noun{e.Args[0]})
			if e.Name == "avg" && e.Aggregate && !e.Distinct && e.Filter == nil {
				p.replace(e, "(1.0 * SUM("+p.Text(e.Args[0].Span)+") / COUNT(*))").ifYes(asZero, noun{e.Args[0]})
			}
		}
	}
	for e := range p.binaries("/") {
		count := e.Args[1]
		e.Args[0].Walk(func(sum *syntax.Expr) bool {
			if shape.IsCall(sum, "sum", "total") && len(sum.Args) == 1 && sum.Args[0].Kind == syntax.Column && shape.Nullable(sum.Args[0]) &&
				shape.IsCall(count, "count") && !count.Distinct {
				if len(count.Args) == 0 || !count.Args[0].Same(sum.Args[0]) {
					p.askNull(p.offer(edit.Call(count, "COUNT", p.text(sum.Args[0]))).ifNo(asZero, noun{sum.Args[0]}), sum.Args[0], then)
				}
			}
			return true
		})
	}
}
