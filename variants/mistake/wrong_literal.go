package mistake

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var wrongLiteralEntry = entry{generic: true, rewrite: wrongLiteral, Info: Info{
	Name:    "wrong_literal",
	Summary: "A constant has another value.",
	Title:   "Check each constant against the question and the data",
	Rule: "When a query holds a number, date, text or pattern, check it against the question and against how the column " +
		"stores such values. Use that exact value.",
}}

func wrongLiteral(p *pass) {
	for _, m := range p.gap.Mismatches {
		if m.Role == analysis.Count || m.Mine.Kind != syntax.Literal || m.Theirs.Kind != syntax.Literal {
			continue
		}
		p.borrow(m)
		var everywhere []syntax.Edit
		for e := range p.exprs(syntax.Literal) {
			if e.Value == m.Mine.Value && e.Target == nil && e.Clause != syntax.InLimit {
				everywhere = append(everywhere, e.Replace(m.Theirs.Value.SQL()))
			}
		}
		p.offer(everywhere...).borrowed(m.Mine, m.Theirs)
	}
	for e := range p.exprs(syntax.Literal) {
		switch text := e.Value.String(); {
		case p.other != nil || e.Parent == nil || !facts.IsBoolean(e.Parent):
		case e.Value.Kind() == value.KindInteger:
			p.replace(e, "("+text+" + 1)")
		case e.Parent.Kind == syntax.Like && strings.HasPrefix(text, "%"):
			p.replace(e, value.Text(text[1:]).SQL())
		case e.Parent.Kind == syntax.Like:
			p.replace(e, value.Text("%"+text).SQL())
		case analysis.IsText(e) && (e.Parent.Kind == syntax.In || analysis.IsBinary(e.Parent, "=", "<>")):
			p.replace(e, value.Text(text+"s").SQL())
		}
	}
}
