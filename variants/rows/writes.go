package rows

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// seeWrite marks what decides a write's effect besides what it reads: the values that it replaces,
// the keys that it may repeat, and the children that refuse it or follow it.
func (m *model) seeWrite(w *syntax.Write) {
	m.loadAll = true
	t := w.Target.Table
	if t == nil {
		return
	}
	for _, a := range assignmentsOf(w) {
		m.see(t, a.Column)
	}
	for _, key := range t.Keys {
		for _, c := range key {
			m.see(t, c)
		}
	}
	// REPLACE puts the defaults in the place of all that it does not name.
	for i := 0; i < len(t.Columns) && w.Conflict == "REPLACE"; i++ {
		m.see(t, t.Columns[i])
	}
}

func assignmentsOf(w *syntax.Write) []*syntax.Assignment {
	all := append(append([]*syntax.Assignment{}, w.Set...), w.Inserted...)
	for _, u := range w.Upserts {
		all = append(all, u.Set...)
	}
	return all
}

// readWrite treats each value that a write stores as compared with its column.
func (r *hintReader) readWrite(q *syntax.Query, w *syntax.Write) {
	t := r.tableOf(w.Target)
	if t == nil {
		return
	}
	meet := func(a *syntax.Assignment, e *syntax.Expr) {
		c := t.byColumn[a.Column]
		if c == nil || e == nil {
			return
		}
		if v, ok := r.constant(q, e); ok && !v.IsNull() {
			c.hints.guesses = appendNew(c.hints.guesses, v)
		}
		for _, other := range r.valuesOf(e) {
			r.meet(c, other)
		}
	}
	for _, a := range assignmentsOf(w) {
		meet(a, a.Expr)
	}
	if w.Input == nil {
		return
	}
	for _, values := range w.Input.Cores[0].Rows {
		for i := range min(len(values), len(w.Inserted)) {
			meet(w.Inserted[i], values[i])
		}
	}
}

// satisfyWrite adds rows for a write to find, to collide with, and to refer to.
func (b *builder) satisfyWrite(w *syntax.Write) {
	t := b.model.tableOf(w.Target)
	if w.Kind != syntax.InsertRows {
		found := b.satisfySelect(w.Select, nil)
		if t != nil && found != nil {
			b.surround(t, w.Set, found, chanceConflict/2)
			b.addChildren(found.rows[0])
		}
		return
	}
	if w.Input == nil {
		return
	}
	input := b.satisfySelect(w.Input, nil)
	if t == nil || input == nil {
		return
	}
	if len(w.Upserts) > 0 && b.sampler.chance(chanceConflict) || b.aim != nil && b.aim.Need != coverage.TableRow && b.aim.Core.Write == w {
		for _, u := range w.Upserts {
			if found := b.satisfySelect(u.Select, input); found != nil {
				b.addChildren(found.rows[0])
			}
		}
	}
	b.surround(t, w.Inserted, input, chanceConflict/float64(1+2*len(w.Upserts)))
}

// surround gives the values that a write stores their parents and, at times, a row that has them as its key already.
func (b *builder) surround(t *table, assignments []*syntax.Assignment, s *scope, conflict float64) {
	cells := make([]*cell, len(t.columns))
	for _, a := range assignments {
		c := t.byColumn[a.Column]
		if c == nil || a.Expr == nil {
			continue
		}
		if cells[c.slot] = s.cell(a.Expr); cells[c.slot] == nil && a.Expr.Kind == syntax.Literal {
			cells[c.slot] = &cell{column: c, value: a.Expr.Value, set: true}
		}
	}
	share := func(with *sketch, own, theirs []*column) {
		for i, c := range own {
			b.unify(cells[c.slot], &with.cells[theirs[i].slot])
		}
	}
	for _, k := range t.parents {
		if cells[k.from[0].slot] == nil || !b.sampler.chance(chanceParents) || k.from[0].nullable && b.sampler.chance(b.sampler.weights.null) {
			continue
		}
		share(b.add(k.parent), k.from, k.to)
	}
	if len(t.keys) > 0 && b.sampler.chance(conflict) {
		if key := pick(b.sampler, t.keys); cells[key[0].slot] != nil {
			rival := b.add(t)
			share(rival, key, key)
			b.addChildren(rival)
		}
	}
}

// addChildren puts rows under a row, and more under those, for a write's cascades to reach.
func (b *builder) addChildren(parent *sketch) {
	for i := 0; parent != nil && i < len(parent.table.children) && b.budget > 0; i++ {
		k := parent.table.children[i]
		if !k.child.read || !b.sampler.chance(chanceChildren) {
			continue
		}
		b.budget--
		child := b.add(k.child)
		for j, c := range k.from {
			b.unify(&parent.cells[k.to[j].slot], &child.cells[c.slot])
		}
		b.addChildren(child)
	}
}
