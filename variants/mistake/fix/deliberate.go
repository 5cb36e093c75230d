package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// A draft that keeps a rule in another spelling is left to the search, which finds no difference. This file is about
// the drafts that do differ, on purpose: they already use what the fix would bring, and so have weighed it.

// signs is a set of reasons to think that a draft means what it says. Those that the
// failing statement itself shows are overruled: they did not excuse it, and so excuse no draft.
type signs int

const (
	// keeps is a filter that leaves out what the rule does, in other words.
	keeps signs = 1 << iota
	// opposes is a filter that takes only what the rule leaves out.
	opposes
	// tests is a test of the draft's own on what the fix is about.
	tests
	// shows is a result that has what the fix is about, and groups a key.
	shows
	groups
	// assigns is a write to it.
	assigns
	// combines is a calculation that has both what the fix takes out and what it brings.
	combines
	// joins is a use of the tables that the fix brings or ties together, in another way than the lesson's.
	joins
)

func (s signs) when(present bool) signs {
	if present {
		return s
	}
	return 0
}

// twins counts the selects that work out the same figures as another beside them. If a fix makes one, the draft set the two
// against each other, as it does for the share of the rows that keep a rule.
func (s *Statement) twins() (count int) {
	seen := map[string]bool{}
	for _, c := range s.Blocks {
		if !c.Grouped() {
			continue
		}
		var parts []string
		for _, e := range slices.Concat(analysis.Outputs(c), c.Conditions(), c.GroupBy, c.Having.Conjuncts()) {
			if e.Kind != syntax.Literal {
				parts = append(parts, analysis.Canon(e))
			}
		}
		for _, source := range c.From {
			parts = append(parts, schema.Fold(source.TableName))
		}
		for _, around := range s.Selects {
			if around != c.Select && within(c.Span, around.Span) {
				parts = append(parts, strconv.Itoa(around.Pos))
			}
		}
		key := strings.Join(slices.Sorted(slices.Values(parts)), "|")
		if seen[key] {
			count++
		}
		seen[key] = true
	}
	return count
}

// signsAt tells why a draft may mean the expression that it has at a place.
func (r *replacement) signsAt(s *Statement, p place) signs {
	if r.factor != nil {
		return combines.when(r.convertsItself(s, p) || analysis.TakesRemainder(s.Query, p.written)) | shows.when(r.namesOtherUnit(p.written))
	}
	if r.against != nil {
		return combines.when(r.coversBoth(s, p))
	}
	found := r.usesOfBrought(s, p) | shows.when(r.showsBoth(s, p))
	found |= joins.when(r.linksBothWays(s, r.to, p.binding)) | assigns.when(r.from.column != nil && s.assigns(p.row, p.column))
	if p.head == "count" {
		found |= combines.when(s.termAt(topOf(p.written)).has(func(t *term) bool { return t.head == countAllHead }))
	}
	if r.wraps != nil {
		return found | r.handlingOfValue(s, p)
	}
	return found | tests.when(r.testsItself(s, p))
}

// testsItself reports whether a draft has a test of its own for the cases that the new expression treats otherwise:
// one for equality beside a bound on the same operands, or one of its columns within the same result.
func (r *replacement) testsItself(s *Statement, p place) bool {
	if isBound(p.term) {
		return slices.ContainsFunc(s.places, func(t *term) bool {
			isOperand := func(x *term) bool { return slices.ContainsFunc(p.args, x.isSameColumn) }
			return t.head == "=" && isOperand(t.args[0]) && isOperand(t.args[1])
		})
	}
	top, columns := topOf(p.written), p.all(isColumn)
	if !isResult(top) || len(columns) == 0 || len(r.broughtColumns()) > 0 || p.column != nil || p.term.has(isAggregate) {
		return false
	}
	return slices.ContainsFunc(s.uses(columns[0].row, columns[0].column), func(e *syntax.Expr) bool {
		isMatch := func(t *term) bool {
			_, ok := r.matchAt(s, t)
			return ok
		}
		if topOf(e) != top || testOf(e) == nil {
			return false
		}
		test := s.termAt(testOf(e))
		return !test.has(isMatch) && !slices.ContainsFunc(columns, func(c *term) bool { return !test.has(c.isSameColumn) })
	})
}

// overrule sets aside the signs that the failing statement shows.
func (r *replacement) overrule() {
	for _, p := range r.matches(r.wrong) {
		r.overruled |= r.signsAt(r.wrong, p)
	}
}

// linksBothWays reports whether a draft has the new link too, from one of the bound rows to a further row.
func (p *pattern) linksBothWays(s *Statement, link *term, b binding) bool {
	return link.isLink() && slices.ContainsFunc(p.findConditions(s, []*term{link}, binding{}), func(f found) bool {
		return f.sharesRow(b) && !p.holds(s, link, b)
	})
}

// usesOfBrought tells what use of its own a draft has found for the columns that the new expression brings.
func (r *replacement) usesOfBrought(s *Statement, p place) (found signs) {
	if r.join != nil {
		p.binding, _ = r.join.find(s, p.binding)
	}
	for _, brought := range slices.Concat(r.broughtColumns(), r.lookupCodes()) {
		row, bound := p.rows[r.variableOf[brought.row.base]]
		if !bound {
			continue
		}
		found |= combines.when(s.isCombinedOutside(p.written, brought.column))
		isGuard := r.to.column == nil && !r.from.isLink() && isFilter(p.written)
		found |= assigns.when(s.assigns(row, brought.column) && !isGuard)
		found |= opposes.when(!r.from.isLink() && slices.ContainsFunc(p.written.Block.Conditions(), func(c *syntax.Expr) bool {
			return findsUnmatched(c) && c.Args[0].Source == row.via && !isNullable(s.terms[c.Args[0]], s.conditions)
		}))
		for _, e := range s.uses(row, brought.column) {
			isMatched := len(p.rest) == 0 && within(e.Span, p.written.Span)
			if !isMatched && (!s.inLink(e) || r.changesRole()) {
				found |= r.signOfUse(s, e, p)
			}
		}
	}
	return found
}

// isCombinedOutside reports whether e is in the value of a subquery that is calculated with another one, which yields a column.
func (s *Statement) isCombinedOutside(e *syntax.Expr, column *schema.Column) bool {
	owner := e.Block.Select.Owner
	if owner == nil || !isArithmetic(owner.Parent) || !isResult(topOf(e)) {
		return false
	}
	other := analysis.Only(analysis.Sibling(owner).Select)
	return other != nil && other.Outputs[0].Expr.Has(func(x *syntax.Expr) bool { return x.Column == column }) &&
		!other.Outputs[0].Expr.Has(func(x *syntax.Expr) bool { return x.Column != nil && x.Column != column })
}

// signOfUse reads one use of a brought column. A draft that knows both of two columns has chosen.
// A new operand must be shown beside the place, or be held to one value, to need no part in it.
func (r *replacement) signOfUse(s *Statement, e *syntax.Expr, p place) signs {
	whole, isRival := s.termAt(topOf(e)), r.from.column != nil && r.to.column != nil
	switch {
	case whole.has(func(t *term) bool { return t.defined == p.defined }):
		return combines
	case r.from.isLink():
		return combines.when(whole.has(func(t *term) bool { return t.column != nil && r.takesOut(t.column) }))
	case isRival && (picksSeveral(e) && s.isGroupedBy(p.term) || picksSeveral(p.written) && s.isGroupedBy(s.terms[e])):
		return 0 // It picks rows by one and groups them by the other, so it was corrected in part.
	case isRival && isFilter(e):
		return tests
	case isRival:
		return shows
	case r.isNamedAlike(p.written):
		return 0
	case e.Parent.Is(function.Sums) && r.to.has(multipliesBy(s.terms[e].column)):
		return 0 // The sums of two factors do not give the sum of their product.
	case isFilter(e):
		return tests.when(whole.head == "=" || whole.head == isNullHead)
	case whole.has(func(t *term) bool { return r.isCorrect(t, p.binding) }):
		return 0 // The draft was corrected in part.
	}
	return shows.when(e.Block == p.written.Block && s.assigned[topOf(e)] == nil &&
		(e.Clause == syntax.InResult || e.Clause == syntax.InGroupBy))
}

// picksSeveral reports whether a column is in a filter that leaves it more than one value to group by.
func picksSeveral(e *syntax.Expr) bool { return isFilter(e) && !analysis.IsBinary(e.Parent, "=") }

func multipliesBy(column *schema.Column) func(*term) bool {
	return func(t *term) bool {
		return t.head == "*" && slices.ContainsFunc(t.args, func(factor *term) bool { return factor.column == column })
	}
}

// takesOut reports whether a column is in the old expression alone.
func (r *replacement) takesOut(column *schema.Column) bool {
	is := func(t *term) bool { return t.column == column }
	return r.from.has(is) && !r.to.has(is)
}

// isNamedAlike reports whether e is part of a result that has the name of the one that was corrected.
func (r *replacement) isNamedAlike(e *syntax.Expr) bool {
	alias := aliasOf(r.from.written)
	return alias != "" && alias == aliasOf(e)
}

// coversBoth reports whether the condition or the results that hold the old literal hold a new one too, or the draft turns one into the other.
func (r *replacement) coversBoth(s *Statement, p place) bool {
	isNew := func(x *syntax.Expr) bool {
		if !r.isBrought(x) || s.opposite(x) == nil {
			return false
		}
		_, ok := r.match(r.against, s.opposite(x), p.binding)
		return ok
	}
	// A value that only joins the old one is not its new spelling, so a test for it alone tells the two apart.
	isApart := func(x *syntax.Expr) bool {
		return analysis.IsBinary(x.Parent, "=") && r.isBrought(x) && s.opposite(x).column == r.against.column
	}
	if !isLiteral(r.to) && slices.ContainsFunc(s.Exprs, isApart) {
		return true
	}
	for stored := range s.assigned {
		if s.assigned[topOf(p.written)] == nil && isNew(stored) {
			return true
		}
	}
	beside := isResult(topOf(p.written)) && slices.ContainsFunc(analysis.Outputs(p.written.Block), func(e *syntax.Expr) bool {
		return e.Has(isNew)
	})
	return beside || topOf(p.written).Has(isNew)
}

// isBrought reports whether x is a literal of the new expression, other than the old one.
func (r *replacement) isBrought(x *syntax.Expr) bool {
	is := func(t *term) bool { return sameValue(x.Value, t.value()) }
	return x.Kind == syntax.Literal && !is(r.from) && slices.ContainsFunc(r.to.all(isLiteral), is)
}

// broughtColumns lists the columns of the new expression that the old one lacks.
func (r *replacement) broughtColumns() []*term {
	return slices.DeleteFunc(r.to.all(isColumn), func(t *term) bool {
		return r.from.has(func(x *term) bool { return r.key(x) == r.key(t) })
	})
}

// lookupCodes lists the codes, such as a currency, by which the new expression looks up a value. A draft that knows the code knows the value.
func (r *replacement) lookupCodes() (codes []*term) {
	if r.join == nil || r.to.column != nil {
		return nil
	}
	for _, link := range r.join.conditions {
		codes = append(codes, link.all(func(t *term) bool {
			return t.column != nil && t.column.Affinity == schema.Text && !analysis.IsKeyName(t.column.Name) && !r.variableOf[t.row.base].isNew()
		})...)
	}
	return codes
}

// showsBoth reports whether the old and the new expression are both among the results of one select.
func (r *replacement) showsBoth(s *Statement, p place) bool {
	if p.written.Clause != syntax.InResult || handsOn(p.written) || r.wraps != nil && r.wraps.kind == placeholder && p.written.Parent != nil {
		return false
	}
	return slices.ContainsFunc(p.written.Block.Results, func(result *syntax.Result) bool {
		return s.terms[result.Expr].has(func(t *term) bool { return !within(t.written.Span, p.written.Span) && r.isCorrect(t, p.binding) })
	})
}

// handlingOfValue tells how a draft itself deals with the value that a wrapping is about.
func (r *replacement) handlingOfValue(s *Statement, p place) signs {
	switch r.wraps.kind {
	case scale:
		return shows.when(r.namesOtherUnit(p.written))
	case share, modifier:
		return 0
	case placeholder:
		own := probe{Statement: r.right, columns: r.to.all(isColumn)[:1]}
		return rule{expr: r.to.defined, own: own, yields: true, placeholder: true}.signsAt(s, p.row)
	}
	values := named(r.to.defined)
	if r.to.defined.Is(function.Defaults) {
		values = []value.Value{{}}
	}
	return tests.when(slices.ContainsFunc(s.uses(p.row, p.column), func(e *syntax.Expr) bool {
		test := testOf(e)
		return test != nil && slices.ContainsFunc(named(test), func(v value.Value) bool { return slices.Contains(values, v) })
	}))
}
