package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var windowFrameEntry = entry{rewrite: windowFrame, Info: Info{
	Name:    "window_frame",
	Hazard:  true,
	Summary: "A window covers other rows; with ORDER BY and no frame, it ends at the current row's last tie.",
	Title:   "A window's default frame includes ties",
	Rule: "When a window function has ORDER BY, check which rows its frame should hold. Write ROWS for a running value row " +
		"by row, and UNBOUNDED FOLLOWING to reach the end of the partition.",
}}

const wholePartition = "Should %s be picked from all %s, and not only from those so far?"

func windowFrame(p *pass) {
	const running, entire = " ROWS UNBOUNDED PRECEDING", " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
	for e := range p.callsThat(function.Aggregate | function.PicksFromFrame) {
		w := e.Window
		if w == nil || w.Inside.End == 0 {
			continue
		}
		for _, theirs := range windowsOf(p.other) {
			p.offer(w.FrameSpan.Replace(" "+p.other.Text(theirs.FrameSpan))).
				ifYes("Should %s cover %s, rather than %s?", e, english.Frame(p.other, theirs), english.Frame(p.Query, w))
		}
		order := w.OrderBy
		if w.Base != nil && len(order) == 0 {
			order = w.Base.OrderBy
		}
		switch {
		case len(order) == 0:
		case w.Frame != "":
			p.offer(w.FrameSpan.Replace("")).ifNo("Should %s cover %s?", e, english.Frame(p.Query, w))
		case e.Name == "last_value" || e.Name == "nth_value":
			p.offer(w.FrameSpan.Replace(entire)).
				ifYes(wholePartition, aside{e}, aside{many{e.Block}}).ask(nil)
		case e.Name != "first_value" && !analysis.Identify(e.Block, windowKeys(w)):
			p.offer(w.FrameSpan.Replace(running)).ifYes("When %s tie on %s, should %s still grow one at a time, rather than by all at once?",
				aside{many{e.Block}}, order[0].Expr, e).ask(noPeers(p, e))
		}
	}
}

// windowsOf lists the windows of a query, which may be nil.
func windowsOf(q *syntax.Query) []*syntax.Window {
	if q == nil {
		return nil
	}
	var windows []*syntax.Window
	for e := range places(q.Exprs, func(e *syntax.Expr) bool { return e.Window != nil }) {
		windows = append(windows, e.Window)
	}
	return windows
}

// windowKeys lists what the rows that tie in a window agree on.
func windowKeys(w *syntax.Window) []*syntax.Expr {
	var keys []*syntax.Expr
	for ; w != nil; w = w.Base {
		keys = append(keys, w.Partition...)
		for _, term := range w.OrderBy {
			keys = append(keys, term.Expr)
		}
	}
	return keys
}

// noPeers returns the assumption that no two rows tie in the window of a call.
func noPeers(p *pass, e *syntax.Expr) *assume.Assumption {
	c, keys := e.Block, windowKeys(e.Window)
	if rule := uniqueKeys(c, keys); rule != nil {
		return rule
	}
	peers := ", COUNT(*) OVER (PARTITION BY " + edit.List(p.Query, keys) + ") AS peers"
	return p.noRows(c.Select, "SELECT 1 FROM ("+p.Edited(c.Span, syntax.Insert(edit.Results(c).End, peers))+") WHERE peers > 1")
}
