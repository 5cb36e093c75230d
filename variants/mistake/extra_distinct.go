package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 40, opposite: "missing_distinct", suspect: usesDistinct, rewrite: extraDistinct, Info: Info{
		Name:    "extra_distinct",
		Hazard:  true,
		Summary: "DISTINCT merges different rows that happen to hold the same values.",
		Title:   "DISTINCT merges rows that only look alike",
		Rule: "When DISTINCT is applied to names or amounts, check whether two different rows can hold the same value. If each " +
			"should count, drop DISTINCT or apply it to the key.",
	}})
}

const listedOnce, countedOnce = "Should lines that look the same be listed only once?", "Should the same %s count only once?"

func extraDistinct(p *pass) {
	for c := range p.cores() {
		// A unique column can still repeat NULL, which is too fine a point for anything but a diagnosis.
		if !c.Distinct || !keepsDuplicates(c) || p.other == nil && shape.Fix(c, shape.Outputs(c)).All(c.From) {
			continue
		}
		// Where a join repeats the rows, DISTINCT has a job, and it is done by key instead.
		s, columns := shape.OfOneTable(shape.Outputs(c))
		repeated := s != nil && !shape.Fix(c, nil, s).All(c.From)
		r := p.offer(edit.Distinct(c, false)).ifNo(listedOnce)
		if s == nil || s.Table.IsKey(columns...) || c.Grouped() && !shape.Fix(c, c.GroupBy).Sources[s] {
			continue
		}
		if repeated && !c.Grouped() && len(shape.Key(s)) > 0 {
			r = p.offer(edit.Distinct(c, false), edit.GroupBy(c, edit.Refs(s, shape.Key(s)))).ifNo(namesakesMeet, many{s}, columns)
		}
		askNamesake(r, columns, "should both then be listed")
	}
	for e := range p.calls("count", "sum", "total", "avg", "group_concat") {
		if e.Distinct && len(e.Args) == 1 {
			everyValue(p, e)
			if e.Name == "count" && slices.ContainsFunc(p.gap.Mismatches, func(m shape.Mismatch) bool { return m.Mine == e && shape.Canon(m.Theirs) == "count" }) {
				p.offer(edit.Call(e, "COUNT", "*")).ifNo(countedOnce, noun{e.Args[0]})
			}
		}
	}
}

func everyValue(p *pass, e *syntax.Expr) {
	x := e.Args[0]
	r := p.offer(edit.Call(e, strings.ToUpper(e.Name), p.Text(x.Span))).ifNo(countedOnce, noun{x})
	s, columns := shape.OfOneTable(e.Args)
	switch {
	case e.Name == "group_concat":
	case e.Name != "count":
		r.ask(unique(columns), "Can two rows have the same %s, and should both then count?", p.brief(x))
	case s != nil && !s.Table.IsKey(columns...) && shape.Parent(x.Column) == nil:
		if key := shape.Key(s); len(key) == 1 && !shape.Fix(e.Core, e.Core.GroupBy, s).All(e.Core.From) {
			r = p.replace(x, edit.Ref(s, key[0])).ifNo(namesakesMeet, many{s}, columns)
		}
		askNamesake(r, columns, "should they then count as two")
	}
}

func usesDistinct(c *syntax.Core) bool {
	return c.Distinct && keepsDuplicates(c) || slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool { return e.Distinct })
}
