package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongResultColumnsEntry = entry{generic: true, rewrite: wrongResultColumns, Info: Info{
	Name:    "wrong_result_columns",
	Summary: "The result has more or fewer columns, or has them in another order.",
	Title:   "Return the columns asked for, in that order",
	Rule: "When a question lists what to show, check the result's columns against that list. Return exactly those, in that " +
		"order.",
}}

func wrongResultColumns(p *pass) {
	c := analysis.Only(p.Root)
	if p.other == nil || c == nil {
		return
	}
	theirs := analysis.Outputs(p.other.Root.Blocks[0])
	own, wanted := each(analysis.Outputs(c), analysis.Canon), each(theirs, analysis.Canon)
	sorted, shared := slices.Sorted(slices.Values(wanted)), 0
	for _, column := range own {
		if _, found := slices.BinarySearch(sorted, column); found {
			shared++
		}
	}
	if shared < min(len(wanted), len(own)) || slices.Equal(wanted, own) {
		return
	}
	if list, ok := p.borrowList(theirs, c); ok {
		edits := []syntax.Edit{edit.Results(c).Replace(list)}
		// Aliases and positions would lose their meaning.
		for _, e := range p.Exprs {
			if e.Block == c && e.Source == nil && e.Target != nil {
				edits = append(edits, e.Replace(edit.Operand(e, edit.Spelled(p.Query, e))))
			}
		}
		p.offer(edits...).choice = shownAs(analysis.Outputs(c), theirs, analysis.Canon)
	}
}

const columnOrder = "Should each line show %s before %s, rather than after it?"

// shownAs asks about the result columns that two lists do not share, or else about their order.
// It is nil if the lists agree. Columns with the same key are the same.
func shownAs(mine, theirs []*syntax.Expr, key func(*syntax.Expr) string) *choice {
	const also = "Should the answer show %s too?"
	extra, missing := without(mine, theirs, key), without(theirs, mine, key)
	switch {
	case len(extra) > 0 && len(missing) > 0:
		return &choice{"Should the answer show %s, rather than %s?", []any{missing, option{extra, missing}}, true}
	case len(missing) > 0:
		return &choice{also, []any{missing}, true}
	case len(extra) > 0:
		return &choice{also, []any{extra}, false}
	}
	for i := range min(len(mine), len(theirs)) {
		if key(mine[i]) != key(theirs[i]) {
			return &choice{columnOrder, []any{theirs[i], option{mine[i], theirs[i]}}, true}
		}
	}
	return nil
}

// without returns the expressions of a list whose keys the other list lacks.
func without(list, other []*syntax.Expr, key func(*syntax.Expr) string) []*syntax.Expr {
	keys := each(other, key)
	return slices.DeleteFunc(slices.Clone(list), func(e *syntax.Expr) bool { return slices.Contains(keys, key(e)) })
}
