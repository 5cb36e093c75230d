package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// move is one way to make the next state.
type move struct {
	name string
	// weight says how often it is chosen, among those whose occasion it is.
	weight   int
	occasion occasion
	// apply makes the trial's draft, or reports false if it has nothing to work on.
	apply func(*trial) bool
}

// occasion says which trials a move is for.
type occasion int

const (
	// unaimed trials have no goal. Those that can vary an earlier state may do so once or twice.
	unaimed occasion = iota
	varying
	aimed
)

var moves = []move{
	{"satisfy", 330, unaimed, (*trial).satisfy},
	{"count", 250, unaimed, (*trial).count},
	{"descend", 120, unaimed, (*trial).descend},
	{"scatter", 40, unaimed, (*trial).scatter},
	{"steer", 400, unaimed, (*trial).steer},
	{"drop-refused", 430, unaimed, (*trial).dropRefused},
	{"thin", 270, unaimed, (*trial).thin},

	{"null", 45, varying, changeCell((*build.Draft).SetNull)},
	{"copy", 45, varying, changeCell((*build.Draft).SetCopy)},
	{"edge", 15, varying, changeCell((*build.Draft).SetEdge)},
	{"near", 30, varying, changeCell((*build.Draft).SetNear)},
	{"redraw", 45, varying, changeCell((*build.Draft).Redraw)},
	{"unusual", 100, varying, (*trial).unusual},
	{"relax", 40, varying, (*trial).relax},
	{"twin", 150, varying, changeRow((*build.Draft).Twin)},
	{"twin-family", 90, varying, changeRow((*build.Draft).TwinFamily)},
	{"series", 60, varying, (*trial).series},
	{"share", 120, varying, (*trial).share},
	{"drop", 30, varying, changeRow((*build.Draft).Drop)},
	{"satisfy-again", 120, varying, (*trial).satisfyAgain},
	{"stray", 30, varying, (*trial).stray},

	{"reach", 75, aimed, (*trial).reach},
	{"reach-from-earlier", 25, aimed, (*trial).reachFromEarlier},
	{"tune", 230, aimed, (*trial).reachAndTune},
	{"blend", 120, aimed, (*trial).reachAndBlend},
	{"replicate", 150, aimed, (*trial).replicate},
	{"crowd", 300, aimed, (*trial).crowd},
}

// Large states are dear, so counts above smallCount are chosen the more rarely the larger they are.
const smallCount = 8

// trial is the making of one state.
type trial struct {
	*Generator
	Aim
	// plans are those of the aim's statements.
	plans []*build.Plan
	// earlier is the state to vary.
	earlier model.State
	draft   *build.Draft
	// followUp, if not nil, makes states of this one that are to be tried after it.
	followUp func(model.State, Aim) []model.State
}

// move makes the trial's draft. Where every move declines, that is empty.
func (t *trial) move() {
	occasions := []occasion{unaimed}
	if t.Goal != nil {
		occasions = []occasion{aimed}
	} else if t.canVary() {
		occasions = []occasion{unaimed, varying}
	}
	made := t.chooseMove(occasions...)
	if made == nil {
		t.begin()
	} else if made.occasion == varying && t.rand.IntN(2) == 0 {
		t.chooseMove(varying)
	}
}

// chooseMove applies one of the moves for some occasions, and returns it, or nil.
func (t *trial) chooseMove(occasions ...occasion) *move {
	weights := make([]int, len(moves))
	for i, m := range moves {
		if slices.Contains(occasions, m.occasion) {
			weights[i] = m.weight
		}
	}
	for {
		i := dice.Weighted(t.rand, weights)
		if i < 0 {
			return nil
		}
		if moves[i].apply(t) {
			return &moves[i]
		}
		weights[i] = 0
	}
}

func (t *trial) chance(p float64) bool { return dice.Chance(t.rand, p) }

// begin starts a new state.
func (t *trial) begin() { t.beginFrom(model.State{}) }

func (t *trial) beginFrom(s model.State) {
	t.drawMix()
	t.draft = t.builder.Draft(s)
}

// satisfy gives the statements rows to find, in turn, and more often as the search goes on.
func (t *trial) satisfy() bool {
	const mostPasses, trialsPerPass = 4, 6
	if len(t.plans) == 0 {
		return false
	}
	t.begin()
	t.satisfyEach(make([]int, 1+t.rand.IntN(min(mostPasses, 1+t.drawn/trialsPerPass))))
	return true
}

// satisfyEach satisfies a statement for each entry, which says how often it repeats a row. At times it adds a stray row.
func (t *trial) satisfyEach(repeats []int) {
	const chanceStray = 0.2
	for i, n := range repeats {
		turn := t.drawn + i*t.rand.IntN(len(t.plans)+1)
		t.draft.Satisfy(t.plans[turn%len(t.plans)], build.Request{Repeats: n})
	}
	if t.chance(chanceStray) {
		t.draft.AddStray()
	}
}

// count builds about as many rows as a statement counts, or keeps by a LIMIT.
func (t *trial) count() bool {
	const leastChance = 0.08
	if len(t.plans) == 0 || len(t.model.Counts) == 0 {
		return false
	}
	n := dice.Pick(t.rand, t.model.Counts)
	if !t.chance(max(leastChance, smallCount/float64(n))) {
		return false
	}
	n += t.rand.IntN(3) - t.rand.IntN(2)
	t.begin()
	t.builder.Mix.Miss = 0
	passes := [][]int{{n}, {n}, {n, 0}, {n, n}}
	if n > smallCount {
		passes = passes[1:3]
	}
	t.satisfyEach(dice.Pick(t.rand, passes))
	return true
}

// descend builds a hierarchy about as deep as a statement looks into one, or a little deeper.
func (t *trial) descend() bool {
	i := dice.PickWhere(t.rand, t.plans, (*build.Plan).Recurses)
	if i < 0 || len(t.model.Depths) == 0 {
		return false
	}
	depth := dice.Pick(t.rand, t.model.Depths)
	if !t.chance(2 * smallCount / float64(depth)) {
		return false
	}
	t.begin()
	t.draft.Descend(t.plans[i], nil, depth+t.rand.IntN(4))
	return true
}

// scatter adds rows that no condition asks for. That is all there is for a statement that does not parse.
func (t *trial) scatter() bool {
	if len(t.plans) > 0 && t.drawn <= plainTrials {
		return false
	}
	t.begin()
	for range 1 + t.rand.IntN(3*len(t.model.Tables)) {
		t.draft.AddStray()
	}
	return true
}

// dropRefused tries the last state again without the row that was refused.
func (t *trial) dropRefused() bool {
	s, culprit := t.loader.Current, t.loader.Culprit
	if culprit < 0 || s.Len() < 2 {
		return false
	}
	t.draft = t.builder.Draft(s.Without(culprit, culprit+1).Pruned())
	return true
}

// thin tries about half of a state that was costly.
func (t *trial) thin() bool {
	s := t.loader.Current
	if !t.loader.Costly || len(s.Rows) >= model.LargeState {
		return false
	}
	half := s.WithoutWhere(func(i int) bool { return s.Rows[i].Table.IsStored() && s.Rows[i].Table.Read && t.rand.IntN(2) == 0 })
	t.draft = t.builder.Draft(half.Pruned())
	return true
}

func (t *trial) canVary() bool {
	return t.drawn > plainTrials && len(t.earlier.Rows) > 0 && len(t.earlier.Rows) < model.SmallState
}

// varied returns the draft of the earlier state, which keeps the mix that is in force.
func (t *trial) varied() *build.Draft {
	if t.draft == nil {
		t.draft = t.builder.Draft(t.earlier)
	}
	return t.draft
}

// pickRow returns a position in the earlier state, more often that of a row which is read.
func (t *trial) pickRow() int {
	if i := t.rand.IntN(len(t.earlier.Rows)); t.earlier.Rows[i].Table.Read {
		return i
	}
	return t.rand.IntN(len(t.earlier.Rows))
}

func changeCell(change func(d *build.Draft, row int)) func(*trial) bool {
	return func(t *trial) bool {
		change(t.varied(), t.pickRow())
		return true
	}
}

// changeRow leaves the row of parameters to the other moves: there is always just one.
func changeRow(change func(d *build.Draft, row int)) func(*trial) bool {
	return func(t *trial) bool {
		i := t.pickRow()
		if t.earlier.Rows[i].Table.Role == model.Scalars {
			return false
		}
		change(t.varied(), i)
		return true
	}
}

// series lets a row go on for about as many days, or numbers, as a statement counts. That makes streaks.
// Where a frame reaches over a distance, it adds one row that far away.
func (t *trial) series() bool {
	i := t.pickRow()
	r := t.earlier.Rows[i]
	at := dice.PickWhere(t.rand, r.Table.Columns, func(c *model.Column) bool { return c.Read && !c.Linked && c.Domain().Line() != nil })
	if at < 0 || !r.Table.IsStored() {
		return false
	}
	c := r.Table.Columns[at]
	if len(c.Hints.Distances) > 0 {
		unit := dice.Pick(t.rand, []float64{1, c.Domain().Line().Step()}) // Days, or seconds.
		t.varied().Series(i, c, unit*dice.Pick(t.rand, c.Hints.Distances), 1)
		return true
	}
	if len(t.model.Runs) == 0 {
		return false
	}
	n := dice.Pick(t.rand, t.model.Runs)
	if !t.chance(smallCount / float64(n)) {
		return false
	}
	t.varied().Series(i, c, 1, n-1+t.rand.IntN(2))
	return true
}

// relax puts in a value that is less believable, such as NULL for a parameter that nothing tests for it.
func (t *trial) relax() bool {
	i := t.pickRow()
	columns := t.earlier.Rows[i].Table.Columns
	at := dice.PickWhere(t.rand, columns, func(c *model.Column) bool { return c.Read && len(c.Relaxed) > 0 })
	if at < 0 || !t.relaxing {
		return false
	}
	t.varied().Relax(i, columns[at])
	return true
}

func (t *trial) satisfyAgain() bool {
	if len(t.plans) == 0 {
		return false
	}
	t.varied().Satisfy(dice.Pick(t.rand, t.plans), build.Request{})
	return true
}

func (t *trial) stray() bool {
	t.varied().AddStray()
	return true
}

// reach builds rows that reach the goal.
func (t *trial) reach() bool {
	t.begin()
	t.reachGoal(false)
	return true
}

// reachFromEarlier adds them to an earlier state, unless that has settled the parameters.
func (t *trial) reachFromEarlier() bool {
	if !t.canVary() || t.model.Arguments != nil {
		return false
	}
	t.beginFrom(t.earlier)
	t.reachGoal(false)
	return true
}

// reachAndTune goes on to move one value until the goal's two sides meet. At times that
// does all the work, which leaves the rows to the other conditions.
func (t *trial) reachAndTune() bool {
	const chanceOnlyTuned = 0.4
	if t.Gaps == nil || !spansRows(t.Goal) {
		return false
	}
	t.begin()
	t.reachGoal(t.chance(chanceOnlyTuned))
	t.followUp = t.tune
	return true
}

// reachAndBlend goes on to mix rows of two sorts until a share of them meets the goal's boundary.
func (t *trial) reachAndBlend() bool {
	if t.Gaps == nil || !spansRows(t.Goal) || !model.WeighsShare(t.Goal.Expr) || !t.mayBlend() {
		return false
	}
	t.begin()
	t.builder.Mix.Miss, t.builder.Mix.Repeat = 0, 0
	t.draft.Satisfy(t.Generator.plans[t.Statements[0]], build.Request{Goal: t.Goal, LeftToTuning: true})
	t.followUp = t.blend
	return true
}

// replicate fills a long LIMIT with copies of a state that gave a row.
func (t *trial) replicate() bool {
	n := t.rowsToCut()
	// The copies keep the parameters, which may hide what the LIMIT of a subquery cuts.
	if n <= smallCount || len(t.plainest.Rows) == 0 || t.model.Arguments != nil && t.Goal.Block.Select.Role != syntax.RoleRoot {
		return false
	}
	t.beginFrom(t.plainest)
	t.draft.Replicate(n)
	return true
}

// crowd fills the LIMIT of a subquery with rows that the rest of the statement drops, so that they hide one that it keeps.
func (t *trial) crowd() bool {
	const mostCopies = 2000
	if t.Goal.Need != coverage.LimitCuts {
		return false
	}
	plan, block := t.Generator.plans[t.Statements[0]], t.Goal.Block
	sifting := plan.Sifting(block)
	if len(sifting) == 0 {
		return false
	}
	t.builder.Mix = build.Mix{Spread: 3, Share: 1}
	one := t.builder.Draft(model.State{})
	one.Satisfy(plan, build.Request{Goal: &coverage.Goal{Need: coverage.Row, Block: block}})
	found, c := one.Finish(), dice.Pick(t.rand, sifting)
	copies := int(t.solver.Evaluate(plan.Query, block.Select.Limit.Count, found).Int())
	i := dice.PickWhere(t.rand, found.Rows, func(r model.Row) bool { return r.Table == c.Table })
	if i < 0 || copies < 1 || copies > mostCopies {
		return false
	}
	t.builder.Mix = build.PlainMix
	t.draft = t.builder.Draft(found)
	t.draft.Crowd(i, c, copies)
	return true
}

// rowsToCut returns how many rows it takes for the goal's LIMIT to cut, or 0 for any other goal.
func (t *trial) rowsToCut() int {
	if t.Goal.Need != coverage.LimitCuts {
		return 0
	}
	return max(t.model.CountIn[t.Goal.Block.Select.Limit.Count], 1) + 1
}

// reachGoal adds rows that reach the goal, and at times ordinary ones beside them.
func (t *trial) reachGoal(leftToTuning bool) {
	goal := t.Goal
	if goal.Need == coverage.TableRow {
		if table := t.model.Table(goal.Table); table != nil {
			t.draft.AddRow(table, nil, false)
		}
		return
	}
	plan, repeats := t.Generator.plans[t.Statements[0]], t.repeatsForGoal()
	if slices.Contains(t.model.Depths, t.model.CountIn[goal.Expr]) && plan.Recurses() && t.rand.IntN(3) > 0 {
		t.draft.Descend(plan, goal, repeats+1)
		return
	}
	t.draft.Satisfy(plan, build.Request{Goal: goal, LeftToTuning: leftToTuning, Repeats: repeats})
	for repeats <= smallCount && t.draft.Len() < model.SmallState && t.chance(t.builder.Mix.Repeat/2) {
		t.draft.Satisfy(dice.Pick(t.rand, t.plans), build.Request{})
	}
}

// repeatsForGoal returns how many rows the goal takes, or 0 if that is not known.
func (t *trial) repeatsForGoal() int {
	const leastRepeat = 0.6
	switch n := t.model.CountIn[t.Goal.Expr]; {
	case t.Goal.Need == coverage.LimitCuts:
		return t.rowsToCut() + t.rand.IntN(2)
	case n > 0 && t.Goal.Need == coverage.Boundary:
		return n
	case n > 0:
		return max(1, n+t.rand.IntN(3)-1)
	case !spansRows(t.Goal):
		return 0
	}
	// A sum matters only in a group that the other conditions let through.
	mix := &t.builder.Mix
	mix.Repeat = max(mix.Repeat, leastRepeat)
	if len(t.model.Counts) == 0 || t.rand.IntN(2) == 0 {
		return 0
	}
	mix.Miss = 0
	return min(dice.Pick(t.rand, t.model.Counts), maxTuned/2) + t.rand.IntN(2)
}
