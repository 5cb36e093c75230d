package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var andOrGroupingEntry = entry{rewrite: andOrGrouping, Info: Info{
	Name:    "and_or_grouping",
	Hazard:  true,
	Summary: "AND binds more tightly than OR, so without parentheses a condition applies to only one of the alternatives.",
	Title:   "AND binds before OR",
	Rule: "When a condition mixes AND and OR, check which alternatives each AND should apply to. Put parentheses around the " +
		"alternatives.",
}}

func andOrGrouping(p *pass) {
	const everyAlternative = "Must every %s be one where %s, whichever of the alternatives it meets?"
	// Parentheses are the difference only between queries that test the same things.
	if p.other != nil && !slices.Equal(testsIn(p.Query), testsIn(p.other)) {
		return
	}
	open := func(e *syntax.Expr) bool { return analysis.IsBinary(e, "AND") && e.Span == e.Outer }
	for e := range p.binaries("OR") {
		if analysis.IsBinary(e.Parent, "AND") && e.Span != e.Outer {
			p.offer(e.Outer.Replace(" "+p.Text(e.Span)+" ")).ifNo(everyAlternative, aside{rowName{e.Block}}, allOf{analysis.Sibling(e)})
		}
		if analysis.IsBinary(e.Parent, "OR") && e.Span == e.Outer {
			continue
		}
		first, last := e.Args[0], e.Args[1]
		for analysis.IsBinary(first, "OR") && first.Span == first.Outer {
			first = first.Args[0]
		}
		inside := e.Span
		var shared *syntax.Expr
		if open(first) {
			inside.Pos, shared = first.Args[1].Outer.Pos, first.Args[0]
		}
		for x := last; open(x); x = x.Args[0] {
			inside.End, shared = x.Args[0].Outer.End, x.Args[1]
		}
		if shared == nil {
			continue
		}
		// With an AND on both sides, each alternative has its own conditions on purpose.
		r := p.offer(inside.Replace("("+p.Text(inside)+")")).ifYes(everyAlternative, aside{rowName{e.Block}}, allOf{shared})
		if open(first) != open(last) {
			r.ask(nil)
		}
	}
}

// testsIn spells, once each and in order, what a query joins by AND and OR beside its links.
func testsIn(q *syntax.Query) []string {
	var tests []string
	for _, e := range q.Exprs {
		if facts.IsCondition(e) && !analysis.IsLink(e) {
			tests = append(tests, analysis.Canon(e))
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests)
}
