package build

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Finish gives every open cell a value and every child its parent. Rows that would repeat a key are dropped.
func (d *Draft) Finish() model.State {
	const deepestGuarded = 4
	if t := d.model.Arguments; t != nil && d.arguments == nil {
		d.add(t)
	}
	d.done = make([]model.Row, 0, len(d.sketches)+len(d.model.Tables))
	// A cycle of keys or of triggers may never close by chance; pruning then drops what is left hanging.
	deepest := 2*len(d.model.Tables) + 2
	settled, linked := 0, 0
	for settled < len(d.sketches) {
		for i := settled; i < len(d.sketches); i++ {
			if s := d.sketches[i]; !s.settled && !s.dropped && s.depth < deepestGuarded {
				d.satisfyGuards(s)
			}
		}
		for _, s := range d.sketches[settled:] {
			d.attach(s)
		}
		for _, s := range d.sketches[settled:] {
			d.settle(s)
		}
		settled = len(d.sketches)
		if depth := d.sketches[settled-1].depth; depth < deepest {
			d.addParents(d.done[linked:], depth+1)
			linked = len(d.done)
		}
	}
	return d.state().Pruned()
}

// state returns the rows that are done.
func (d *Draft) state() model.State {
	return model.State{Rows: d.done, Relaxed: d.Mix.Relaxed || d.base.Relaxed, Aged: d.Mix.Aged || d.base.Aged}
}

// attach points open foreign keys at rows of the draft, or decides that they are NULL.
func (d *Draft) attach(s *sketch) {
	const chanceShared = 0.55
	for _, k := range s.table.Parents {
		c := k.From[0]
		first := s.cell(c).root()
		if first.set || first.shared || s.dropped {
			continue
		}
		if c.Nullable && d.leavesNull(s, k) {
			first.assign(value.Value{})
			continue
		}
		chance := 1.0
		if (c.InKey || c.Read) && s.depth <= len(d.model.Tables) {
			chance = chanceShared
			if s.distinct {
				chance = 0
			}
		}
		if parent := d.existing(k.Parent, chance); parent != nil {
			parent.adoptChild(s, k)
		}
	}
}

// leavesNull decides whether a row goes without an optional parent.
func (d *Draft) leavesNull(s *sketch, k *model.Link) bool {
	const chanceGuardedNull = 0.5
	c := k.From[0]
	switch {
	case s.depth > 1, k.Parent.Empty, s.distinct && k.Parent == s.table:
		return true
	case !c.Read && (!c.Guarded || d.chance(chanceGuardedNull)):
		return true
	}
	return d.chance(d.Mix.Null)
}

// settleAttempts is how often a row is mended before it is given up.
const settleAttempts = 16

// settle turns a sketch into a row, and mends it until it keeps its keys and checks.
func (d *Draft) settle(s *sketch) {
	t := s.table
	if t.Empty || s.dropped {
		return
	}
	r := model.NewRow(t)
	open := make([]*model.Column, 0, 16)
	for i, c := range t.Columns {
		root := s.cells[i].root()
		if !root.set {
			root.value, root.set = d.drawRoot(root, s), true
			open = append(open, c)
		}
		r.Values[i] = d.fitOrDraw(c, root)
	}
	for attempt := 0; ; attempt++ {
		key, check := d.finder.Clash(d.done, r), r.FailedCheck()
		last := attempt == settleAttempts
		// Rather than go without its parameters, a trial is refused.
		if key == nil && check == nil || last && t.Role == model.Scalars {
			d.done = append(d.done, r)
			return
		}
		if last && check != nil {
			t.Obstacle = unmet(check)
		}
		if last || !d.mendKey(s, r, key, open) && check == nil {
			return
		}
		if check == nil {
			continue
		}
		// The cells that the statements have set give way only when the open ones cannot mend it.
		if attempt >= settleAttempts/2 {
			d.mendCheck(s, r, check, t.Columns)
		} else {
			d.mendCheck(s, r, check, open)
		}
	}
}

// mendKey draws new values for the open columns of a key, and reports whether it has any.
func (d *Draft) mendKey(s *sketch, r model.Row, key, open []*model.Column) bool {
	mended := false
	for _, c := range key {
		if slices.Contains(open, c) {
			d.replace(s, r, c, d.fresh(s.cell(c).root().column))
			mended = true
		}
	}
	return mended
}

// mendCheck gives those of a check's columns that may change values that should keep it.
func (d *Draft) mendCheck(s *sketch, r model.Row, check *model.Atom, changeable []*model.Column) {
	var option []value.Value
	if len(check.Yes) > 0 {
		option = dice.Pick(d.rand, check.Yes)
	}
	for i, in := range check.Inputs {
		switch c := in.Column; {
		case !slices.Contains(changeable, c):
		case option != nil:
			d.replace(s, r, c, option[i])
		default:
			d.replace(s, r, c, dice.Pick(d.rand, d.solver.Choices(check, c)))
		}
	}
}

// replace changes a value of a row that is being settled, and of the cells that are tied to it.
func (d *Draft) replace(s *sketch, r model.Row, c *model.Column, v value.Value) {
	root := s.cell(c).root()
	root.value = v
	r.Values[c.Slot] = d.fitOrDraw(c, root)
}

// unmet is the obstacle of a row for which no values were found.
func unmet(a *model.Atom) *sandbox.Failure {
	message := fmt.Sprintf("no value was found that keeps CHECK (%.200s)", a.Written)
	return &sandbox.Failure{Reason: sandbox.QueryFailed, Message: message, Constraint: true}
}

type joinKey struct {
	column *model.Column
	value  value.Value
}

// drawRoot returns a value for an open cell. Two joins that draw the same key end at the same row, which
// breaks a long chain of them, so a trial that reuses no rows gives each a key of its own.
func (d *Draft) drawRoot(root *cell, s *sketch) value.Value {
	if s.apart && root.column.Read {
		return d.fresh(root.column)
	}
	v := d.drawValue(root.column, root.shared, s.distinct)
	if !root.shared || !root.column.InKey || d.Mix.Reuse > 0 {
		return v
	}
	if len(d.joinKeys) >= model.SmallState || slices.Contains(d.joinKeys, joinKey{root.column, v}) {
		return d.fresh(root.column)
	}
	d.joinKeys = append(d.joinKeys, joinKey{root.column, v})
	return v
}

// fitOrDraw returns the value of a tree of cells as one of its columns holds it, or another if that cannot.
func (d *Draft) fitOrDraw(c *model.Column, root *cell) value.Value {
	if root.column == c && !root.shared && !root.value.IsNull() {
		return root.value
	}
	// A join may hold for values that are only alike, as one through lower() does.
	if root.shared && !c.Linked && !c.Referenced && slices.Contains(d.Focus, c) && d.chance(d.Mix.Edge) {
		if v, ok := d.near(c, root.value); ok {
			return v
		}
	}
	if v, ok := c.Fit(root.value); ok && (v.IsNull() || c.Allows(v)) {
		return v
	}
	if d.state().Relaxed && slices.Contains(c.Relaxed, root.value) {
		return root.value
	}
	return d.drawValue(c, true, false)
}

// addParents sketches the parents that some rows lack, each once.
func (d *Draft) addParents(rows []model.Row, depth int) {
	var added []model.Row
	var amongAdded model.Finder
	for _, r := range rows {
		for _, k := range r.Table.Parents {
			if !d.state().Lacks(&d.finder, r, k) || amongAdded.Parent(added, r, k) >= 0 {
				continue
			}
			d.addParent(r, k).depth = depth
			key := model.NewRow(k.Parent)
			for i, to := range k.To {
				key.Values[to.Slot] = r.Get(k.From[i])
			}
			added = append(added, key)
		}
	}
}
