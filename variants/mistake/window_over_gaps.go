package mistake

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var windowOverGapsEntry = entry{rewrite: windowOverGaps, Info: Info{
	Name:    "window_over_gaps",
	Hazard:  true,
	Summary: "A ROWS frame, LAG and LEAD count rows and not periods, so they reach across a day or a month that has no row.",
	Title:   "A window counts rows, not periods",
	Rule: "When a window looks back a number of days or months, check whether a period can have no row. If it can, use a " +
		"RANGE frame over the period's number, or join a calendar first.",
}}

func windowOverGaps(p *pass) {
	for e := range p.exprs(syntax.Call) {
		w := e.Window
		if w == nil || w.Base != nil || len(w.OrderBy) != 1 || e.Filter != nil || !analysis.Identify(e.Block, windowKeys(w)) {
			continue
		}
		key := w.OrderBy[0].Expr
		period, ok := analysis.PeriodOf(key)
		if !ok || measuresGaps(p, key) {
			continue
		}
		number := period.Number(edit.Operand(key, p.Text(key.Span)))
		window := p.Edited(syntax.Span{Pos: w.Inside.Pos, End: w.FrameSpan.Pos}, key.Replace(number))
		if call := byPeriod(p, e, strings.TrimSpace(window)); call != "" {
			p.replace(e, call).ifYes("Should a %s with no %s still count as a %[1]s, rather than be skipped?",
				period.Name, aside{many{ungrouped{e.Block}}}).ask(noGaps(p, e, number))
		}
	}
}

var countedRows = regexp.MustCompile(`(?i)\d\s+(preceding|following)`)

// byPeriod respells a call that counts rows so that it counts periods. It returns "" for any other.
func byPeriod(p *pass, e *syntax.Expr, window string) string {
	if frame := p.Text(e.Window.FrameSpan); e.Window.Frame == "ROWS" && countedRows.MatchString(frame) {
		return p.SQL[e.Pos:e.Close+1] + " OVER (" + window + " RANGE" + frame[len("ROWS"):] + ")"
	}
	if !analysis.IsCall(e, "lag", "lead") || len(e.Args) == 0 || len(e.Args) > 1 && e.Args[1].Value.Int() < 1 {
		return ""
	}
	bound := "1"
	if len(e.Args) > 1 {
		bound = p.text(e.Args[1])
	}
	bound += map[string]string{"lag": " PRECEDING", "lead": " FOLLOWING"}[e.Name]
	over := " OVER (" + window + " RANGE BETWEEN " + bound + " AND " + bound + ")"
	if len(e.Args) > 2 {
		return "iif(COUNT(*)" + over + ", FIRST_VALUE(" + p.text(e.Args[0]) + ")" + over + ", " + p.text(e.Args[2]) + ")"
	}
	return "FIRST_VALUE(" + p.text(e.Args[0]) + ")" + over
}

// measuresGaps reports whether the query also looks at the period of the neighbouring row, and so knows of gaps.
func measuresGaps(p *pass, key *syntax.Expr) bool {
	for e := range p.calls("lag", "lead") {
		if len(e.Args) > 0 && e.Args[0].Has(key.Same) {
			return true
		}
	}
	return false
}

// noGaps returns the assumption that the periods in the window of a call follow one another.
func noGaps(p *pass, e *syntax.Expr, number string) *assume.Assumption {
	c := e.Block
	window := clause("PARTITION BY", edit.List(p.Query, e.Window.Partition)) + "ORDER BY " + number
	step := fmt.Sprintf(", %s - LAG(%[1]s, 1, %[1]s - 1) OVER (%s) AS period_step", number, window)
	return p.noRows(c.Select, "SELECT 1 FROM ("+p.Edited(c.Span, syntax.Insert(edit.Results(c).End, step))+") WHERE period_step IS NOT 1")
}
