package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/object"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// failureOf names the harm of a step that SQLite refused.
func (p *plan) failureOf(o outcome) harm.Harm {
	stop := o.stop
	message := stop.Failure.Message
	h := harm.Harm{Cause: harm.Refused, Step: min(stop.Step, len(p.script.Steps)-1), Other: strings.Join(strings.Fields(message), " ")}
	// What a message quotes of a value differs from state to state.
	if start, _, quotes := strings.Cut(message, ": '"); quotes && !stop.Failure.Constraint {
		h.Other = start
	}
	sql := p.script.Steps[h.Step].SQL
	change := syntax.ChangeOf(sql)
	h.Table = change.Table
	if q, err := syntax.Parse(sql, nil); err == nil && len(q.Writes) > 0 {
		h.Table = q.Writes[0].Target.TableName
	}
	h.Table = p.oldName(h.Table)
	switch {
	case isKeyFailure(stop) && p.isCommit(stop.Step):
		h.Cause, h.Other = harm.KeyRefused, message+" at the commit"
		h.Table, h.Step = p.blameForCommit(o)
	case isKeyFailure(stop):
		h.Cause = harm.KeyRefused
	case change.Kind == syntax.AddColumn && strings.HasPrefix(message, "Cannot add"):
		h.Cause, h.Part = harm.NoDefault, change.Name
	}
	if h.Cause == harm.KeyRefused && h.Step != trace.Never && syntax.ChangeOf(p.script.Steps[h.Step].SQL).Kind == syntax.DropTable {
		h.Cause = harm.DropRefused
	}
	return h
}

// isCommit reports whether a step is a COMMIT, the migration's own or that of its tool.
func (p *plan) isCommit(step int) bool {
	return step == len(p.script.Steps) || p.verbOf(step) == "commit" || p.verbOf(step) == "end"
}

// blameForCommit finds the table and the step for which a deferred key refuses the commit. Where no row is left without
// its parent, a parent was dropped: SQLite goes on counting its children, although another table has taken its place.
func (p *plan) blameForCommit(o outcome) (table string, step int) {
	for _, t := range p.children {
		if parents := slices.Sorted(maps.Keys(o.orphans[t])); len(parents) > 0 {
			return object.NameOf(p.trace, t), p.judge.StepOfDangling(t, parents[0])
		}
	}
	for _, t := range p.trace.Tables {
		if t.Dropped != trace.Never && len(t.Old.Children) > 0 {
			return t.Old.Name, t.Dropped
		}
	}
	return "", trace.Never
}

func isKeyFailure(stop *migration.Error) bool {
	return strings.HasPrefix(stop.Failure.Message, "FOREIGN KEY constraint failed")
}

// oldName returns the name of the old table that a table stands in for at some step, or else the name itself.
func (p *plan) oldName(name string) string {
	if t := p.setting.DB.Schema.Table(name); t != nil {
		return t.Name
	}
	for _, t := range p.trace.Tables {
		if t.InPlace && schema.Fold(t.New.Name) == schema.Fold(name) {
			return t.Old.Name
		}
		if !t.InPlace && slices.Contains(t.Names, schema.Fold(name)) {
			return t.Old.Name
		}
	}
	return name
}
