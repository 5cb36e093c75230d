package mistake

import (
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var wrongParameterEntry = entry{rewrite: wrongParameter, Info: Info{
	Name:    "wrong_parameter",
	Hazard:  true,
	Summary: "Another parameter stands in one place, as when a list of ? before a numbered one has grown.",
	Title:   "Check each parameter's number",
	Rule: "When a statement numbers its parameters or mixes ? with ?N, check which value each place gets. Use names, or " +
		"number every place.",
}}

func wrongParameter(p *pass) {
	for _, m := range p.gap.Mismatches {
		if analysis.IsParameter(m.Mine) && analysis.IsParameter(m.Theirs) {
			p.borrow(m)
		}
	}
	if p.other != nil {
		reorderParameters(p)
	}
	// A number that is skipped, beside one that is used twice, is likely the one that was meant.
	var uses []*syntax.Expr
	used, highest := map[int]bool{}, 0
	for e := range p.exprs(syntax.Parameter) {
		number, err := strconv.Atoi(e.Name)
		if err != nil || p.other != nil {
			return
		}
		if used[number] {
			uses = append(uses, e)
		}
		used[number], highest = true, max(highest, number)
	}
	for skipped := 1; skipped < highest && len(uses) > 0; skipped++ {
		if !used[skipped] {
			last, meant := uses[len(uses)-1], "?"+strconv.Itoa(skipped)
			const question = "Where the given value %s is used again, is value %s meant, which is used nowhere?"
			p.replace(last, meant).ifYes(question, last.Name, skipped).ask(nil)
			return
		}
	}
}

// reorderParameters takes the other statement's parameters place by place, as two that have changed places are one mistake.
func reorderParameters(p *pass) {
	mine, theirs := slices.Collect(p.exprs(syntax.Parameter)), slices.Collect(places(p.other.Exprs, analysis.IsParameter))
	if len(mine) != len(theirs) {
		return
	}
	var edits []syntax.Edit
	var first int
	for i, e := range slices.Backward(mine) {
		if e.Name != theirs[i].Name {
			edits, first = append(edits, e.Replace(p.other.Text(theirs[i].Span))), i
		}
	}
	if len(edits) > 1 {
		p.offer(edits...).borrowed(mine[first], theirs[first])
	}
}
