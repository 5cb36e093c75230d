package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// Aim says what the next state is for.
type Aim struct {
	// Statements are the positions of those to build rows for; all of them if it is empty.
	Statements []int
	// Goal, if not nil, is one of the first of them that the state should reach.
	Goal *coverage.Goal
	// Gaps measures, on the loaded state, how far apart the two sides of the goal's comparison are.
	Gaps func() ([]float64, error)
}

// Next returns the next state to try: a new one, or a variation of an earlier one.
func (g *Generator) Next() State { return g.NextFor(Aim{}) }

// Pending reports whether the next state follows up an earlier aim, and so ignores its own.
func (g *Generator) Pending() bool { return len(g.queued) > 0 }

// NextFor is Next with an aim.
func (g *Generator) NextFor(aim Aim) State {
	g.drawn++
	g.sampler.serial, g.sampler.refusing = plainValues, g.loader.refused > 0
	if g.Pending() {
		g.last, g.queued = g.queued[0], g.queued[1:]
		return g.last
	}
	if g.drawn == emptyTrial || len(g.model.tables) == 0 {
		return g.newDraft(State{}).finish()
	}
	culprit, before := g.loader.culprit, g.loader.current
	if culprit >= 0 && aim.Goal == nil && before.Len() > 1 && g.sampler.chance(chanceDropRefused) {
		g.last = before.without(culprit, culprit+1).pruned()
		return g.last
	}
	if g.loader.costly {
		if g.last = (State{}); aim.Goal == nil && len(before.rows) < maxThorough && g.sampler.chance(chanceThin) {
			g.last = g.thinned(before)
			return g.last
		}
	}
	g.last = g.loader.derive(g.draftFor(aim).finish())
	if g.model.recursive {
		g.last = g.model.acyclic(g.last)
	}
	g.loader.rows += int64(len(g.last.rows) / 2) // Building a state is work too.
	if goal := aim.Goal; goal != nil && aim.Gaps != nil && isTunable(goal) && len(g.last.rows) < maxTuned && g.sampler.chance(chanceTune) {
		g.queued = g.tune(g.last, aim)
	}
	return g.last
}

// thinned returns a state without about half of its rows.
func (g *Generator) thinned(s State) State {
	s.rows = slices.DeleteFunc(slices.Clone(s.rows), func(r row) bool { return r.table.role == stored && r.table.read && g.sampler.dice.IntN(2) == 0 })
	return s.pruned()
}

// Acted notes a state on which the reference found something. Where few do, those are the ones to vary.
func (g *Generator) Acted(s State) {
	if n := len(s.rows); n < maxWalk {
		if g.plainest.rows == nil || n <= len(g.plainest.rows)+1 {
			g.plainest = s
		}
		if len(g.active) == 0 && g.drawn > plainTrials {
			g.queued = append(g.queued, g.neighbours(s)...)
		}
		g.active, g.lastActed = append(g.active[max(0, len(g.active)-activeStates+1):], s), g.drawn
	}
}

// isTunable reports whether a goal is about a comparison of values that come from several rows.
func isTunable(goal *coverage.Goal) bool {
	e := goal.Expr
	return e != nil && (e.IsComparison() || e.Kind == syntax.Between) && flowsFrom(e, func(x *syntax.Expr) bool { return spansRows(x) && len(x.Args) > 0 })
}

// Keep notes a state that reached a new goal, so that later states may start from it.
func (g *Generator) Keep(s State) {
	switch {
	case len(s.rows) >= maxWalk:
	case len(g.kept) < keptStates:
		g.kept = append(g.kept, s)
	default:
		g.kept[g.sampler.dice.IntN(keptStates)] = s
	}
}

func (g *Generator) draftFor(aim Aim) *draft {
	var plans []*plan
	for i, p := range g.plans {
		if p != nil && (len(aim.Statements) == 0 || slices.Contains(aim.Statements, i) || i >= g.loader.statements) {
			plans = append(plans, p)
		}
	}
	earlier, kept := g.last, chanceVaryKept
	if g.loader.culprit >= 0 { // Changes to a state that was refused are mostly refused too.
		earlier, kept = g.loader.valid, chanceKeptAfterRefusal
	}
	if len(g.kept) > 0 && g.sampler.chance(kept) {
		earlier = pick(g.sampler, g.kept)
	} else if len(g.active) > 0 && g.lastActed < g.drawn-1 && g.sampler.chance(chanceVaryActive) {
		earlier = pick(g.sampler, g.active)
	}
	walks := g.drawn > plainTrials && len(earlier.rows) > 0 && len(earlier.rows) < maxWalk
	if aim.Goal == nil && walks && g.sampler.chance(chanceVary) {
		d := g.newDraft(earlier)
		d.vary(earlier, plans)
		return d
	}
	g.chooseWeights()
	if aim.Goal == nil {
		d := g.newDraft(State{})
		d.start(plans, g.drawn)
		return d
	}
	if n := g.model.rowsToCut(aim.Goal); n > smallCount && g.plainest.rows != nil && g.sampler.chance(chanceReplicate) {
		d := g.newDraft(g.plainest)
		d.replicate(g.plainest, n)
		return d
	}
	if !walks || g.model.arguments != nil || !g.sampler.chance(chanceAimOnLast) {
		earlier = State{}
	}
	d := g.newDraft(earlier)
	d.startAimed(g.plans[aim.Statements[0]], aim.Goal, plans)
	return d
}

func (g *Generator) chooseWeights() {
	s := g.sampler
	s.weights = trialWeights{
		null: pick(s, nullWeights), pool: pick(s, poolWeights), edge: pick(s, edgeWeights),
		miss: pick(s, missWeights), reuse: pick(s, reuseWeights), repeat: pick(s, repeatWeights),
		share: pick(s, shareWeights), spread: pick(s, spreads), varied: s.chance(chanceVaried), relaxed: g.drawn > relaxedAfter && s.chance(chanceRelaxed),
		sparse: (g.model.wide || g.loader.overran && !g.model.recursive) && s.chance(chanceSparse),
	}
	if w := &s.weights; g.drawn <= plainTrials {
		w.null, w.edge, w.repeat = 0, 0, w.repeat*float64(g.drawn)/plainTrials
	}
}

// start adds the rows of a new state, for the trial of a given number.
func (d *draft) start(plans []*plan, trial int) {
	s := d.sampler
	passes := 1 + s.dice.IntN(min(mostPasses, 1+trial/trialsPerPass))
	if len(plans) == 0 || trial > plainTrials && s.chance(chanceRandomRows) {
		for range 1 + s.dice.IntN(3*len(d.model.tables)) {
			d.addStray()
		}
		return
	}
	repeats := 0
	if len(d.model.counts) > 0 {
		if n := pick(s, d.model.counts); s.chance(max(leastChanceCount, chanceCount*min(1, smallCount/float64(n)))) {
			repeats, passes = n+s.dice.IntN(3)-s.dice.IntN(2), 1+s.dice.IntN(2)
			s.weights.miss = 0
		}
	}
	for i := range passes {
		d.satisfy(plans[(trial+i*s.dice.IntN(len(plans)+1))%len(plans)], nil, repeats)
		if repeats > smallCount || !s.chance(chanceCountAgain) {
			repeats = 0
		}
	}
	if s.chance(chanceStrayRow) {
		d.addStray()
	}
}

// startAimed adds rows that reach a goal of a statement, and at times ordinary ones beside them.
func (d *draft) startAimed(p *plan, goal *coverage.Goal, plans []*plan) {
	s, repeats := d.sampler, 0
	switch n := d.model.countIn[goal.Expr]; {
	case goal.Need == coverage.TableRow:
		if t := d.model.tableOf(&syntax.Source{Table: goal.Table}); t != nil {
			d.add(t)
		}
		return
	case goal.Need == coverage.LimitCuts:
		repeats = d.model.rowsToCut(goal) + s.dice.IntN(2)
	case n > 0 && goal.Need == coverage.Boundary:
		repeats = n
	case n > 0:
		repeats = max(1, n+s.dice.IntN(3)-1)
	case isTunable(goal):
		// A sum matters only in a group that the other conditions let through.
		if s.weights.repeat = max(s.weights.repeat, repeatWeights[2]); len(d.model.counts) > 0 && s.chance(chanceCount) {
			repeats, s.weights.miss = min(pick(s, d.model.counts), maxTuned/2)+s.dice.IntN(2), 0
		}
	}
	d.satisfy(p, goal, repeats)
	for repeats <= smallCount && len(d.sketches) < maxWalk && s.chance(s.weights.repeat/2) {
		d.satisfy(pick(s, plans), nil, 0)
	}
}

// addStray adds a row, that no condition asks for, to a table that is read.
func (d *draft) addStray() {
	if i := pickWhere(d.sampler, d.model.tables, func(t *table) bool { return t.read && t.role != scalars }); i >= 0 {
		d.add(d.model.tables[i])
	}
}
