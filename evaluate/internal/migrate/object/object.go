// Package object finds the triggers, views, constraints and full-text indexes that stop doing their job after a migration.
package object

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// audit is one comparison of two schemas.
type audit struct {
	*trace.Trace
	before  *snapshot.Database
	script  migration.Script
	changes []syntax.SchemaChange

	findings []harm.Finding
	notes    *verb.Notes
}

// Findings lists the harms that show in the schema alone. What is lost but does no harm goes into the notes.
func Findings(
	ctx context.Context, before *snapshot.Database, script migration.Script, t *trace.Trace, notes *verb.Notes,
) ([]harm.Finding, error) {
	a := &audit{Trace: t, before: before, script: script, notes: notes}
	for _, step := range script.Steps {
		a.changes = append(a.changes, syntax.ChangeOf(step.SQL))
	}
	oldIndexes, newIndexes := indexesOf(before.Schema), indexesOf(t.After.Schema)
	for _, table := range t.Tables {
		if table.New != nil {
			a.triggers(table.Old, table.New, table.Dropped)
			a.indexes(table, oldIndexes[table.Old], newIndexes[table.New])
			a.constraints(table)
			a.keys(table)
		}
	}
	for _, view := range before.Schema.Tables {
		if now := t.After.Schema.Table(view.Name); view.View && now != nil && now.View {
			a.triggers(view, now, a.stepAbout(schema.Quote(view.Name)))
		}
	}
	a.counters()
	a.foreignKeys()
	a.fullText()
	err := a.uses(ctx)
	return a.findings, err
}

func (a *audit) report(h harm.Harm, intact string) {
	a.findings = append(a.findings, harm.Finding{Harm: h, Intact: intact})
}

// stepThat returns the last step that does something to an object of a name, or trace.Never.
func (a *audit) stepThat(kind syntax.ChangeKind, name string) int {
	for i, change := range slices.Backward(a.changes) {
		if change.Kind == kind && schema.Fold(change.Name) == schema.Fold(name) {
			return i
		}
	}
	return trace.Never
}

// stepAbout returns the last step that drops or alters a table which some SQL names, or else the last that makes one.
func (a *audit) stepAbout(sql string) int {
	names, _ := syntax.Words(sql)
	step := trace.Never
	for i, change := range slices.Backward(a.changes) {
		if !slices.Contains(names, schema.Fold(change.Table)) && !slices.Contains(names, schema.Fold(change.NewName)) {
			continue
		}
		if change.Kind == syntax.DropTable || change.Kind == syntax.DropColumn || change.Kind == syntax.DropView {
			return i
		}
		step = max(step, i)
	}
	return step
}

func exists(name string) string {
	return "EXISTS (SELECT 1 FROM sqlite_schema WHERE name = " + value.Text(name).SQL() + ")"
}

// predecessor returns the old table whose place a new one takes, or nil.
func predecessor(t *trace.Trace, now *schema.Table) *schema.Table {
	if i := slices.IndexFunc(t.Tables, func(old *trace.Table) bool { return old.New == now }); i >= 0 {
		return t.Tables[i].Old
	}
	return nil
}

// NameOf returns the name by which a harm speaks of a new table: that of its predecessor, if it has one.
func NameOf(t *trace.Trace, now *schema.Table) string {
	if old := predecessor(t, now); old != nil {
		return old.Name
	}
	return now.Name
}
