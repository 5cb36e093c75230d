// Package upgrade is the step from one schema of a database to the next, as two versions of a statement see it.
//
// States are invented on the old schema. The old statement runs on a state, and the new one on that
// state after the migration. Two queries agree if old(state) matches new(migrate(state)). Two writes
// agree if migrate(old(state)) matches new(migrate(state)) on what the old schema could hold.
//
// An [Upgrade] knows where each new table and column comes from. Most are plain copies, so a trial's
// rows are copied to a second connection. The migration itself is run only for what it computes.
package upgrade

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Upgrade relates two schemas. It never changes, and may be shared.
type Upgrade struct {
	Before, After *snapshot.Database

	// script has no steps where the schemas were matched by name.
	script migration.Script
	// dataSteps holds the script's steps that read old rows, as statements on the old schema.
	dataSteps []string
	// tables and columns pair the old with the new, and have an entry for both.
	tables  map[*schema.Table]*schema.Table
	columns map[*schema.Column]*schema.Column
	// computedRows marks the new tables whose rows are not one for each old row.
	computedRows map[*schema.Table]bool
	// computed gives the new columns that the migration calculates the old ones that it uses.
	computed map[*schema.Column][]*schema.Column
	// rewritten marks the new columns that were there before, and whose values the migration overwrites.
	rewritten map[*schema.Column]bool
	// fills holds SQL for the values that an added column may have in the old rows. The first is the one that it has.
	fills map[*schema.Column][]string
	// invented marks the added columns whose value in the old rows neither the schema nor the migration gives.
	invented map[*schema.Column]bool
}

// New relates two schemas through the migrations between them. If there are none, or they do not
// lead from one to the other, tables and columns are matched by name and place.
func New(ctx context.Context, before, after *snapshot.Database, scripts []migration.Script) (*Upgrade, error) {
	u := &Upgrade{
		Before: before, After: after,
		tables: map[*schema.Table]*schema.Table{}, columns: map[*schema.Column]*schema.Column{},
		computedRows: map[*schema.Table]bool{}, computed: map[*schema.Column][]*schema.Column{},
		fills: map[*schema.Column][]string{}, invented: map[*schema.Column]bool{},
		rewritten: map[*schema.Column]bool{},
	}
	steps := migration.Script{File: "the migrations"}
	for _, script := range scripts {
		steps.Steps = append(steps.Steps, script.Steps...)
	}
	followed, err := u.matchByTrace(ctx, steps)
	if err != nil {
		return nil, err
	}
	if followed {
		u.script = steps
	} else {
		u.matchByName()
	}
	return u, u.chooseFills(ctx)
}

// Table returns what an old table became, or what a new one was. It is nil if there is none.
func (u *Upgrade) Table(t *schema.Table) *schema.Table { return u.tables[t] }

// Column returns what an old column became, or what a new one was. It is nil if there is none.
func (u *Upgrade) Column(c *schema.Column) *schema.Column { return u.columns[c] }

// Origin returns the old column whose data a new one holds: itself, or a dropped one that it was computed from.
// It is nil for a column that the old schema could not hold.
func (u *Upgrade) Origin(c *schema.Column) *schema.Column {
	if old := u.columns[c]; old != nil {
		return old
	}
	i := slices.IndexFunc(u.computed[c], func(input *schema.Column) bool { return u.columns[input] == nil })
	if i < 0 {
		return nil
	}
	return u.computed[c][i]
}

// IsComputed reports whether the migration calculates the values of a new column.
func (u *Upgrade) IsComputed(c *schema.Column) bool {
	_, computed := u.computed[c]
	return computed
}

// computes reports whether only the migration can tell what a new table holds.
func (u *Upgrade) computes(t *schema.Table) bool {
	return u.computedRows[t] || slices.ContainsFunc(t.Columns, u.IsComputed)
}

// storedTables leaves out the views.
func storedTables(s *schema.Schema) []*schema.Table {
	return slices.DeleteFunc(slices.Clone(s.Tables), func(t *schema.Table) bool { return t.View })
}

// storedColumns lists those that an INSERT can fill.
func storedColumns(t *schema.Table) []*schema.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *schema.Column) bool { return c.Generated || c.Hidden })
}

func sameName(a, b string) bool { return schema.Fold(a) == schema.Fold(b) }

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
