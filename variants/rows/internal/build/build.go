// Package build makes states.
//
// A [Draft] is a state whose cells stay open for as long as possible. Satisfying a statement adds a row for
// each of its tables, ties the cells that it joins, and gives the cells under each condition values that
// meet it or just miss it. Finishing draws the remaining values, and adds the parents that rows lack.
// The other methods of a draft vary the state that it began with.
package build

import (
	"math/rand/v2"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
)

// Mix is drawn once a trial, so that some states are plain and some have a little of everything.
type Mix struct {
	// Null is the chance that a cell is NULL; Pool that it gets one of the statements' values, and Edge an unusual one.
	Null, Pool, Edge float64
	// Miss is the chance to fail a condition; Reuse to take a row that is there already; Repeat to satisfy a block again.
	Miss, Reuse, Repeat float64
	// Share is the part of a large group's rows that take a branch.
	Share float64
	// Spread is how many ordinary values a column draws from: the fewer, the more duplicates and ties.
	Spread int
	// Varied gives the rows that reach a count different values, and Sparse gives each join a value of its own.
	Varied, Sparse bool
	// Relaxed and Aged are those of the state.
	Relaxed, Aged bool
}

// PlainMix makes rows that are as ordinary as can be.
var PlainMix = Mix{Spread: domain.PlainValues}

// DrawMix returns a random mix that is neither sparse, relaxed nor aged.
func DrawMix(r *rand.Rand) Mix {
	const chanceVaried = 0.7
	oneOf := func(chances ...float64) float64 { return dice.Pick(r, chances) }
	return Mix{
		Null:   oneOf(0, 0, 0.05, 0.15, 0.35),
		Pool:   oneOf(0.1, 0.4, 0.7),
		Edge:   oneOf(0, 0, 0.1, 0.3),
		Miss:   oneOf(0, 0, 0.1, 0.25),
		Reuse:  oneOf(0, 0.25, 0.5, 0.8),
		Repeat: oneOf(0, 0.3, 0.6, 0.9),
		Share:  oneOf(1, 1, 1, 0.75, 0.5, 0.2, 0),
		Spread: dice.Pick(r, []int{1, 2, 2, 3, 6, domain.PlainValues}),
		Varied: dice.Chance(r, chanceVaried),
	}
}

// Builder holds what the drafts of one model share.
type Builder struct {
	// Mix applies to the drafts that are made from now on.
	Mix Mix
	// Refusing is to be set once a state has been refused, perhaps by a guard that could not be read.
	Refusing bool
	// Focus holds the columns that are changed more often than others.
	Focus []*model.Column

	model  *model.Model
	solver *solve.Solver
	rand   *rand.Rand
	// guards holds the plan of each guard that looks at other rows.
	guards map[*model.Table][]*Plan
	// serial numbers the values that no other row of the current state has.
	serial int
}

// New returns a builder for a model that has been studied.
func New(s *solve.Solver) *Builder {
	b := &Builder{Mix: PlainMix, model: s.Model, solver: s, rand: s.Rand, guards: map[*model.Table][]*Plan{}, serial: domain.PlainValues}
	for _, t := range s.Model.Tables {
		for _, guard := range t.InsertGuards {
			if guard.Consults() {
				b.guards[t] = append(b.guards[t], b.Plan(guard.Query))
			}
		}
	}
	return b
}

// BeginTrial lets fresh values start small again.
func (b *Builder) BeginTrial() { b.serial = domain.PlainValues }

func (b *Builder) chance(p float64) bool { return dice.Chance(b.rand, p) }

// fresh returns a value that the column has nowhere else in the state, if its format has enough.
func (b *Builder) fresh(c *model.Column) value.Value {
	b.serial++
	return c.Ordinary(b.serial)
}

// drawValue returns a value for an open cell. One that is shared with another is never NULL.
func (b *Builder) drawValue(c *model.Column, shared, distinct bool) value.Value {
	const chanceGuardedIdle, chanceRelaxed = 0.5, 0.3
	mix := &b.Mix
	// A column that no statement reads varies only now and then, in case a guard needs it to.
	idle := !c.Read && (!c.Guarded || !b.Refusing || b.chance(chanceGuardedIdle))
	mayStayNull := c.Nullable && !shared && (c.Linked || !c.InKey && c.Declared.Default == "")
	switch {
	case idle && mayStayNull && !c.Hints.Uses.Has(domain.InValidityTest): // Before SQLite 3.45, json_valid(NULL) is false.
		return value.Value{}
	case distinct && (c.InKey || c.Linked || mix.Varied && c.Read), shared && mix.Sparse:
		return b.fresh(c)
	case idle && !c.InKey && !c.Linked:
		return c.Ordinary(0)
	case c.Nullable && !shared && !distinct && b.chance(mix.Null):
		return value.Value{}
	case mix.Relaxed && len(c.Relaxed) > 0 && b.chance(chanceRelaxed):
		if v := dice.Pick(b.rand, c.Relaxed); !shared || !v.IsNull() {
			return v
		}
	case len(c.Pool) > 0 && b.chance(mix.Pool):
		return b.drawFromPool(c)
	case !idle && b.chance(mix.Edge):
		if v, ok := b.solver.Edge(c); ok {
			return v
		}
	case len(c.Only) > 0 && c.Template == nil:
		return dice.Pick(b.rand, c.Only)
	case c.InKey:
		return c.Ordinary(b.rand.IntN(mix.Spread + 2))
	}
	return c.Ordinary(b.rand.IntN(mix.Spread))
}

func (b *Builder) drawFromPool(c *model.Column) value.Value {
	const chanceRarest, aroundRarest = 0.2, 3
	if len(c.Pool) > domain.PlainValues && b.chance(chanceRarest) {
		return dice.Pick(b.rand, c.Pool[:aroundRarest])
	}
	return dice.Pick(b.rand, c.Pool)
}
