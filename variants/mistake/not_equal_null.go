package mistake

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 20, rewrite: notEqualNull, Info: Info{
		Name:    "not_equal_null",
		Hazard:  true,
		Summary: "A negative test such as <> or NOT LIKE is not true for NULL, so it drops the rows that have no value.",
		Title:   "A negative filter also drops NULLs",
		Rule: "When filtering with <>, NOT LIKE or NOT IN (list), check whether the column can be NULL. If those rows belong in " +
			"the answer, use IS NOT or add OR column IS NULL.",
	}})
}

func notEqualNull(p *pass) {
	const then = "should it then pass the test %s"
	for e := range p.exprs(syntax.Binary, syntax.Like, syntax.In, syntax.Between) {
		whole, not := shape.Negation(e)
		x := e.Args[0]
		if e.Kind == syntax.Binary && (x.Kind == syntax.Literal || !shape.Nullable(x)) {
			x = e.Args[1]
		}
		// Comparing with '' or 0 is a way to ask for a value.
		wantsValue := len(e.Args) == 2 && e.Args[1].Kind == syntax.Literal && slices.Contains([]string{"", "0"}, e.Args[1].Value.String())
		var r *Rewrite
		switch {
		case e.Select != nil || e.Kind == syntax.Binary && !e.IsComparison():
		case e.Op == "IS" && e.Not:
			p.offer(edit.Operator(e, "<>")).ifNo(withoutValue, owner{x}, noun{x})
		case e.Op == "IS" || !shape.Nullable(x) || not == (e.Op == "<>"):
		case shape.IsBinary(whole.Parent, "OR") && shape.Sibling(whole).Kind == syntax.IsNull:
			p.offer(edit.Drop(shape.Sibling(whole))).ifNo(withoutValue, owner{x}, noun{x})
		case e.Op == "<>":
			r = p.offer(edit.Operator(e, "IS NOT")).ifYes(withoutValue, owner{x}, noun{x})
		default:
			r = p.replace(whole, "("+p.Text(whole.Span)+" OR "+p.text(x)+" IS NULL)").ifYes(withoutValue, owner{x}, noun{x})
		}
		if r != nil && !wantsValue {
			p.askNull(r, x, fmt.Sprintf(then, p.brief(whole)))
		}
	}
}
