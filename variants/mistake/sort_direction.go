package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var sortDirectionEntry = entry{rewrite: sortDirection, Info: Info{
	Name:    "sort_direction",
	Summary: "The rows are sorted the other way round.",
	Title:   "Check the sort direction",
	Rule: "When sorting for the most, least, first or last, check which end the question means. Use DESC for the largest or " +
		"latest and ASC for the smallest or earliest; an age and a birth date run opposite ways.",
}}

func sortDirection(p *pass) {
	for _, t := range sortTerms(p.Query) {
		// A term that the other query lacks is a matter of the key, whichever way it runs.
		if p.other == nil || sortsOtherWay(p, t) {
			low, high := english.Ends(t.Expr)
			r := p.offer(syntax.Span{Pos: t.Expr.Outer.End, End: t.End}.Replace(either(t.Desc, " ASC", " DESC")))
			r.given(!t.Desc, "Should the %s with the %s %s come first, rather than the %s?", aside{rowName{t.Expr.Block}}, high, noun{t.Expr}, low)
		}
	}
}

// sortsOtherWay reports whether the other query has more terms that run against t, or takes the opposite extreme.
func sortsOtherWay(p *pass, t *syntax.Term) bool {
	against := func(q *syntax.Query, sameKey bool) int {
		return len(slices.DeleteFunc(sortTerms(q), func(x *syntax.Term) bool {
			return x.Desc == t.Desc || sameKey && analysis.Canon(x.Expr) != analysis.Canon(t.Expr)
		}))
	}
	extreme := either(t.Desc, "min", "max")
	return against(p.other, true) > 0 || against(p.other, false) > against(p.Query, false) ||
		slices.ContainsFunc(p.other.Exprs, func(e *syntax.Expr) bool { return e.Aggregate && e.Name == extreme })
}

// sortTerms lists the terms of every ORDER BY, those of windows too.
func sortTerms(q *syntax.Query) []*syntax.Term {
	var terms []*syntax.Term
	for s := range places(q.Selects, func(s *syntax.Select) bool { return !s.Recursive }) {
		terms = append(terms, s.OrderBy...)
	}
	for _, w := range windowsOf(q) {
		terms = append(terms, w.OrderBy...)
	}
	return terms
}
