package rows

import (
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

var dateFunctions = []string{"date", "time", "datetime", "julianday", "strftime", "unixepoch", "timediff"}

// readCall notes what a function says about its arguments.
func (r *hintReader) readCall(q *syntax.Query, e *syntax.Expr) {
	switch first := e.Args[:1]; {
	case slices.Contains(dateFunctions, e.Name):
		r.readDates(e)
	case strings.HasPrefix(e.Name, "json") && !containsAny(e.Name, "_group_", "_object", "_quote") && e.Name != "json_array" && e.Name != "jsonb_array":
		suffix := ""
		if e.Name == "json_array_length" && len(e.Args) == 1 {
			suffix = listMask
		}
		r.readPath(e.Args[0], e.Args[1:min(len(e.Args), 2)], suffix)
	case slices.Contains([]string{"sum", "avg", "total", "abs", "round"}, e.Name):
		r.mark(first, func(h *hints) { h.summed = true })
	case strings.HasPrefix(e.Name, "substr"):
		end := 0
		for _, arg := range e.Args[1:] {
			end += int(max(arg.Value.Int(), -arg.Value.Int()))
			r.mark([]*syntax.Expr{arg}, func(h *hints) { h.summed = true })
		}
		r.mark(first, func(h *hints) { h.cuts = appendNew(h.cuts, end) })
	case strings.HasSuffix(e.Name, "trim"):
		r.mark(first, func(h *hints) { h.trimmed = true })
	case e.Name == "nullif", e.Name == "coalesce", e.Name == "ifnull", (e.Name == "min" || e.Name == "max") && len(e.Args) > 1:
		r.readPredicate(q, e, e.Args)
	case (e.Name == "instr" || e.Name == "replace") && len(e.Args) > 1 && e.Args[1].Kind == syntax.Literal:
		text := e.Args[1].Value.String()
		for _, c := range r.columnsIn(e.Args[0]) {
			c.hints.patterns = appendNew(c.hints.patterns, text, "a"+text+"b", "1"+text+"2", "12"+text+"345", text+"a"+text)
		}
	case e.Name == "instr" && len(e.Args) > 1:
		r.markParameters(e.Args[1], func(h *hints) { h.inPattern = true })
		r.relateSides(e, e.Args)
	}
}

// readDates tells the times that a date function is given from its modifiers.
func (r *hintReader) readDates(e *syntax.Expr) {
	args, times := e.Args, 1
	switch e.Name {
	case "strftime":
		args = args[1:]
	case "timediff":
		times = 2
	}
	times = min(times, len(args))
	unix := slices.ContainsFunc(args, func(arg *syntax.Expr) bool { return strings.EqualFold(arg.Value.String(), "unixepoch") })
	monthly := slices.ContainsFunc(args[times:], func(arg *syntax.Expr) bool {
		return arg.Has(func(x *syntax.Expr) bool { return containsAny(strings.ToLower(x.Value.String()), "month", "year") })
	})
	var shift time.Duration
	for _, arg := range args[times:] {
		shift += shiftOf(arg.Value.String())
	}
	timed := e.Name == "datetime" || e.Name == "unixepoch" && !unix || containsAny(e.Args[0].Value.String(), "%H", "%M", "%s") || isScaled(e) || shift != 0
	if len(args) > 0 && args[0].Op == "||" { // A month is made a date by adding its first day.
		r.mark(args[0].Args[:1], func(h *hints) { h.layouts = appendNew(h.layouts, layoutOfCall(e)) })
	}
	moments := slices.Clone(args[:times])
	for i := 0; i < len(moments); i++ {
		if inner := moments[i].Origin(); carrier(inner) != nil || inner.Window != nil {
			moments = appendNew(moments, inner.Args...)
		}
	}
	r.mark(moments, func(h *hints) {
		if shift != 0 {
			h.shifts = appendNew(h.shifts, shift)
		}
		h.dated, h.unixTime, h.monthly, h.timed = true, h.unixTime || unix, h.monthly || monthly, h.timed || timed
		h.layouts = appendNew(h.layouts, layoutOfCall(e))
	})
	for _, arg := range args[times:] {
		arg = carried(arg)
		r.markParameters(arg, func(h *hints) { h.modifier, h.amount = arg.Kind == syntax.Parameter, arg.Kind != syntax.Parameter })
	}
}

// isScaled reports whether a number of days is turned into hours or less, as in (julianday(b) - julianday(a)) * 24.
func isScaled(e *syntax.Expr) bool {
	for e.Parent != nil && e.Parent.Op == "-" {
		e = e.Parent
	}
	return e.Parent != nil && e.Parent.Op == "*"
}

// shiftOf returns how far a modifier such as '-5 hours' moves the time of day.
func shiftOf(modifier string) time.Duration {
	amount, unit, _ := strings.Cut(strings.ToLower(modifier), " ")
	n, _ := numberOf(sandbox.Text(amount))
	units := map[string]time.Duration{"hour": time.Hour, "minute": time.Minute, "second": time.Second}
	return time.Duration(n.Float() * float64(units[strings.TrimSuffix(unit, "s")]))
}

// readDateCall notes that a column is compared with what a date function returns.
func readDateCall(call *syntax.Expr, h *hints) {
	if layout := layoutOfCall(call); strings.HasPrefix(layout, "2006-01-02") {
		h.dated, h.timed, h.layouts = true, h.timed || len(layout) > len("2006-01-02"), appendNew(h.layouts, layout)
	}
}
