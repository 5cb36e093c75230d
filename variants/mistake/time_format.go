package mistake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 25, rewrite: timeFormat, Info: Info{
		Name:   "time_format",
		Hazard: true,
		Summary: "Timestamps compare as text, so one written with a T or a zone sorts after every one of the same day that is " +
			"written with a space.",
		Title: "Compare timestamps in one format",
		Rule: "When comparing a stored timestamp with a parameter or the clock, check that both are written alike. Pass both " +
			"through datetime(), or store and send one format.",
	}})
}

var (
	spacedDefault = regexp.MustCompile(`(?i)current_timestamp|datetime\(`)
	isoDefault    = regexp.MustCompile(`%[dF]T%`)
)

func timeFormat(p *pass) {
	const asTimes = "Should %s be compared as a point in time, however it is written?"
	for e := range p.exprs(syntax.Binary, syntax.Between) {
		x := e.Args[0]
		c := x.Origin().Column
		if c == nil || e.Kind == syntax.Binary && !shape.IsBinary(e, "<", "<=", ">", ">=") || !shape.IsTime(c.Name, c) {
			continue
		}
		read := func(x *syntax.Expr) syntax.Edit { return x.Replace("datetime(" + p.Text(x.Span) + ")") }
		// A cursor is a value that the column itself gave.
		if bound := e.Args[1]; shape.IsParameter(bound) && (p.other == nil || readsAsTime(p.other, bound)) && shape.CursorOf(shape.Only(e.Core.Select)).Condition != e {
			edits := []syntax.Edit{read(bound)}
			if last := e.Args[len(e.Args)-1]; last != bound && shape.IsParameter(last) {
				edits = append(edits, read(last))
			}
			if r := p.offer(edits...).ifYes(asTimes, bound); spacedDefault.MatchString(c.Default) {
				r.ask(nil, "Can %s be written with a T or a zone, where %s is stored with a space?", p.text(bound), p.brief(x))
			}
		}
		if p.other != nil && readsAsTime(p.other, x) {
			p.offer(read(x)).ifYes(asTimes, x)
			p.offer(read(x), read(e.Args[1])).ifYes(asTimes, x)
		} else if p.other == nil && isoDefault.MatchString(c.Default) && shape.IsCall(e.Args[1], "datetime", "current_timestamp") {
			p.offer(read(x)).ifYes(asTimes, x).ask(nil, "Should %s, which is stored with a T, be compared as a time with %s, which has a space?", p.brief(x), p.brief(e.Args[1]))
		}
	}
}

// readsAsTime reports whether a query passes the like of x through a function that reads a whole timestamp.
func readsAsTime(q *syntax.Query, x *syntax.Expr) bool {
	for call := range callsIn(q, "datetime", "julianday", "unixepoch", "strftime") {
		if slices.ContainsFunc(call.Args, shape.Says(x)) && !strings.HasPrefix(call.Args[len(call.Args)-1].Value.String(), "+") {
			return true
		}
	}
	return false
}
