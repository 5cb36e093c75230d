package build

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// The methods here change the state that a draft began with, at the row of a given position.

// SetNull makes a value NULL, or else copies one.
func (d *Draft) SetNull(i int) {
	d.changeCell(i, func(c *model.Column, _ value.Value) (value.Value, bool) {
		if c.Nullable {
			return value.Value{}, true
		}
		return d.copyOf(c)
	})
}

// SetCopy copies a value from another row, which makes duplicates, ties and matches across tables.
func (d *Draft) SetCopy(i int) {
	d.changeCell(i, func(c *model.Column, _ value.Value) (value.Value, bool) { return d.copyOf(c) })
}

// SetEdge puts in a value such as zero or an empty text.
func (d *Draft) SetEdge(i int) {
	d.changeCell(i, func(c *model.Column, _ value.Value) (value.Value, bool) { return d.solver.Edge(c) })
}

// SetNear puts in a value next to that of another row, or to its own.
func (d *Draft) SetNear(i int) {
	d.changeCell(i, func(c *model.Column, own value.Value) (value.Value, bool) {
		if other, ok := d.copyOf(c); ok && !other.IsNull() && !c.Linked {
			return d.near(c, other)
		}
		return d.near(c, own)
	})
}

// Redraw draws a value anew.
func (d *Draft) Redraw(i int) {
	d.changeCell(i, func(_ *model.Column, own value.Value) (value.Value, bool) { return own, false })
}

// Set gives a column of a row a value.
func (d *Draft) Set(i int, c *model.Column, v value.Value) {
	d.sketches[i].reopen(c).assign(v)
	d.sketches[i].settled = false
}

// Relax is Set for one of the column's values that only a relaxed state may have.
func (d *Draft) Relax(i int, c *model.Column) {
	d.base.Relaxed = true
	d.Set(i, c, dice.Pick(d.rand, c.Relaxed))
}

// Drop removes a row.
func (d *Draft) Drop(i int) { d.sketches[i].dropped = true }

// changeCell gives a cell that is read the value that choose returns, or else leaves it open.
func (d *Draft) changeCell(i int, choose func(*model.Column, value.Value) (value.Value, bool)) {
	const chanceWholeGroup = 0.3
	target := d.sketches[i]
	c := d.readColumn(target.table)
	if c == nil {
		return
	}
	old := target.cell(c).root().value
	target.reopen(c)
	target.settled = false
	v, ok := choose(c, old)
	if !ok {
		return
	}
	target.cell(c).assign(v)
	// A group stays one only if all of its rows change alike.
	if c.InKey || c.IsParameter() || !d.chance(chanceWholeGroup) {
		return
	}
	for _, other := range d.sketches {
		if same := other.cell(c); same != nil && same.set && !same.shared && same.value == old {
			other.reopen(c).assign(v)
			other.settled = false
		}
	}
}

// copyOf returns a value that the column, or another of its class, has in the state.
func (d *Draft) copyOf(c *model.Column) (value.Value, bool) {
	const chanceOwnColumn = 0.5
	from := dice.Pick(d.rand, c.Class.Columns)
	if !c.IsParameter() && d.chance(chanceOwnColumn) {
		from = c
	}
	if i := dice.PickWhere(d.rand, d.base.Rows, func(r model.Row) bool { return r.Table == from.Table }); i >= 0 {
		return c.Accept(d.base.Rows[i].Get(from))
	}
	return value.Value{}, false
}

func (d *Draft) near(c *model.Column, v value.Value) (value.Value, bool) {
	if v.IsNull() {
		return v, false
	}
	v, ok := c.Domain().Near(d.rand, v)
	if !ok {
		return v, false
	}
	return c.Accept(v)
}

// readColumn returns a random column that a statement reads, or nil. It is often one in focus.
func (d *Draft) readColumn(t *model.Table) *model.Column {
	const chanceFocus = 0.5
	if i := dice.PickWhere(d.rand, d.Focus, func(c *model.Column) bool { return c.Table == t }); i >= 0 && d.chance(chanceFocus) {
		return d.Focus[i]
	}
	if i := dice.PickWhere(d.rand, t.Columns, func(c *model.Column) bool { return c.Read }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Duplicate adds a copy of a row that differs in one column of each key.
func (d *Draft) Duplicate(i int) { d.duplicate(d.base.Rows[i], nil) }

// duplicate leaves alone the keys that have one of the given columns, which are to change anyway.
func (d *Draft) duplicate(r model.Row, changing []*model.Column) *sketch {
	s := d.adopt(r)
	for _, key := range r.Table.Keys {
		if !overlap(key, changing) {
			s.reopen(dice.Pick(d.rand, key))
		}
	}
	return s
}

// Twin adds a duplicate that perhaps differs in one more column, as the next of a sequence does or in any way.
func (d *Draft) Twin(i int) { d.twin(d.base.Rows[i]) }

func (d *Draft) twin(r model.Row) *sketch {
	const chanceDiffers, chanceNear = 0.5, 0.3
	s := d.duplicate(r, nil)
	c := d.readColumn(r.Table)
	if c == nil || !d.chance(chanceDiffers) {
		return s
	}
	s.reopen(c)
	if v, ok := d.near(c, r.Get(c)); ok && !c.Linked && d.chance(chanceNear) {
		s.cell(c).assign(v)
	}
	return s
}

// TwinFamily copies a row together with most of its descendants: a second customer of the same name, with the same orders.
func (d *Draft) TwinFamily(head int) {
	const chanceLeftOut = 0.15
	rows := d.base.Rows
	twins := make([]*sketch, len(rows))
	twins[head] = d.twin(rows[head])
	for queue := []int{head}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for _, k := range slices.Concat(d.model.Joins, rows[parent].Table.Children) {
			for i, r := range rows {
				if twins[i] != nil || !r.IsChildOf(rows[parent], k) || d.chance(chanceLeftOut) {
					continue
				}
				twins[i] = d.duplicate(r, k.From)
				for _, c := range k.From {
					twins[i].reopen(c)
				}
				twins[parent].adoptChild(twins[i], k)
				queue = append(queue, i)
			}
		}
	}
}

// copies adds duplicates of a row that all differ in the same column of each key, so that they stay one group in the others.
func (d *Draft) copies(i, n int, changing ...*model.Column) []*sketch {
	r := d.base.Rows[i]
	for _, key := range r.Table.Keys {
		if !overlap(key, changing) {
			changing = append(changing, dice.Pick(d.rand, key))
		}
	}
	twins := make([]*sketch, n)
	for k := range twins {
		twins[k] = d.adopt(r)
		twins[k].distinct = true
		for _, c := range changing {
			twins[k].reopen(c)
		}
	}
	return twins
}

// Blend adds copies of a row as it is, and others that have a given value in one column.
func (d *Draft) Blend(i, alike int, c *model.Column, v value.Value, others int) {
	for _, twin := range d.copies(i, alike+others)[alike:] {
		twin.reopen(c).assign(v)
	}
}

// Series adds copies of a row in which one column, which must lie on a line, goes on in even steps: a run of days or of numbers.
func (d *Draft) Series(i int, c *model.Column, step float64, copies int) {
	line := c.Domain().Line()
	start, _ := line.Position(d.base.Rows[i].Get(c)) // After a NULL it starts from zero.
	for k, twin := range d.copies(i, copies, c) {
		if v, fits := line.At(start + float64(k+1)*step); fits && c.Allows(v) {
			twin.cell(c).assign(v)
		}
	}
}

// Crowd adds copies of a row, so that all are alike in a column but the one with the least or the greatest key.
// Mostly that one keeps its value, and the others get a new one.
func (d *Draft) Crowd(i int, c *model.Column, copies int) {
	const chanceSingleChanges = 0.4
	r := d.base.Rows[i]
	other := d.fresh(c)
	if other == r.Get(c) {
		other = d.fresh(c)
	}
	crowd := append([]*sketch{d.sketches[i]}, d.copies(i, copies)...)
	single, changesSingle := crowd[d.rand.IntN(2)*copies], d.chance(chanceSingleChanges)
	for _, s := range crowd {
		if (s == single) == changesSingle && !s.cell(c).isOpen() {
			s.reopen(c).assign(other)
		}
	}
}

// Replicate adds copies of the whole state. Each has keys and names of its own, and joins within itself as the original does.
func (d *Draft) Replicate(copies int) {
	type original struct {
		class *model.Class
		value value.Value
	}
	renamed := d.chooseRenamed()
	for range min(copies, 2*model.MaxCount/len(d.base.Rows)) {
		cells := map[original]*cell{}
		for _, r := range d.base.Rows {
			if !r.Table.IsStored() {
				continue
			}
			twin := d.adopt(r)
			for _, c := range r.Table.Columns {
				v := r.Get(c)
				if !renamed[c.Class] || v.IsNull() || d.isAskedFor(c, v) {
					continue
				}
				key := original{c.Class, c.Comparable(v)}
				if cells[key] == nil {
					cells[key] = &cell{column: c, value: d.fresh(c), set: true}
				}
				join(cells[key], twin.reopen(c))
			}
		}
	}
}

// chooseRenamed returns the classes in which each copy of a state has values of its own: keys, joins, texts and some others.
func (d *Draft) chooseRenamed() map[*model.Class]bool {
	const chanceOther = 0.3
	renamed := map[*model.Class]bool{}
	for _, r := range d.base.Rows {
		for _, c := range r.Table.Columns {
			if _, decided := renamed[c.Class]; decided && !c.InKey {
				continue
			}
			identifies := len(c.Class.Columns) > 1 || c.Format().Kind == domain.Text
			renamed[c.Class] = c.InKey || c.Read && (identifies || d.chance(chanceOther))
		}
	}
	return renamed
}

// isAskedFor reports whether a statement names a value of a column, by a constant or a parameter.
func (d *Draft) isAskedFor(c *model.Column, v value.Value) bool {
	return slices.Contains(c.Pool, v) || slices.ContainsFunc(c.Class.Columns, func(other *model.Column) bool {
		return other.IsParameter() && d.base.Holds(other, v)
	})
}
