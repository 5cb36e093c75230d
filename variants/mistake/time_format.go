package mistake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var timeFormatEntry = entry{rewrite: timeFormat, Info: Info{
	Name:    "time_format",
	Hazard:  true,
	Summary: "Timestamps compare as text, so one with a T sorts after any of the same day with a space.",
	Title:   "Compare timestamps in one format",
	Rule: "When comparing a stored timestamp with a parameter or the clock, check that both are written alike. Pass both " +
		"through datetime(), or store and send one format.",
}}

var (
	spacedDefault = regexp.MustCompile(`(?i)current_timestamp|datetime\(`)
	isoDefault    = regexp.MustCompile(`%[dF]T%`)
)

func timeFormat(p *pass) {
	const asTimes = "Should %s be compared as a point in time, however it is written?"
	for e := range p.exprs(syntax.Binary, syntax.Between) {
		x := e.Args[0]
		c := x.Origin().Column
		if c == nil || e.Kind == syntax.Binary && !analysis.IsBinary(e, "<", "<=", ">", ">=") || !facts.NamedLikeTime(c.Name, c) {
			continue
		}
		read := func(x *syntax.Expr) syntax.Edit { return x.Replace("datetime(" + p.Text(x.Span) + ")") }
		// A cursor is a value that the column itself gave.
		bound := e.Args[1]
		if analysis.IsParameter(bound) && (p.other == nil || readsAsTime(p.other, bound)) &&
			analysis.CursorOf(analysis.Only(e.Block.Select)).Condition != e {
			edits := []syntax.Edit{read(bound)}
			if last := e.Args[len(e.Args)-1]; last != bound && analysis.IsParameter(last) {
				edits = append(edits, read(last))
			}
			if r := p.offer(edits...).ifYes(asTimes, bound); spacedDefault.MatchString(c.Default) {
				r.ask(nil)
			}
		}
		if p.other != nil && readsAsTime(p.other, x) {
			p.offer(read(x)).ifYes(asTimes, x)
			p.offer(read(x), read(e.Args[1])).ifYes(asTimes, x)
		} else if p.other == nil && isoDefault.MatchString(c.Default) && analysis.IsCall(e.Args[1], "datetime", "current_timestamp") {
			p.offer(read(x)).ifYes(asTimes, x).ask(nil)
		}
	}
}

// readsAsTime reports whether a query passes the like of x through a function that reads a whole timestamp.
func readsAsTime(q *syntax.Query, x *syntax.Expr) bool {
	if q == nil {
		return false
	}
	readsWhole := func(e *syntax.Expr) bool { return e.Is(function.Clock) && e.Name != "date" && e.Name != "time" }
	for call := range places(q.Exprs, readsWhole) {
		if slices.ContainsFunc(call.Args, analysis.Says(x)) && !strings.HasPrefix(call.Args[len(call.Args)-1].Value.String(), "+") {
			return true
		}
	}
	return false
}
