package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var roundingEntry = entry{rewrite: rounding, Info: Info{
	Name:    "rounding",
	Summary: "A number is rounded in one query and not, or to other digits, in the other.",
	Title:   "Round only where asked",
	Rule: "When a result is a fraction, check whether the question asks for rounding, and to how many digits. Round once, " +
		"at the end.",
}}

func rounding(p *pass) {
	for e := range p.calls("round") {
		if len(e.Args) > 0 {
			p.offer(edit.Unwrap(p.Query, e)).ifNo("Should %s be rounded?", e.Args[0])
		}
	}
	for _, m := range p.gap.Mismatches {
		switch {
		case m.Mine.Kind == syntax.Literal:
			if analysis.IsCall(m.Mine.Parent, "round") && analysis.IsCall(m.Theirs.Parent, "round") {
				p.borrow(m)
			}
		case analysis.IsCall(m.Theirs, "round") && len(m.Theirs.Args) > 0:
			digits, value := p.other.SQL[m.Theirs.Args[0].Outer.End:m.Theirs.Close], m.Mine
			if analysis.IsCall(value, "round") && len(value.Args) > 0 {
				value = value.Args[0]
			}
			p.replace(m.Mine, "ROUND("+p.Text(value.Span)+digits+")").
				ifYes("Should the answer use %s, rather than %s?", m.Theirs, option{m.Mine, m.Theirs})
		}
	}
}
