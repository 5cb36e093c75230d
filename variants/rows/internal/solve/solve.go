// Package solve finds values that meet a condition, and values that just miss it.
//
// A condition is written out with a parameter for each column, and SQLite evaluates it on values that the
// columns' domains propose. Where its two sides are computed, one input is moved until they meet.
package solve

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Solving an atom draws inputs until it has enough that meet it and that miss it, or has run out of draws or steps.
const (
	mostDraws, enoughOptions, edgeDraws = 600, 12, 40
	mostSteps                           = 2_000_000
	// boundaryRounds is how often an input may be moved to a boundary.
	boundaryRounds = 16
	// fewOrdinary is how many of a column's ordinary values are tried.
	fewOrdinary = 4
	// chanceSameInput gives two inputs one value.
	chanceSameInput = 0.2
)

// roundNumbers are where the search for a boundary starts when small numbers have no solution.
var roundNumbers = []float64{20, 60, 100, 1000}

// Solver makes and solves the atoms of one model.
type Solver struct {
	Conn  *sandbox.Conn
	Model *model.Model
	Rand  *rand.Rand
	Now   time.Time

	// predicates holds one for each text and list of columns, which is nil if SQLite refuses it.
	predicates map[string]*model.Predicate
	problems   map[*model.Predicate]*problem
}

// problem is what the solver knows of a predicate that is not solved by construction.
type problem struct {
	Terms
	// gapQueries return the two sides of each comparison. One that SQLite refuses is nil.
	gapQueries []*sandbox.Stmt
	solved     bool
}

// New returns a solver that asks SQLite on a connection.
func New(conn *sandbox.Conn, m *model.Model, r *rand.Rand, now time.Time) *Solver {
	return &Solver{
		Conn: conn, Model: m, Rand: r, Now: now, predicates: map[string]*model.Predicate{}, problems: map[*model.Predicate]*problem{},
	}
}

// Computes reports whether an atom does more than compare columns with constants.
func (s *Solver) Computes(a *model.Atom) bool {
	p := s.problems[a.Predicate]
	return p != nil && len(p.comparisons) > 0
}

// Choices returns the values that are worth trying for one input of an atom.
func (s *Solver) Choices(a *model.Atom, c *model.Column) []value.Value {
	choices := slices.Clone(c.Pool)
	// A pool that was thinned may lack the atom's own constants. One that is large has too many that mean nothing here.
	if p := s.problems[a.Predicate]; p != nil && len(c.Pool) >= lists.Long {
		own := Accepted(c, c.Domain().Around(domain.Hints{Literals: lists.Thin(p.literals)}))
		if kind := c.Format().Kind; len(own) > 0 && kind != domain.Time && kind != domain.JSON {
			choices = append(choices[:domain.PlainValues], own...)
		}
	}
	for k := range fewOrdinary {
		choices = append(choices, c.Ordinary(k))
	}
	if c.Nullable {
		choices = append(choices, value.Value{})
	}
	return lists.Distinct(choices)
}

// Accepted returns the values that a column can hold, as it would store them.
func Accepted(c *model.Column, values []value.Value) []value.Value {
	var accepted []value.Value
	for _, v := range values {
		if v, ok := c.Accept(v); ok {
			accepted = append(accepted, v)
		}
	}
	return accepted
}

// attempt is the solving of one atom.
type attempt struct {
	*Solver
	*problem
	atom    *model.Atom
	choices [][]value.Value
	// lastStep is the connection's count of steps at which it gives up. An IN list of thousands is built anew for each value.
	lastStep int64
}

// Solve sorts proposed values into those that meet the atom and those that do not, once.
func (s *Solver) Solve(a *model.Atom) {
	p := s.problems[a.Predicate]
	if p == nil || p.solved {
		return
	}
	p.solved = true
	t := &attempt{Solver: s, problem: p, atom: a, lastStep: s.Conn.Steps() + mostSteps}
	for _, in := range a.Inputs {
		t.choices = append(t.choices, s.Choices(a, in.Column))
	}
	alone := len(a.Inputs) == 1
	if alone {
		for _, v := range t.choices[0] {
			t.try(v)
		}
	}
	t.tryBoundaries()
	for n := 0; !alone && n < mostDraws && t.lacks(enoughOptions); n++ {
		t.try(t.draw()...)
	}
	for k := 0; !alone && k < fewOrdinary; k++ {
		t.try(model.Ordinary(a.Inputs, k)...)
	}
	t.tryEdges()
	if alone {
		t.tryOtherTexts(a.Inputs[0].Column)
	}
	t.tryUnusual()
}

// lacks reports whether fewer than n values are known that meet the atom, or fewer that miss it.
func (t *attempt) lacks(n int) bool { return len(t.atom.Yes) < n || len(t.atom.No) < n }

func (t *attempt) try(values ...value.Value) {
	switch a := t.atom; {
	case t.Conn.Steps() > t.lastStep:
	case a.Holds(values...):
		a.Yes = append(a.Yes, values)
	default:
		a.No = append(a.No, values)
	}
}

func (t *attempt) draw() []value.Value {
	values := make([]value.Value, len(t.choices))
	for i, in := range t.atom.Inputs {
		values[i] = dice.Pick(t.Rand, t.choices[i])
		if i == 0 || !dice.Chance(t.Rand, chanceSameInput) {
			continue
		}
		if same, ok := in.Column.Accept(values[t.Rand.IntN(i)]); ok {
			values[i] = same
		}
	}
	return values
}

// tryBoundaries moves each input in turn to where the sides of a comparison meet.
func (t *attempt) tryBoundaries() {
	if len(t.comparisons) == 0 {
		return
	}
	inputs := t.atom.Inputs
	// Whole numbers meet under a fraction only if one of them is round.
	needsRound := len(inputs) > 1 && slices.ContainsFunc(t.literals, func(v value.Value) bool { return v.Kind() == value.KindReal })
	for round := range max(boundaryRounds, 3*len(inputs)-2) {
		if round >= 3*len(inputs)-2 && len(t.atom.Yes) >= 2 && !needsRound {
			return
		}
		start := t.draw()
		if round >= boundaryRounds/2 {
			t.makeRound(start)
		}
		for _, values := range t.Boundaries(t.atom, start, round%len(inputs)) {
			t.try(values...)
			if c := inputs[0].Column; len(inputs) == 1 {
				c.Pool = lists.Add(c.Pool, values[0])
			}
		}
	}
}

func (t *attempt) makeRound(values []value.Value) {
	for i, in := range t.atom.Inputs {
		line := in.Column.Domain().Line()
		if line == nil {
			continue
		}
		if v, ok := line.At(dice.Pick(t.Rand, roundNumbers)); ok && in.Column.Allows(v) {
			values[i] = v
		}
	}
}

func (t *attempt) tryEdges() {
	for n := 0; n < edgeDraws && t.lacks(1); n++ {
		values, i := t.draw(), t.Rand.IntN(len(t.choices))
		if v, ok := t.Edge(t.atom.Inputs[i].Column); ok {
			values[i] = v
			t.try(values...)
		}
	}
}

// Edge draws one of a column's edge values, and reports whether the column can hold it.
func (s *Solver) Edge(c *model.Column) (value.Value, bool) {
	return c.Accept(c.Domain().Edge(s.Rand, c.Ordinary(s.Rand.IntN(2)), s.Now))
}

// tryOtherTexts tries the texts outside the format of an atom's one column, and composes one if nothing meets it so far.
func (t *attempt) tryOtherTexts(c *model.Column) {
	a := t.atom
	for _, v := range c.Relaxed {
		if a.Holds(v) {
			a.Relaxed = append(a.Relaxed, []value.Value{v})
		}
	}
	isFree := c.Listed == nil && (c.Format().Kind == domain.Text || c.Format().Kind == domain.Blob)
	if len(a.Yes)+len(a.Relaxed) > 0 || !isFree || !c.Hints.Shapes() {
		return
	}
	composed, found := Compose(c, append([]*model.Atom{a}, c.Checks...))
	if v, fits := c.Fit(composed); found && fits {
		a.Yes = append(a.Yes, []value.Value{v})
		c.Pool = append(c.Pool, v)
	}
}

// tryUnusual is the last resort for a condition that has come out only one way, such as n % 7 = -3.
func (t *attempt) tryUnusual() {
	const enough = 3
	if !t.lacks(1) || !t.computes {
		return
	}
	wanted := len(t.atom.Yes) == 0
	known := &t.atom.No
	if wanted {
		known = &t.atom.Yes
	}
	constants := t.Constants(t.Terms)
	for i, in := range t.atom.Inputs {
		c := in.Column
		for _, v := range Accepted(c, c.Domain().Unusual(c.Ordinary(0), constants)) {
			if len(*known) == enough || t.Conn.Steps() > t.lastStep {
				return
			}
			values := t.draw()
			values[i] = v
			if t.atom.Holds(values...) == wanted {
				*known = append(*known, values)
			}
		}
	}
}

// Compose looks for a text, or its bytes as a blob, that meets each of some atoms on a column.
func Compose(c *model.Column, atoms []*model.Atom) (value.Value, bool) {
	tests := make([]func(value.Value) bool, len(atoms))
	for i, a := range atoms {
		tests[i] = func(v value.Value) bool { return a.Holds(v) }
	}
	classes := []value.Kind{value.KindText}
	if f := c.Format(); f.Class() == value.KindBlob {
		classes = []value.Kind{value.KindBlob}
	} else if !f.Seen && !c.IsParameter() {
		classes = append(classes, value.KindBlob)
	}
	starts := append([]value.Value{c.Domain().Ordinary(0)}, c.Pool...)
	for _, class := range classes {
		if v, ok := domain.Compose(class, &c.Hints, starts, tests); ok {
			return v, true
		}
	}
	return value.Value{}, false
}
