package mistake

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/words"
)

func init() {
	register(entry{rank: 27, rewrite: windowFrame, Info: Info{
		Name:   "window_frame",
		Hazard: true,
		Summary: "The window covers other rows than meant: with ORDER BY and no frame it ends at the current row and takes in all " +
			"that tie with it.",
		Title: "A window's default frame includes ties",
		Rule: "When a window function has ORDER BY, check which rows its frame should hold. Write ROWS for a running value row " +
			"by row, and UNBOUNDED FOLLOWING to reach the end of the partition.",
	}})
}

func windowFrame(p *pass) {
	const running, entire = " ROWS UNBOUNDED PRECEDING", " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
	for e := range p.calls("sum", "total", "avg", "count", "min", "max", "group_concat", "first_value", "last_value", "nth_value") {
		w := e.Window
		if w == nil || w.Inside.End == 0 {
			continue
		}
		for _, theirs := range windowsOf(p.other) {
			p.offer(w.FrameSpan.Replace(" "+p.other.Text(theirs.FrameSpan))).ifYes("Should %s cover %s, rather than %s?", e, words.Frame(p.other, theirs), words.Frame(p.Query, w))
		}
		order := w.OrderBy
		if w.Base != nil && len(order) == 0 {
			order = w.Base.OrderBy
		}
		switch {
		case len(order) == 0:
		case w.Frame != "":
			p.offer(w.FrameSpan.Replace("")).ifNo("Should %s cover %s?", e, words.Frame(p.Query, w))
		case e.Name == "last_value" || e.Name == "nth_value":
			p.offer(w.FrameSpan.Replace(entire)).ifYes("Should later rows be looked at too?").ask(nil, "Should %s look at the whole partition, and not only up to the current row?", strings.ToUpper(e.Name))
		case e.Name != "first_value" && !shape.Identify(e.Core, windowKeys(w)):
			p.offer(w.FrameSpan.Replace(running)).ifYes("When rows tie on %s, should %s still grow one row at a time?", order[0].Expr, e).ask(noPeers(p, e),
				"Can rows tie on %s, and should the running %s then grow row by row?", p.brief(order[0].Expr), strings.ToUpper(e.Name))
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
	c, keys := e.Core, windowKeys(e.Window)
	if rule := uniqueKeys(c, keys); rule != nil {
		return rule
	}
	peers := ", COUNT(*) OVER (PARTITION BY " + edit.List(p.Query, keys) + ") AS peers"
	return p.noRows(c.Select, "SELECT 1 FROM ("+p.Edited(c.Span, syntax.Insert(edit.Results(c).End, peers))+") WHERE peers > 1")
}
