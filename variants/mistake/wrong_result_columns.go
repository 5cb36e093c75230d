package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: generic + 24, rewrite: wrongResultColumns, Info: Info{
		Name:    "wrong_result_columns",
		Summary: "The result has more or fewer columns, or has them in another order.",
		Title:   "Return the columns asked for, in that order",
		Rule: "When a question lists what to show, check the result's columns against that list. Return exactly those, in that " +
			"order.",
	}})
}

func wrongResultColumns(p *pass) {
	c := shape.Only(p.Root)
	if p.other == nil || c == nil {
		return
	}
	theirs := shape.Outputs(p.other.Root.Cores[0])
	shared := 0
	for _, r := range c.Outputs {
		if slices.ContainsFunc(theirs, func(e *syntax.Expr) bool { return shape.Canon(e) == shape.Canon(r.Expr) }) {
			shared++
		}
	}
	if shared < min(len(theirs), len(c.Outputs)) || slices.EqualFunc(theirs, c.Outputs, func(e *syntax.Expr, r *syntax.Result) bool { return shape.Canon(e) == shape.Canon(r.Expr) }) {
		return
	}
	if list, ok := p.borrowList(theirs, c); ok {
		edits := []syntax.Edit{edit.Results(c).Replace(list)}
		// Aliases and positions would lose their meaning.
		for _, e := range p.Exprs {
			if e.Core == c && e.Source == nil && e.Target != nil {
				edits = append(edits, e.Replace(edit.Operand(e, edit.Spelled(p.Query, e))))
			}
		}
		question := "Should the answer show just %s?"
		if len(theirs) > 1 {
			question = "Should the answer show just %s, in that order?"
		}
		p.offer(edits...).ifYes(question, theirs)
	}
}
