package trace

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// conclude ties the live tables to the new schema, and gives each old table and column its successor.
func (m *model) conclude() {
	m.live = slices.DeleteFunc(m.live, func(t *table) bool {
		result := m.After.Schema.Table(t.shape.Name)
		if t.temporary || result == nil || result.View || len(result.Columns) != len(t.columns) {
			return true
		}
		t.shape = result
		return false
	})
	for _, t := range m.live {
		m.Results = append(m.Results, &Result{
			Table: t.shape, Created: t.created, Written: t.written, FromSelect: t.fromSelect,
			Filled: t.filled, Filtered: t.filtered, Rows: t.rows, Content: m.contents.of(t),
		})
		t.publish()
	}
	taken := map[*table]bool{}
	for _, choose := range []func(*Table) *table{m.namesake, m.itself, m.heir} {
		for _, old := range m.Tables {
			if old.New != nil {
				continue
			}
			if t := choose(old); t != nil && !taken[t] {
				taken[t] = true
				m.succeed(old, t)
			}
		}
	}
}

// publish tells the old tables and columns what t holds of them.
func (t *table) publish() {
	for _, f := range t.feeds {
		c := Copy{Into: t.shape, Step: f.step, Skips: f.skips, Filters: f.filters}
		for i, live := range t.columns {
			if old := f.pairs[live]; old != nil {
				c.Pairs = append(c.Pairs, Pair{old.Old, t.shape.Columns[i]})
			}
		}
		f.from.Copies = append(f.from.Copies, c)
	}
	for i, live := range t.columns {
		for _, s := range live.sources {
			s.old.Homes = append(s.old.Homes, Home{Column: t.shape.Columns[i], Step: s.step, Verbatim: s.verbatim, Positional: s.positional})
		}
	}
}

func (t *table) holdsRowsOf(old *Table) bool {
	return slices.ContainsFunc(t.feeds, func(f *feed) bool { return f.from == old })
}

// namesake returns the table that has an old one's name in the end, unless that is another's under a new name.
func (m *model) namesake(old *Table) *table {
	t := m.find(old.Old.Name)
	if t != nil && (t.holdsRowsOf(old) || t.origin == nil && old.Dropped != Never) {
		return t
	}
	return nil
}

func (m *model) itself(old *Table) *table {
	if i := slices.IndexFunc(m.live, func(t *table) bool { return t.origin == old }); i >= 0 {
		return m.live[i]
	}
	return nil
}

// heir returns the new table that takes over most columns of one that is dropped.
func (m *model) heir(old *Table) (best *table) {
	most := len(old.Columns) / 2
	for _, t := range m.live {
		for _, f := range t.feeds {
			if f.from == old && t.origin == nil && !t.shape.Virtual && len(f.pairs) > most {
				best, most = t, len(f.pairs)
			}
		}
	}
	return best
}

func (m *model) succeed(old *Table, t *table) {
	old.New, old.InPlace = t.shape, t.origin == old
	// To drop a table and make an empty one afterwards is to start afresh, not to rebuild, unless its rows were set aside for that.
	setAside := len(old.Names) > 1 && len(old.Copies) == 0
	old.Rebuilt = !old.InPlace && schema.Fold(t.shape.Name) == schema.Fold(old.Old.Name) &&
		(t.holdsRowsOf(old) || t.created < old.Dropped || setAside)
	taken := map[int]bool{}
	for _, follows := range []func(*Column, *column) bool{m.keepsName, isSame, isSoleCopy} {
		for _, c := range old.Columns {
			for i := 0; i < len(t.columns) && c.New == nil; i++ {
				if !taken[i] && follows(c, t.columns[i]) {
					c.New, taken[i] = t.shape.Columns[i], true
				}
			}
		}
	}
}

func isSame(old *Column, live *column) bool { return live.origin == old }

// keepsName reports whether a column that the migration makes stands in for an old one by its name.
// One that is renamed to make way for another, and stays, is still itself.
func (m *model) keepsName(old *Column, live *column) bool {
	owner := m.tables[old.Old.Table]
	if live.origin != nil || owner.InPlace && old.Dropped == Never {
		return false
	}
	name := schema.Fold(old.Old.Name)
	if gone := m.gone[owner]; gone != nil {
		if i := slices.IndexFunc(gone.columns, func(c *column) bool { return c.origin == old }); i >= 0 {
			name = schema.Fold(gone.shape.Columns[i].Name)
		}
	}
	return live.names[len(live.names)-1] == name || !owner.InPlace && live.names[0] == name && isSoleCopy(old, live)
}

func isSoleCopy(old *Column, live *column) bool {
	sameTable := func(s source) bool { return s.old.Old.Table == old.Old.Table }
	return live.origin == nil &&
		slices.ContainsFunc(live.sources, func(s source) bool { return s.old == old && s.verbatim }) &&
		!slices.ContainsFunc(live.sources, func(s source) bool { return s.old != old && sameTable(s) })
}
