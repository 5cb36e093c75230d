package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var notEqualNullEntry = entry{rewrite: notEqualNull, Info: Info{
	Name:    "not_equal_null",
	Hazard:  true,
	Summary: "A negative test such as <> or NOT LIKE is not true for NULL, so it drops the rows that have no value.",
	Title:   "A negative filter also drops NULLs",
	Rule: "When filtering with <>, NOT LIKE or NOT IN (list), check whether the column can be NULL. If those rows belong in " +
		"the answer, use IS NOT or add OR column IS NULL.",
}}

func notEqualNull(p *pass) {
	const passes = "Should %s with no %s count among those where %s?"
	for e := range p.exprs(syntax.Binary, syntax.Like, syntax.In, syntax.Between) {
		whole, not := analysis.Negation(e)
		x := e.Args[0]
		if e.Kind == syntax.Binary && (x.Kind == syntax.Literal || !facts.Nullable(x)) {
			x = e.Args[1]
		}
		// Comparing with '' or 0 is a way to ask for a value.
		wantsValue := len(e.Args) == 2 && e.Args[1].Kind == syntax.Literal && slices.Contains([]string{"", "0"}, e.Args[1].Value.String())
		var r *Rewrite
		switch {
		case e.Select != nil || e.Kind == syntax.Binary && !e.IsComparison():
		case e.Op == "IS" && e.Not:
			p.offer(edit.Operator(e, "<>")).ifNo(passes, aRow{x}, noun{x}, aside{allOf{whole}})
		case e.Op == "IS" || !facts.Nullable(x) || not == (e.Op == "<>"):
		case analysis.IsBinary(whole.Parent, "OR") && analysis.Sibling(whole).Kind == syntax.IsNull:
			p.offer(edit.Drop(analysis.Sibling(whole))).ifNo(passes, aRow{x}, noun{x}, aside{allOf{whole}})
		case e.Op == "<>":
			r = p.offer(edit.Operator(e, "IS NOT")).ifYes(passes, aRow{x}, noun{x}, aside{allOf{whole}})
		default:
			r = p.replace(whole, "("+p.Text(whole.Span)+" OR "+p.text(x)+" IS NULL)").ifYes(passes, aRow{x}, noun{x}, aside{allOf{whole}})
		}
		if r != nil && !wantsValue {
			askNull(r, x)
		}
	}
}
