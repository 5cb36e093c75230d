package english

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// summaries are the words that stand before what an aggregate or a window call takes.
var summaries = map[string]string{
	"sum": "total", "total": "total", "avg": "average", "lag": "previous", "lead": "next", "first_value": "first", "last_value": "last",
	"group_concat": "list of each", "string_agg": "list of each", "json_group_array": "list of each",
}

// calls words a function by its name and number of arguments, which stand in order.
var calls = map[string]string{
	"round/1": "%s rounded to a whole number", "round/2": "%s rounded to %s decimals", "abs/1": "%s without its sign",
	"length/1": "the length of %s", "lower/1": "%s in lower case", "upper/1": "%s in upper case", "trim/1": "%s without outer spaces",
	"substr/2": "%s from character %s on", "substr/3": "the part of %s from character %s, of length %s",
	"replace/3": "%s with %s replaced by %s", "instr/2": "the place in %s of %s", "json_extract/2": "%s at %s",
	"coalesce/2": "%s (or %s if that is missing)", "ifnull/2": "%s (or %s if that is missing)", "nullif/2": "%s (unless it is %s)",
	"min/2": "the lesser of %s and %s", "max/2": "the greater of %s and %s",
	"current_date/0": "today", "current_timestamp/0": "now", "current_time/0": "the time now", "random/0": "a random number",
	"rank/0": "the place in the ranking", "dense_rank/0": "the place in the ranking", "row_number/0": "the place in the list",
}

var (
	timeParts = map[string]string{
		"%Y": "the year", "%m": "the month", "%d": "the day of the month", "%H": "the hour", "%w": "the weekday", "%W": "the week",
		"%Y-%m": "the year and month", "%Y-%m-%d": "the day", "date": "the day", "time": "the time of day",
	}
	clockTimes = map[string]string{"date": "today", "time": "the time now"}
)

func (s *Sentence) call(e *syntax.Expr) string {
	format, known := calls[fmt.Sprint(e.Name, "/", len(e.Args))]
	switch {
	case known:
		args := make([]any, len(e.Args))
		for i, x := range e.Args {
			args[i] = s.Of(x)
		}
		return fmt.Sprintf(format, args...)
	case e.Name == "count":
		return s.count(e) + s.filter(e)
	case len(e.Args) == 0:
		return "the " + Name(e.Name)
	case summaries[e.Name] != "" || e.Is(function.Extreme):
		return s.summary(e) + s.filter(e)
	case e.Is(function.Branches) && len(e.Args) > 1:
		return s.cases(e)
	}
	if at := e.Function().Place(function.Time); at >= 0 && at < len(e.Args) {
		return s.time(e, at)
	}
	return "the " + Name(e.Name) + " of " + s.List(e.Args, "and")
}

func (s *Sentence) filter(e *syntax.Expr) string {
	if e.Filter == nil {
		return ""
	}
	return " where " + s.Condition(e.Filter)
}

func (s *Sentence) summary(e *syntax.Expr) string {
	x, word := e.Args[0], summaries[e.Name]
	switch low, high := Ends(x); e.Name {
	case "min":
		word = low
	case "max":
		word = high
	}
	if x.Kind != syntax.Column || x.Origin().SpansRows() {
		return "the " + strings.TrimSuffix(word, " of each") + " of " + s.Of(x)
	}
	name, rows := Bare(x), Owner(x)
	if e.Distinct {
		name = "different " + name
	}
	if word == "total" && strings.HasPrefix(name, "total") {
		word = "overall"
	}
	if s.topic == rows || rows == row || strings.HasPrefix(name, rows.One+" ") {
		return "the " + word + " " + name
	}
	return "the " + word + " " + name + " of the " + s.Mention(rows).Many
}

func (s *Sentence) count(e *syntax.Expr) string {
	if len(e.Args) == 0 || e.Args[0].Kind == syntax.Literal {
		return "the number of " + s.Mention(Counted(e.Block)).Many
	}
	x := e.Args[0]
	c := x.Origin().Column
	isKey := c != nil && c.PrimaryKey && c.Table.IsKey(c)
	switch {
	case e.Distinct && isKey:
		return "the number of different " + s.Mention(Owner(x)).Many
	case e.Distinct && analysis.Parent(c) != nil:
		return "the number of different " + role(c).Many + " of the " + s.Mention(Owner(x)).Many
	case e.Distinct:
		return "the number of different values of " + s.Of(x)
	case x.Kind == syntax.Case && x.Op == "" && len(x.Args) == 2:
		return "the number of " + s.Mention(Counted(e.Block)).Many + " where " + s.Condition(x.Args[0])
	case x.Kind != syntax.Column:
		return "the number of values of " + s.Of(x)
	case isKey || !facts.StoresNull(x):
		return "the number of " + s.Mention(Counted(e.Block)).Many
	}
	return "the number of " + s.Mention(Owner(x)).Many + " with " + A(Bare(x))
}

// time words a call of a date function, whose argument at a place is the time.
func (s *Sentence) time(e *syntax.Expr, at int) string {
	kind := e.Name
	if at > 0 {
		kind = e.Args[0].Value.String()
	}
	x := e.Args[at]
	text := "now"
	if !strings.EqualFold(x.Value.String(), "now") {
		text = s.Of(x)
	}
	switch {
	case text == "now" && clockTimes[kind] != "":
		text = clockTimes[kind]
	case timeParts[kind] != "":
		text = timeParts[kind] + " of " + text
	case at > 0:
		text += " written as " + s.Of(e.Args[0])
	}
	if modifiers := e.Args[at+1:]; len(modifiers) > 0 {
		text += " moved by " + s.List(modifiers, "and")
	}
	return text
}

var frameWords = strings.NewReplacer(
	"unbounded preceding", "the start", "unbounded following", "the end",
	"current row", "this one", " preceding", " before", " following", " after",
	"rows between", "the rows from", "range between", "the values from", "groups between", "the values from", " and ", " to ",
	"rows ", "the rows since ", "range ", "the values since ", "groups ", "the values since ", "exclude", "without")

// Frame words the rows that a window covers.
func Frame(q *syntax.Query, w *syntax.Window) string {
	if w.Frame == "" {
		return "all rows so far, with those that tie"
	}
	return frameWords.Replace(Name(q.Text(w.FrameSpan)))
}
