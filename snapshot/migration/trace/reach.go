package trace

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Reach is the part of a schema that bears on a migration. It errs on the side of too much.
// Each list is in the order of the schema, and part of the next.
type Reach struct {
	// Changed are the tables whose rows it may change, or leave without a parent: by its own steps, by foreign keys or by triggers.
	Changed []*schema.Table
	// Used are those whose rows may decide what it does.
	Used []*schema.Table
	// Needed are all the tables and views that it takes to give those valid rows, and to run it.
	Needed []*schema.Table
	// Assumptions are those that speak of the needed tables.
	Assumptions []assume.Assumption
}

type reacher struct {
	schema *schema.Schema
	// owners finds the table of an index or a trigger by its folded name.
	owners map[string]*schema.Table
	// fullText holds the folded names of the full-text tables, old and new.
	fullText map[string]bool
	// emptied are the changed tables whose rows may go, or get other keys.
	changed, emptied, used, needed map[*schema.Table]bool
}

// ReachOf reads a migration's text. The assumptions must resolve in the schema.
func ReachOf(s *schema.Schema, script migration.Script, assumptions []assume.Assumption) Reach {
	set := func() map[*schema.Table]bool { return map[*schema.Table]bool{} }
	r := reacher{schema: s, owners: map[string]*schema.Table{}, changed: set(), emptied: set(), used: set(), needed: set()}
	for _, sql := range s.Definitions[len(s.Tables):] {
		change := syntax.ChangeOf(sql)
		r.owners[schema.Fold(change.Name)] = s.Table(change.Table)
	}
	r.fullText = fullTextTables(s, script)
	var triggers []string
	writes := false
	for _, step := range script.Steps {
		r.needAll(step.SQL)
		change := syntax.ChangeOf(step.SQL)
		if change.Kind == syntax.CreateTrigger {
			triggers = append(triggers, step.SQL)
		}
		writes = r.step(step.SQL, change) || writes
	}
	for i := 0; i < len(triggers) && writes; i++ {
		r.fire(triggers[i])
	}
	for _, t := range s.Tables {
		if r.changed[s.Table(syntax.ModuleOf(t).Options["content"])] {
			r.use(t)
		}
	}
	r.useSources()
	kept := r.assume(assumptions)
	in := func(set map[*schema.Table]bool) []*schema.Table {
		return slices.DeleteFunc(slices.Clone(s.Tables), func(t *schema.Table) bool { return !set[t] })
	}
	return Reach{Changed: in(r.changed), Used: in(r.used), Needed: in(r.needed), Assumptions: kept}
}

func fullTextTables(s *schema.Schema, script migration.Script) map[string]bool {
	names := map[string]bool{}
	for _, t := range s.Tables {
		names[schema.Fold(t.Name)] = syntax.ModuleOf(t).IsFullText()
	}
	for _, step := range script.Steps {
		if syntax.ParseModule(step.SQL).IsFullText() {
			names[schema.Fold(syntax.ChangeOf(step.SQL).Table)] = true
		}
	}
	return names
}

// step notes what one statement can do to rows, and reports whether it may fire a trigger.
func (r reacher) step(sql string, change syntax.SchemaChange) bool {
	t := r.schema.Table(change.Table)
	switch change.Kind {
	case syntax.NoChange:
		return r.write(sql)
	case syntax.CreateTable:
		r.useAll(change.Select)
		r.use(r.schema.Table(syntax.ParseModule(sql).Options["content"]))
	case syntax.DropTable, syntax.RenameTable:
		r.empty(t)
		return true
	case syntax.DropColumn, syntax.RenameColumn:
		r.change(t)
	case syntax.AddColumn, syntax.AddConstraint:
		r.use(t)
	case syntax.CreateIndex:
		computed := slices.ContainsFunc(change.Terms, func(term string) bool { return len(syntax.Code(term)) > 1 })
		if change.Unique || computed || change.Condition != "" {
			r.use(t)
		}
	case syntax.CreateTrigger:
		// It may keep up a full-text index, which then has to hold the rows that are there.
		d, _ := syntax.Define(sql)
		if slices.ContainsFunc(d.Writes, func(w syntax.TriggerWrite) bool { return r.fullText[w.Table] }) {
			r.use(t)
		}
	}
	return false
}

// useSources brings in the tables whose triggers fill a full-text index that is changed.
func (r reacher) useSources() {
	fills := func(w syntax.TriggerWrite) bool { return r.fullText[w.Table] && r.changed[r.schema.Table(w.Table)] }
	for _, t := range r.schema.Tables {
		if slices.ContainsFunc(syntax.Triggers(t), func(trigger syntax.Trigger) bool {
			return slices.ContainsFunc(trigger.Uses.Writes, fills)
		}) {
			r.use(t)
		}
	}
}

func (r reacher) write(sql string) bool {
	q, err := syntax.Parse(sql, r.schema)
	if err != nil {
		words, _ := syntax.Words(sql)
		if len(words) > 0 && slices.Contains([]string{"insert", "replace", "update", "delete", "with"}, words[0]) {
			r.eachNamed(sql, r.empty)
		}
		return true
	}
	for _, block := range q.Blocks {
		for _, s := range block.From {
			r.use(s.Table)
		}
	}
	for _, w := range q.Writes {
		t, assigned := w.Target.Table, slices.Clone(w.Set)
		for _, upsert := range w.Upserts {
			assigned = append(assigned, upsert.Set...)
		}
		rekeys := slices.ContainsFunc(assigned, func(a *syntax.Assignment) bool { return isReferenced(a.Column) })
		if r.change(t); t != nil && (rekeys || w.Kind == syntax.DeleteRows ||
			w.Conflict == "REPLACE" || strings.Contains(schema.Fold(t.SQL), "replace")) {
			r.empty(t)
		}
	}
	return len(q.Writes) > 0
}

func isReferenced(c *schema.Column) bool {
	return c != nil && slices.ContainsFunc(c.Table.Children, func(key *schema.ForeignKey) bool {
		return slices.Contains(key.ParentColumns, c)
	})
}

func (r reacher) empty(t *schema.Table) {
	if t == nil || r.emptied[t] {
		return
	}
	r.emptied[t] = true
	r.change(t)
	for _, key := range t.Children {
		if key.OnDelete == "CASCADE" || key.OnUpdate == "CASCADE" && slices.ContainsFunc(key.Columns, isReferenced) {
			r.empty(key.Child)
		}
		r.change(key.Child)
	}
}

func (r reacher) change(t *schema.Table) {
	if t == nil || r.changed[t] {
		return
	}
	r.changed[t] = true
	r.use(t)
	for _, trigger := range t.Triggers {
		r.fire(trigger)
	}
}

func (r reacher) fire(trigger string) {
	d, _ := syntax.Define(trigger)
	for _, w := range d.Writes {
		if r.change(r.schema.Table(w.Table)); w.Verb == "delete" || w.Resolves {
			r.empty(r.schema.Table(w.Table))
		}
	}
}

func (r reacher) use(t *schema.Table) {
	if t == nil || r.used[t] {
		return
	}
	r.used[t] = true
	if r.need(t); t.View {
		r.useAll(t.SQL)
	}
}

func (r reacher) useAll(sql string) { r.eachNamed(sql, r.use) }

func (r reacher) need(t *schema.Table) {
	if t == nil || r.needed[t] {
		return
	}
	r.needed[t] = true
	for _, key := range t.ForeignKeys {
		r.need(key.Parent)
	}
	for _, trigger := range t.Triggers {
		r.needAll(trigger)
	}
	if r.need(r.schema.Table(syntax.ModuleOf(t).Options["content"])); t.View {
		r.needAll(t.SQL)
	}
}

// needAll brings in every table that some SQL names, and the tables of the indexes and triggers that it names.
func (r reacher) needAll(sql string) {
	r.eachNamed(sql, r.need)
	names, _ := syntax.Words(sql)
	for _, name := range names {
		r.need(r.owners[name])
	}
}

// eachNamed also looks at literals, since SQLite takes a string for a name where it needs one.
func (r reacher) eachNamed(sql string, visit func(*schema.Table)) {
	names, literals := syntax.Words(sql)
	for _, v := range literals {
		names = append(names, v.String())
	}
	for _, name := range names {
		if t := r.schema.Table(name); t != nil {
			visit(t)
		}
	}
}

// assume returns the assumptions that speak of a needed table, and brings in the other tables that they speak of.
func (r reacher) assume(assumptions []assume.Assumption) (kept []assume.Assumption) {
	text := func(a assume.Assumption) string {
		return schema.Quote(a.Table) + " " + schema.Quote(a.Parent) + " " + a.SQL
	}
	for before := -1; before != len(r.needed); {
		before, kept = len(r.needed), nil
		for _, a := range assumptions {
			applies := false
			r.eachNamed(text(a), func(t *schema.Table) { applies = applies || r.needed[t] })
			if !applies {
				continue
			}
			kept = append(kept, a)
			r.needAll(text(a))
			if r.emptied[r.schema.Table(a.Parent)] {
				r.change(r.schema.Table(a.Table))
			}
		}
	}
	return kept
}
