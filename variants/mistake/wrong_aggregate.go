package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongAggregateEntry = entry{generic: true, rewrite: wrongAggregate, Info: Info{
	Name:    "wrong_aggregate",
	Summary: "Another aggregate is taken, such as a count for a sum or the minimum for the maximum.",
	Title:   "Pick the aggregate that the question asks for",
	Rule: "When a question asks how many, how much, the most or the average, check whether it is about rows or about their " +
		"values. Use COUNT for rows, and SUM, AVG, MIN or MAX for values.",
}}

func wrongAggregate(p *pass) {
	for _, m := range p.gap.Mismatches {
		if m.Mine.Aggregate && m.Theirs.Aggregate && m.Mine.Name != m.Theirs.Name {
			p.borrow(m)
		}
		bothPickTop := analysis.PicksTop(p.Query) && analysis.PicksTop(p.other) &&
			(analysis.IsCall(m.Mine, "min", "max") || analysis.IsCall(m.Theirs, "min", "max"))
		if !bothPickTop && m.Mine.Aggregate != m.Theirs.Aggregate &&
			(m.Mine.Kind == syntax.Column || m.Theirs.Kind == syntax.Column) && sharesColumn(m.Mine, m.Theirs) {
			p.borrow(m)
		}
	}
	confused := map[string]string{"min": "MAX", "max": "MIN", "sum": "MAX", "total": "MAX", "avg": "SUM"}
	for e := range p.calls("min", "max", "sum", "total", "avg") {
		if p.other == nil && len(e.Args) == 1 {
			p.offer(edit.Rename(p.Query, e, confused[e.Name]))
		}
	}
}

// sharesColumn reports whether expressions of two queries name a column in common.
func sharesColumn(a, b *syntax.Expr) bool {
	return slices.ContainsFunc(analysis.Columns(a), func(x *syntax.Expr) bool {
		return slices.ContainsFunc(analysis.Columns(b), func(y *syntax.Expr) bool { return analysis.Canon(x) == analysis.Canon(y) })
	})
}
