package object

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Watch is an index of the new schema that has to work afterwards, if its predecessor did.
type Watch struct {
	Index
	// Old has no Table if the index is new.
	Old Index
	// Whole is set if it is meant to hold every row of its source.
	Whole bool
	// Rewired is the step that makes it or one of its triggers, or trace.Never.
	Rewired int
	created int
}

// Watches lists the indexes that a migration makes or gives a trigger, and those whose sources it may change.
func Watches(before *schema.Schema, t *trace.Trace, script migration.Script, changed []*schema.Table) (watches []Watch) {
	for _, result := range t.Results {
		x, ok := IndexOf(t.After.Schema, result.Table)
		if !ok || len(x.Table.Columns) == 0 {
			continue
		}
		w := Watch{Index: x, Rewired: max(result.Created, lastTriggerFor(x.Table, script)), created: result.Created}
		if old := predecessor(t, x.Table); old != nil {
			w.Old, _ = IndexOf(before, old)
		}
		// One that is filled under a condition holds some rows by design.
		w.Whole = !result.Filtered && (x.fed || x.external)
		if w.Rewired != trace.Never || slices.Contains(changed, w.Old.Table) || slices.Contains(changed, w.Old.Source) {
			watches = append(watches, w)
		}
	}
	return watches
}

func lastTriggerFor(index *schema.Table, script migration.Script) int {
	for i, step := range slices.Backward(script.Steps) {
		d, _ := syntax.Define(step.SQL)
		if d.Kind == "trigger" && slices.ContainsFunc(d.Writes, func(w syntax.TriggerWrite) bool {
			return w.Table == schema.Fold(index.Name)
		}) {
			return i
		}
	}
	return trace.Never
}

// Stale is the harm of an index that does not match its source.
func (w *Watch) Stale() harm.Finding {
	h := harm.Harm{Cause: harm.IndexStale, Table: w.Table.Name, Other: w.Source.Name, Step: w.created}
	return harm.Finding{Harm: h, Probes: w.checks(), Intact: w.Intact()}
}

// NotKeptUp is the harm of an index that a later write spoils.
func (w *Watch) NotKeptUp(verb string) harm.Finding {
	f := harm.Finding{
		Harm: harm.Harm{Cause: harm.IndexNotKeptUp, Table: w.Table.Name, Part: verb, Other: w.Source.Name, Step: w.Rewired}, Intact: w.Intact(),
	}
	writes := w.laterWrites()
	for writes[len(writes)-1].verb != verb {
		writes = writes[:len(writes)-1]
	}
	for _, write := range writes {
		f.Probes = slices.Concat(f.Probes, []string{write.sql}, w.checks())
	}
	return f
}

// fullText finds the indexes that are dropped, and those that rest on rowids which a rebuild gives out anew.
func (a *audit) fullText() {
	for _, t := range a.Tables {
		x, ok := IndexOf(a.before.Schema, t.Old)
		if !ok {
			continue
		}
		source := a.Table(x.Source)
		switch {
		case source == nil || source.New == nil:
		case t.New == nil && !a.isIndexed(source.New):
			a.report(harm.Harm{Cause: harm.IndexDropped, Table: t.Old.Name, Step: t.Dropped, Stated: true}, exists(t.Old.Name))
		case t.InPlace && x.external && !a.Result(t.New).Filled && source.Rebuilt && x.Source.RowID == nil && a.renumbers(x, source):
			a.report(harm.Harm{Cause: harm.IndexRenumbered, Table: t.Old.Name, Other: x.Source.Name, Step: source.Dropped}, "")
		}
	}
}

func (a *audit) isIndexed(source *schema.Table) bool {
	return slices.ContainsFunc(a.Results, func(r *trace.Result) bool {
		x, ok := IndexOf(a.After.Schema, r.Table)
		return ok && x.Source == source && r.Created != trace.Never
	})
}

// renumbers reports whether an index goes by a bare rowid that no copy names. Rows that were ever deleted leave gaps, which the copy closes.
func (a *audit) renumbers(x Index, source *trace.Table) bool {
	if key := syntax.ModuleOf(x.Table).Options["content_rowid"]; key != "" && x.Source.Column(key) != nil {
		return false
	}
	return !slices.ContainsFunc(source.Copies, func(c trace.Copy) bool {
		names, _ := syntax.Words(a.script.Steps[max(0, c.Step)].SQL)
		return c.Into == source.New && slices.ContainsFunc(names, schema.IsRowIDName)
	})
}
