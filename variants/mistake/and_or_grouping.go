package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 5, rewrite: andOrGrouping, Info: Info{
		Name:    "and_or_grouping",
		Hazard:  true,
		Summary: "AND binds more tightly than OR, so without parentheses a condition applies to only one of the alternatives.",
		Title:   "AND binds before OR",
		Rule: "When a condition mixes AND and OR, check which alternatives each AND should apply to. Put parentheses around the " +
			"alternatives.",
	}})
}

func andOrGrouping(p *pass) {
	const everyAlternative = "Must it always hold that %s?"
	open := func(e *syntax.Expr) bool { return shape.IsBinary(e, "AND") && e.Span == e.Outer }
	for e := range p.binaries("OR") {
		if shape.IsBinary(e.Parent, "AND") && e.Span != e.Outer {
			p.offer(e.Outer.Replace(" "+p.Text(e.Span)+" ")).ifNo(everyAlternative, shape.Sibling(e))
		}
		if shape.IsBinary(e.Parent, "OR") && e.Span == e.Outer {
			continue
		}
		first, last := e.Args[0], e.Args[1]
		for shape.IsBinary(first, "OR") && first.Span == first.Outer {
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
		if r := p.offer(inside.Replace("("+p.Text(inside)+")")).ifYes(everyAlternative, shared); open(first) != open(last) {
			r.ask(nil, "Should %s hold for every alternative of the OR, and not only for the one next to it?", p.brief(shared))
		}
	}
}
