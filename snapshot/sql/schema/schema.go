// Package schema describes the tables, keys and views of a database. A Schema never changes
// once read, and holds nothing from the rows.
package schema

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Schema is the structure of a database.
type Schema struct {
	// Tables holds tables and views in the order of their creation.
	// SQLite's own tables and the shadow tables of virtual tables are left out.
	Tables []*Table
	// Definitions are the CREATE statements that rebuild the schema, in order.
	Definitions []string
	Encoding    string
	byName      map[string]*Table
}

// Table is a table or a view.
type Table struct {
	Name    string
	SQL     string
	Columns []*Column
	// PrimaryKey is empty if none is declared.
	PrimaryKey []*Column
	// RowID is the INTEGER PRIMARY KEY that names the rowid, or nil.
	RowID *Column
	// Keys are the sets of columns that are unique over all rows, the primary key first.
	Keys        [][]*Column
	ForeignKeys []*ForeignKey
	// Children are the foreign keys that point here.
	Children []*ForeignKey
	// Triggers holds the SQL of the table's triggers, and PartialKeys that of its partial or computed unique indexes.
	Triggers, PartialKeys []string

	View, Virtual, WithoutRowID, Strict bool
	// Mismatched is set if the table is at either end of a foreign key that SQLite cannot enforce.
	// With foreign keys on, SQLite refuses to write to it.
	Mismatched bool

	byName  map[string]*Column
	derived sync.Map
}

// HasTriggers reports whether the table has a trigger.
func (t *Table) HasTriggers() bool { return len(t.Triggers) > 0 }

// Guards returns the SQL of what may refuse a row, besides the table's own definition and its keys.
func (t *Table) Guards() []string { return slices.Concat(t.Triggers, t.PartialKeys) }

// Affinity is the storage class that a column prefers.
type Affinity string

// The affinities, by their names in SQL.
const (
	Integer Affinity = "INTEGER"
	Real    Affinity = "REAL"
	Numeric Affinity = "NUMERIC"
	Text    Affinity = "TEXT"
	Blob    Affinity = "BLOB"
)

// Column is a column of a table or view.
type Column struct {
	Table *Table
	// Index is the position in Table.Columns.
	Index    int
	Name     string
	Type     string
	Affinity Affinity
	// Collation is "" for BINARY.
	Collation string
	// Recollated is set if one of the table's Keys compares it by another collation than its own.
	Recollated bool
	// Default is the SQL of the default value, or "".
	Default string
	// NotNull is also set for a column of the primary key, which no valid state leaves NULL.
	NotNull    bool
	PrimaryKey bool
	Generated  bool
	// Hidden is set for the control columns of a virtual table.
	Hidden bool
}

// ForeignKey is a declared reference whose parent table and columns exist.
type ForeignKey struct {
	Child, Parent          *Table
	Columns, ParentColumns []*Column
	// OnDelete and OnUpdate are NO ACTION, RESTRICT, CASCADE, SET NULL or SET DEFAULT.
	OnDelete, OnUpdate string
	// Sound is false if the parent columns are no key, which SQLite calls a foreign key mismatch.
	Sound bool
}

// Orphans returns the FROM and WHERE clauses that find the child rows with no parent, as SQLite looks for one.
func (k *ForeignKey) Orphans() string {
	var present, match []string
	for i, column := range k.Columns {
		present = append(present, "child."+Quote(column.Name)+" NOT NULL")
		match = append(match, "parent."+Quote(k.ParentColumns[i].Name)+" = +child."+Quote(column.Name))
	}
	return fmt.Sprintf("FROM %s AS child WHERE %s AND NOT EXISTS (SELECT 1 FROM %s AS parent WHERE %s)",
		Quote(k.Child.Name), strings.Join(present, " AND "), Quote(k.Parent.Name), strings.Join(match, " AND "))
}

// Add appends a table, whose columns are complete, to a schema that is being read.
func Add(s *Schema, t *Table) {
	// A scan finds one of a few columns sooner than a map does.
	const mostScanned = 16
	if s.byName == nil {
		s.byName = map[string]*Table{}
	}
	s.Tables = append(s.Tables, t)
	s.byName[Fold(t.Name)] = t
	if len(t.Columns) > mostScanned {
		t.byName = make(map[string]*Column, len(t.Columns))
		for _, c := range t.Columns {
			t.byName[Fold(c.Name)] = c
		}
	}
}

// Table finds a table or view as SQLite does, in any ASCII letter case. It returns nil if there is none.
func (s *Schema) Table(name string) *Table {
	if s == nil {
		return nil
	}
	return s.byName[Fold(name)]
}

// TableNames lists the tables and views.
func (s *Schema) TableNames() []string {
	names := make([]string, len(s.Tables))
	for i, t := range s.Tables {
		names[i] = t.Name
	}
	return names
}

// Column finds a column in any ASCII letter case. It returns nil if there is none.
func (t *Table) Column(name string) *Column {
	if len(t.byName) == len(t.Columns) {
		return t.byName[Fold(name)]
	}
	for _, c := range t.Columns {
		if len(c.Name) == len(name) && strings.EqualFold(c.Name, name) && Fold(c.Name) == Fold(name) {
			return c
		}
	}
	return nil
}

// IsKey reports whether no two rows can agree on all the columns, NULLs aside.
func (t *Table) IsKey(columns ...*Column) bool {
	return slices.ContainsFunc(t.Keys, func(key []*Column) bool { return subset(key, columns) })
}

func subset(part, whole []*Column) bool {
	return !slices.ContainsFunc(part, func(c *Column) bool { return !slices.Contains(whole, c) })
}

// String returns "table.column", for messages.
func (c *Column) String() string { return c.Table.Name + "." + c.Name }

// Names returns the names of columns.
func Names(columns []*Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// Quote returns a name as it must be written in SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Fold lowers ASCII letters only, which is how SQLite compares names.
func Fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return name
	}
	folded := []byte(name)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] = b + 'a' - 'A'
		}
	}
	return string(folded)
}

// AffinityOf returns the affinity of a declared type.
func AffinityOf(declared string) Affinity {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(Fold(declared), part) })
	}
	switch {
	case has("int"):
		return Integer
	case has("char", "clob", "text"):
		return Text
	case declared == "", has("blob"):
		return Blob
	case has("real", "floa", "doub"): //nolint:misspell // SQLite looks for these four letters.
		return Real
	}
	return Numeric
}
