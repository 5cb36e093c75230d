// Package loss compares a state before and after a migration, and finds the rows, values and references that it loses.
//
// The trace says where each may have gone. Rows are paired with those that take their place, and a row
// or a value that is in none of its places is lost. A value that a step converts is lost only if
// a twin state, which differs in that one value, is migrated to the same rows: then nothing afterwards can tell what it was.
package loss

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Judge judges the runs of one migration. It remembers which conversions it has tried.
type Judge struct {
	trace  *trace.Trace
	script migration.Script
	// tables are those that may lose something, and keys the references that point at them.
	tables []*trace.Table
	keys   []*schema.ForeignKey
	tried  map[*trace.Column]*conversion
}

// New returns a judge for some tables of the old schema. Assumed are references that the schema does not declare.
func New(t *trace.Trace, script migration.Script, tables []*schema.Table, assumed []*schema.ForeignKey) *Judge {
	j := &Judge{trace: t, script: script, tried: map[*trace.Column]*conversion{}}
	for _, table := range tables {
		j.tables, assumed = append(j.tables, t.Table(table)), append(assumed, table.ForeignKeys...)
	}
	j.keys = slices.DeleteFunc(assumed, func(key *schema.ForeignKey) bool {
		return !key.Sound || !slices.Contains(tables, key.Child) || !slices.Contains(tables, key.Parent)
	})
	return j
}

// Run is one run of the migration that finished.
type Run struct {
	Before, After State
	Events
	// Twin, which is nil for the user's rows, reports whether the state is still valid with another value in one
	// of its rows, and is then migrated to the same rows.
	Twin func(c *schema.Column, row []value.Value, other value.Value) (bool, error)
	// Only, if not nil, is the one harm that is looked for, with no regard to cost.
	Only *harm.Harm
}

// comparison is the judging of one run.
type comparison struct {
	*Judge
	Run
	pairings map[*trace.Table]*pairing
	// explained holds the references whose change, if any, is accounted for.
	explained map[cell]bool
	indexes   map[indexKey]map[value.Row][]int
	findings  []harm.Finding
	// twins holds the other value for each that is lost because it has one.
	twins map[cell]value.Value
	err   error
}

// cell is a value of the old state, by its row's position.
type cell struct {
	column *schema.Column
	row    int
}

// Findings lists the harms of a run.
func (j *Judge) Findings(run Run) ([]harm.Finding, error) {
	c := &comparison{
		Judge: j, Run: run, pairings: map[*trace.Table]*pairing{}, explained: map[cell]bool{},
		indexes: map[indexKey]map[value.Row][]int{}, twins: map[cell]value.Value{},
	}
	for _, key := range j.keys {
		c.references(key)
	}
	for _, t := range j.tables {
		if run.Only == nil || run.Only.Table == t.Old.Name {
			c.rows(t)
		}
	}
	return c.findings, c.err
}

// report counts one more row for a harm. The first gives the details, and is asked for its Intact.
func (c *comparison) report(found harm.Finding, intact func() string) {
	i := slices.IndexFunc(c.findings, func(f harm.Finding) bool { return f.Harm == found.Harm })
	if i < 0 {
		i, c.findings = len(c.findings), append(c.findings, found)
		if c.Twin != nil {
			c.findings[i].Intact = intact()
		}
	}
	c.findings[i].Rows++
}

// firstWrite returns the first step that deleted or updated rows of a table or its copies and passes a test, or trace.Never.
func (c *comparison) firstWrite(t *trace.Table, deletes bool, test func(step int) bool) int {
	for _, w := range c.Writes {
		if w.Deletes == deletes && slices.Contains(t.Names, w.Table) && test(w.Step) {
			return w.Step
		}
	}
	return trace.Never
}

// copyStep returns the step that copies a table's rows, to its successor if any does, or else the one that drops it.
func copyStep(t *trace.Table) int {
	step := t.Dropped
	for _, c := range t.Copies {
		if c.Step != trace.Never && (c.Into == t.New || step == t.Dropped) {
			step = c.Step
		}
	}
	return step
}
