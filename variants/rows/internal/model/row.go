package model

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Row has a value for each column of its table that is in play. It never changes.
type Row struct {
	Table  *Table
	Values []value.Value
}

// NewRow returns a row of NULLs.
func NewRow(t *Table) Row { return Row{t, make([]value.Value, len(t.Columns))} }

// Get returns the value in a column.
func (r Row) Get(c *Column) value.Value { return r.Values[c.Slot] }

// With returns the row with another value in a column.
func (r Row) With(c *Column, v value.Value) Row {
	r.Values = slices.Clone(r.Values)
	r.Values[c.Slot] = v
	return r
}

// Has reports whether none of some columns is NULL.
func (r Row) Has(columns []*Column) bool {
	return !slices.ContainsFunc(columns, func(c *Column) bool { return r.Get(c).IsNull() })
}

// Project returns the values in some columns.
func (r Row) Project(columns []*Column) []value.Value {
	values := make([]value.Value, len(columns))
	for i, c := range columns {
		values[i] = r.Get(c)
	}
	return values
}

// Agrees reports whether some columns of r equal some of other, as other's compare them, none being NULL.
func (r Row) Agrees(these []*Column, other Row, those []*Column) bool {
	for i, c := range these {
		a, b := r.Get(c), other.Get(those[i])
		if a.IsNull() || b.IsNull() || a != b && those[i].Comparable(a) != those[i].Comparable(b) {
			return false
		}
	}
	return true
}

// IsChildOf reports whether a link leads from r to a row.
func (r Row) IsChildOf(parent Row, k *Link) bool {
	return r.Table == k.Child && parent.Table == k.Parent && r.Agrees(k.From, parent, k.To)
}

// FailedCheck returns a condition on several columns that the row does not keep, or nil.
func (r Row) FailedCheck() *Atom {
	for _, a := range r.Table.Checks {
		if !a.HoldsFor(r) {
			return a
		}
	}
	return nil
}

// Finder finds rows by the values of some columns. It scans a small list, and indexes a large one.
// The list may grow between calls.
type Finder struct {
	indexes map[*Column]*rowIndex
}

type rowIndex struct {
	// positions lists the rows by their value in one column, as far as they were seen.
	positions map[value.Value][]int
	seen      int
}

// Find returns the position of a row whose columns to equal the columns from of r, or -1.
func (f *Finder) Find(rows []Row, r Row, from, to []*Column) int {
	last := to[len(to)-1]
	if len(rows) < SmallState {
		for i, other := range rows {
			if other.Table == last.Table && r.Agrees(from, other, to) {
				return i
			}
		}
		return -1
	}
	for _, i := range f.indexOn(last, rows)[last.Comparable(r.Get(from[len(from)-1]))] {
		if r.Agrees(from, rows[i], to) {
			return i
		}
	}
	return -1
}

func (f *Finder) indexOn(c *Column, rows []Row) map[value.Value][]int {
	if f.indexes == nil {
		f.indexes = map[*Column]*rowIndex{}
	}
	if f.indexes[c] == nil {
		f.indexes[c] = &rowIndex{positions: map[value.Value][]int{}}
	}
	x := f.indexes[c]
	for ; x.seen < len(rows); x.seen++ {
		if r := rows[x.seen]; r.Table == c.Table && !r.Get(c).IsNull() {
			v := c.Comparable(r.Get(c))
			x.positions[v] = append(x.positions[v], x.seen)
		}
	}
	return x.positions
}

// Parent returns the position of a row's parent along a link, or -1.
func (f *Finder) Parent(rows []Row, r Row, k *Link) int { return f.Find(rows, r, k.From, k.To) }

// Clash returns a key of r that one of the rows has already, or nil.
func (f *Finder) Clash(rows []Row, r Row) []*Column {
	for _, key := range r.Table.Keys {
		if f.Find(rows, r, key, key) >= 0 {
			return key
		}
	}
	return nil
}
