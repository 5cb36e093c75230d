package steer

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
)

const (
	// A search evaluates drawsPerPart inputs for each input and watched part that it has, or drawsPerChoice for each
	// value that an input may take if those are more, and at most mostDraws.
	drawsPerPart, drawsPerChoice, mostDraws = 130, 4, 1800
	// It ends sooner if it has enoughSolutions.
	enoughSolutions = 10
	// mostOrigins bounds the inputs from which others are made.
	mostOrigins = 24
	// Collisions are looked for among the first gridSide values of each two inputs, for up to mostGrids such pairs.
	gridSide, mostGrids = 12, 4
)

// search looks for inputs that part the two sides of a difference.
//
// It begins with ordinary inputs, and changes one at a time to each unusual value of its domain. Inputs on which the
// watched parts come out in a new way become a further origin, so that it can pass one condition after another.
type search struct {
	*difference
	stmt      *sandbox.Stmt
	constants domain.Constants
	// left is how many more inputs may be evaluated.
	left int

	// choices holds, for each input, the values that the first origin leads to.
	choices [][]value.Value
	origins []*origin
	// outcomes holds the ways in which the watched parts have come out.
	outcomes map[string]bool
	// urgent are inputs to evaluate next, and grid those among which collisions are likely.
	urgent, grid [][]value.Value
	keys         keyMemory
	// brackets are still to be narrowed. Bracketed has the input and the result of each that was opened.
	brackets  []*bracket
	bracketed []change

	// solutions keep the guards, lie on no edge of rounding and need no huge integer. The doubtful fail one of those.
	solutions, doubtful []solution
	// needsTooMany is set if the sides part on a count of rows that no state reaches.
	needsTooMany bool
}

// solution holds the inputs of one row, or of two.
type solution struct{ first, second []value.Value }

func (s solution) isWide() bool { return hasWide(s.first) || hasWide(s.second) }

// origin is a list of inputs from which others are made, each by one change.
type origin struct {
	// outcome has only the inputs if they were not evaluated.
	outcome
	// changes are those that are still to be tried. They are listed when first needed.
	changes []change
	listed  bool
}

type change struct {
	input int
	value value.Value
	// together changes the inputs that had the same value too, so that an equality among them still holds.
	together bool
}

func newSearch(d *difference) *search {
	s := &search{difference: d, outcomes: map[string]bool{}}
	sql, watched := d.probe()
	stmt, err := d.solver.Conn.Prepare(sql)
	if err != nil {
		return s // Some part has a meaning only in its own statement.
	}
	s.stmt = stmt
	s.constants = d.solver.Constants(d.renderer.Terms)
	first := model.Ordinary(d.inputs, 0)
	for i, in := range d.inputs {
		s.choices = append(s.choices, s.valuesFor(in.Column, first[i]))
	}
	s.urgent = [][]value.Value{first, model.Ordinary(d.inputs, 1)}
	s.layGrids(first)
	draws := max(drawsPerPart*(1+len(d.inputs)+watched), drawsPerChoice*len(slices.Concat(s.choices...)))
	s.left = min(mostDraws, draws) + len(s.grid)
	return s
}

// valuesFor returns what an input that has a value may be changed to.
func (s *search) valuesFor(c *model.Column, v value.Value) []value.Value {
	const mostFromPool = 24
	if v.IsNull() {
		v = c.Ordinary(0)
	}
	values := solve.Accepted(c, c.Domain().Unusual(v, s.constants))
	if c == s.counter {
		return lists.Filter(values, func(n value.Value) bool { return n.Int() > 0 })
	}
	values = slices.Insert(values, min(len(values), 2*gridSide), lists.First(c.Pool, mostFromPool)...)
	values = append(values, c.Ordinary(0), c.Ordinary(1), c.Ordinary(2))
	values = append(values, solve.Accepted(c, s.wideValues(c))...)
	if c.Nullable {
		values = append(values, value.Value{})
	}
	return lists.Distinct(values)
}

// layGrids lists every pairing of the first values of neighbouring inputs, if they make a key.
func (s *search) layGrids(first []value.Value) {
	for i := 1; i < len(first) && i <= mostGrids && s.comparesRows(); i++ {
		for _, a := range lists.First(s.choices[i-1], gridSide) {
			for _, b := range lists.First(s.choices[i], gridSide) {
				inputs := slices.Clone(first)
				inputs[i-1], inputs[i] = a, b
				s.grid = append(s.grid, inputs)
			}
		}
	}
}

func (s *search) comparesRows() bool { return s.role == grouping || s.role == sorting }

func (s *search) isOver() bool { return s.left <= 0 }

// found returns the solutions to build states for. The doubtful may do if no other exists.
func (s *search) found() []solution {
	if len(s.solutions) == 0 && s.isOver() {
		return s.doubtful
	}
	return s.solutions
}

// run evaluates up to n inputs, and returns how many.
func (s *search) run(n int) int {
	done := 0
	for ; done < n && !s.isOver(); done++ {
		s.left--
		for _, o := range s.step() {
			s.learn(o)
			s.judge(o)
		}
	}
	if s.isOver() && s.stmt != nil {
		s.stmt.Close()
	}
	return done
}

// step evaluates the next inputs.
func (s *search) step() []outcome {
	const chanceNarrow = 0.4
	if len(s.brackets) > 0 && dice.Chance(s.solver.Rand, chanceNarrow) {
		if outcomes := s.narrow(s.brackets[0]); outcomes != nil {
			return outcomes
		}
		shift(&s.brackets)
	}
	inputs := s.next()
	outcomes := s.evaluate(inputs)
	if len(s.origins) == 0 && len(outcomes) == 0 {
		s.addOrigin(outcome{inputs: inputs}) // SQLite refuses the ordinary ones.
	}
	return outcomes
}

func (s *search) addOrigin(o outcome) { s.origins = append(s.origins, &origin{outcome: o}) }

// next takes turns between the grids, the origins and chance.
func (s *search) next() []value.Value {
	const chanceGrid, chanceRandom = 0.6, 0.25
	r := s.solver.Rand
	switch {
	case len(s.urgent) > 0:
		return shift(&s.urgent)
	case len(s.grid) > 0 && dice.Chance(r, chanceGrid):
		return shift(&s.grid)
	case len(s.inputs) > 1 && dice.Chance(r, chanceRandom):
		return s.random()
	}
	o := s.chooseOrigin()
	if !o.listed {
		s.listChanges(o)
	}
	one := shift(&o.changes)
	inputs := slices.Clone(o.inputs)
	inputs[one.input] = one.value
	for i, v := range o.inputs {
		if !one.together || v != o.inputs[one.input] {
			continue
		}
		if same, ok := s.inputs[i].Column.Accept(one.value); ok {
			inputs[i] = same
		}
	}
	return inputs
}

// chooseOrigin returns one that has changes left. It prefers the earliest, and those that get past the guard.
func (s *search) chooseOrigin() *origin {
	const chanceFirst, chanceGuarded = 0.35, 0.75
	r := s.solver.Rand
	open := lists.Filter(s.origins, func(o *origin) bool { return !o.listed || len(o.changes) > 0 })
	guarded := lists.Filter(open, func(o *origin) bool { return o.guarded })
	switch {
	case len(open) == 0:
		s.addOrigin(outcome{inputs: s.random()})
		return s.origins[len(s.origins)-1]
	case dice.Chance(r, chanceFirst):
		return open[0]
	case len(guarded) > 0 && dice.Chance(r, chanceGuarded):
		return dice.Pick(r, guarded)
	}
	return dice.Pick(r, open)
}

func shift[T any](list *[]T) T {
	first := (*list)[0]
	*list = (*list)[1:]
	return first
}

// random changes several inputs of an origin at once.
func (s *search) random() []value.Value {
	r := s.solver.Rand
	inputs := slices.Clone(dice.Pick(r, s.origins).inputs)
	for i, choices := range s.choices {
		if len(inputs) <= 2 || r.IntN(3) > 0 {
			inputs[i] = dice.Pick(r, choices)
		}
	}
	return inputs
}

// listChanges goes through the inputs in turn. Each first takes the values of the others and of the
// watched parts, since a comparison with one of those is met by copying it.
func (s *search) listChanges(o *origin) {
	values := make([][]value.Value, len(s.inputs))
	repeated := make([]bool, len(s.inputs))
	longest := 0
	for i, in := range s.inputs {
		repeated[i] = s.isRepeated(o.inputs, i)
		values[i] = s.choices[i]
		if c := in.Column; o.inputs[i] != c.Ordinary(0) {
			values[i] = s.valuesFor(c, o.inputs[i])
		}
		if in.Column != s.counter {
			copies := lists.Filter(slices.Concat(o.watched, o.inputs), func(v value.Value) bool { return !v.IsNull() && v != o.inputs[i] })
			values[i] = slices.Concat(lists.Distinct(solve.Accepted(in.Column, copies)), values[i])
		}
		longest = max(longest, len(values[i]))
	}
	for k := range longest {
		for i := range values {
			if k >= len(values[i]) {
				continue
			}
			o.changes = append(o.changes, change{input: i, value: values[i][k]})
			if repeated[i] {
				o.changes = append(o.changes, change{i, values[i][k], true})
			}
		}
	}
	o.listed = true
}

// isRepeated reports whether a later input that is compared with the ith has its value.
func (s *search) isRepeated(inputs []value.Value, i int) bool {
	for j := i + 1; j < len(inputs); j++ {
		if inputs[j] == inputs[i] && s.inputs[j].Column.Class == s.inputs[i].Column.Class {
			return true
		}
	}
	return false
}

// learn keeps inputs that got somewhere new.
func (s *search) learn(o outcome) {
	isExtreme := slices.ContainsFunc(o.inputs, value.Value.IsNull) || hasWide(o.inputs) || s.countIn(o.inputs) > model.MaxCount
	if len(s.origins) > 0 && isExtreme {
		return
	}
	s.openBracket(o)
	if way := o.way(); !s.outcomes[way] && len(s.origins) < mostOrigins {
		s.outcomes[way] = true
		s.addOrigin(o)
	}
}

// keep notes a solution. Where rows are counted, only those with about the fewest are kept.
func (s *search) keep(found solution, sound bool) {
	n := s.countIn(found.first)
	switch {
	case !s.keepsChecks(found.first) || found.second != nil && !s.keepsChecks(found.second):
	case n > model.MaxCount:
		s.needsTooMany = s.needsTooMany || sound
	case !sound, found.isWide():
		s.doubtful = s.withSolution(s.doubtful, found)
	default:
		s.solutions = s.withSolution(s.solutions, found)
		if len(s.solutions) == enoughSolutions && s.countIn(s.solutions[0].first) <= model.SmallState {
			s.left = 0
		}
	}
}

func (s *search) withSolution(list []solution, found solution) []solution {
	if slices.ContainsFunc(list, func(known solution) bool { return slices.Equal(known.first, found.first) }) {
		return list
	}
	list = append(list, found)
	slices.SortStableFunc(list, func(a, b solution) int { return s.countIn(a.first) - s.countIn(b.first) })
	most := 3*s.countIn(list[0].first) + 10
	return lists.First(slices.DeleteFunc(list, func(one solution) bool { return s.countIn(one.first) > most }), enoughSolutions)
}

// hasSolution reports whether a solution has some inputs, whatever its count of rows.
func (s *search) hasSolution(inputs []value.Value) bool {
	return slices.ContainsFunc(s.solutions, func(known solution) bool {
		i := onlyChange(known.first, inputs)
		return slices.Equal(known.first, inputs) || i >= 0 && s.inputs[i].Column == s.counter
	})
}

// keepsChecks reports whether inputs keep each condition on several columns that is about no other.
func (s *search) keepsChecks(inputs []value.Value) bool {
	for _, in := range s.inputs {
		for _, check := range in.Column.Table.Checks {
			var values []value.Value
			for _, part := range check.Inputs {
				if i := slices.IndexFunc(s.inputs, func(own model.Input) bool { return own.Column == part.Column }); i >= 0 {
					values = append(values, inputs[i])
				}
			}
			if len(values) == len(check.Inputs) && !check.Holds(values...) {
				return false
			}
		}
	}
	return true
}
