package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// need is an atom that is to come out one way on some cells. Those of rows that were not added are nil.
type need struct {
	*atom
	cells []*cell
	want  bool
	// aimed is set for the atom of the aim, which gets its values first.
	aimed bool
}

// reach constrains the first row of the aim's core so that it reaches the goal.
func (b *builder) reach(s *scope) {
	g, first := b.aim, len(b.needs)
	switch tuned := isTunable(g) && b.sampler.chance(chanceLeftToTuning); {
	case tuned:
	case g.Need == coverage.True, g.Need == coverage.False:
		b.constrain(b.plan.condition(b.solver, g.Expr), s, g.Need == coverage.True)
	case g.Need == coverage.Boundary, g.Need == coverage.Arm:
		b.constrain(b.plan.equality(b.solver, g.Sides), s, true)
	case g.Need == coverage.NoPartner:
		// A key that is not NULL would get its parent in the end.
		for _, e := range append(g.Source.On.Conjuncts(), g.Source.Implied...) {
			for _, side := range e.Args {
				if c := s.cell(side); c != nil && c.column.linked && c.column.nullable && b.sampler.chance(chanceNullJoin) {
					c.assign(sandbox.Value{})
				}
			}
		}
	}
	for i := first; i < len(b.needs); i++ {
		b.needs[i].aimed = true
	}
	if g.Expr != nil {
		b.expose(g.Expr, s)
		s.decided = g.Expr
	}
}

// expose makes the conditions around an expression come out so that it is evaluated and decides.
func (b *builder) expose(e *syntax.Expr, s *scope) {
	for ; e.Parent != nil; e = e.Parent {
		parent, place := e.Parent, slices.Index(e.Parent.Args, e)
		switch {
		case parent.Op == "OR", parent.Op == "AND" && e.Clause == syntax.InResult:
			b.constrain(b.plan.condition(b.solver, parent.Args[1-place]), s, parent.Op == "AND")
		case place > 0 && coverage.IsBranch(parent.Args[0]):
			// Of very many earlier arms, most are not taken in any case.
			for i := max(0, place-place%2-2*fewConditions); i < place; i += 2 {
				b.constrain(b.plan.condition(b.solver, parent.Args[i]), s, i == place-1)
			}
		}
	}
}

// constrain restricts a scope's cells so that a condition comes out as wanted, as far as they are still free.
func (b *builder) constrain(c *condition, s *scope, want bool) {
	switch {
	case s.decided != nil && slices.Contains(c.exprs, s.decided):
		for _, e := range c.exprs {
			if e != s.decided {
				b.constrain(b.plan.condition(b.solver, e), s, want)
			}
		}
	case c.op == "NOT":
		b.constrain(c.parts[0], s, !want)
	case c.op != "":
		// One part decides a false AND or a true OR.
		all, deciding := want == (c.op == "AND"), b.sampler.dice.IntN(len(c.parts))
		b.constrain(c.parts[deciding], s, want)
		for i, part := range c.parts {
			if i != deciding && (all || b.sampler.chance(fewConditions/float64(len(c.parts)))) {
				b.constrain(part, s, want == (all || b.sampler.chance(chanceAlso)))
			}
		}
	case c.atom != nil:
		n := need{atom: c.atom, want: want, cells: make([]*cell, len(c.atom.inputs))}
		for i, in := range c.atom.inputs {
			n.cells[i] = s.follow(in)
		}
		b.needs = append(b.needs, n)
	default:
		b.equate(c, s, want != c.negated)
	}
}

func (b *builder) equate(c *condition, s *scope, want bool) {
	for _, sub := range c.subqueries {
		if want || b.leads(sub) || b.sampler.chance(chanceUnwantedSubquery) {
			before := len(b.needs)
			if inner := b.satisfySelect(sub, s); inner != nil {
				s.nested = append(s.nested, inner)
			}
			// A row that is not wanted there misses one of the subquery's conditions, if it has any.
			if !want && c.equal == nil && len(b.needs) > before && b.sampler.chance(chanceUnwantedSubquery) {
				last := &b.needs[before+b.sampler.dice.IntN(len(b.needs)-before)]
				last.want = last.want == last.aimed
			}
		}
	}
	if c.equal == nil || c.loose && !b.sampler.chance(chanceOnBoundary) || !c.loose && !want && !b.sampler.chance(chanceEqualAnyway) {
		return
	}
	left, right := s.cells(c.equal[0]), s.cells(c.equal[1])
	for i := range min(len(left), len(right)) {
		// Row values that are equal only at first tie on a sort key, as at a cursor.
		if i == 0 || !c.loose || b.sampler.chance(chanceOnBoundary) {
			b.unify(left[i], right[i])
		}
	}
}

// meetNeeds gives values to the cells of every atom. It waits until all joins are known, so that
// a value can be chosen to suit each condition that its cell is under, at whatever depth.
func (b *builder) meetNeeds() {
	alone := map[*cell][]need{}
	for _, n := range b.needs {
		if len(n.cells) == 1 && n.cells[0] != nil && len(b.needs) > 1 {
			alone[n.cells[0].root()] = append(alone[n.cells[0].root()], n)
		}
	}
	for _, aimed := range []bool{true, false} {
		for _, n := range b.needs {
			if n.aimed == aimed {
				b.meet(n, alone)
			}
		}
	}
	b.needs = nil
}

// meet gives the open cells of an atom the values that break the fewest of the conditions on single cells.
func (b *builder) meet(n need, alone map[*cell][]need) {
	options, w := n.no, &b.sampler.weights
	if n.want {
		if options = n.yes; w.relaxed && len(n.relaxed) > 0 && (len(options) == 0 || b.sampler.chance(chanceRelaxedOption)) {
			options = n.relaxed
		}
	}
	isOpen := func(c *cell) bool { return c != nil && !c.root().set }
	if len(options) == 0 || !slices.ContainsFunc(n.cells, isOpen) {
		return
	}
	var best []sandbox.Value
	fewest := 0
	consider := func(values []sandbox.Value) {
		if faults := b.faults(n, values, alone); best == nil || faults < fewest {
			best, fewest = values, faults
		}
	}
	for attempt := 0; attempt < optionAttempts && (best == nil || fewest > 0); attempt++ {
		if b.sampler.chance(chanceOwnConstant) {
			consider(options[0])
		} else {
			consider(pick(b.sampler, options))
		}
	}
	if fewest > 0 && len(n.cells) > 1 {
		// The atom's own options do not suit the cells that have values already, so it is solved for those.
		values := n.merged(best)
		for _, solved := range b.solver.boundaries(n.atom, values, pickWhere(b.sampler, n.cells, isOpen)) {
			consider(solved)
		}
	}
	for i, v := range best {
		if n.cells[i] != nil {
			n.cells[i].assign(v)
		}
	}
}

// merged returns what an atom's cells would hold if the open ones took some values.
func (n need) merged(values []sandbox.Value) []sandbox.Value {
	values = slices.Clone(values)
	for i, c := range n.cells {
		if c == nil {
			continue
		}
		if root := c.root(); root.set {
			values[i] = root.value
		} else if first := slices.IndexFunc(n.cells, func(other *cell) bool { return other != nil && other.root() == root }); first < i {
			values[i] = values[first]
		}
	}
	return values
}

// faults counts what would go wrong if an atom's open cells took some values. Missing the atom itself outweighs the rest.
func (b *builder) faults(n need, values []sandbox.Value, alone map[*cell][]need) int {
	const missed = 100
	faults := 0
	if len(values) > 1 {
		if values = n.merged(values); n.holds(values...) != n.want {
			faults += missed
		}
	}
	for i, v := range values {
		if n.cells[i] == nil || n.cells[i].root().set {
			continue
		}
		root := n.cells[i].root()
		if v.IsNull() && (b.sampler.weights.null == 0 || !n.inputs[i].column.nullable || root.shared) {
			faults++
		} else if root.shared && !root.column.allows(v) {
			faults++
		}
		for _, other := range alone[root][:min(len(alone[root]), fewConditions)] {
			if other.atom != n.atom && other.holds(v) != other.want {
				faults++
			}
		}
	}
	return faults
}
