package fix

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// maxNamed is how many literals of a rule, and of a draft, give sample values.
const maxNamed = 32

// rule says which values of one column count. How a draft stands to it is told by trying the rule
// and the draft's own tests on sample values: those that either names, and their neighbours.
type rule struct {
	// expr is a condition of the corrected statement or, if yields is set, an expression that is NULL for the others.
	expr   *syntax.Expr
	yields bool
	own    probe
	// placeholder is set if the excluded values only stand for a missing one, so that the rest of the row still counts.
	placeholder bool
}

func (k rule) admits(v value.Value) truth {
	k.own.value = v
	if !k.yields {
		return k.own.test(k.expr)
	}
	result, known := k.own.eval(k.expr)
	if !known {
		return maybe
	}
	return truthOf(!result.IsNull())
}

func (k rule) excludes(v value.Value) bool { return !k.admits(v).mayHold() }

// isAboutNull reports whether NULL is one of the values that the rule speaks of.
func (k rule) isAboutNull() bool { return slices.ContainsFunc(named(k.expr), value.Value.IsNull) }

// named lists the values that an expression tests for. A pattern gives a text that it matches.
func named(e *syntax.Expr) []value.Value {
	var values []value.Value
	e.Walk(func(x *syntax.Expr) bool {
		switch {
		case x.Kind == syntax.IsNull, x.Is(function.Defaults):
			values = append(values, value.Value{})
		case x.Kind != syntax.Literal || isOutcome(x):
		case x.Parent != nil && x.Parent.Kind == syntax.Like:
			values = append(values, value.Text(strings.ReplaceAll(x.Value.String(), "%", "")))
		default:
			values = append(values, x.Value)
		}
		return len(values) < maxNamed
	})
	return values
}

// flags lists the spellings of no and yes.
var flags = [][]value.Value{
	{value.Integer(0), value.Integer(1)},
	{value.Text("N"), value.Text("Y")}, {value.Text("n"), value.Text("y")},
	{value.Text("F"), value.Text("T")}, {value.Text("f"), value.Text("t")},
	{value.Text("no"), value.Text("yes")}, {value.Text("false"), value.Text("true")},
}

// flag returns the two values of the column if the rule asks for a yes or a no, or else nil.
func (k rule) flag() []value.Value {
	values := slices.DeleteFunc(named(k.expr), value.Value.IsNull)
	if k.yields || k.expr.Has(isRange) || k.placeholder {
		return nil
	}
	for _, flag := range flags {
		foreign := func(v value.Value) bool { return !sameValue(v, flag[0]) && !sameValue(v, flag[1]) }
		if !slices.ContainsFunc(values, foreign) && k.excludes(flag[0]) != k.excludes(flag[1]) {
			return flag
		}
	}
	return nil
}

// samples returns the values on which the rule is held against some tests. NULL is one only if either speaks of it.
func (k rule) samples(others []*syntax.Expr) []value.Value {
	own := named(k.expr)
	var theirs []value.Value
	for _, test := range others {
		theirs = append(theirs, named(test)...)
	}
	theirs = theirs[:min(len(theirs), maxNamed)]
	samples := slices.Concat(own, theirs)
	if flag := k.flag(); flag != nil {
		return append(samples, flag...)
	}
	samples = append(samples, value.Integer(1), value.Integer(2))
	for _, v := range slices.Concat(own, theirs) {
		switch {
		case v.IsNumber():
			for _, step := range []float64{-1, -0.5, 0.5, 1} {
				samples = append(samples, value.Real(v.Float()+step))
			}
		case !v.IsNull():
			samples = append(samples, value.Text(""), value.Text(v.String()+"0"))
			for _, o := range own {
				samples = append(samples, value.Text(v.String()+o.String()), value.Text(o.String()+v.String()))
			}
		}
	}
	// A 0 or a -1 that is left out by name lies below the real values.
	for _, lowest := range own {
		if lowest.IsNumber() && lowest.Float() <= 0 && k.excludes(lowest) && !k.expr.Has(isRange) {
			samples = slices.DeleteFunc(samples, func(v value.Value) bool {
				return v.IsNumber() && v.Float() < lowest.Float()+1 && !k.excludes(v) && !slices.Contains(theirs, v)
			})
		}
	}
	return samples
}

// pins reports whether the rule leaves its column one value, so that any use of the column would say nothing.
func (k rule) pins() bool {
	admitted := slices.DeleteFunc(k.samples(nil), k.excludes)
	differs := func(v value.Value) bool { return !v.IsNull() && !sameValue(v, admitted[0]) }
	return len(admitted) > 0 && !slices.ContainsFunc(admitted[1:], differs) && !k.expr.Has(isPattern)
}

func isRange(e *syntax.Expr) bool {
	return analysis.IsBinary(e, "<", "<=", ">", ">=") || e.Kind == syntax.Between
}

func isPattern(e *syntax.Expr) bool { return e.Kind == syntax.Like }

// reading is one row of a draft, held against a rule.
type reading struct {
	rule
	draft   probe
	samples []value.Value
	// filters are the conditions on the column that every row must meet.
	filters []*syntax.Expr
}

// signsAt tells how a draft stands to the rule at one of its rows.
func (k rule) signsAt(s *Statement, at row) signs {
	column := at.base.Table.Column(k.own.columns[0].column.Name)
	if column == nil {
		return 0
	}
	subject := &term{column: column, row: at}
	r := reading{rule: k, draft: probe{Statement: s, columns: []*term{subject}}}
	uses := s.uses(at, column)
	for _, equal := range equalTo(subject, s.conditions) {
		r.draft.columns = append(r.draft.columns, equal)
		uses = append(uses, slices.DeleteFunc(s.uses(equal.row, equal.column), func(e *syntax.Expr) bool { return !isFilter(e) })...)
	}
	var own []*syntax.Expr
	for _, e := range uses {
		if test := testOf(e); test != nil {
			own = append(own, test)
		}
		if isFilter(e) {
			r.filters = append(r.filters, topOf(e))
		}
	}
	r.samples = k.samples(own)
	found := assigns.when(!k.yields && s.assigns(at, column)) | tests.when(s.isPickedByName(subject))
	switch {
	case len(uses) == 0:
		return found
	case r.contradicts():
		return found | opposes
	case r.implies():
		return found | keeps
	}
	for _, e := range uses {
		switch {
		case !r.weighs(e):
		case testOf(e) == nil && e.Clause == syntax.InGroupBy:
			found |= groups
		case testOf(e) == nil:
			found |= shows
		default:
			found |= tests
		}
	}
	return found | keeps.when(found == 0 && r.guardsAggregates(uses))
}

// isFilter reports whether a use of a column is in a condition on single rows.
func isFilter(e *syntax.Expr) bool {
	top := topOf(e)
	for ; e != top; e = e.Parent {
		if e.Parent.SpansRows() {
			return false
		}
	}
	return isConjunct(top)
}

func (r reading) outcome(test *syntax.Expr, v value.Value) truth {
	r.draft.value = v
	return r.draft.test(test)
}

// takes reports whether a row with a value may pass the draft's filters.
func (r reading) takes(v value.Value) bool {
	return !slices.ContainsFunc(r.filters, func(filter *syntax.Expr) bool { return !r.outcome(filter, v).mayHold() })
}

// contradicts reports whether the rule would leave the draft no row. A rule that yields NULL says nothing of NULL itself.
func (r reading) contradicts() bool {
	taken := slices.DeleteFunc(slices.Clone(r.samples), func(v value.Value) bool { return !r.takes(v) || r.yields && v.IsNull() })
	return len(taken) > 0 && !slices.ContainsFunc(taken, func(v value.Value) bool { return !r.excludes(v) })
}

// implies reports whether the draft's filters leave out what the rule does. Of placeholders that it does not list, it is enough to name one.
func (r reading) implies() bool {
	excluded := func(v value.Value) bool { return r.excludes(v) && (!v.IsNull() || r.isAboutNull() && !r.yields) }
	for _, filter := range r.filters {
		if r.placeholder && r.expr.Kind != syntax.In &&
			slices.ContainsFunc(named(filter), func(v value.Value) bool { return excluded(v) && !r.takes(v) }) {
			return true
		}
	}
	if r.yields && r.takes(value.Value{}) {
		return false // It asks for NULL, which the placeholder is to become.
	}
	breaks := func(v value.Value) bool { return r.takes(v) && (excluded(v) || r.admits(v) == maybe) }
	rejectsOne := slices.ContainsFunc(r.samples, func(v value.Value) bool { return excluded(v) && !r.takes(v) })
	return rejectsOne && !slices.ContainsFunc(r.samples, breaks)
}

// weighs reports whether one use of the column shows that the draft has the excluded values in mind.
func (r reading) weighs(e *syntax.Expr) bool {
	test := testOf(e)
	switch {
	case r.draft.inLink(e):
		return false
	case analysis.IsCall(e.Parent, "nullif"):
		return slices.ContainsFunc(named(e.Parent), r.excludes) && !slices.ContainsFunc(named(r.expr), func(v value.Value) bool {
			return r.excludes(v) && !v.IsNull() && !slices.Contains(named(topOf(e)), v)
		})
	case test == nil:
		listsValues := e.Clause == syntax.InGroupBy || isResult(e) && e.Block.Distinct && len(e.Block.Outputs) == 1
		isKey := e.Parent == nil && listsValues && !r.placeholder && !r.expr.Has(isRange) && !r.expr.Has(isPattern)
		fillsNull := e.Parent != nil && (e.Parent.Is(function.Defaults) || analysis.IsCall(e.Parent, "count"))
		return isKey || r.pins() || fillsNull && r.isAboutNull() && !r.yields
	case slices.ContainsFunc(r.samples, func(v value.Value) bool { return r.admits(v) == maybe }):
		return true // The rule cannot be worked out, so any test may be another spelling of it.
	case !isFilter(e):
		return r.pins() || r.namesExcluded(test) || r.singlesOut(test)
	}
	rejectsByName := slices.ContainsFunc(named(test), func(v value.Value) bool { return !v.IsNull() && !r.takes(v) })
	picksUnknown := !isRange(test) && slices.ContainsFunc(r.samples, func(v value.Value) bool { return r.outcome(test, v) == maybe })
	return r.namesExcluded(test) || picksUnknown || r.pins() && (isRange(test) || !rejectsByName)
}

// namesExcluded reports whether a test names an excluded value that the draft takes. The end of a range counts only if the rule names it too.
func (r reading) namesExcluded(test *syntax.Expr) bool {
	isMatched := func(v value.Value) bool { return !v.IsNull() && r.excludes(v) && r.outcome(test, v) == yes }
	if isPattern(test) && !test.Not && !r.expr.Has(isPattern) && slices.ContainsFunc(named(r.expr), isMatched) {
		return true
	}
	return slices.ContainsFunc(named(test), func(v value.Value) bool {
		if v.IsNull() && (r.yields || !r.isAboutNull()) {
			return false
		}
		return r.excludes(v) && r.takes(v) && (!isRange(test) || slices.Contains(named(r.expr), v))
	})
}

// singlesOut reports whether one outcome of a test comes only with excluded values.
func (r reading) singlesOut(test *syntax.Expr) bool {
	return slices.ContainsFunc([]truth{yes, no}, func(outcome truth) bool {
		side := slices.DeleteFunc(slices.Clone(r.samples), func(v value.Value) bool { return v.IsNull() || r.outcome(test, v) != outcome })
		return len(side) > 0 && !slices.ContainsFunc(side, func(v value.Value) bool { return !r.excludes(v) })
	})
}

// guardsAggregates reports whether each aggregate of a select tests the column, and so passes over the excluded values.
func (r reading) guardsAggregates(uses []*syntax.Expr) bool {
	guards := func(e *syntax.Expr) bool {
		test := testOf(e)
		passes := func(v value.Value) bool { return r.excludes(v) && r.outcome(test, v).mayHold() }
		return test != nil && !slices.ContainsFunc(r.samples, passes)
	}
	at := slices.IndexFunc(uses, guards)
	return at >= 0 && len(uses[at].Block.Aggregates) > 0 && !slices.ContainsFunc(uses[at].Block.Aggregates, func(aggregate *syntax.Expr) bool {
		return !aggregate.Has(func(e *syntax.Expr) bool { return slices.Contains(uses, e) && guards(e) })
	})
}

// testOf returns the test that a value goes into, or nil. A value whose truth is asked is its own test.
func testOf(e *syntax.Expr) *syntax.Expr {
	for ; e != nil && !e.SpansRows(); e = e.Parent {
		switch {
		case facts.IsCondition(e), e.Parent == nil && isConjunct(e):
			return e
		case e.Parent != nil && e.Parent.Op == "OF" && e.Parent.Args[0] == e:
			return e.Parent
		}
	}
	return nil
}
