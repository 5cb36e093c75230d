package model

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// State is a set of invented rows, with a value for each parameter. It never changes.
type State struct {
	Rows []Row
	// Relaxed is set if the state may break a badly declared key, or a format that the data does not confirm.
	Relaxed bool
	// Aged is set if stamped columns hold the rows' own values, and not the time of the INSERT.
	Aged bool
}

// Len returns the number of rows, those of parameters aside.
func (s State) Len() int {
	n := 0
	for _, r := range s.Rows {
		if r.Table.IsStored() {
			n++
		}
	}
	return n
}

// With returns the state with another row at a position.
func (s State) With(i int, r Row) State {
	s.Rows = slices.Clone(s.Rows)
	s.Rows[i] = r
	return s
}

// WithValue returns the state with another value in one row.
func (s State) WithValue(i int, c *Column, v value.Value) State {
	return s.With(i, s.Rows[i].With(c, v))
}

// Without drops a run of rows, but never the one that holds the parameters.
func (s State) Without(from, to int) State {
	return s.WithoutWhere(func(i int) bool { return i >= from && i < to && s.Rows[i].Table.Role != Scalars })
}

// WithoutWhere drops the rows whose positions pass a test.
func (s State) WithoutWhere(test func(i int) bool) State {
	kept := make([]Row, 0, len(s.Rows))
	for i, r := range s.Rows {
		if !test(i) {
			kept = append(kept, r)
		}
	}
	s.Rows = kept
	return s
}

// Holds reports whether some row has a value in a column.
func (s State) Holds(c *Column, v value.Value) bool {
	return slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Table == c.Table && r.Get(c) == v })
}

// Lacks reports whether a row needs a parent along a link that the state does not have.
func (s State) Lacks(f *Finder, r Row, k *Link) bool {
	return (!k.Soft || !s.Relaxed) && r.Has(k.From) && f.Parent(s.Rows, r, k) < 0
}

func (s State) isOrphan(f *Finder, r Row) bool {
	return slices.ContainsFunc(r.Table.Parents, func(k *Link) bool { return s.Lacks(f, r, k) })
}

// HasOrphans reports whether some row lacks a parent.
func (s State) HasOrphans() bool {
	var f Finder
	return slices.ContainsFunc(s.Rows, func(r Row) bool { return s.isOrphan(&f, r) })
}

// Pruned drops orphans, and their children in turn.
func (s State) Pruned() State {
	for s.HasOrphans() {
		var f Finder
		whole := s
		s = whole.WithoutWhere(func(i int) bool { return whole.isOrphan(&f, whole.Rows[i]) })
	}
	return s
}

// Acyclic drops the rows that are their own ancestors, and their descendants. A recursive query over
// a hierarchy would never end on them, and no hierarchy is meant to hold them.
func (m *Model) Acyclic(s State) State {
	for _, t := range m.Tables {
		for _, k := range slices.Concat(t.Parents, m.Joins) {
			if k.Child == t && k.Parent == t {
				s = s.WithoutWhere(s.cycleTest(k))
			}
		}
	}
	return s.Pruned()
}

// cycleTest returns a test for the rows from which a link leads into a cycle.
func (s State) cycleTest(k *Link) func(i int) bool {
	var f Finder
	endless := map[int]bool{}
	var isEndless func(i int) bool
	isEndless = func(i int) bool {
		if i < 0 || s.Rows[i].Table != k.Child {
			return false
		}
		if _, known := endless[i]; !known {
			endless[i] = true // To come back here is to find a cycle.
			endless[i] = isEndless(f.Parent(s.Rows, s.Rows[i], k))
		}
		return endless[i]
	}
	return isEndless
}
