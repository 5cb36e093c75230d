package mistake

import (
	"cmp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 48, rewrite: rounding, Info: Info{
		Name:    "rounding",
		Summary: "A number is rounded in one query and not, or to other digits, in the other.",
		Title:   "Round only where asked",
		Rule: "When a result is a fraction, check whether the question asks for rounding, and to how many digits. Round once, " +
			"at the end.",
	}})
}

func rounding(p *pass) {
	for e := range p.calls("round") {
		if len(e.Args) > 0 {
			p.offer(edit.Unwrap(p.Query, e)).ifNo("Should %s be rounded?", e.Args[0])
		}
	}
	for _, m := range p.gap.Mismatches {
		switch {
		case m.Mine.Kind == syntax.Literal:
			if shape.IsCall(m.Mine.Parent, "round") && shape.IsCall(m.Theirs.Parent, "round") {
				p.borrow(m)
			}
		case shape.IsCall(m.Theirs, "round") && len(m.Theirs.Args) > 0:
			digits, value := p.other.SQL[m.Theirs.Args[0].Outer.End:m.Theirs.Close], m.Mine
			if shape.IsCall(value, "round") && len(value.Args) > 0 {
				value = value.Args[0]
			}
			p.replace(m.Mine, "ROUND("+p.Text(value.Span)+digits+")").ifYes("Should %s be rounded to %s decimals?", value, cmp.Or(strings.Trim(digits, ", )"), "0"))
		}
	}
}
