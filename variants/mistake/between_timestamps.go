package mistake

import (
	"regexp"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var betweenTimestampsEntry = entry{rewrite: betweenTimestamps, Info: Info{
	Name:    "between_timestamps",
	Hazard:  true,
	Summary: "A bare date sorts before every time on that day, so BETWEEN, <= or = with it misses the day's timestamps.",
	Title:   "A date bound cuts off the last day",
	Rule: "When comparing a column with a date, check whether it holds a time of day too. If it can, use >= the first day " +
		"and < the day after the last.",
}}

const wholeDay = "Should %s be treated alike at any time of day on %s, and not only at midnight?"

func betweenTimestamps(p *pass) {
	for e := range p.exprs(syntax.Binary, syntax.Between) {
		endDate(p, e)
		x, op, literal := analysis.AgainstLiteral(e)
		if e.Kind == syntax.Between && !e.Not {
			x, op, literal = e.Args[0], "BETWEEN", e.Args[2]
		}
		if x == nil || x.Kind != syntax.Column {
			continue
		}
		day, err := time.Parse(time.DateOnly, literal.Value.String())
		if err != nil {
			continue
		}
		column, next := p.text(x), day.AddDate(0, 0, 1).Format("'"+time.DateOnly+"'")
		whole := map[string]string{
			"<=": column + " < " + next, ">": column + " >= " + next, "=": "date(" + column + ") = " + literal.Value.SQL(),
		}[op]
		switch op {
		case "BETWEEN":
			whole = "(" + column + " >= " + p.text(e.Args[1]) + " AND " + column + " < " + next + ")"
		case "<":
			p.replace(e, column+" <= "+day.AddDate(0, 0, -1).Format("'"+time.DateOnly+"'")).ifNo(wholeDay, x, "the day before")
		}
		if whole != "" {
			p.replace(e, whole).ifYes(wholeDay, x, literal).ask(check(x.Origin().Column, "%[1]s = date(%[1]s)"))
		}
	}
	for e := range p.calls("date", "substr") {
		dayOf := len(e.Args) == 1 ||
			len(e.Args) == 3 && e.Name == "substr" && analysis.IsNumber(e.Args[1], 1) && analysis.IsNumber(e.Args[2], 10)
		if dayOf && e.Args[0].Kind != syntax.Literal && !analysis.IsParameter(e.Args[0]) {
			p.offer(edit.Unwrap(p.Query, e)).ifYes("Should the time of day in %s matter, and not only the day?", e.Args[0])
		}
	}
}

var (
	rangeEnds = regexp.MustCompile(`(?i)(^|_)(end|to|until|till|through|last|max|day|date)`)
	dayNames  = regexp.MustCompile(`(?i)(^|_)(day|date|on)$`)
)

// endDate takes in the whole last day where a parameter or a worked-out date ends a range of timestamps.
func endDate(p *pass, e *syntax.Expr) {
	x, op, end := analysis.AgainstParameter(e)
	if bound := e.Args[len(e.Args)-1]; !e.Not && e.Args[0].Kind == syntax.Column && (analysis.IsParameter(bound) || isDay(bound)) {
		if x, op, end = e.Args[0], e.Op, bound; e.Kind == syntax.Between {
			op = "BETWEEN"
		}
	}
	if op != "<=" && op != "BETWEEN" || !facts.NamedLikeTime(x.Name, x.Origin().Column) {
		return
	}
	column, last, from := p.text(x), p.text(end), ""
	if op == "BETWEEN" {
		from = column + " >= " + p.text(e.Args[1]) + " AND "
	}
	const wholeLastDay = "Should %s count when its %s is at any time on the last day, and not only at its very start?"
	if p.other != nil {
		p.replace(e, "("+from+column+" < date("+last+", '+1 day'))").ifYes(wholeLastDay, aRow{x}, aside{noun{x}})
		p.replace(e, "("+from+"date("+column+") <= "+last+")").ifYes(wholeLastDay, aRow{x}, aside{noun{x}})
		return
	}
	// This changes nothing where the parameter has a time of day itself.
	r := p.replace(e, "("+from+"("+column+" <= "+last+" OR date("+column+") = "+last+"))").ifYes(wholeLastDay, aRow{x}, aside{noun{x}})
	hasStart := op == "BETWEEN" || slices.ContainsFunc(e.Block.Conditions(), func(start *syntax.Expr) bool {
		y, op, _ := analysis.AgainstParameter(start)
		return y != nil && y.Same(x) && op[0] == '>'
	})
	c := x.Origin().Column
	if (hasStart || rangeEnds.MatchString(end.Name)) && (c == nil || c.Affinity != schema.Integer && schema.Fold(c.Type) != "date") {
		r.ask(nil).OnlyIfTriggered = dayNames.MatchString(x.Name)
	}
}

// isDay reports whether e works out a date from a parameter or the clock.
func isDay(e *syntax.Expr) bool {
	return analysis.IsCall(e, "current_date") || analysis.IsCall(e, "date") && len(analysis.Columns(e)) == 0
}
