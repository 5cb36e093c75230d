package schema

import "slices"

var rowIDNames = []string{"_rowid_", "rowid", "oid"}

// IsRowIDName reports whether a name stands for the rowid of a table in which no column has taken it.
func IsRowIDName(name string) bool { return slices.Contains(rowIDNames, Fold(name)) }

// HasRowID is false for a view and for a table WITHOUT ROWID.
func (t *Table) HasRowID() bool { return !t.View && !t.WithoutRowID }

// NamesRowID reports whether a name stands for the table's rowid: it is the INTEGER PRIMARY KEY, or one of the rowid's own.
func (t *Table) NamesRowID(name string) bool {
	if c := t.Column(name); c != nil {
		return c == t.RowID
	}
	return t.HasRowID() && IsRowIDName(name)
}

// RowIDName returns a name for the rowid that needs no quotes, or "" if there is no rowid or columns have taken all three.
func (t *Table) RowIDName() string {
	for _, name := range rowIDNames {
		if t.NamesRowID(name) {
			return name
		}
	}
	return ""
}
