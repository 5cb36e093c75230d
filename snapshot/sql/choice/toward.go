package choice

import (
	"errors"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// storedCell is one column of a row, which is known by its rowid.
type storedCell struct {
	table, column string
	rowID         value.Value
}

// TowardEffect runs a write with each row of an UPDATE ... FROM fed, where it can be, by a match that
// leaves it as the wanted effect does. The result is nil unless such matches are open.
func (q *Query) TowardEffect(wanted *value.Effect) (*value.Result, error) {
	if len(q.bare) > 0 || !slices.ContainsFunc(q.openWrites, func(w openWrite) bool { return len(w.matchKeys) > 0 }) {
		return nil, nil
	}
	q.wanted = map[storedCell]value.Value{}
	defer func() { q.wanted = nil }()
	for _, h := range wanted.Histories {
		for _, row := range h.Rows {
			for i, v := range row.After {
				if row.Before != nil && row.Before[i] != v {
					q.wanted[storedCell{h.Table, h.Columns[i], row.RowID}] = v
				}
			}
		}
	}
	result, err := q.Run(Resolution{Inner: steered})
	if errors.Is(err, errOpaque) {
		return nil, nil // A value cannot be listed, as in (a, b) = (SELECT ...).
	}
	return result, err
}

// wants reports whether an UPDATE leaves a row as it is wanted, if it assigns these values in place of the old.
func (q *Query) wants(w *syntax.Write, rowID value.Value, old, assigned []value.Value) bool {
	for i, a := range w.Set[:min(len(old), len(assigned), len(w.Set))] {
		if a.Column == nil {
			return false
		}
		want, changed := q.wanted[storedCell{a.Column.Table.Name, a.Column.Name, rowID}]
		if !changed {
			want = old[i]
		}
		// The column's affinity has yet to be applied.
		v := assigned[i]
		alike := v.String() == want.String() || v.IsNumber() && want.IsNumber() && v.Float() == want.Float()
		if !alike || v.IsNull() != want.IsNull() {
			return false
		}
	}
	return true
}
