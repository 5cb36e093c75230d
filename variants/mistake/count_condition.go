package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 6, rewrite: countCondition, Info: Info{
		Name:    "count_condition",
		Hazard:  true,
		Summary: "COUNT counts every value that is not NULL, so it counts a false condition or a 0 like any other.",
		Title:   "COUNT of a condition counts the false rows too",
		Rule: "When COUNT is given a comparison, or a CASE with an ELSE, check that it is NULL for the rows to leave out. If it " +
			"is 0 there, use COUNT(*) FILTER (WHERE ...) or drop the ELSE.",
	}})
}

func countCondition(p *pass) {
	const question = "Should the rows for which %s is false or 0 be counted too?"
	const everyRow = "Should the rows that fail the condition be counted too?"
	for e := range p.calls("count", "sum") {
		if len(e.Args) != 1 || e.Distinct {
			continue
		}
		x := e.Args[0]
		flag := shape.IsCondition(x) || (x.Kind == syntax.Case || shape.IsCall(x, "iif")) && len(x.Args) > 2 && shape.IsNumber(x.Args[len(x.Args)-1], 0)
		switch {
		case !flag:
		case e.Name == "sum":
			p.offer(edit.Rename(p.Query, e, "COUNT")).ifYes(everyRow)
		default:
			p.replace(x, "NULLIF("+p.Text(x.Span)+", 0)").ifNo(everyRow).ask(nil, question, p.brief(x))
		}
	}
}
