package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// The course of a search, counted in trials.
const (
	// The first trials are small and have no NULL, so that the first find is a plain one.
	plainTrials  = 24
	emptyTrial   = 40
	relaxedAfter = 200
	// The neighbours of a state with rows are tried once: at the first if that is hard to come by, and else after so many trials.
	neighboursAfter = 150
	// keptStates and activeStates are how many of the states that reached new goals, or gave rows, are varied later.
	keptStates, activeStates = 32, 8
)

// Aim says what the next state is for.
type Aim struct {
	// Statements are the positions of those to build rows for; all of them if it is empty.
	// Two are taken for a pair, whose differences steer some states.
	Statements []int
	// Goal, if not nil, is one of the first of them that the state should reach.
	Goal *coverage.Goal
	// Gaps measures, on the loaded state, how far apart the two sides of the goal's comparison are.
	Gaps func() ([]float64, error)
}

// history is what the generator remembers of earlier trials.
type history struct {
	drawn int
	// blendedRows counts the rows that were built to stand in a proportion.
	blendedRows int
	// last is the state that was drawn last.
	last model.State
	// active are the latest states on which the reference found something, the last of them in trial
	// lastActed, and plainest is a small one.
	active    []model.State
	lastActed int
	plainest  model.State
	// kept are states that reached new goals, and queued those that are to be tried next.
	kept, queued []model.State
	// relaxing is set once states may be relaxed, and triedNeighbours once those of the plainest were queued.
	relaxing, triedNeighbours bool
}

// Next returns the next state to try: a new one, or a variation of an earlier one.
func (g *Generator) Next() State { return g.NextFor(Aim{}) }

// Pending reports whether the next state follows up an earlier aim, and so ignores its own.
func (g *Generator) Pending() bool { return len(g.queued) > 0 }

// NextFor is Next with an aim.
func (g *Generator) NextFor(aim Aim) State {
	g.drawn++
	g.builder.BeginTrial()
	g.builder.Refusing = g.loader.Refused > 0
	if g.Pending() {
		g.last, g.queued = g.queued[0], g.queued[1:]
		return State{g.last}
	}
	if g.drawn == emptyTrial || len(g.model.Tables) == 0 {
		return State{g.builder.Draft(model.State{}).Finish()}
	}
	if g.loader.Costly {
		g.last = model.State{} // It is not to grow any further.
	}
	t := &trial{Generator: g, Aim: aim, plans: g.plansFor(aim), earlier: g.chooseEarlier()}
	g.builder.Focus = nil
	if pair := g.steering.known(aim.Statements); pair != nil {
		g.builder.Focus = pair.Columns
	}
	t.move()
	g.last = g.loader.Derive(t.draft.Finish())
	if g.model.Recursive && !g.allowsCycle() {
		g.last = g.model.Acyclic(g.last)
	}
	g.loader.Charge(len(g.last.Rows)/2, 0) // Building a state is work too.
	if t.followUp != nil && len(g.last.Rows) < maxTuned {
		g.queued = t.followUp(g.last, aim)
	}
	return State{g.last}
}

// allowsCycle decides whether a state may have a hierarchy that runs in a circle. Some do, if the first statement expects that.
func (g *Generator) allowsCycle() bool {
	const chanceCycle = 0.1
	first := g.plans[0]
	return g.drawn > plainTrials && first != nil && first.EndsOnCycles() && dice.Chance(g.rand, chanceCycle)
}

func (g *Generator) plansFor(aim Aim) []*build.Plan {
	plans := make([]*build.Plan, 0, 2)
	for i, p := range g.plans {
		isAssumed := i >= len(g.config.Statements)
		if p != nil && (isAssumed || len(aim.Statements) == 0 || slices.Contains(aim.Statements, i)) {
			plans = append(plans, p)
		}
	}
	return plans
}

// chooseEarlier returns the state to vary: the last, one that reached a new goal, or one that gave rows if the last gave none.
func (g *Generator) chooseEarlier() model.State {
	const chanceActive = 0.5
	earlier, chanceKept := g.last, 0.12
	if g.loader.Culprit >= 0 { // Changes to a state that was refused are mostly refused too.
		earlier, chanceKept = g.loader.Valid, 0.4
	}
	switch {
	case len(g.kept) > 0 && dice.Chance(g.rand, chanceKept):
		return dice.Pick(g.rand, g.kept)
	case len(g.active) > 0 && g.lastActed < g.drawn-1 && dice.Chance(g.rand, chanceActive):
		return dice.Pick(g.rand, g.active)
	}
	return earlier
}

// drawMix chooses how the next new state is made up.
func (g *Generator) drawMix() {
	const chanceRelaxed, chanceSparse, chanceAged = 0.33, 0.85, 0.7
	if !g.relaxing && (g.drawn > relaxedAfter || g.config.DistrustsFormats && g.drawn > plainTrials) {
		g.relaxing = true
		g.study.AdmitBreaches()
	}
	mix := build.DrawMix(g.rand)
	mix.Relaxed = g.relaxing && dice.Chance(g.rand, chanceRelaxed)
	// Joins may multiply a state's rows beyond its budget.
	mix.Sparse = (g.model.Wide || g.loader.Overran && !g.model.Recursive) && dice.Chance(g.rand, chanceSparse)
	mix.Aged = slices.ContainsFunc(g.model.Tables, func(t *model.Table) bool { return len(t.Stamped) > 0 }) && dice.Chance(g.rand, chanceAged)
	if g.drawn <= plainTrials {
		mix.Null, mix.Edge = 0, 0
		mix.Repeat *= float64(g.drawn) / plainTrials
	}
	g.builder.Mix = mix
}

// Acted notes a state on which the reference found something. Where few do, those are the ones to vary.
func (g *Generator) Acted(acted State) {
	s := acted.state
	if len(s.Rows) >= model.SmallState {
		return
	}
	if g.plainest.Rows == nil || len(s.Rows) <= len(g.plainest.Rows)+1 {
		g.plainest = s
	}
	if !g.triedNeighbours && (g.drawn > neighboursAfter || len(g.active) == 0 && g.drawn > plainTrials) {
		g.triedNeighbours = true
		g.queued = append(g.queued, g.neighbours(g.plainest)...)
	}
	g.active = append(g.active[max(0, len(g.active)-activeStates+1):], s)
	g.lastActed = g.drawn
}

// neighbours returns the changes of a state that matter most: each column NULL in turn, and each row twice.
func (g *Generator) neighbours(s model.State) []model.State {
	var states []model.State
	for _, t := range g.model.Tables {
		for _, c := range t.Columns {
			if c.Read && c.Nullable && len(states) < model.SmallState {
				states = append(states, withNulls(s, c))
			}
		}
	}
	for i, r := range s.Rows {
		if r.Table.Read && r.Table.IsStored() {
			d := g.builder.Draft(s)
			d.Duplicate(i)
			states = append(states, d.Finish())
		}
	}
	return states
}

func withNulls(s model.State, c *model.Column) model.State {
	s.Rows = slices.Clone(s.Rows)
	for i, r := range s.Rows {
		if r.Table == c.Table {
			s.Rows[i] = r.With(c, value.Value{})
		}
	}
	return s.Pruned()
}

// Keep notes a state that reached a new goal, so that later states may start from it.
func (g *Generator) Keep(s State) {
	switch {
	case len(s.state.Rows) >= model.SmallState:
	case len(g.kept) < keptStates:
		g.kept = append(g.kept, s.state)
	default:
		g.kept[g.rand.IntN(keptStates)] = s.state
	}
}

// Avoid steers later states away from the NULLs among some novelties, and from NULL parameters.
func (g *Generator) Avoid(novelties []Novelty) {
	for _, n := range novelties {
		if a := n.Assumption; a.Kind == assume.NotNull {
			declared := g.model.Schema.Table(a.Table)
			g.model.Table(declared).Column(declared.Column(a.Columns[0])).Nullable = false
		}
	}
	for _, c := range g.model.Parameters {
		c.Nullable = c.Nullable && c.Listed != nil
	}
	g.last, g.loader.Valid = model.State{}, model.State{}
	g.kept, g.active, g.queued = nil, nil, nil
}
