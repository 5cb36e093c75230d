package coverage

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// exactUpTo is the size below which a float64 holds every integer, with room to spare.
const exactUpTo = 1 << 50

// premise is a condition that is known not to have the other outcome. It may still be NULL.
type premise struct {
	*syntax.Expr
	holds bool
}

// bounds works out the interval in which an expression lies, given some premises.
type bounds struct {
	*Analysis
	premises []premise
	budget   *facts.Budget
}

func (b bounds) of(e *syntax.Expr) interval {
	if b.budget.Spent() {
		return anything
	}
	found := b.byForm(e.Unaliased())
	for _, p := range b.premises {
		found = found.intersect(p.limits(e.Same))
	}
	return found
}

// limits returns what a premise says of an expression, which a test picks out, by comparing it with numbers.
func (p premise) limits(isSubject func(*syntax.Expr) bool) interval {
	e := p.Expr
	switch {
	case e.Kind == syntax.Unary && e.Op == "NOT":
		return premise{e.Args[0], !p.holds}.limits(isSubject)
	case e.Op == "AND" && p.holds, e.Op == "OR" && !p.holds:
		return premise{e.Args[0], p.holds}.limits(isSubject).intersect(premise{e.Args[1], p.holds}.limits(isSubject))
	case len(e.Args) < 2 || slices.ContainsFunc(e.Args, comparesAsText):
	case e.Kind == syntax.Binary && opposite[e.Op] != "":
		op := e.Op
		if !p.holds {
			op = opposite[op]
		}
		if isSubject(e.Args[0]) {
			return literal(e.Args[1]).solutions(op)
		} else if isSubject(e.Args[1]) {
			return literal(e.Args[0]).solutions(mirrored[op])
		}
	case e.Not == p.holds || !isSubject(e.Args[0]):
	case e.Kind == syntax.Between:
		return interval{literal(e.Args[1]).low, literal(e.Args[2]).high}
	case e.Kind == syntax.In:
		listed := nothing
		for _, x := range e.Args[1:] {
			listed = listed.hull(literal(x))
		}
		return listed
	}
	return anything
}

func literal(e *syntax.Expr) interval {
	if e.Kind == syntax.Literal {
		return number(e.Value)
	}
	return anything
}

func number(v value.Value) interval {
	if v.IsNumber() && math.Abs(v.Float()) < exactUpTo {
		return point(v.Float())
	}
	return anything
}

// comparesAsText reports whether an operand turns a number that it is compared with into text.
func comparesAsText(e *syntax.Expr) bool {
	e = e.Origin()
	return e.Column != nil && e.Column.Affinity == schema.Text || e.Kind == syntax.Cast && schema.AffinityOf(e.Name) == schema.Text ||
		e.Kind == syntax.Collate || e.Kind == syntax.Subquery && comparesAsText(e.Select.Blocks[0].Outputs[0].Expr)
}

func (b bounds) byForm(e *syntax.Expr) interval {
	switch {
	case e.Kind == syntax.Literal && e.Value.IsNull():
		return nothing
	case e.Column != nil:
		return b.ofColumn(e.Column)
	case e.Kind == syntax.Parameter:
		return b.ofParameter(e.Name)
	case e.Target != nil:
		return b.ofResult(e.Target)
	case e.Kind == syntax.Subquery && len(e.Select.Blocks[0].Outputs) == 1:
		return b.ofResult(e.Select.Blocks[0].Outputs[0].Expr)
	case e.Kind == syntax.Call:
		return b.ofCall(e)
	case e.Kind == syntax.Case:
		return b.hullOf(facts.Outcomes(e))
	case e.Kind == syntax.Unary && e.Op == "-":
		return b.of(e.Args[0]).negated()
	case e.Kind == syntax.Cast && slices.Contains([]schema.Affinity{schema.Integer, schema.Real}, schema.AffinityOf(e.Name)):
		return b.of(e.Args[0]).whole()
	case e.Op == "/" && !isReal(e):
		return b.of(e.Args[0]).combine(e.Op, b.of(e.Args[1])).truncated()
	case isArithmetic(e):
		return b.of(e.Args[0]).combine(e.Op, b.of(e.Args[1]))
	case facts.IsBoolean(e):
		truths := nothing
		if b.canBe(e, true) {
			truths = point(1)
		}
		if b.canBe(e, false) {
			truths = truths.hull(point(0))
		}
		return truths
	}
	return literal(e)
}

func isArithmetic(e *syntax.Expr) bool {
	return e.Kind == syntax.Binary && slices.Contains([]string{"+", "-", "*", "/"}, e.Op)
}

// isReal reports whether an expression is plainly never an integer.
func isReal(e *syntax.Expr) bool {
	return e.Kind == syntax.Literal && e.Value.Kind() == value.KindReal ||
		e.Kind == syntax.Cast && schema.AffinityOf(e.Name) == schema.Real ||
		e.Column != nil && e.Column.Affinity == schema.Real ||
		isArithmetic(e) && slices.ContainsFunc(e.Args, isReal)
}

// ofResult bounds a result column of a subquery, in each of its arms.
func (b bounds) ofResult(e *syntax.Expr) interval {
	place := slices.IndexFunc(e.Block.Outputs, func(r *syntax.Result) bool { return r.Expr == e })
	if place < 0 || e.Block.Select.Recursive {
		return anything
	}
	found := nothing
	for _, c := range e.Block.Select.Blocks {
		if len(c.Rows) > 1 || place >= len(c.Outputs) {
			return anything
		}
		b.premises = filtersOf(c)
		found = found.hull(b.of(c.Outputs[place].Expr))
	}
	return found
}

func (b bounds) hullOf(list []*syntax.Expr) interval {
	found := nothing
	for _, x := range list {
		found = found.hull(b.of(x))
	}
	return found
}

func (b bounds) ofCall(e *syntax.Expr) interval {
	if e.SpansRows() {
		b.premises = filtersOf(e.Block) // What is known of one row says nothing of the others.
	}
	name := e.Function().Name
	switch {
	case e.Is(function.Ranks) && isOneRow(e.Block, e.Window):
		return point(1)
	case e.Is(function.Ranks), name == "ntile":
		return atLeast(1)
	case name == "count":
		return countOf(e)
	case e.Is(function.Measures):
		return atLeast(0)
	case name == "abs":
		x := b.of(e.Args[0])
		return x.hull(x.negated()).intersect(atLeast(0))
	case name == "round", name == "floor", name == "ceil":
		return b.of(e.Args[0]).whole()
	case name == "min", name == "max", name == "avg", name == "coalesce":
		return b.hullOf(e.Args)
	case name == "nullif":
		return b.of(e.Args[0])
	case name == "iif":
		return b.hullOf(facts.Outcomes(e))
	case name == "sum":
		return b.of(e.Args[0]).combine("*", atLeast(1))
	case name == "total":
		return b.of(e.Args[0]).combine("*", atLeast(0))
	}
	return anything
}

// countOf bounds a call of count. A group has a row, and only one value of what it is grouped by.
func countOf(e *syntax.Expr) interval {
	counts := atLeast(0)
	if e.Window != nil || len(e.Block.GroupBy) == 0 {
		return counts
	}
	if e.Filter == nil && (len(e.Args) == 0 || facts.IsNotNullColumn(e.Args[0])) {
		counts.low = 1
	}
	if e.Distinct && slices.ContainsFunc(e.Block.GroupBy, e.Args[0].Same) || groupsOneRow(e.Block) {
		counts.high = 1
	}
	return counts
}

// canBe is false if a condition cannot have an outcome.
func (b bounds) canBe(e *syntax.Expr, outcome bool) bool {
	if b.budget.Spent() {
		return true
	}
	switch {
	case e.Kind == syntax.Unary && e.Op == "NOT":
		return b.canBe(e.Args[0], !outcome)
	case e.Op == "AND" && outcome, e.Op == "OR" && !outcome:
		return b.canBe(e.Args[0], outcome) && b.given(premise{e.Args[0], outcome}).canBe(e.Args[1], outcome)
	case e.Op == "AND", e.Op == "OR":
		return b.canBe(e.Args[0], outcome) || b.canBe(e.Args[1], outcome)
	case e.Kind == syntax.IsNull:
		return outcome == e.Not || !b.isNeverNull(e.Args[0])
	case e.Kind == syntax.Binary && opposite[e.Op] != "" && outcome:
		return b.allows(e.Args[0], e.Op, e.Args[1])
	case e.Kind == syntax.Binary && opposite[e.Op] != "":
		return b.allows(e.Args[0], opposite[e.Op], e.Args[1])
	case e.Kind == syntax.Between && outcome != e.Not:
		return b.allows(e.Args[0], ">=", e.Args[1]) && b.allows(e.Args[0], "<=", e.Args[2])
	case e.Kind == syntax.Between:
		return b.allows(e.Args[0], "<", e.Args[1]) || b.allows(e.Args[0], ">", e.Args[2])
	case e.Kind == syntax.In && e.Select == nil && outcome != e.Not:
		return slices.ContainsFunc(e.Args[1:], func(x *syntax.Expr) bool { return b.allows(e.Args[0], "=", x) })
	case facts.IsBoolean(e):
		return true
	case outcome:
		return b.of(e).allows("<>", point(0))
	}
	x := b.of(e)
	return x.high == inf || x.allows("=", point(0)) // Most text is false.
}

// allows reports whether a comparison can be true.
func (b bounds) allows(left *syntax.Expr, op string, right *syntax.Expr) bool {
	return comparesAsText(left) || comparesAsText(right) || b.of(left).allows(op, b.of(right))
}

func (b bounds) given(more ...premise) bounds {
	b.premises = slices.Concat(b.premises, more)
	return b
}

// filtersOf returns what holds of every row that gets through a block's WHERE clause.
func filtersOf(c *syntax.Block) []premise {
	if c.Where == nil || c.Write != nil { // RETURNING sees the rows as they were changed.
		return nil
	}
	return []premise{{c.Where, true}}
}

// premisesAt returns what is known wherever the outcome of an expression matters: from the
// conditions to its left, the WHENs before it, and the WHERE clause if that comes first.
func premisesAt(e *syntax.Expr) []premise {
	var known []premise
	for child := e; child.Parent != nil && !child.Parent.SpansRows(); child = child.Parent {
		parent := child.Parent
		place := slices.Index(parent.Args, child)
		switch {
		case (parent.Op == "AND" || parent.Op == "OR") && place == 1:
			known = append(known, premise{parent.Args[0], parent.Op == "AND"})
		case parent.Kind == syntax.Case && parent.Op != "OF", parent.Is(function.Branches):
			for when := 0; when < place; when += 2 {
				known = append(known, premise{parent.Args[when], when == place-1})
			}
		}
	}
	if e.Clause != syntax.InWhere && e.Clause != syntax.InFrom {
		known = append(known, filtersOf(e.Block)...)
	}
	return known
}
