package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var countConditionEntry = entry{rewrite: countCondition, Info: Info{
	Name:    "count_condition",
	Hazard:  true,
	Summary: "COUNT counts every value that is not NULL, so it counts a false condition or a 0 like any other.",
	Title:   "COUNT of a condition counts the false rows too",
	Rule: "When COUNT is given a comparison, or a CASE with an ELSE, check that it is NULL for the rows to leave out. If it " +
		"is 0 there, use COUNT(*) FILTER (WHERE ...) or drop the ELSE.",
}}

func countCondition(p *pass) {
	const everyRow = "Should all %s be counted, and not only those where %s?"
	for e := range p.calls("count", "sum") {
		if len(e.Args) != 1 || e.Distinct {
			continue
		}
		x := e.Args[0]
		flag := facts.IsBoolean(x) ||
			(x.Kind == syntax.Case || x.Is(function.Branches)) && len(x.Args) > 2 && analysis.IsNumber(x.Args[len(x.Args)-1], 0)
		condition := x
		if flag && !facts.IsBoolean(x) && x.Op != "OF" {
			condition = x.Args[0]
		}
		about := []any{aside{many{ungrouped{e.Block}}}, aside{allOf{condition}}}
		switch {
		case !flag:
		case e.Name == "sum":
			p.offer(edit.Rename(p.Query, e, "COUNT")).ifYes(everyRow, about...)
		default:
			p.replace(x, "NULLIF("+p.Text(x.Span)+", 0)").ifNo(everyRow, about...).ask(nil)
		}
	}
}
