package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongOperatorEntry = entry{generic: true, rewrite: wrongOperator, Info: Info{
	Name:    "wrong_operator",
	Summary: "A condition or a calculation has another operator, such as OR for AND, = for >, or a missing NOT.",
	Title:   "Check each operator against the question",
	Rule: "When turning words into a condition, check each comparison, AND, OR and NOT with one row that should pass and " +
		"one that should not. Correct the operator that fails.",
}}

const (
	asWritten = "Should it look for %s where %s, rather than for the others?"
	bothHold  = "Must it hold both that %s and that %s, rather than just one of these?"
)

func wrongOperator(p *pass) {
	for _, m := range p.gap.Mismatches {
		mine, theirs := m.Mine, m.Theirs
		if mine.Kind == syntax.Binary && theirs.Kind == syntax.Binary &&
			theirs.Op != "IS" && facts.IsBoolean(mine) == facts.IsBoolean(theirs) &&
			mine.IsComparison() == theirs.IsComparison() {
			p.offer(edit.Operator(mine, theirs.Op)).borrowed(mine, theirs)
		}
	}
	opposites := map[string]string{
		"AND": "OR", "OR": "AND", "=": "<>", "<>": "=", "<": ">", ">": "<", "<=": ">=", ">=": "<=", "+": "-", "-": "+", "*": "+",
	}
	for e := range p.exprs(syntax.Binary) {
		op, ok := opposites[e.Op]
		if ok && e.Clause != syntax.InFrom && !analysis.IsLink(e) && (p.other == nil || analysis.IsBinary(e, "AND", "OR")) {
			r := p.replace(e, "("+p.Edited(e.Span, edit.Operator(e, op))+")").ifNo(asWritten, aside{many{e}}, e)
			if facts.IsLogic(e) {
				r.given(e.Op == "OR", bothHold, allOf{e.Args[0]}, allOf{e.Args[1]})
			}
		}
	}
	for e := range p.exprs(syntax.In, syntax.Like, syntax.Between, syntax.IsNull, syntax.Exists) {
		p.offer(negate(p, e)).given(e.Parent != nil && e.Parent.Op == "NOT", asWritten, aside{many{e}}, e)
	}
}

// negate turns a test such as IN or EXISTS into its opposite.
func negate(p *pass, e *syntax.Expr) syntax.Edit {
	switch whole, _ := analysis.Negation(e); {
	case whole != e:
		return whole.Replace(p.Text(e.Span))
	case e.Kind == syntax.In && e.Not && e.Select != nil:
		return e.Replace(p.text(e.Args[0]) + " IN (" + p.Text(e.Select.Span) + ")")
	}
	return e.Replace("NOT (" + p.Text(e.Span) + ")")
}
