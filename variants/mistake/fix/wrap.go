package fix

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// situation is a set of things that a statement does with a value.
type situation int

const (
	shown situation = 1 << iota
	grouped
	sorted
	tested
	// computed is an operand of a calculation that is shown, grouped by or sorted by.
	computed
	counted
	// summed is the argument of any other aggregate.
	summed
	// timed is the moment that a date function reads.
	timed

	anywhere = timed<<1 - 1
)

func situationOf(s *Statement, e *syntax.Expr) situation {
	if momentOf(e) != nil {
		return timed
	}
	top := e
	for ; top.Parent != nil; top = top.Parent {
		switch parent := top.Parent; {
		case facts.IsBoolean(parent), parent.Filter == top, parent.Kind == syntax.Case && !isOutcome(top):
			return tested
		case parent.Window != nil && slices.Contains(parent.Window.Partition, top):
			return grouped
		case parent.SpansRows() && !slices.Contains(parent.Args, top):
			return sorted
		case analysis.IsCall(parent, "count"):
			return counted
		case parent.SpansRows():
			return summed
		}
	}
	switch {
	case isConjunct(top):
		return tested
	case top != e:
		return computed
	case top.Clause == syntax.InGroupBy:
		return grouped
	case isResult(top) || s.assigned[top] != nil:
		return shown
	}
	return sorted
}

// momentOf returns the argument of a date function that is e, or its earliest or latest value. It is nil if there is none.
func momentOf(e *syntax.Expr) *syntax.Expr {
	if e.Parent.Is(function.Extreme) {
		e = e.Parent
	}
	if p := e.Parent; p != nil && slices.Contains(p.Args, e) && p.Function().Arg(slices.Index(p.Args, e)) == function.Time {
		return e
	}
	return nil
}

func (s situation) words() string {
	switch s {
	case grouped:
		return " in GROUP BY"
	case sorted:
		return " in ORDER BY"
	case tested:
		return " in conditions"
	case shown:
		return " in the result"
	}
	return ""
}

// wrapKind is what a wrapping does to a value. It says how far the lesson reaches beyond its own situation.
type wrapKind int

const (
	otherWrap wrapKind = iota
	// placeholder turns a value into NULL, as NULLIF(x, 0) does.
	placeholder
	// scale changes a unit, as x / 100.0 does.
	scale
	// share is a scale of an operand, as in price * (1 - percent / 100.0).
	share
	// modifier gives a date function more arguments, as date(x, 'unixepoch') does.
	modifier
	// canonical gives the spellings of a text one form, as trim(x) does.
	canonical
)

// wrapping is a replacement that keeps a column and puts something around it.
type wrapping struct {
	kind wrapKind
	// inner is the column, or an aggregate of it. Outer is the same in the correction, with what stands around it.
	inner, outer *term
}

// wrappingOf returns the column that a correction wraps and how, or nil.
func (p *pair) wrappingOf(from, to *term) (*term, *wrapping) {
	w := &wrapping{inner: from, outer: to}
	at := from.defined.Function().Place(function.Time)
	if at >= 0 && at == len(from.args)-1 && from.head == to.head && len(to.args) > len(from.args) {
		column := from.args[at]
		if column.column != nil && p.key(column) == p.key(to.args[at]) && !slices.ContainsFunc(to.args[at+1:], picksPeriod) {
			w.kind = modifier
			return column, w
		}
	}
	key := p.key(from)
	isInner := func(t *term) bool { return p.key(t) == key }
	if !to.has(isInner) || len(p.variablesOf(to)) != 1 || facts.IsBoolean(to.defined) {
		return nil, nil
	}
	onlyInner := len(to.all(isColumn)) == len(to.all(isInner))*len(from.all(isColumn))
	switch {
	case onlyInner && to.has(func(t *term) bool { return scales(t.defined) && t.has(isInner) }):
		w.kind = scale
		if from.column != nil && isOperand(from.written) && testOf(from.written) == nil && !p.wrong.isReported(from.written, 0) {
			w.kind = share
		}
	case onlyInner && yieldsNull(to):
		w.kind = placeholder
	case onlyInner && to.defined.Is(function.Carries) && to.defined.Function().Result == function.Text:
		w.kind = canonical
	}
	if from.column != nil {
		return from, w
	}
	if w.kind == scale && from.defined.SpansRows() && from.defined.Is(function.Carries) && from.args[0].column != nil {
		return from.args[0], w
	}
	return nil, nil
}

var periods = regexp.MustCompile(`(?i)day|month|year`)

// picksPeriod is false for a modifier that says how a moment is stored: in seconds, or in another zone.
func picksPeriod(modifier *term) bool { return periods.MatchString(modifier.value().String()) }

// scales reports whether e multiplies or divides by a constant other than 1.
func scales(e *syntax.Expr) bool {
	return analysis.IsBinary(e, "*", "/") && slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool {
		return x.Kind == syntax.Parameter || x.Kind == syntax.Literal && !analysis.IsNumber(x, 1)
	})
}

func yieldsNull(t *term) bool {
	e := t.defined
	withoutElse := e.Kind == syntax.Case && (len(e.Args)%2 == 0) == (e.Op != "OF")
	return analysis.IsCall(e, "nullif") || withoutElse ||
		slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return isOutcome(x) && x.Kind == syntax.Literal && x.Value.IsNull() })
}

// reachFrom says where a wrapping that was taught in one situation holds too.
func (w *wrapping) reachFrom(taught situation) situation {
	const values = shown | grouped | computed | summed
	switch {
	case w.kind == modifier, w.kind == scale && taught == timed:
		return timed
	case w.kind == canonical && taught&(grouped|counted) != 0:
		return shown | grouped | counted | tested
	case w.kind == share:
		return computed | summed | tested
	case w.kind == scale && taught != tested:
		return values
	case w.kind == placeholder && taught&(shown|grouped) == 0:
		return taught | tested | computed | counted | summed | timed
	case w.kind == placeholder:
		return anywhere
	case taught&(shown|grouped) != 0 && w.widens():
		return values
	case taught == tested && w.outer.defined.Is(function.Defaults) && w.widens():
		return anywhere
	case taught&(shown|grouped) != 0 && w.outer.defined.Is(function.Defaults):
		return shown | grouped
	case taught&(shown|grouped|counted) != 0:
		return shown | grouped | counted | taught
	case taught == timed:
		return timed | tested
	case taught == sorted:
		return sorted | tested | summed
	case taught == tested:
		return tested
	case w.outer.defined.Is(function.Defaults) && !w.widens():
		return computed | tested | taught
	}
	return computed | taught
}

// fits reports whether a use of the column is to be wrapped. A result that is named as the corrected one is, wherever it stands.
func (w *wrapping) fits(s *Statement, e *syntax.Expr, reach situation, namedAlike bool) bool {
	if namedAlike && (w.kind == otherWrap || w.kind == canonical) && reach&(computed|summed) != 0 || w.widens() && isRenamed(e) {
		reach |= shown
	}
	if w.kind == otherWrap && reach&computed != 0 && isArithmetic(e.Parent) {
		reach |= tested
	}
	if w.outer.defined.Is(function.Defaults) && analysis.IsBinary(e.Parent, "+", "-", "*", "/", "||") {
		reach |= computed
	}
	switch {
	case w.dateFunctionFor(e) != "", w.kind == scale && reach == timed && meetsSeconds(e):
		return true
	case w.kind == canonical && situationOf(s, e) == shown && !isResult(w.inner.written):
		return reach&shown != 0 && (e.Block.Distinct || e.Block.Grouped() && !handsOn(e)) // Only where the spellings would be merged.
	case handsOn(e) && (!namedAlike || reach&shown == 0), situationOf(s, e)&reach == 0:
		return false
	case w.weighsRate() && !namedAlike && situationOf(s, e) != shown && !isSummed(e):
		return false
	case w.fillsOperand() && testOf(e) == nil && !isCalculated(e):
		return false
	case isFromUnion(e) && reach&shown != 0:
		return false // It is wrapped in each arm.
	case s.inLink(e):
		return w.kind == canonical && e.Parent != nil && s.terms[analysis.Sibling(e)].column == s.terms[e].column
	case reach == timed:
		return true
	case w.kind == share:
		return isOperand(e) && !s.isScaledLater(e, 0)
	case w.kind == scale && reach == tested:
		return !topOf(e).Has(scales) && comparesWithConstant(s, e)
	case w.kind == scale:
		return s.isReported(e, 0) && (w.namesUnit(w.inner.written) || !w.namesUnit(e))
	case w.kind != placeholder && situationOf(s, e) == tested:
		return w.fitsTest(e)
	}
	return true
}

var rateNames = regexp.MustCompile(`(?i)price|rate|unit_?cost|(^|_)per_`)

// weighsRate reports whether the wrapping multiplies a price by a quantity. The price has a meaning of its own, but its sum has none.
func (w *wrapping) weighsRate() bool {
	return w.inner.column != nil && rateNames.MatchString(w.inner.column.Name) && isSummed(w.inner.written) &&
		w.outer.head == "*" && slices.ContainsFunc(w.outer.args, func(t *term) bool {
		return t.column != nil && t.column != w.inner.column && t.column.Affinity == schema.Integer
	})
}

func isSummed(e *syntax.Expr) bool {
	for e != nil && !e.SpansRows() {
		e = e.Parent
	}
	return analysis.IsCall(e, "sum", "total")
}

// fillsOperand reports whether the wrapping gives a missing moment a value, for the sake of a calculation.
func (w *wrapping) fillsOperand() bool {
	return w.outer.defined.Is(function.Defaults) && momentOf(w.inner.written) != nil && isCalculated(w.inner.written)
}

func isArithmetic(e *syntax.Expr) bool { return analysis.IsBinary(e, "+", "-", "*", "/") }

// isCalculated reports whether e goes into any arithmetic.
func isCalculated(e *syntax.Expr) bool {
	return e.Parent != nil && (isArithmetic(e.Parent) || isCalculated(e.Parent))
}

// isOperand reports whether e, or its value with a default, is an operand of arithmetic.
func isOperand(e *syntax.Expr) bool {
	return isArithmetic(e.Parent) || e.Parent.Is(function.Defaults) && isArithmetic(e.Parent.Parent)
}

// isScaledLater reports whether the calculation that e goes into has a number of its own, other than 0 and 1, to make up for its unit.
func (s *Statement) isScaledLater(e *syntax.Expr, depth int) bool {
	top := topOf(e)
	isScale := func(x *syntax.Expr) bool {
		return x.Value.IsNumber() && isArithmetic(x.Parent) && !analysis.IsNumber(x, 0) && !analysis.IsNumber(x, 1)
	}
	return top.Has(isScale) || depth < maxNesting && slices.ContainsFunc(s.readers[top], func(name *syntax.Expr) bool {
		return s.isScaledLater(name, depth+1)
	})
}

// widens reports whether the wrapping brings a further column.
func (w *wrapping) widens() bool {
	return w.outer.has(func(t *term) bool { return t.column != nil && t.column != w.inner.all(isColumn)[0].column })
}

// isRenamed reports whether a column is shown under another name than its own.
func isRenamed(e *syntax.Expr) bool { return aliasOf(e) != "" && aliasOf(e) != schema.Fold(e.Name) }

// fitsTest reports whether a test is of the kind that the wrapping was taught on: it sets the column against the same
// other columns, if any, and not against a pattern or a finer time.
func (w *wrapping) fitsTest(e *syntax.Expr) bool {
	test, taught := testOf(e), testOf(w.inner.written)
	if test == nil || (test.Kind == syntax.Like) != (taught != nil && taught.Kind == syntax.Like) {
		return false
	}
	switch {
	case w.outer.defined.Is(function.Defaults):
		return true
	case test.Kind == syntax.IsNull:
		return false
	case taught == nil && w.kind == canonical:
		return !slices.ContainsFunc(test.Args, func(x *syntax.Expr) bool { return x != e && !w.leavesAlone(x) })
	case taught == nil:
		return isRange(test)
	}
	finer := func(x *syntax.Expr) bool { return analysis.IsText(x) && len(x.Value.String()) > len("YYYY-MM-DD") }
	if w.outer.defined.Function().Result == function.Time &&
		slices.ContainsFunc(test.Args, finer) && !slices.ContainsFunc(taught.Args, finer) {
		return false
	}
	return slices.Equal(storedColumns(test), storedColumns(taught))
}

// leavesAlone reports whether an operand is a literal that has the canonical form already.
func (w *wrapping) leavesAlone(x *syntax.Expr) bool {
	text := x.Value.String()
	lacksCase := func(name string, fold func(string) string) bool {
		return fold(text) != text && w.outer.defined.Has(func(e *syntax.Expr) bool { return analysis.IsCall(e, name) })
	}
	return x.Kind == syntax.Literal && !lacksCase("lower", strings.ToLower) && !lacksCase("upper", strings.ToUpper)
}

// storedColumns names the columns of tables that an expression uses, in order.
func storedColumns(e *syntax.Expr) []string {
	var names []string
	for _, x := range analysis.Columns(e) {
		if c := x.Origin().Column; c != nil {
			names = append(names, c.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func comparesWithConstant(s *Statement, e *syntax.Expr) bool {
	for e.Parent != nil && !facts.IsPredicate(e.Parent) {
		e = e.Parent
	}
	return e.Parent != nil && !slices.ContainsFunc(e.Parent.Args, func(x *syntax.Expr) bool { return x != e && !s.termAt(x).isConstant() })
}

// namesUnit reports whether the result that e is a part of is named as the column ends, as in SUM(total_cents) AS cents.
func (w *wrapping) namesUnit(e *syntax.Expr) bool {
	column := english.Name(w.inner.all(isColumn)[0].column.Name)
	alias := aliasOf(e)
	if alias == "" {
		return e.Kind == syntax.Column && e.Parent == nil
	}
	return strings.HasSuffix(alias, column[strings.LastIndexByte(column, ' ')+1:])
}

// isReported reports whether a value reaches the statement's result in its own unit, and meets no other amount on the way.
func (s *Statement) isReported(e *syntax.Expr, depth int) bool {
	for e.Parent != nil {
		if !keepsUnit(s, e) {
			return false
		}
		e = e.Parent
	}
	switch role := e.Block.Select.Role; {
	case !isResult(e) || depth == maxNesting:
		return e.Clause == syntax.InGroupBy
	case s.assigned[e] != nil:
		return s.assigned[e].column.Affinity != schema.Integer
	case role == syntax.RoleScalar:
		return s.isReported(e.Block.Select.Owner, depth+1)
	case !feedsReader(e):
		return role != syntax.RoleIn && role != syntax.RoleExists
	}
	reported := false
	for _, x := range s.readers[e] {
		if x.Source != nil && x.Clause != syntax.InOrderBy {
			if reported = s.isReported(x, depth+1); !reported {
				return false
			}
		}
	}
	return reported
}

// keepsUnit reports whether the expression around e has the unit of e.
func keepsUnit(s *Statement, e *syntax.Expr) bool {
	parent := e.Parent
	if analysis.IsBinary(parent, "*", "/") {
		other := s.termAt(analysis.Sibling(e))
		sameColumn := func(t *term) bool {
			return t.column != nil && s.termAt(e).has(func(x *term) bool { return x.column == t.column })
		}
		return !scales(parent) && !other.has(sameColumn) && !other.has(isUnreadable) && (parent.Op == "*" || parent.Args[0] == e)
	}
	return parent.Kind == syntax.Cast || isOutcome(e) || parent.Is(function.Carries) && slices.Contains(parent.Args, e) ||
		analysis.IsCall(parent, "round", "abs", "nullif") && parent.Args[0] == e
}

// edits wraps one use of the column or, where the correction did, the aggregate around it.
func (w *wrapping) edits(out *formatter, use *term) []syntax.Edit {
	e := use.written
	if w.kind == modifier {
		return w.modify(out, e)
	}
	if w.inner.column == nil {
		for x := e; x != nil; x = x.Parent {
			if x.SpansRows() {
				e = x
				break
			}
		}
	}
	out.given = map[string]string{out.key(w.inner): edit.Operand(e, out.draft.Text(e.Span))}
	edits := []syntax.Edit{e.Replace(placed(out.format(w.outer), w.outer.defined, e))}
	if e.Kind == syntax.Column && isResult(e) && aliasOf(e) == "" && e.Block.Write == nil && e.Block.Select.Role == syntax.RoleRoot {
		edits = append(edits, syntax.Insert(e.Outer.End, " AS "+syntax.Name(e.Name)))
	}
	return edits
}

// meetsSeconds reports whether a value is compared with a moment in seconds since 1970.
func meetsSeconds(e *syntax.Expr) bool {
	inSeconds := func(x *syntax.Expr) bool {
		return analysis.IsCall(x, "unixepoch") || analysis.IsCall(x, "strftime") && x.Args[0].Value.String() == "%s"
	}
	return e.Parent != nil && facts.IsPredicate(e.Parent) && !e.Parent.Has(scales) && e.Parent.Has(inSeconds)
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// dateFunctionFor returns the function that a column of seconds needs before it is held against a date, or "" if e is no such use.
func (w *wrapping) dateFunctionFor(e *syntax.Expr) string {
	isEpoch := func(t *term) bool { return strings.EqualFold(t.value().String(), "unixepoch") }
	if w.kind != modifier || !w.outer.has(isEpoch) || e.Parent == nil || !facts.IsPredicate(e.Parent) {
		return ""
	}
	for _, x := range e.Parent.Args {
		text := x.Value.String()
		switch {
		case analysis.IsCall(x, "date", "current_date"), analysis.IsText(x) && isoDate.FindString(text) == text && text != "":
			return "date"
		case analysis.IsCall(x, "datetime", "current_timestamp"), analysis.IsText(x) && isoDate.MatchString(text):
			return "datetime"
		}
	}
	return ""
}

// modify adds the modifiers that a date function lacks, or the function as well.
func (w *wrapping) modify(out *formatter, e *syntax.Expr) []syntax.Edit {
	if name := w.dateFunctionFor(e); name != "" {
		return []syntax.Edit{e.Replace(name + "(" + out.draft.Text(e.Span) + ", 'unixepoch')")}
	}
	var edits []syntax.Edit
	for _, added := range w.outer.args[len(w.inner.args):] {
		has := func(x *syntax.Expr) bool {
			own, wanted := strings.ToLower(x.Value.String()), strings.ToLower(added.value().String())
			return x.Kind == syntax.Literal && (own == wanted || own == "auto" && wanted == "unixepoch")
		}
		if !topOf(e).Has(has) {
			edits = append(edits, syntax.Insert(momentOf(e).Outer.End, ", "+out.format(added)))
		}
	}
	return edits
}
