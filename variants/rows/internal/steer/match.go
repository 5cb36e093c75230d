package steer

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// mostOwnTerms bounds the terms of one statement that are given a partner.
const mostOwnTerms = 32

// pairing is a term that only one statement has, and what the other has in its place.
type pairing struct {
	own term
	// partner has no expressions if the other statement has nothing there.
	partner term
	// guards are the conditions beside the term that both statements have.
	guards []*syntax.Expr
	// mirror, if not nil, is what a condition equates the term with, and is computed alike from other inputs.
	mirror *syntax.Expr
	// isEffect is set if the term is set against its own operands, so that the question is whether it changes or merges them.
	isEffect bool
}

// statement is one side of a match.
type statement struct {
	query *syntax.Query
	// own are the terms that the other statement lacks.
	own, shared []term
}

// matcher pairs the terms of two statements.
type matcher struct {
	numbering
	counter *model.Column
	columns map[*syntax.Expr][]*model.Column
}

// match pairs each term that only one of two statements has with the likeliest term of the other.
// It goes by the columns that they read, and not by their place, so the two may be built quite differently.
// It also returns those terms.
func match(m *model.Model, counter *model.Column, a, b *syntax.Query) ([]pairing, []term) {
	x := &matcher{
		numbering: numbering{model: m, byText: map[string]int{}, numbers: map[*syntax.Expr]int{}},
		counter:   counter, columns: map[*syntax.Expr][]*model.Column{},
	}
	ofA, ofB := termsOf(a), termsOf(b)
	first, second := x.split(a, ofA, ofB), x.split(b, ofB, ofA)
	pairings := slices.Concat(x.pairings(first, second), x.pairings(second, first), x.effects(a, b), x.effects(b, a), collisions(m, a))
	return pairings, slices.Concat(first.own, second.own)
}

func (x *matcher) split(q *syntax.Query, terms, others []term) statement {
	theirs := map[string]bool{}
	for _, t := range others {
		theirs[x.ofTerm(t)] = true
	}
	s := statement{query: q}
	for _, t := range terms {
		if theirs[x.ofTerm(t)] {
			s.shared = append(s.shared, t)
		} else if len(s.own) < mostOwnTerms {
			s.own = append(s.own, x.pieces(t)...)
		}
	}
	return s
}

// pieces returns a term or, if that cannot be evaluated on its own, the largest parts of it that can.
func (x *matcher) pieces(t term) []term {
	if t.role != yielding && t.role != filtering || x.isEvaluable(t.query, t.exprs[0]) {
		return []term{t}
	}
	var parts []term
	for _, arg := range lists.First(t.exprs[0].Args, mostOwnTerms) {
		part := term{query: t.query, block: t.block, role: yielding, exprs: []*syntax.Expr{arg}}
		if facts.IsBoolean(arg) {
			part.role = filtering
		}
		parts = append(parts, x.pieces(part)...)
	}
	return parts
}

func (x *matcher) isEvaluable(q *syntax.Query, e *syntax.Expr) bool {
	needsRows := func(e *syntax.Expr) bool {
		return e.Select != nil && e.Kind != syntax.Subquery && !model.ReadsOnlyDocuments(q, e.Select) || e.Op == "MATCH"
	}
	return !e.Has(needsRows) && len(x.columnsOf(e)) <= model.MaxInputs*2/3
}

// columnsOf returns the columns that flow into some expressions, with the counter if a number of rows does.
func (x *matcher) columnsOf(exprs ...*syntax.Expr) []*model.Column {
	var all []*model.Column
	for _, e := range exprs {
		columns, known := x.columns[e]
		if !known {
			columns = x.model.ColumnsIn(e)
			if model.FlowsFrom(e, model.CountsRows) {
				columns = append(columns, x.counter)
			}
			x.columns[e] = columns
		}
		all = append(all, columns...)
	}
	return lists.Distinct(all)
}

// likeness is the share of their columns that two terms have in common.
func (x *matcher) likeness(a, b term) float64 {
	own, theirs := x.columnsOf(a.exprs...), x.columnsOf(b.exprs...)
	common := len(lists.Filter(own, func(c *model.Column) bool { return slices.Contains(theirs, c) }))
	return float64(common) / float64(max(1, len(own)+len(theirs)-common))
}

func (x *matcher) pairings(s, other statement) []pairing {
	var pairings []pairing
	for _, t := range s.own {
		p := pairing{own: t, partner: x.partnerOf(t, other)}
		if t.role == filtering {
			p.own = x.conjunction(t, t, s.own)
			p.partner = x.conjunction(p.partner, p.own, other.own)
		}
		if t.role != yielding || p.partner.exprs != nil {
			p.guards = guardsOf(t, s.shared)
			pairings = append(pairings, p)
		}
		if inner, ok := x.operands(p); ok {
			pairings = append(pairings, inner)
		} else if keys, ok := x.keys(p); ok {
			pairings = append(pairings, keys)
		}
	}
	return pairings
}

// operands narrows f(a) = b and g(a) = b to f(a) and g(a). Once those part, building the row finds a b that equals one of them.
func (x *matcher) operands(p pairing) (pairing, bool) {
	if p.own.role != filtering || len(p.own.exprs) != 1 || len(p.partner.exprs) != 1 {
		return p, false
	}
	own, theirs := p.own.exprs[0], p.partner.exprs[0]
	if own.Op != "=" || theirs.Op != "=" {
		return p, false
	}
	for i, shared := range own.Args {
		place := slices.IndexFunc(theirs.Args, func(e *syntax.Expr) bool { return x.of(e) == x.of(shared) })
		if place >= 0 && !model.IsConstant(shared) {
			p.own.role, p.own.exprs = yielding, []*syntax.Expr{own.Args[1-i]}
			p.partner.role, p.partner.exprs = yielding, []*syntax.Expr{theirs.Args[1-place]}
			return p, true
		}
	}
	return p, false
}

// keys turns f(a) = f(b) and g(a) = g(b) into the question whether f and g take the same inputs for equal.
// Against anything else than one such equation, it asks which inputs f takes for equal at all.
func (x *matcher) keys(p pairing) (pairing, bool) {
	if p.own.role != filtering || len(p.own.exprs) != 1 || !isEquation(p.own.exprs[0]) {
		return p, false
	}
	own, theirs := p.own.exprs[0].Args, p.partner.exprs
	p.mirror = own[1]
	p.own.role, p.own.exprs = grouping, own[:1]
	p.partner.exprs = nil
	if len(theirs) == 1 && isEquation(theirs[0]) {
		place := slices.IndexFunc(theirs[0].Args, func(e *syntax.Expr) bool { return slices.Equal(x.columnsOf(e), x.columnsOf(own[0])) })
		if place >= 0 {
			p.partner.exprs = theirs[0].Args[place : place+1]
		}
	}
	return p, len(x.columnsOf(own[0])) == len(x.columnsOf(own[1]))
}

func isEquation(e *syntax.Expr) bool { return e.Op == "=" || e.Op == "<>" || e.Op == "IS" }

// partnerOf returns the term in the same slot, or else the one with most columns in common. It may be the zero term.
func (x *matcher) partnerOf(t term, other statement) term {
	const preferOwn = 1
	var best term
	most := 0.0
	for i, candidate := range slices.Concat(other.own, other.shared) {
		isOwn := i < len(other.own)
		if candidate.role != t.role || !isOwn && (t.role == filtering || t.role == limiting) {
			continue
		}
		if t.slot != "" && candidate.slot == t.slot {
			return candidate
		}
		likeness := x.likeness(t, candidate)
		if likeness > 0 && isOwn {
			likeness += preferOwn
		}
		if likeness > most && t.role != limiting {
			best, most = candidate, likeness
		}
	}
	return best
}

// conjunction widens a condition to all of its block's own that have a column in common with another term.
func (x *matcher) conjunction(t, about term, own []term) term {
	t.exprs = nil
	for _, other := range own {
		if other.role == filtering && other.block == t.block && x.likeness(other, about) > 0 {
			t.exprs = append(t.exprs, other.exprs...)
		}
	}
	return t
}

func guardsOf(t term, shared []term) []*syntax.Expr {
	var guards []*syntax.Expr
	for _, other := range shared {
		// The condition of a FILTER holds for its own call only.
		if other.role == filtering && other.block == t.block && (other.exprs[0].Parent == nil || other.exprs[0].Parent.Op == "AND") {
			guards = append(guards, other.exprs...)
		}
	}
	return lists.First(guards, mostOwnTerms)
}

// effects pairs each innermost call that only one statement has with its first operand. Where that call
// does nothing, as trim() does to most texts, nothing around it can show the difference.
func (x *matcher) effects(q, other *syntax.Query) []pairing {
	const most = 3
	theirs := map[int]bool{}
	for _, e := range other.Exprs {
		theirs[x.of(e)] = true
	}
	isShared := func(e *syntax.Expr) bool { return theirs[x.of(e)] || model.IsConstant(e) || x.model.ColumnOf(e) != nil }
	var pairings []pairing
	for _, e := range q.Exprs {
		if len(pairings) == most || !mayLeaveAlone(e) || isShared(e) || !lists.All(e.Args, isShared) {
			continue
		}
		own := term{query: q, block: e.Block, role: yielding, exprs: []*syntax.Expr{e}}
		partner := own
		partner.exprs = e.Args[:1]
		pairings = append(pairings, pairing{own: own, partner: partner, isEffect: true})
	}
	return pairings
}

// collisions asks which two rows a write gives the same key, as SET email = lower(email) does. How it ends then may differ.
func collisions(m *model.Model, q *syntax.Query) []pairing {
	var pairings []pairing
	for _, w := range q.Writes {
		for _, a := range model.Assignments(w) {
			if c := m.Assigned(a); c != nil && c.InKey && a.Expr != nil && m.ColumnOf(a.Expr) == nil {
				own := term{query: q, block: a.Expr.Block, role: grouping, exprs: []*syntax.Expr{a.Expr}}
				pairings = append(pairings, pairing{own: own, isEffect: true})
			}
		}
	}
	return pairings
}

// mayLeaveAlone reports whether an expression gives a value of the sort of its first operand.
func mayLeaveAlone(e *syntax.Expr) bool {
	if e.Kind == syntax.Cast {
		return true
	}
	f := e.Function()
	return e.Kind == syntax.Call && len(e.Args) > 0 && !e.SpansRows() && f.Result != function.Truth &&
		!f.Is(function.Measures|function.Classifies|function.Branches|function.Clock) && f.Arg(0) != function.Format
}
