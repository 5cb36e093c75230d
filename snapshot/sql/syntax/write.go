package syntax

import "github.com/counterfactual-agent/cf/snapshot/sql/schema"

// WriteKind is what a write does to its target.
type WriteKind int

// The kinds. REPLACE is an InsertRows whose Conflict is REPLACE.
const (
	InsertRows WriteKind = iota
	UpdateRows
	DeleteRows
)

// Write is an INSERT, an UPDATE or a DELETE. Its span includes a leading WITH.
type Write struct {
	Span
	Kind WriteKind
	// Select stands for the SELECT that finds the write's rows, and holds the leading WITH. Its one
	// block has the target and then the FROM clause as sources, the WHERE clause, and the assigned
	// values and then RETURNING as results. That of an INSERT has only the target and RETURNING.
	Select *Select
	Target *Source
	// Verb holds the keywords before INTO, FROM or the table, such as INSERT OR IGNORE or REPLACE.
	Verb Span
	// Conflict is "", ROLLBACK, ABORT, FAIL, IGNORE or REPLACE.
	Conflict string
	// Set holds the assignments of an UPDATE.
	Set []*Assignment

	// Inserted has an entry for each column that an INSERT fills, listed or not, with the value
	// that the first block or row of Input gives it.
	Inserted []*Assignment
	// Input is the SELECT or VALUES list of an INSERT. It is nil for DEFAULT VALUES.
	Input   *Select
	Upserts []*Upsert

	// Returning is the RETURNING clause as written. ReturningSpan starts at the keyword, and is
	// empty, at the end of the write, if there is none.
	Returning     []*Result
	ReturningSpan Span

	values map[string]*Expr
}

// Assignment gives one column a value. Its span is `column = value` in a SET clause, the column's
// name in an INSERT's list, and empty where an INSERT has no list.
type Assignment struct {
	Span
	Name string
	// Column is nil if the schema does not have it.
	Column *schema.Column
	// Expr may be nil in an INSERT. In (a, b) = (SELECT ...) both have the one subquery.
	Expr *Expr
}

// Upsert is one ON CONFLICT clause.
type Upsert struct {
	Span
	// Key is the conflict target, if one is named, and KeyWhere picks a partial index.
	Key      []*Expr
	KeyWhere *Expr
	// Action runs from DO to the end of the clause.
	Action Span
	// Set is empty for DO NOTHING.
	Set []*Assignment
	// Select stands for the SELECT that finds the conflicting row. Its block has a source of its own
	// for the target, which implies key = excluded.key; the WHERE of DO UPDATE; and the assigned
	// values as results. A column of excluded has no Source, and the inserted value as its Target.
	Select *Select
}

// IsExcluded reports whether e is a column of the row that an upsert failed to insert.
func (e *Expr) IsExcluded() bool {
	return e.Kind == Column && e.Source == nil && schema.Fold(e.Qualifier) == "excluded"
}

// Block returns the block that finds the write's rows.
func (w *Write) Block() *Block { return w.Select.Blocks[0] }

// ValueOf returns the value that an INSERT gives a column in its first row, or nil.
func (w *Write) ValueOf(column string) *Expr { return w.values[schema.Fold(column)] }
