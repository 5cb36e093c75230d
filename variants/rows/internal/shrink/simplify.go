package shrink

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// position is where a row stands: among all rows of the state, and among those of its table.
type position struct{ inState, inTable int }

// simplify gives each value the plainest form that still passes: the first ordinary value that
// the column does not hold yet, so that whatever stays unusual or repeated is what matters.
func (w *walk) simplify() {
	for _, t := range w.Model.Tables {
		var at position
		for ; at.inState < len(w.state.Rows); at.inState++ {
			if w.state.Rows[at.inState].Table == t {
				w.simplifyCells(at, lists.Filter(t.Columns, func(c *model.Column) bool { return len(w.plainer(at, c)) > 0 }))
				at.inTable++
			}
		}
	}
	strict := model.State{Rows: w.state.Rows}
	w.state.Relaxed = w.state.Relaxed && (slices.ContainsFunc(strict.Rows, breaksFormat) || strict.HasOrphans())
}

func breaksFormat(r model.Row) bool {
	return slices.ContainsFunc(r.Table.Columns, func(c *model.Column) bool {
		v := r.Get(c)
		_, fits := c.Fit(v)
		return !fits && (!v.IsNull() || c.Declared.NotNull && !c.IsParameter())
	})
}

// plainer returns the values that a cell would rather have, best first.
func (w *walk) plainer(at position, c *model.Column) []value.Value {
	const most = 3
	now := w.state.Rows[at.inState].Get(c)
	if now.IsNull() && (!c.Read || c.Linked) || c.Linked && c.Root() != c {
		return nil
	}
	var values []value.Value
	for k := at.inTable; k < at.inTable+domain.PlainValues && len(values) < most; k++ {
		v := c.Ordinary(k)
		if v == now && !repeats(w.state, at.inState, c) {
			break
		}
		if !w.state.Holds(c, v) {
			values = lists.Add(values, v)
		}
	}
	if len(values) == 0 && c.Template == nil && !slices.Contains(c.Only, now) {
		return lists.First(c.Only, most) // There are too few to go round.
	}
	return values
}

// simplifyCells tries many cells of a row at once, and halves them until it finds those that matter.
func (w *walk) simplifyCells(at position, columns []*model.Column) {
	const few = 3
	if w.overBudget() {
		return
	}
	if len(columns) <= few {
		for _, c := range columns {
			w.simplifyCell(at, c)
		}
		return
	}
	plain := w.state.Rows[at.inState]
	plain.Values = slices.Clone(plain.Values)
	for _, c := range columns {
		if values := w.plainer(at, c); len(values) > 0 {
			plain.Values[c.Slot] = values[0]
		}
	}
	if !w.adopt(w.state.With(at.inState, plain)) {
		w.simplifyCells(at, columns[:len(columns)/2])
		w.simplifyCells(at, columns[len(columns)/2:])
	}
}

func (w *walk) simplifyCell(at position, c *model.Column) {
	i := at.inState
	now := w.state.Rows[i].Get(c)
	worthRenaming := !now.IsNull() && !isOrdinary(c, now, at.inTable) && isShared(w.state, i, c)
	for _, v := range w.plainer(at, c) {
		if w.adopt(w.state.WithValue(i, c, v)) || worthRenaming && w.adopt(renamed(w.state, c, now, v)) {
			return
		}
	}
	if c.Format().Kind == domain.Time && !slices.Contains(c.Pool, now) {
		w.bringNearer(i, c)
	}
}

// bringNearer moves a date that has to be unusual as near to the ordinary ones as it can be, by whole days.
func (w *walk) bringNearer(i int, c *model.Column) {
	const near = 2 * 365
	line := c.Domain().Line()
	far, ok := line.Position(w.state.Rows[i].Get(c))
	if !ok {
		return
	}
	for step := math.Trunc(far / 2); math.Abs(far) > near && math.Abs(step) > near/4; step = math.Trunc(step / 2) {
		if v, ok := line.At(far - step); ok && c.Allows(v) && w.adopt(w.state.WithValue(i, c, v)) {
			far -= step
		}
	}
}

// isOrdinary reports whether a value is one of a column's ordinary ones, up to the kth.
func isOrdinary(c *model.Column, v value.Value, k int) bool {
	for ; k >= 0; k-- {
		if c.Ordinary(k) == v {
			return true
		}
	}
	return false
}

// repeats reports whether an earlier row has the same value in the column.
func repeats(s model.State, i int, c *model.Column) bool {
	v := s.Rows[i].Get(c)
	return !v.IsNull() && model.State{Rows: s.Rows[:i]}.Holds(c, v)
}

// isShared reports whether another cell of the column's class has the value that a row has there.
func isShared(s model.State, i int, c *model.Column) bool {
	v := s.Rows[i].Get(c)
	for _, other := range c.Class.Columns {
		for j, r := range s.Rows {
			if r.Table == other.Table && (j != i || other != c) && other.Comparable(r.Get(other)) == other.Comparable(v) {
				return true
			}
		}
	}
	return false
}

// renamed replaces a value in every column of a class.
func renamed(s model.State, c *model.Column, from, to value.Value) model.State {
	s.Rows = slices.Clone(s.Rows)
	for _, other := range c.Class.Columns {
		old, known := other.Fit(from)
		v, fits := other.Accept(to)
		for i, r := range s.Rows {
			if r.Table == other.Table && fits && (known && r.Get(other) == old || r.Get(other) == from) {
				s.Rows[i] = r.With(other, v)
			}
		}
	}
	return s
}
