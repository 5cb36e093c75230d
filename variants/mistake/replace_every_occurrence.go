package mistake

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 29, rewrite: replaceEveryOccurrence, Info: Info{
		Name:    "replace_every_occurrence",
		Hazard:  true,
		Summary: "replace() changes every occurrence of some text, where only the one at the start should change.",
		Title:   "replace() does not stop at the first match",
		Rule: "When moving or renaming by a prefix, check whether the same text can occur again further on. If it can, join the" +
			" new prefix to substr() of the rest.",
	}})
}

func replaceEveryOccurrence(p *pass) {
	for e := range p.calls("replace") {
		if len(e.Args) != 3 || e.Args[0].Kind != syntax.Column || !picksByPrefix(e.Core, e.Args[0], e.Args[1]) {
			continue
		}
		x, old := p.text(e.Args[0]), p.text(e.Args[1])
		// A row that the filter lets through in another letter case stays as replace() leaves it.
		moved := fmt.Sprintf("iif(instr(%s, %s) = 1, %s || substr(%[1]s, length(%[2]s) + 1), %[1]s)", x, old, p.text(e.Args[2]))
		r := p.replace(e, moved).ifYes("Should %s be changed only at the start of %s?", e.Args[1], e.Args[0])
		r.ask(nil, "Can %s hold %s again further on, and should that one then stay?", p.brief(e.Args[0]), old)
		if p.other != nil {
			p.replace(e, "("+p.text(e.Args[2])+" || substr("+x+", length("+old+") + 1))").choice = r.choice
		}
	}
}

// picksByPrefix reports whether a core keeps the rows in which x starts with some text.
func picksByPrefix(c *syntax.Core, x, prefix *syntax.Expr) bool {
	return c.Where.Has(func(e *syntax.Expr) bool {
		cuts := shape.IsBinary(e, "=") && shape.IsCall(e.Args[0], "substr")
		if e.Kind != syntax.Like && !cuts || !e.Args[0].Has(x.Same) {
			return false
		}
		start := shape.Pieces(e.Args[1])[0]
		return start.Same(prefix) || shape.IsText(start) && shape.IsText(prefix) && strings.HasPrefix(start.Value.String(), prefix.Value.String())
	})
}
