package build

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

const (
	// chanceConflict is how often a write meets a row with its key.
	chanceConflict = 0.6
	// One row that is refused undoes a write, so of many that it inserts only about fewInserted may be anything but plain.
	fewInserted = 1.5
)

// satisfyWrite adds rows for a write to find, to collide with, and to refer to.
func (f *filler) satisfyWrite(w *syntax.Write) {
	t := f.model.Table(w.Target.Table)
	if w.Kind != syntax.InsertRows {
		if found := f.satisfySelect(w.Select, nil); t != nil && found != nil {
			f.addRelatedRows(t, f.storedCells(t, w.Set, found), chanceConflict/2)
			f.addChildren(found.from[0].row)
		}
		return
	}
	if w.Input == nil {
		return
	}
	input := f.satisfySelect(w.Input, nil)
	if t == nil || input == nil {
		return
	}
	if f.Goal != nil && f.Goal.Block.Write == w || f.chance(chanceConflict) {
		for _, u := range w.Upserts {
			if found := f.satisfySelect(u.Select, input); found != nil {
				f.addChildren(found.from[0].row)
			}
		}
	}
	for _, row := range f.plan.inserted[w] {
		cells := f.storedCells(t, row, input)
		if f.chance(fewInserted / float64(f.plan.insertedRows)) {
			f.addRelatedRows(t, cells, chanceConflict/float64(1+2*len(w.Upserts)))
		} else {
			f.makePlain(t, cells)
		}
	}
}

// storedCells returns the cell whose value a write stores in each column. It is nil where there is none.
func (f *filler) storedCells(t *model.Table, assignments []*syntax.Assignment, s *scope) *storedRow {
	stored := &storedRow{make([]*cell, len(t.Columns))}
	for _, a := range assignments {
		switch c := f.model.Assigned(a); {
		case c == nil || a.Expr == nil:
		case a.Expr.Kind == syntax.Literal:
			stored.cells[c.Slot] = &cell{column: c, value: a.Expr.Value, set: true}
		default:
			stored.cells[c.Slot] = s.cell(a.Expr)
		}
	}
	return stored
}

// storedRow is a row that a write stores, and no state holds.
type storedRow struct{ cells []*cell }

func (r *storedRow) has(columns []*model.Column) bool { return r.cells[columns[0].Slot] != nil }

func (r *storedRow) joinTo(other *sketch, own, theirs []*model.Column) {
	for i, c := range own {
		join(r.cells[c.Slot], other.cell(theirs[i]))
	}
}

// addRelatedRows gives a stored row its parents and, at times, a row that has its key already.
func (f *filler) addRelatedRows(t *model.Table, stored *storedRow, chanceRival float64) {
	const chanceParent = 0.9
	for _, k := range t.Parents {
		isOptional := k.From[0].Nullable
		if stored.has(k.From) && f.chance(chanceParent) && (!isOptional || !f.chance(f.Mix.Null)) {
			stored.joinTo(f.add(k.Parent), k.From, k.To)
		}
	}
	if len(t.Keys) == 0 || !f.chance(chanceRival) {
		return
	}
	if key := dice.Pick(f.rand, t.Keys); stored.has(key) {
		rival := f.add(t)
		stored.joinTo(rival, key, key)
		f.addChildren(rival)
	}
}

// makePlain gives a stored row its parents, and parameters that keep its keys and checks.
func (f *filler) makePlain(t *model.Table, stored *storedRow) {
	for _, k := range t.Parents {
		if !stored.has(k.From) {
			continue
		}
		var parent *sketch
		if c := k.From[0]; !c.InKey && stored.cells[c.Slot].isOpen() {
			parent = f.existing(k.Parent, 1)
		}
		if parent == nil {
			parent = f.add(k.Parent)
			parent.distinct = true
		}
		stored.joinTo(parent, k.From, k.To)
	}
	valid := f.validValues(t)
	for i, c := range t.Columns {
		if own := stored.cells[i]; own.isOpen() && !own.root().shared && own.root().column.IsParameter() {
			if v, ok := own.root().column.Accept(valid.Get(c)); ok {
				own.assign(v)
			}
		}
	}
}

// validValues returns a row of fresh values that keeps the table's checks, as far as one change of each does that.
func (f *filler) validValues(t *model.Table) model.Row {
	r := model.NewRow(t)
	for i, c := range t.Columns {
		r.Values[i] = f.fresh(c)
	}
	for _, check := range t.Checks {
		if len(check.Yes) == 0 || check.HoldsFor(r) {
			continue
		}
		for i, v := range dice.Pick(f.rand, check.Yes) {
			r.Values[check.Inputs[i].Column.Slot] = v
		}
	}
	return r
}

// addChildren puts rows under a row, which may be nil, and more under those, for a write's cascades to reach.
func (f *filler) addChildren(parent *sketch) {
	const chanceChild = 0.45
	if parent == nil {
		return
	}
	for _, k := range parent.table.Children {
		if f.budget > 0 && k.Child.Read && f.chance(chanceChild) {
			f.budget--
			child := f.add(k.Child)
			parent.adoptChild(child, k)
			f.addChildren(child)
		}
	}
}
