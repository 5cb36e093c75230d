package study

import (
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// readCall gives each argument the kind that the table of functions has for it, and notes the constants beside it.
func (s *Study) readCall(q *syntax.Query, e *syntax.Expr) {
	f := e.Function()
	for i, arg := range e.Args {
		switch kind := f.Arg(i); kind {
		case function.Time:
			s.readTime(q, e, arg)
			// Where the time cannot be NULL, such a test is for one that cannot be read.
			if isTestedForNull(e) && e.Parent.Op != "IS" && !facts.Nullable(arg) {
				s.use(arg, domain.InValidityTest)
			}
		case function.Modifier:
			s.readModifier(model.Carried(arg))
		case function.JSON:
			s.readDocument(e, arg)
			if f.Result == function.Truth {
				s.use(arg, domain.InValidityTest)
			}
		default:
			s.use(arg, domain.As(kind))
		}
	}
	switch {
	case f.Is(function.Defaults | function.Compares):
		s.readPredicate(q, e, e.Args)
	case f.Is(function.Slices):
		s.readCut(e)
	case f.Is(function.Searches) && len(e.Args) > 1:
		s.readNeedle(q, e)
	}
}

// readCut notes where substr() ends.
func (s *Study) readCut(e *syntax.Expr) {
	end := 0
	for _, arg := range e.Args[1:] {
		end += int(max(arg.Value.Int(), -arg.Value.Int()))
	}
	if c := s.model.ColumnOf(e.Args[0]); c != nil && end >= 0 {
		c.Hints.Cuts = lists.Add(c.Hints.Cuts, end)
	}
}

// readNeedle notes what instr() or replace() looks for.
func (s *Study) readNeedle(q *syntax.Query, e *syntax.Expr) {
	v, known := s.constant(q, e.Args[1])
	if !known && e.Is(function.Measures) {
		s.useParameters(e.Args[1], domain.As(function.Pattern))
		s.relateSides(e, e.Args)
	}
	if !known {
		return
	}
	needle := v.String()
	for _, c := range s.model.ColumnsIn(e.Args[0]) {
		c.Hints.Matches = lists.Add(c.Hints.Matches, needle, "a"+needle+"b", "1"+needle+"2", "12"+needle+"345", needle+"a"+needle)
	}
}

// readModifier tells a parameter that is a whole modifier from the amount in one, as in '-' || :n || ' days'.
func (s *Study) readModifier(e *syntax.Expr) {
	if e.Kind == syntax.Parameter {
		s.use(e, domain.As(function.Modifier))
	} else {
		s.useParameters(e, domain.As(function.Integer))
	}
}

// readTime notes how a call reads and writes a time.
func (s *Study) readTime(q *syntax.Query, call, arg *syntax.Expr) {
	unix := slices.ContainsFunc(call.Args, func(x *syntax.Expr) bool { return strings.EqualFold(x.Value.String(), "unixepoch") })
	var shift time.Duration
	for _, modifier := range call.Args {
		shift += shiftOf(modifier.Value.String())
	}
	layouts := []string{layoutOfCall(call)}
	if unix {
		layouts = append(layouts, domain.UnixLayout)
	}
	if shift != 0 || readsTimeOfDay(call) {
		layouts = append(layouts, time.DateTime)
	}
	if slices.ContainsFunc(call.Args, asksForFractions) {
		layouts = append(layouts, domain.FractionLayout)
	}
	times := []*syntax.Expr{arg}
	for i := 0; i < len(times); i++ {
		e := times[i].Origin()
		switch c := s.model.ColumnOf(e); {
		case c != nil:
			c.Hints.Uses |= domain.As(function.Time)
			c.Hints.Layouts = lists.Add(c.Hints.Layouts, layouts...)
			if shift != 0 {
				c.Hints.Shifts = lists.Add(c.Hints.Shifts, shift)
			}
		case model.Carrier(e) != nil || e.Window != nil:
			times = lists.Add(times, e.Args...)
		case !e.Is(function.Clock):
			s.findLayout(q, e, unix)
		}
	}
}

// asksForFractions reports whether a modifier or a format shows the fraction of a second.
func asksForFractions(arg *syntax.Expr) bool {
	text := arg.Value.String()
	return strings.HasPrefix(strings.ToLower(text), "subsec") || strings.Contains(text, "%f")
}

// readsTimeOfDay reports whether the result of a call shows more of a time than its date.
func readsTimeOfDay(call *syntax.Expr) bool {
	format := call.Args[0].Value.String()
	showsClock := strings.Contains(format, "%H") || strings.Contains(format, "%M") || strings.Contains(format, "%s")
	// A number of days is turned into hours or less, as in (julianday(b) - julianday(a)) * 24.
	e := call
	for e.Parent != nil && e.Parent.Op == "-" {
		e = e.Parent
	}
	return showsClock || call.Name == "unixepoch" || e.Parent != nil && e.Parent.Op == "*"
}

// shiftOf returns how far a modifier such as '-5 hours' moves the time of day.
func shiftOf(modifier string) time.Duration {
	amount, unit, _ := strings.Cut(strings.ToLower(modifier), " ")
	n, _ := domain.NumberOf(value.Text(amount))
	return time.Duration(n.Float() * float64(clockUnits[strings.TrimSuffix(unit, "s")]))
}

var clockUnits = map[string]time.Duration{"hour": time.Hour, "minute": time.Minute, "second": time.Second}

var (
	strftimeLayout = strings.NewReplacer("%Y", "2006", "%m", "01", "%d", "02", "%H", "15", "%M", "04", "%S", "05", "%f", "05.000",
		"%F", time.DateOnly, "%T", time.TimeOnly, "%R", "15:04")
	layoutsOfCalls = map[string]string{"date": time.DateOnly, "datetime": time.DateTime, "time": time.TimeOnly}
)

// layoutOfCall returns the layout of what a date function returns, or "".
func layoutOfCall(e *syntax.Expr) string {
	if format := argument(e.Args, e.Function().Place(function.Format)); format != nil {
		if layout := strftimeLayout.Replace(format.Value.String()); !strings.Contains(layout, "%") {
			return layout
		}
	}
	return layoutsOfCalls[e.Name]
}

// readTimeBeside notes that a column is compared with the date that a call returns.
func (s *Study) readTimeBeside(e, call *syntax.Expr) {
	c, layout := s.model.ColumnOf(e), layoutOfCall(call)
	switch {
	case c == nil:
	case layout == domain.CompactLayout:
		s.layouts[c] = layout
	case strings.HasPrefix(layout, time.DateOnly):
		c.Hints.Uses |= domain.As(function.Time)
		c.Hints.Layouts = lists.Add(c.Hints.Layouts, layout)
		if layout != time.DateOnly {
			c.Hints.Layouts = lists.Add(c.Hints.Layouts, time.DateTime)
		}
	}
}

// Layouts that statements take apart and put together again for a date function.
var (
	rebuiltNumbers = []string{domain.CompactNumberLayout, domain.UnixLayout, domain.MilliLayout}
	rebuiltTexts   = []string{time.DateOnly, domain.MonthLayout, domain.CompactLayout, "200601", "2006/01/02", "02/01/2006", "01/02/2006"}
)

// findLayout asks SQLite in which layout a column must be for an expression to make the right date of it,
// as substr(d, 1, 4) || '-' || substr(d, 5, 2) || '-' || substr(d, 7, 2) does of 20010223.
func (s *Study) findLayout(q *syntax.Query, e *syntax.Expr, unix bool) {
	columns := s.model.ColumnsIn(e)
	if len(columns) != 1 || s.layouts[columns[0]] != "" {
		return
	}
	c, call, layouts := columns[0], "date(%s)", rebuiltTexts
	if unix {
		call = "date(%s, 'unixepoch')"
	}
	if affinity := c.Declared.Affinity; unix || affinity == schema.Integer || affinity == schema.Real {
		layouts = rebuiltNumbers
	}
	a := s.Solver.Within(call+" IN ('2001-02-23', '2001-02-01')", q, e)
	if a == nil || len(a.Inputs) > 1 {
		return
	}
	sample := time.Date(2001, time.February, 23, 0, 0, 0, 0, time.UTC)
	i := slices.IndexFunc(layouts, func(layout string) bool { return a.Holds(domain.Format{Layout: layout}.Write(sample)) })
	switch {
	case i < 0:
	case layouts[i] == time.DateOnly:
		c.Hints.Uses |= domain.As(function.Time)
	default:
		s.layouts[c] = layouts[i]
	}
}
