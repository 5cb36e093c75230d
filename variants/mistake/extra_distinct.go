package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var extraDistinctEntry = entry{opposite: "missing_distinct", suspect: usesDistinct, rewrite: extraDistinct, Info: Info{
	Name:    "extra_distinct",
	Hazard:  true,
	Summary: "DISTINCT merges different rows that happen to hold the same values.",
	Title:   "DISTINCT merges rows that only look alike",
	Rule: "When DISTINCT is applied to names or amounts, check whether two different rows can hold the same value. If each " +
		"should count, drop DISTINCT or apply it to the key.",
}}

const countedOnce = "Should %s with the same %s count only once?"

func extraDistinct(p *pass) {
	for c := range p.blocks() {
		// A unique column can still repeat NULL, which is too fine a point for anything but a diagnosis.
		if !c.Distinct || !keepsDuplicates(c) || p.other == nil && analysis.Fix(c, analysis.Outputs(c)).All(c.From) {
			continue
		}
		// Where a join repeats the rows, DISTINCT has a job, and it is done by key instead.
		s, columns := analysis.OfOneTable(analysis.Outputs(c))
		repeated := s != nil && !analysis.Fix(c, nil, s).All(c.From)
		r := p.offer(edit.Distinct(c, false)).merges(false, c)
		if s == nil || s.Table.IsKey(columns...) || c.Grouped() && !analysis.Fix(c, c.GroupBy).Sources[s] {
			continue
		}
		if repeated && !c.Grouped() && len(analysis.Key(s)) > 0 {
			r = p.offer(edit.Distinct(c, false), edit.GroupBy(c, edit.Refs(s, analysis.Key(s)))).ifNo(namesakesMeet, many{s}, columns)
		}
		askNamesake(r, columns)
	}
	for e := range p.calls("count", "sum", "total", "avg", "group_concat") {
		if e.Distinct && len(e.Args) == 1 {
			everyValue(p, e)
			if e.Name == "count" && slices.ContainsFunc(p.gap.Mismatches, func(m analysis.Mismatch) bool {
				return m.Mine == e && analysis.Canon(m.Theirs) == "count"
			}) {
				p.offer(edit.Call(e, "COUNT", "*")).ifNo(countedOnce, aside{many{e.Args[0]}}, noun{e.Args[0]})
			}
		}
	}
}

func everyValue(p *pass, e *syntax.Expr) {
	x := e.Args[0]
	r := p.offer(edit.Call(e, strings.ToUpper(e.Name), p.Text(x.Span))).ifNo(countedOnce, aside{many{x}}, noun{x})
	s, columns := analysis.OfOneTable(e.Args)
	switch {
	case e.Name == "group_concat":
	case e.Name != "count":
		r.ask(unique(columns))
	case s != nil && !s.Table.IsKey(columns...) && analysis.Parent(x.Column) == nil:
		if key := analysis.Key(s); len(key) == 1 && !analysis.Fix(e.Block, e.Block.GroupBy, s).All(e.Block.From) {
			r = p.replace(x, edit.Ref(s, key[0])).ifNo(namesakesMeet, many{s}, columns)
		}
		askNamesake(r, columns)
	}
}

func usesDistinct(c *syntax.Block) bool {
	return c.Distinct && keepsDuplicates(c) || slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool { return e.Distinct })
}
