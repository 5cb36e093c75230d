// Package trace follows tables, columns and rows through a migration: renames, rebuilds, and moves to
// another table or column.
//
// [Follow] runs the migration on the empty database and reads each step as it passes. It keeps a model of
// the tables that exist at that moment, in which each knows the old tables and columns that it was filled from.
// The result says where to look for a row or a value afterwards. Only running the migration on a state
// says whether it is there.
package trace

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Never stands for a step that there is not. Steps are given by their position in the script.
const Never = -1

// Trace is what a migration does to a schema.
type Trace struct {
	// After is the empty database once it is migrated.
	After *snapshot.Database
	// Tables has an entry for each table of the old schema, and Results for each of the new one. Views have none.
	Tables  []*Table
	Results []*Result
	// Restated holds each data step that reads old rows, as a statement on the old schema.
	// It guides the choice of rows, and need not be exact.
	Restated []string
	// Picks describe the rows that data steps single out.
	Picks []Pick

	// Quoted lists the names in double quotes that a step copies from a table, and that match no column.
	Quoted []Quoted

	tables map[*schema.Table]*Table
}

// Pick is a query, on the old schema, for the rows that a step deletes or overwrites under a condition, or leaves out of a copy.
type Pick struct {
	Step int
	SQL  string
}

// Quoted is a name that SQLite reads as text.
type Quoted struct {
	Step int
	Text string
}

// Table is what becomes of a table.
type Table struct {
	// New is the table that takes its place, or nil.
	Old, New *schema.Table
	// InPlace is set if New is the same table, perhaps renamed, and Rebuilt if it is another that was made to replace it.
	InPlace, Rebuilt bool
	// Columns has an entry for each of Old's.
	Columns []*Column
	// Copies lists where its rows are afterwards, in its own table too.
	Copies []Copy
	// Dropped is the step that drops it, and Deletes are those that delete from it or from a copy.
	Dropped int
	Deletes []int
	// Names holds the folded names under which it, or a copy of it, exists at some step.
	Names []string
}

// Copy says that rows of an old table are in a new one.
type Copy struct {
	Into *schema.Table
	// Step is the last that copies them, or Never if they stay where they are.
	Step int
	// Skips is set if a step may leave out rows without saying so: by a conflict clause, or an inner join.
	// Filters is set if one has a WHERE clause.
	Skips, Filters bool
	// Pairs lists the columns whose values arrive as they were.
	Pairs []Pair
}

// Pair is an old column and a new one.
type Pair struct{ Old, New *schema.Column }

// Column is what becomes of a column.
type Column struct {
	// New is the column that takes its place, or nil.
	Old, New *schema.Column
	// Homes are the new columns whose values may come from it, New included if it does.
	Homes []Home
	// Consulted is set if a step computes with it or chooses by it, so that the outcome may hold its values in another form.
	Consulted bool
	// Dropped is the step that drops it with DROP COLUMN.
	Dropped int
	// Updates are the steps that assign to it, or to a copy of it.
	Updates []Update
}

// Leaves reports whether its values go elsewhere, and no column takes its place.
func (c *Column) Leaves() bool { return c.New == nil && len(c.Homes) > 0 }

// Home is a new column that an old one flows into.
type Home struct {
	Column *schema.Column
	// Step is the last that moves or converts the values, or Never.
	Step int
	// Verbatim is set if no step computes on the way, and Positional if one matched columns by their places alone.
	Verbatim, Positional bool
}

// Update is a step that assigns to a column.
type Update struct {
	Step int
	// Clears is set if its expression names NULL, so that it means to empty some values.
	Clears bool
}

// Result is a table of the new schema.
type Result struct {
	Table *schema.Table
	// Created is the step that makes it, and FromSelect is set if that is a CREATE TABLE AS.
	Created    int
	FromSelect bool
	// Written is the last step that gives its rows values: one that makes it, adds a column, inserts or updates.
	Written int
	// Filled is set if a step inserts into it, and Filtered if one that does has a condition.
	Filled, Filtered bool
	// Rows is a table or a subquery on the old schema that has about its rows, or "" if it has no old ones.
	Rows string
	// Content is what the table holds for certain.
	Content Content
}

// Table returns what becomes of a table of the old schema, or nil for a view.
func (t *Trace) Table(old *schema.Table) *Table { return t.tables[old] }

// Column returns what becomes of a column of a table of the old schema.
func (t *Trace) Column(old *schema.Column) *Column { return t.tables[old.Table].Columns[old.Index] }

// Result describes a table of the new schema, or is nil for a view.
func (t *Trace) Result(table *schema.Table) *Result {
	for _, r := range t.Results {
		if r.Table == table {
			return r
		}
	}
	return nil
}

// Follow traces a migration. If that does not run on the empty database, the error is a *migration.Error.
func Follow(ctx context.Context, db *snapshot.Database, script migration.Script, mode migration.Mode) (*Trace, error) {
	empty, err := db.Empty(ctx)
	if err != nil {
		return nil, err
	}
	m := newModel(db.Schema)
	migrated, err := sandbox.Run(ctx, empty, sandbox.Options{Limits: db.Limits, Synthetic: true},
		func(conn *sandbox.Conn) (*sandbox.Image, error) {
			err := script.Run(conn, mode, func(next int) error {
				if next == 0 {
					return nil
				}
				return m.take(conn, next-1, script.Steps[next-1].SQL)
			})
			return conn.Image(), err
		})
	if err != nil {
		return nil, err
	}
	if m.After, err = db.Next(ctx, migrated); err != nil {
		return nil, err
	}
	m.conclude()
	return m.Trace, nil
}
