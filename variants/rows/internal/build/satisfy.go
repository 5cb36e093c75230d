package build

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

const (
	// extraBlocks is how many more blocks than it has a statement may have satisfied for one state.
	extraBlocks = 24
	// Of many branches of a compound or outer joins, only about fewBranches get rows. Of many conditions, fewConditions are steered.
	fewBranches, fewConditions = 3, 8
)

// Request says what the rows of a statement are for. The zero Request asks for any that it finds.
type Request struct {
	// Goal, if not nil, is to be reached. With LeftToTuning, its comparison is not constrained.
	Goal         *coverage.Goal
	LeftToTuning bool
	// Repeats, if not 0, is how many rows some block gets. With AtGoal that is the goal's own.
	Repeats int
	AtGoal  bool
	// Values are given to the first row of their source, or with EveryRow to each.
	Values   []Value
	EveryRow bool
	// Apart gives the rows values that no other row has, where no condition asks for any.
	Apart bool
}

// filler adds rows to a draft so that a statement has something to find.
type filler struct {
	*Draft
	Request
	plan *Plan
	// path holds the blocks that lead to the goal, and hit is set once its block has a row.
	path map[*syntax.Block]bool
	hit  bool

	// budget is how many more blocks may be satisfied. Once it is spent, a select that has a row gets no other.
	budget    int
	satisfied map[*syntax.Select]*scope
	depth     int
	// levels, if not 0, is how deep the next recursion goes.
	levels int
	// onlyWanted gives no rows to a subquery that should have none. Among many rows, one that a trigger refuses spoils all.
	onlyWanted bool
	// needs are the atoms that are still to be given values.
	needs []need
	// placed holds the first row that took each of the request's values.
	placed []*sketch
}

func (d *Draft) filler(p *Plan, r Request) *filler {
	f := &filler{Draft: d, Request: r, plan: p, satisfied: map[*syntax.Select]*scope{}}
	f.budget = len(p.Blocks) + extraBlocks
	if r.Goal != nil {
		f.path = p.pathTo(r.Goal.Block)
		f.AtGoal = r.AtGoal || r.Goal.Need == coverage.LimitCuts || r.Goal.Expr != nil && r.Goal.Expr.Clause == syntax.InHaving
	}
	return f
}

// Satisfy adds the rows for a statement.
func (d *Draft) Satisfy(p *Plan, r Request) { d.filler(p, r).fill() }

// Descend adds the rows for a statement whose first recursion goes through a number of levels. The goal may be nil.
// The draft must have no rows yet.
func (d *Draft) Descend(p *Plan, goal *coverage.Goal, levels int) {
	d.Mix.Miss, d.Mix.Reuse, d.Mix.Repeat = 0, 0, 0
	f := d.filler(p, Request{Goal: goal})
	f.levels = levels
	f.budget += levels
	f.fill()
	// Rows get their keys in order, and a CHECK may want those to rise or to fall along the chain.
	if d.rand.IntN(2) == 0 {
		slices.Reverse(d.sketches)
	}
}

func (f *filler) fill() {
	first := len(f.sketches)
	f.placeParameters()
	for _, s := range f.plan.Statements {
		if w := s.Blocks[0].Write; w != nil {
			f.satisfyWrite(w)
		} else {
			f.satisfySelect(s, nil)
		}
	}
	f.placeRest(f.sketches[first:])
	if f.plan.repeatsTable {
		mergeByKey(f.sketches[first:])
	}
	f.meetNeeds()
}

// mergeByKey makes one row of those that are joined on a key, so that it meets the conditions on both.
func mergeByKey(sketches []*sketch) {
	type identity struct {
		key  *model.Column
		root *cell
	}
	first := map[identity]*sketch{}
	for _, s := range sketches {
		for _, key := range s.table.Keys {
			own := identity{key[0], s.cell(key[0]).root()}
			if len(key) > 1 || !own.root.shared || s.dropped {
				continue
			}
			if first[own] == nil {
				first[own] = s
				continue
			}
			s.dropped = true
			for i := range s.cells {
				merge(&first[own].cells[i], &s.cells[i])
			}
		}
	}
}

// isAimed reports whether the goal is at a block, and is still to be reached.
func (f *filler) isAimed(c *syntax.Block) bool { return f.Goal != nil && !f.hit && f.Goal.Block == c }

// isOnPath reports whether a block leads to the goal, which is still to be reached.
func (f *filler) isOnPath(c *syntax.Block) bool { return f.Goal != nil && !f.hit && f.path[c] }

// leads reports whether the goal lies within or behind a select, which may be nil.
func (f *filler) leads(s *syntax.Select) bool {
	return s != nil && slices.ContainsFunc(s.Blocks, f.isOnPath)
}

// satisfySelect adds the rows for one row of a select, and returns the scope of one of its blocks.
func (f *filler) satisfySelect(s *syntax.Select, outer *scope) *scope {
	if s.Recursive && f.levels > 0 {
		f.levels--
		if f.levels == 0 {
			return f.addRow(s.Blocks[0], outer, sibling{bulk: true})
		}
		return f.addRow(s.Blocks[len(s.Blocks)-1], outer, sibling{bulk: true})
	}
	if known, entered := f.satisfied[s]; entered && f.budget <= 0 {
		return known
	}
	f.satisfied[s] = nil
	f.depth++
	own := f.satisfyBlock(f.chooseBranch(s), outer)
	f.satisfyOtherBranches(s, own, outer)
	f.depth--
	f.satisfied[s] = own
	return own
}

func (f *filler) chooseBranch(s *syntax.Select) *syntax.Block {
	const chanceAvoidExcept = 0.7
	if len(s.Blocks) == 1 {
		return s.Blocks[0]
	}
	if f.leads(s) {
		isWay := func(c *syntax.Block) bool { return c == f.Goal.Block || f.path[c] && f.Goal.Block.Select != s }
		return s.Blocks[dice.PickWhere(f.rand, s.Blocks, isWay)]
	}
	i := f.rand.IntN(len(s.Blocks))
	if i > 0 && s.Ops[i-1].Op == "EXCEPT" && f.chance(chanceAvoidExcept) {
		return s.Blocks[0]
	}
	return s.Blocks[i]
}

// satisfyOtherBranches gives some other branches of a compound rows, which often match the first one's.
func (f *filler) satisfyOtherBranches(s *syntax.Select, own, outer *scope) {
	const chanceRows, chanceSameRow = 0.65, 0.6
	for _, c := range s.Blocks {
		if c == own.block || !f.chance(min(chanceRows, fewBranches/float64(len(s.Blocks)))) {
			continue
		}
		other := f.satisfyBlock(c, outer)
		if !f.chance(chanceSameRow) {
			continue
		}
		for i := range min(len(c.Outputs), len(own.block.Outputs)) {
			join(own.cell(own.block.Outputs[i].Expr), other.cell(c.Outputs[i].Expr))
		}
	}
}

// sibling says how a further row of a block stands to the first.
type sibling struct {
	of *scope
	// kept has a bit for each source that keeps its row, and so says which join fans out.
	kept uint64
	// bulk is set for the rows that only reach a count.
	bulk bool
}

// satisfyBlock adds a row of a block and, at times, more rows that share part of it.
func (f *filler) satisfyBlock(c *syntax.Block, outer *scope) *scope {
	const chanceSameGroup = 0.75
	aimed := f.isAimed(c)
	repeats := 0
	if aimed && f.AtGoal {
		repeats, f.Repeats = f.Repeats, 0 // They are for this block, and not for one within it.
	}
	first := f.addRow(c, outer, sibling{})
	if len(c.From) == 0 {
		return first
	}
	if f.Repeats > 0 && !f.AtGoal && f.takesRepeats(c) {
		repeats, f.Repeats = f.Repeats, 0
	}
	if repeats > 0 {
		return f.addBulk(first, repeats-1, aimed)
	}
	pair := aimed && f.Goal.Need == coverage.TwoInGroup
	if !pair && !f.chance(f.Mix.Repeat) {
		return first
	}
	grouped := pair || f.chance(chanceSameGroup)
	for more := 1 + f.rand.IntN(2); more > 0 && (f.budget > 0 || aimed); more-- {
		f.addSibling(sibling{of: first, kept: f.fanOut(c)}, grouped)
	}
	return first
}

// takesRepeats decides whether a block is the one whose rows reach the count.
func (f *filler) takesRepeats(c *syntax.Block) bool {
	const chanceAnywhere = 0.3
	groups := c.Grouped() || len(f.plan.block(c).keys) > 0
	return c.Having != nil || c.Select.Limit != nil || groups && f.depth > 1 || f.chance(chanceAnywhere)
}

// addBulk adds many rows like the first, and returns the one that the rest of the statement is to use.
func (f *filler) addBulk(first *scope, more int, aimed bool) *scope {
	c, saved := first.block, f.Mix
	f.Mix.Miss, f.Mix.Reuse, f.Mix.Repeat = 0, 0, 0
	f.budget += 4 * more
	grouped := c.Having != nil || c.Select.Limit == nil
	if aimed && f.AtGoal {
		grouped = f.Goal.Need != coverage.LimitCuts
	}
	next := sibling{of: first, kept: f.fanOut(c), bulk: true}
	last := first
	for ; more > 0 && (f.budget > 0 || aimed); more-- {
		last = f.addSibling(next, grouped)
	}
	f.Mix = saved
	// The first and the last row tend to sort at either end, and a LIMIT cuts one of them.
	if !grouped && f.rand.IntN(2) == 0 {
		return last
	}
	return first
}

func (f *filler) addSibling(next sibling, sameGroup bool) *scope {
	first := next.of
	added := f.addRow(first.block, first.outer, next)
	if sameGroup {
		for _, key := range f.plan.block(first.block).keys {
			joinKeys(first, added, key)
		}
	}
	return added
}

// joinKeys puts two rows into one group: it joins the cells of a key, or all that a computed key is made of.
func joinKeys(a, b *scope, key *syntax.Expr) {
	key.Unaliased().Walk(func(e *syntax.Expr) bool {
		if e.Kind == syntax.Column {
			join(a.cell(e), b.cell(e))
		}
		return true
	})
}

// fanOut chooses the sources that keep their row when a block gets another. At least one does not.
func (f *filler) fanOut(c *syntax.Block) uint64 {
	kept := f.rand.Uint64()
	if f.Mix.Sparse {
		kept = ^uint64(0)
	}
	return kept &^ (1 << f.rand.IntN(len(c.From)))
}

// addRow adds a row for each source of a block, but for those that it keeps from a sibling.
func (f *filler) addRow(c *syntax.Block, outer *scope, like sibling) *scope {
	f.budget--
	aimed, leading := f.isAimed(c), f.isOnPath(c)
	f.hit = f.hit || aimed
	s := &scope{draft: f.Draft, block: c, outer: outer, from: make([]sourceRow, len(c.From))}
	for i, source := range c.From {
		switch t := f.model.Table(source.Table); {
		case like.of != nil && like.kept&(1<<i) != 0:
			s.from[i] = like.of.from[i]
		case aimed && f.Goal.Need == coverage.NoPartner && f.Goal.Source == source:
		case f.leavesOut(source, like.bulk || leading):
		case t != nil:
			s.from[i].row = f.rowFor(s, t, source, like.bulk)
		case source.Select != nil && f.enters(source.Select):
			s.from[i].inner = f.satisfySelect(source.Select, outer)
		}
	}
	if aimed {
		f.reach(s)
	}
	f.constrainRow(s, leading, like.bulk)
	return s
}

// leavesOut decides whether a source of a join gets no row. A row that matters lacks none.
func (f *filler) leavesOut(source *syntax.Source, matters bool) bool {
	const chanceNoPartner = 0.3
	width, outer := len(source.Block.From), source.Join > syntax.InnerJoin
	switch {
	case width == 1, matters:
		return false
	case f.chance(f.Mix.Miss / 2):
		return true
	case width >= model.ManySources && f.Mix.Sparse:
		return outer && f.chance(1-fewBranches/float64(width))
	}
	return outer && f.chance(chanceNoPartner)
}

// enters decides whether a subquery in FROM gets a row. A recursion has to end somewhere.
func (f *filler) enters(s *syntax.Select) bool {
	const chanceRecurse = 0.6
	return !s.Recursive || f.levels > 0 || f.leads(s) || f.chance(chanceRecurse)
}

// rowFor returns a new row for a source, or one that is there already. A full-text index shows the row of its content.
func (f *filler) rowFor(s *scope, t *model.Table, source *syntax.Source, bulk bool) *sketch {
	var row *sketch
	for i, other := range s.from {
		if other.row != nil && other.row.table == t && s.block.From[i].Table != source.Table {
			row = other.row
		}
	}
	if row == nil {
		row = f.existing(t, f.Mix.Reuse)
	}
	if row == nil {
		row = f.add(t)
		row.distinct, row.apart = bulk, f.Apart
	}
	f.place(row, source)
	return row
}

// constrainRow makes a row meet its block's filters, or now and then miss one, and steers its branches.
func (f *filler) constrainRow(s *scope, leading, bulk bool) {
	const chanceSteered, chanceTrue, chanceSubquery = 0.7, 0.7, 0.75
	p := f.plan.block(s.block)
	for _, filter := range p.filters {
		// The rows that only fill a group keep their own values, or the group would have few distinct ones.
		if !bulk || !f.Mix.Varied || !filter.isAboutGroup() {
			f.constrain(filter, s, leading || !f.chance(f.Mix.Miss))
		}
	}
	steered, taken := min(1, fewConditions/float64(len(p.branches))), f.Mix.Share
	if !bulk {
		steered *= chanceSteered
		taken = chanceTrue
	}
	for _, i := range f.rand.Perm(len(p.branches)) {
		if f.chance(steered) {
			f.constrain(f.plan.condition(p.branches[i]), s, f.chance(taken))
		}
	}
	for _, sub := range p.subqueries {
		if f.leads(sub) || !bulk && f.chance(chanceSubquery) {
			f.satisfySelect(sub, s)
		}
	}
}

// isAboutGroup reports whether a filter stands in HAVING. A bound on the least or the greatest is one on each row instead.
func (c *condition) isAboutGroup() bool {
	if len(c.exprs) == 0 || c.exprs[0].Clause != syntax.InHaving {
		return false
	}
	return !c.exprs[0].Has(func(e *syntax.Expr) bool { return e.Is(function.Extreme) })
}

// satisfyGuards adds the rows that the triggers of a new row look for in other tables.
func (d *Draft) satisfyGuards(row *sketch) {
	const chanceSatisfied = 0.8
	for _, p := range d.guards[row.table] {
		if !d.chance(chanceSatisfied) {
			continue
		}
		f, before := d.filler(p, Request{}), len(d.sketches)
		f.budget, f.onlyWanted = len(p.Blocks), row.distinct
		f.constrainRow(&scope{draft: d, block: p.Root.Blocks[0], from: []sourceRow{{row: row}}}, true, false)
		f.meetNeeds()
		for _, added := range d.sketches[before:] {
			added.depth = row.depth + 1
		}
	}
}
