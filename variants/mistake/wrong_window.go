package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var wrongWindowEntry = entry{generic: true, rewrite: wrongWindow, Info: Info{
	Name:    "wrong_window",
	Summary: "A window function is partitioned or ordered by other columns.",
	Title:   "Check what a window restarts on",
	Rule: "When using a window function, check for which groups it should start again and in which order it should run. Put " +
		"exactly those in PARTITION BY and ORDER BY.",
}}

func wrongWindow(p *pass) {
	for e := range p.exprs(syntax.Call) {
		w := e.Window
		if w == nil || w.Inside.End == 0 || w.Base != nil {
			continue
		}
		if p.other == nil && len(w.Partition) > 0 {
			p.offer(syntax.Span{Pos: w.Inside.Pos, End: w.Partition[len(w.Partition)-1].Outer.End}.Replace(""))
		}
		for _, theirs := range windowsOf(p.other) {
			partition, ok := p.borrowList(theirs.Partition, e.Block)
			order, sorts := p.borrowTerms(theirs.OrderBy, e.Block)
			if ok && sorts {
				p.offer(syntax.Span{Pos: w.Inside.Pos, End: w.FrameSpan.Pos}.Replace(clause("PARTITION BY", partition)+clause("ORDER BY", order))).
					windowedAs(e, theirs)
			}
		}
	}
}

func clause(keyword, list string) string {
	if list == "" {
		return ""
	}
	return keyword + " " + list + " "
}

func (r *Rewrite) windowedAs(e *syntax.Expr, theirs *syntax.Window) {
	switch mine := e.Window; {
	case len(theirs.Partition) == 0 && len(mine.Partition) > 0:
		r.ifNo("Should %s start again whenever %s changes?", e, mine.Partition)
	case !slices.EqualFunc(mine.Partition, theirs.Partition, func(x, y *syntax.Expr) bool { return analysis.Canon(x) == analysis.Canon(y) }):
		r.ifYes("Should %s start again whenever %s changes?", e, theirs.Partition)
	case len(theirs.OrderBy) == 0:
		r.ifNo("Should %s run in the order of %s?", e, mine.OrderBy)
	default:
		r.ifYes("Should %s run in the order of %s?", e, theirs.OrderBy)
	}
}
