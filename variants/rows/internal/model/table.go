package model

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// Role says what the rows of a table stand for.
type Role int

// The roles. The one row of Scalars has a column for each parameter, and a Slice has a row for each element.
const (
	Stored Role = iota
	Scalars
	Slice
)

// Table is a table that a statement reads, one that a row may need as a parent, or one that holds parameters.
type Table struct {
	Declared *schema.Table
	Name     string
	Role     Role
	// Read is set if a statement can see its rows, and Empty if an assumption allows it none.
	Read, Empty bool
	// Columns are those that get a value. The rest are left to their defaults.
	Columns           []*Column
	Keys              [][]*Column
	Parents, Children []*Link
	// Indexes are the full-text tables that the application must keep in step with it.
	Indexes []*Mirror
	// Stamped are the columns that a trigger sets to the time of the INSERT.
	Stamped []*Column

	// CheckSQL holds its CHECKs, declared and assumed, and Formulas the SQL of each generated column.
	CheckSQL []string
	Formulas map[*schema.Column]string
	// Indexed holds a query for each of its indexes that reads a document.
	Indexed []string
	// InsertGuards are what its triggers ask of a new row.
	InsertGuards []Guard
	// Checks are the conditions on several columns that every row must keep.
	Checks []*Atom
	// InsertChecks are those on new rows only. An UPDATE may lead to a row that fails them.
	InsertChecks []*Atom
	// Obstacle is the last reason why a row was not made.
	Obstacle *sandbox.Failure

	columns map[*schema.Column]*Column
	// rowID is the column for a rowid that has no declared name, if that matters.
	rowID *Column
	// unlinked are its foreign keys that have no link yet, and consulted the tables in which its triggers look.
	unlinked  []*schema.ForeignKey
	consulted []*Table
}

// Link is a foreign key, declared or assumed. A soft one is declared badly or broken today, so a relaxed state may break it.
type Link struct {
	Child, Parent *Table
	From, To      []*Column
	// Declared is nil for a link that only the statements suggest.
	Declared *schema.ForeignKey
	Soft     bool
}

func (k *Link) ties(child, parent *Column) bool {
	return slices.Contains(k.From, child) && slices.Contains(k.To, parent)
}

// IsRequired reports whether every child needs a parent.
func (k *Link) IsRequired() bool {
	return !slices.ContainsFunc(k.From, func(c *Column) bool { return c.Nullable })
}

func newTable(declared *schema.Table, role Role) *Table {
	return &Table{Declared: declared, Name: declared.Name, Role: role, columns: map[*schema.Column]*Column{}}
}

// add brings a table into play.
func (m *Model) add(declared *schema.Table) *Table {
	if known := m.tables[declared]; known != nil {
		return known
	}
	t := newTable(declared, Stored)
	t.CheckSQL, t.Formulas = syntax.Constraints(declared)
	t.CheckSQL = slices.Clip(t.CheckSQL)
	m.tables[declared] = t
	m.Tables = append(m.Tables, t)
	return t
}

// IsStored is false for a table of parameters.
func (t *Table) IsStored() bool { return t.Role == Stored }

// Column returns nil for a column that is not in play.
func (t *Table) Column(declared *schema.Column) *Column { return t.columns[declared] }

// add brings a column into play. It returns nil for one that takes no value of its own.
func (t *Table) add(declared *schema.Column) *Column {
	if known := t.columns[declared]; known != nil || declared.Generated || declared.Hidden {
		return known
	}
	c := NewColumn(t, declared)
	c.Slot = len(t.Columns)
	t.Columns = append(t.Columns, c)
	t.columns[declared] = c
	return c
}

// addAll returns nil if one of the columns takes no value of its own.
func (t *Table) addAll(declared []*schema.Column) []*Column {
	var columns []*Column
	for _, c := range declared {
		columns = append(columns, t.add(c))
	}
	if slices.Contains(columns, nil) {
		return nil
	}
	return columns
}

// addRowID lets states choose the rowids of a table, and so leave gaps among them. It returns nil if it has none.
func (t *Table) addRowID() *Column {
	name := t.Declared.RowIDName()
	if t.Declared.NamesRowID(rowIDName) {
		name = rowIDName
	}
	if t.rowID == nil && name != "" {
		t.rowID = t.add(&schema.Column{Table: t.Declared, Name: name, Type: "INTEGER", Affinity: schema.Integer, NotNull: true})
		t.rowID.InKey = true
		t.Keys = append(t.Keys, []*Column{t.rowID})
	}
	return t.rowID
}

// Mentioned returns the table's columns whose names occur in a piece of SQL.
func (t *Table) Mentioned(sql string) []*schema.Column {
	names, _ := syntax.Words(sql)
	var columns []*schema.Column
	for _, name := range lists.Distinct(names) {
		if c := t.Declared.Column(name); c != nil {
			columns = append(columns, c)
		}
	}
	slices.SortFunc(columns, func(a, b *schema.Column) int { return a.Index - b.Index })
	return columns
}

// inputsOf returns the columns from which a column's value comes: itself, or those behind its formula.
func (t *Table) inputsOf(c *schema.Column) []*schema.Column {
	inputs := []*schema.Column{c}
	for i := 0; i < len(inputs); i++ {
		switch {
		case inputs[i].Generated:
			inputs = lists.Add(inputs, t.Mentioned(t.Formulas[inputs[i]])...)
		case inputs[i].Hidden:
			inputs = lists.Add(inputs, t.Declared.Columns...)
		}
	}
	return slices.DeleteFunc(inputs, func(input *schema.Column) bool { return input.Generated || input.Hidden })
}
