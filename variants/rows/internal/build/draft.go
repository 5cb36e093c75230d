package build

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Draft is a state in the making. A second statement can still constrain the rows that the first one added.
type Draft struct {
	*Builder
	// base is the state that it began with. Its rows are the first sketches.
	base     model.State
	sketches []*sketch
	// arguments is the sketch that holds the parameters, once there is one.
	arguments *sketch
	done      []model.Row
	finder    model.Finder
	// joinKeys are the values that were drawn for joins to a key.
	joinKeys []joinKey
}

// Draft returns a draft that begins with the rows of a state.
func (b *Builder) Draft(base model.State) *Draft {
	d := &Draft{Builder: b, base: base, sketches: make([]*sketch, 0, len(base.Rows)+8)}
	for _, r := range base.Rows {
		d.adopt(r)
	}
	return d
}

// Len returns how many rows the draft has so far.
func (d *Draft) Len() int { return len(d.sketches) }

// sketch is a row of a draft.
type sketch struct {
	table *model.Table
	cells []cell
	// distinct asks for keys that no other row has and, in a varied mix, for other values too. Apart asks for both in any mix.
	distinct, apart bool
	// settled is set for a row of an earlier state, which has what it needs already.
	settled bool
	dropped bool
	// depth counts the foreign keys through which the row came to be needed.
	depth int
}

// cell is one value of a sketch. Cells that must be equal form a tree, whose root has the value.
type cell struct {
	parent *cell
	// column is, at a root, the most specific column of the tree.
	column *model.Column
	value  value.Value
	set    bool
	// shared is set, at a root, if the cells are joined, and so must not be NULL.
	shared bool
}

func (c *cell) root() *cell {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

// isOpen is false for a nil cell too.
func (c *cell) isOpen() bool { return c != nil && !c.root().set }

// assign does nothing to a cell that has a value already.
func (c *cell) assign(v value.Value) {
	if root := c.root(); !root.set && (!v.IsNull() || !root.shared) {
		root.value, root.set = v, true
	}
}

// cell returns nil for a column of another table.
func (s *sketch) cell(c *model.Column) *cell {
	if c == nil || c.Table != s.table {
		return nil
	}
	return &s.cells[c.Slot]
}

// reopen takes the value out of one cell.
func (s *sketch) reopen(c *model.Column) *cell {
	s.cells[c.Slot] = cell{column: c}
	return &s.cells[c.Slot]
}

// specificity orders columns so that a value made for one fits those below it.
func specificity(c *model.Column) int {
	n := 0
	switch kind := c.Format().Kind; {
	case c.Listed != nil:
		n = 10
	case c.IsParameter() && len(c.Checks) == 0:
		n = -2
	case len(c.Only) > 0:
		n = 8
	case kind == domain.Integer:
		n = 6
	case kind != domain.Text:
		n = 4
	}
	if c.InKey {
		n++
	}
	return n
}

// merge gives two cells one value, unless each has one already. It returns their new root, or nil.
func merge(a, b *cell) *cell {
	if a == nil || b == nil {
		return nil
	}
	a, b = a.root(), b.root()
	if a == b || a.set && b.set {
		return nil
	}
	if b.set {
		a, b = b, a
	}
	if a.column != b.column && specificity(b.column) > specificity(a.column) {
		a.column = b.column
	}
	b.parent = a
	a.shared = a.shared || b.shared
	return a
}

// join is merge for cells that must equal each other, as NULLs do not.
func join(a, b *cell) {
	if root := merge(a, b); root != nil {
		root.shared = true
	}
}

// adoptChild makes one row the parent of another.
func (s *sketch) adoptChild(child *sketch, k *model.Link) {
	for i, c := range k.From {
		join(s.cell(k.To[i]), child.cell(c))
	}
}

func (d *Draft) add(t *model.Table) *sketch {
	s := &sketch{table: t, cells: make([]cell, len(t.Columns))}
	for i, c := range t.Columns {
		s.cells[i].column = c
	}
	d.sketches = append(d.sketches, s)
	if t.Role == model.Scalars {
		d.arguments = s
	}
	return s
}

// adopt adds a row whose values are all settled.
func (d *Draft) adopt(r model.Row) *sketch {
	s := d.add(r.Table)
	s.settled = true
	for i, v := range r.Values {
		s.cells[i].value, s.cells[i].set = v, true
	}
	return s
}

// parameter returns the cell of a parameter, or of a new element of a slice.
func (d *Draft) parameter(c *model.Column) *cell {
	if c.Table.Role == model.Slice {
		return d.add(c.Table).cell(c)
	}
	if d.arguments == nil {
		d.add(c.Table)
	}
	return d.arguments.cell(c)
}

// existing returns, with the given chance, one of the table's rows; otherwise, or if it has none, nil.
func (d *Draft) existing(t *model.Table, chance float64) *sketch {
	if chance == 0 || !d.chance(chance) {
		return nil
	}
	few := lists.First(d.sketches, model.LargeState) // In a large draft the first rows are choice enough.
	if i := dice.PickWhere(d.rand, few, func(s *sketch) bool { return s.table == t && !s.dropped }); i >= 0 {
		return few[i]
	}
	return nil
}

// AddRow adds a row with given values in some columns. It takes them for all that its triggers ask if settled is set.
func (d *Draft) AddRow(t *model.Table, values map[*model.Column]value.Value, settled bool) {
	s := d.add(t)
	s.settled = settled
	for c, v := range values {
		s.cell(c).assign(v)
	}
}

// AddParent adds the row that a link leads to from a child.
func (d *Draft) AddParent(child model.Row, k *model.Link) { d.addParent(child, k) }

func (d *Draft) addParent(child model.Row, k *model.Link) *sketch {
	parent := d.add(k.Parent)
	for i, to := range k.To {
		*parent.cell(to) = cell{column: to, value: child.Get(k.From[i]), set: true, shared: true}
	}
	return parent
}

// AddStray adds a row, that no condition asks for, to a table that is read.
func (d *Draft) AddStray() {
	if i := dice.PickWhere(d.rand, d.model.Tables, func(t *model.Table) bool { return t.Read && t.Role != model.Scalars }); i >= 0 {
		d.add(d.model.Tables[i])
	}
}

// SetParameter gives a parameter its value, or a slice one more element.
func (d *Draft) SetParameter(c *model.Column, v value.Value) { d.parameter(c).assign(v) }
