package build

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// reach constrains the first row of the goal's block so that it reaches the goal.
func (f *filler) reach(s *scope) {
	g, first := f.Goal, len(f.needs)
	switch {
	case f.LeftToTuning:
	case g.Need == coverage.True, g.Need == coverage.False:
		f.constrain(f.plan.condition(g.Expr), s, g.Need == coverage.True)
	case g.Need == coverage.Boundary, g.Need == coverage.Arm:
		f.constrain(f.plan.equality(g.Sides), s, true)
	}
	for i := first; i < len(f.needs); i++ {
		f.needs[i].aimed = true
	}
	if g.Expr != nil {
		f.expose(g.Expr, s)
		s.decided = g.Expr
	}
}

// expose makes the conditions around an expression come out so that it is evaluated and decides.
func (f *filler) expose(e *syntax.Expr, s *scope) {
	for ; e.Parent != nil; e = e.Parent {
		parent, place := e.Parent, slices.Index(e.Parent.Args, e)
		switch {
		case parent.Op == "OR", parent.Op == "AND" && e.Clause == syntax.InResult:
			f.constrain(f.plan.condition(parent.Args[1-place]), s, parent.Op == "AND")
		case place > 0 && facts.IsBranch(parent.Args[0]):
			// Of very many earlier arms, most are not taken in any case.
			for i := max(0, place-place%2-2*fewConditions); i < place; i += 2 {
				f.constrain(f.plan.condition(parent.Args[i]), s, i == place-1)
			}
		}
	}
}

// constrain restricts a scope's cells so that a condition comes out as wanted, as far as they are still free.
func (f *filler) constrain(c *condition, s *scope, want bool) {
	switch {
	case s.decided != nil && slices.Contains(c.exprs, s.decided):
		for _, e := range c.exprs {
			if e != s.decided {
				f.constrain(f.plan.condition(e), s, want)
			}
		}
	case c.op == "NOT":
		f.constrain(c.parts[0], s, !want)
	case c.op != "":
		f.constrainParts(c, s, want)
	case c.atom != nil:
		n := need{Atom: c.atom, want: want, cells: make([]*cell, len(c.atom.Inputs))}
		for i, in := range c.atom.Inputs {
			n.cells[i] = s.follow(in)
		}
		f.needs = append(f.needs, n)
	default:
		f.fillSubqueries(c, s, want != c.negated)
		f.equate(c, s, want != c.negated)
	}
}

// constrainParts lets one part decide a false AND or a true OR. The others mostly go the other way.
func (f *filler) constrainParts(c *condition, s *scope, want bool) {
	const chanceAgrees = 0.2
	needsAll, deciding := want == (c.op == "AND"), f.rand.IntN(len(c.parts))
	f.constrain(c.parts[deciding], s, want)
	for i, part := range c.parts {
		switch {
		case i == deciding:
		case needsAll:
			f.constrain(part, s, want)
		case f.chance(fewConditions / float64(len(c.parts))):
			f.constrain(part, s, want == f.chance(chanceAgrees))
		}
	}
}

// fillSubqueries gives a condition's subqueries rows. One that is not wanted there may miss one of their conditions.
func (f *filler) fillSubqueries(c *condition, s *scope, want bool) {
	const chanceUnwanted, chanceMiss = 0.5, 0.5
	for _, sub := range c.subqueries {
		if !want && !f.leads(sub) && (f.onlyWanted || !f.chance(chanceUnwanted)) {
			continue
		}
		before := len(f.needs)
		if inner := f.satisfySelect(sub, s); inner != nil {
			s.nested = append(s.nested, inner)
		}
		added := f.needs[before:]
		if want || c.equal != nil || len(added) == 0 || !f.chance(chanceMiss) {
			continue
		}
		if missed := &added[f.rand.IntN(len(added))]; !missed.aimed {
			missed.want = !missed.want
		}
	}
}

// equate joins the two sides of a condition. At times it does so where that is only the boundary, or where it is meant to fail.
func (f *filler) equate(c *condition, s *scope, want bool) {
	const chanceOnBoundary, chanceAnyway = 0.3, 0.15
	switch {
	case c.equal == nil, c.loose && !f.chance(chanceOnBoundary), !c.loose && !want && !f.chance(chanceAnyway):
		return
	case c.nullsMatch && f.matchNulls(s.cells(c.equal[0]), s.cells(c.equal[1])):
		return
	case c.equal[0].Kind == syntax.Column && c.equal[1].Kind == syntax.Column:
		join(s.cell(c.equal[0]), s.cell(c.equal[1]))
		return
	}
	left, right := s.cells(c.equal[0]), s.cells(c.equal[1])
	for i := range min(len(left), len(right)) {
		// Row values that are equal only at first tie on a sort key, as at a cursor.
		if i == 0 || !c.loose || f.chance(chanceOnBoundary) {
			join(left[i], right[i])
		}
	}
}

// matchNulls at times makes both sides of an IS NULL, which joined cells never are. It reports whether it did.
func (f *filler) matchNulls(left, right []*cell) bool {
	const chanceNulls = 0.25
	sides := slices.Concat(left, right)
	isTaken := func(c *cell) bool { return !c.isOpen() || c.root().shared || !c.root().column.Nullable }
	if len(sides) < 2 || slices.ContainsFunc(sides, isTaken) || !f.chance(chanceNulls) {
		return false
	}
	for _, c := range sides {
		c.assign(value.Value{})
	}
	return true
}
