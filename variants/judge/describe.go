package judge

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Difference is the way in which a candidate's result differs from the reference's.
type Difference string

// The differences.
const (
	MissingRows Difference = "missing_rows"
	ExtraRows   Difference = "extra_rows"
	Duplicates  Difference = "duplicates"
	Values      Difference = "values"
	Order       Difference = "order"
	Columns     Difference = "columns"
	Rounding    Difference = "rounding"
	// Effect says that two writes leave the tables different, and Refusal that a constraint refuses only one.
	Effect  Difference = "effect"
	Refusal Difference = "refusal"
)

// Describe names the difference between two results that are not equal.
func (eq Equality) Describe(reference, candidate *value.Result) Difference {
	switch {
	case !isWrite(reference, candidate):
	case refused(reference) != refused(candidate):
		return Refusal
	case !eq.alike(withoutRows(reference), withoutRows(candidate)):
		return Effect
	default:
		return eq.forReturned(reference).Describe(onlyRows(reference), onlyRows(candidate))
	}
	if len(reference.Columns) != len(candidate.Columns) {
		return Columns
	}
	c := eq.classify(reference.Rows, candidate.Rows)
	x, y := c.ofAll(reference.Rows), c.ofAll(candidate.Rows)
	want, got := c.count(x), c.count(y)
	var missing, extra, repeated bool
	for id := range want {
		missing = missing || got[id] == 0
		extra = extra || want[id] == 0
		repeated = repeated || got[id] != want[id]
	}
	switch {
	case missing && !extra:
		return MissingRows
	case extra && !missing:
		return ExtraRows
	case !missing && repeated && eq.Comparison != snapshot.Set:
		return Duplicates
	case !missing && eq.Comparison == snapshot.Ordered && !slices.Equal(x, y):
		return Order
	case len(x) == len(y) && eq.swapsColumns(reference, candidate):
		return Columns
	case len(x) == len(y) && eq.onlyRounds(reference.Rows, candidate.Rows):
		return Rounding
	}
	return Values
}

func (eq Equality) swapsColumns(reference, candidate *value.Result) bool {
	const widest = 16
	width := len(reference.Columns)
	if width < 2 || width > widest {
		return false
	}
	unused, moved := columnsOf(candidate), false
	for i, want := range columnsOf(reference) {
		j := slices.IndexFunc(unused, func(got *value.Result) bool { return got != nil && eq.alike(want, got) })
		if j < 0 {
			return false
		}
		unused[j], moved = nil, moved || j != i
	}
	return moved
}

func (eq Equality) onlyRounds(a, b []value.Row) bool {
	rounds := func(exact, rounded float64) bool {
		for scale := 1.0; scale <= 1e12; scale *= 10 {
			if eq.nearFloats(math.Round(exact*scale)/scale, rounded) {
				return true
			}
		}
		return eq.nearFloats(math.Trunc(exact), rounded)
	}
	return slices.EqualFunc(a, b, func(x, y value.Row) bool {
		return slices.EqualFunc(x.Values(), y.Values(), func(v, w value.Value) bool {
			return eq.near(v, w) || v.IsNumber() && w.IsNumber() && (v.Kind() == value.KindReal || w.Kind() == value.KindReal) &&
				(rounds(v.Float(), w.Float()) || rounds(w.Float(), v.Float()))
		})
	})
}

// DifferingColumns names the columns in which two unequal results differ. It names them all
// when no column differs on its own, and only the rows that they form do. For writes it names
// the columns of the tables that end differently, as table.column, or else those of the returned rows.
func (eq Equality) DifferingColumns(reference, candidate *value.Result) []string {
	if isWrite(reference, candidate) {
		if refused(reference) != refused(candidate) || !eq.alike(withoutRows(reference), withoutRows(candidate)) {
			return eq.differingTables(reference, candidate)
		}
		return eq.forReturned(reference).DifferingColumns(onlyRows(reference), onlyRows(candidate))
	}
	want, got := columnsOf(reference), columnsOf(candidate)
	var names []string
	byColumn := []snapshot.Comparison{snapshot.Set, snapshot.Multiset, snapshot.Ordered}
	if len(reference.Rows) == len(candidate.Rows) && eq.Comparison != snapshot.Set {
		byColumn = byColumn[1:]
	}
	shared := min(len(reference.Columns), len(candidate.Columns))
	unshared := slices.Concat(reference.Columns[shared:], candidate.Columns[shared:])
	for _, comparison := range byColumn {
		if comparison == snapshot.Ordered && eq.Comparison != snapshot.Ordered {
			break
		}
		for i, name := range reference.Columns[:shared] {
			if !eq.as(comparison).alike(want[i], got[i]) {
				names = append(names, name)
			}
		}
		if len(names)+len(unshared) > 0 {
			return append(names, unshared...)
		}
	}
	return reference.Columns
}

// alike is Equal for a description, where giving up can count as a difference.
func (eq Equality) alike(a, b *value.Result) bool {
	equal, err := eq.Equal(a, b)
	return equal && err == nil
}

// columnsOf splits a result into results of one column.
func columnsOf(result *value.Result) []*value.Result {
	columns := make([]*value.Result, len(result.Columns))
	for i := range columns {
		columns[i] = &value.Result{Columns: result.Columns[i : i+1], Rows: make([]value.Row, len(result.Rows))}
	}
	var values []value.Value
	var packed []byte
	for n, row := range result.Rows {
		values = row.AppendValues(values[:0])
		for i, v := range values {
			packed = v.Pack(packed[:0])
			columns[i].Rows[n], row = row[:len(packed)], row[len(packed):] // The bytes are shared, not copied.
		}
	}
	return columns
}

func onlyRows(result *value.Result) *value.Result {
	return &value.Result{Columns: result.Columns, Rows: result.Rows}
}
