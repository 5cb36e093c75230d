package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: generic + 8, rewrite: wrongOperator, Info: Info{
		Name:    "wrong_operator",
		Summary: "A condition or a calculation has another operator, such as OR for AND, = for >, or a missing NOT.",
		Title:   "Check each operator against the question",
		Rule: "When turning words into a condition, check each comparison, AND, OR and NOT with one row that should pass and " +
			"one that should not. Correct the operator that fails.",
	}})
}

func wrongOperator(p *pass) {
	for _, m := range p.gap.Mismatches {
		mine, theirs := m.Mine, m.Theirs
		if mine.Kind == syntax.Binary && theirs.Kind == syntax.Binary && theirs.Op != "IS" && shape.IsCondition(mine) == shape.IsCondition(theirs) &&
			mine.IsComparison() == theirs.IsComparison() {
			p.offer(edit.Operator(mine, theirs.Op)).borrowed(mine, theirs)
		}
	}
	opposites := map[string]string{"AND": "OR", "OR": "AND", "=": "<>", "<>": "=", "<": ">", ">": "<", "<=": ">=", ">=": "<=", "+": "-", "-": "+", "*": "+"}
	for e := range p.exprs(syntax.Binary) {
		if op, ok := opposites[e.Op]; ok && e.Clause != syntax.InFrom && !shape.IsLink(e) && (p.other == nil || shape.IsBinary(e, "AND", "OR")) {
			p.replace(e, "("+p.Edited(e.Span, edit.Operator(e, op))+")").ifNo("Should the rows be those where %s?", e)
		}
	}
	for e := range p.exprs(syntax.In, syntax.Like, syntax.Between, syntax.IsNull, syntax.Exists) {
		p.offer(negate(p, e)).given(e.Parent != nil && e.Parent.Op == "NOT", "Should the rows be those where %s?", e)
	}
}

// negate turns a test such as IN or EXISTS into its opposite.
func negate(p *pass, e *syntax.Expr) syntax.Edit {
	switch whole, _ := shape.Negation(e); {
	case whole != e:
		return whole.Replace(p.Text(e.Span))
	case e.Kind == syntax.In && e.Not && e.Select != nil:
		return e.Replace(p.text(e.Args[0]) + " IN (" + p.Text(e.Select.Span) + ")")
	}
	return e.Replace("NOT (" + p.Text(e.Span) + ")")
}
