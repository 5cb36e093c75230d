package mistake

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var replaceEveryOccurrenceEntry = entry{rewrite: replaceEveryOccurrence, Info: Info{
	Name:    "replace_every_occurrence",
	Hazard:  true,
	Summary: "replace() changes every occurrence of some text, and not only the one at the start.",
	Title:   "replace() does not stop at the first match",
	Rule: "When moving or renaming by a prefix, check whether the same text can occur again further on. If it can, join the" +
		" new prefix to substr() of the rest.",
}}

func replaceEveryOccurrence(p *pass) {
	for e := range p.calls("replace") {
		if len(e.Args) != 3 || e.Args[0].Kind != syntax.Column || !picksByPrefix(e.Block, e.Args[0], e.Args[1]) {
			continue
		}
		x, old := p.text(e.Args[0]), p.text(e.Args[1])
		// A row that the filter lets through in another letter case stays as replace() leaves it.
		moved := fmt.Sprintf("iif(instr(%s, %s) = 1, %s || substr(%[1]s, length(%[2]s) + 1), %[1]s)", x, old, p.text(e.Args[2]))
		r := p.replace(e, moved).ifYes("Should %s be changed only at the start of %s, rather than wherever it occurs?", e.Args[1], e.Args[0])
		r.ask(nil)
		if p.other != nil {
			p.replace(e, "("+p.text(e.Args[2])+" || substr("+x+", length("+old+") + 1))").choice = r.choice
		}
	}
}

// picksByPrefix reports whether a block keeps the rows in which x starts with some text.
func picksByPrefix(c *syntax.Block, x, prefix *syntax.Expr) bool {
	return c.Where.Has(func(e *syntax.Expr) bool {
		cuts := analysis.IsBinary(e, "=") && analysis.IsCall(e.Args[0], "substr")
		if e.Kind != syntax.Like && !cuts || !e.Args[0].Has(x.Same) {
			return false
		}
		start := analysis.Pieces(e.Args[1])[0]
		return start.Same(prefix) ||
			analysis.IsText(start) && analysis.IsText(prefix) && strings.HasPrefix(start.Value.String(), prefix.Value.String())
	})
}
