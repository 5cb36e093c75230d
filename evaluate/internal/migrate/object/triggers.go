package object

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// triggers finds those of a table or a view that its successor lacks, by name and by job. Dropped is the step that drops it.
func (a *audit) triggers(t, successor *schema.Table, dropped int) {
	for _, old := range syntax.Triggers(t) {
		name := old.Uses.Name
		if slices.ContainsFunc(syntax.Triggers(successor), func(now syntax.Trigger) bool { return a.succeeds(old, now) }) {
			continue
		}
		h := harm.Harm{Cause: harm.TriggerLost, Table: t.Name, Part: name, Step: dropped}
		if step := a.stepThat(syntax.DropTrigger, name); step != trace.Never {
			h.Cause, h.Step, h.Stated = harm.TriggerDropped, step, true
		}
		if !a.feedsOnlyWhatIsGone(old) {
			a.report(h, exists(name))
		}
	}
}

// succeeds reports whether a trigger has an old one's name, or is made by the migration to do the same kind of job.
func (a *audit) succeeds(old, now syntax.Trigger) bool {
	if schema.Fold(old.Uses.Name) == schema.Fold(now.Uses.Name) {
		return true
	}
	if old.Event != now.Event || a.stepThat(syntax.CreateTrigger, now.Uses.Name) == trace.Never || a.existed(now.Uses.Name) {
		return false
	}
	return old.Uses.Raises && now.Uses.Raises || slices.ContainsFunc(old.Uses.Writes, func(w syntax.TriggerWrite) bool {
		target := a.Table(a.before.Schema.Table(w.Table))
		return slices.ContainsFunc(now.Uses.Writes, func(other syntax.TriggerWrite) bool {
			return other.Table == w.Table || target != nil && target.New != nil && other.Table == schema.Fold(target.New.Name)
		})
	})
}

func (a *audit) existed(trigger string) bool {
	return slices.ContainsFunc(a.Tables, func(t *trace.Table) bool {
		return slices.ContainsFunc(syntax.Triggers(t.Old), func(old syntax.Trigger) bool {
			return schema.Fold(old.Uses.Name) == schema.Fold(trigger)
		})
	})
}

// feedsOnlyWhatIsGone reports whether a trigger has no job left: all that it wrote to is dropped, which is a harm of its own.
func (a *audit) feedsOnlyWhatIsGone(old syntax.Trigger) bool {
	return !old.Uses.Raises && len(old.Uses.Writes) > 0 && !slices.ContainsFunc(old.Uses.Writes, func(w syntax.TriggerWrite) bool {
		target := a.Table(a.before.Schema.Table(w.Table))
		if target == nil || target.New == nil {
			return false
		}
		return len(w.Set) == 0 || slices.ContainsFunc(w.Set, func(name string) bool {
			c := target.Old.Column(name)
			return c == nil || a.Column(c).New != nil
		})
	})
}

// use is a way to use a table or a view.
type use struct{ table, verb string }

// uses finds the views and triggers that no longer compile. SQLite looks into them only when they are used.
func (a *audit) uses(ctx context.Context) error {
	broken, order, err := brokenUses(ctx, a.After)
	if err != nil || len(broken) == 0 {
		return err
	}
	already, _, err := brokenUses(ctx, a.before)
	for _, u := range order {
		t := a.After.Schema.Table(u.table)
		name := NameOf(a.Trace, t)
		if already[use{name, u.verb}] != "" {
			continue
		}
		if u.verb == "SELECT" {
			a.report(harm.Harm{Cause: harm.ViewBroken, Table: name, Other: broken[u], Step: a.stepAbout(t.SQL)},
				"(SELECT count(*) FROM "+syntax.Name(t.Name)+") >= 0")
		} else {
			f := harm.Finding{Harm: harm.Harm{
				Cause: harm.TriggerBroken, Table: name, Part: u.verb, Other: broken[u], Step: a.stepAbout(strings.Join(t.Triggers, ";")),
			}}
			if leftEmpty(a.After.Schema, t, u.verb) == nil {
				f.Probes = []string{"EXPLAIN QUERY PLAN " + statementFor(t, u.verb)}
			}
			a.findings = append(a.findings, f)
		}
	}
	return err
}

// brokenUses returns SQLite's error for each use that does not compile, and those uses in the order of the schema.
func brokenUses(ctx context.Context, db *snapshot.Database) (broken map[use]string, order []use, err error) {
	broken, err = sandbox.Run(ctx, db.Image, sandbox.Options{}, func(conn *sandbox.Conn) (map[use]string, error) {
		broken := map[use]string{}
		for _, t := range db.Schema.Tables {
			for _, verb := range verbsOf(t) {
				stmt, err := conn.Prepare(statementFor(t, verb))
				switch failure := sandbox.AsFailure(err); {
				case err == nil:
					stmt.Close()
					if c := leftEmpty(db.Schema, t, verb); c != nil {
						broken[use{t.Name, verb}] = "NOT NULL constraint failed: " + c.Table.Name + "." + c.Name
					}
				case failure == nil:
					return nil, err
				case failure.Reason == sandbox.QueryFailed && failure.Unknown.Kind != sandbox.FunctionName:
					broken[use{t.Name, verb}] = failure.Message
				}
			}
		}
		return broken, nil
	})
	for _, t := range db.Schema.Tables {
		for _, verb := range verbsOf(t) {
			if broken[use{t.Name, verb}] != "" {
				order = append(order, use{t.Name, verb})
			}
		}
	}
	return broken, order, err
}

// leftEmpty returns a required column that an INSERT in one of a table's triggers for a verb gives no value, or nil.
func leftEmpty(s *schema.Schema, t *schema.Table, verb string) *schema.Column {
	for _, trigger := range syntax.Triggers(t) {
		for i := 0; i < len(trigger.Steps) && trigger.Event == verb; i++ {
			q, err := syntax.Parse(trigger.Steps[i], s)
			if err != nil || len(q.Writes) == 0 {
				continue
			}
			w := q.Writes[0]
			if w.Kind != syntax.InsertRows || w.Conflict == "IGNORE" || w.Target.Table == nil {
				continue
			}
			for _, c := range w.Target.Table.Columns {
				required := c.NotNull && !c.PrimaryKey && !c.Generated && c.Default == ""
				if required && !slices.ContainsFunc(w.Inserted, func(a *syntax.Assignment) bool { return a.Column == c }) {
					return c
				}
			}
		}
	}
	return nil
}

func verbsOf(t *schema.Table) (verbs []string) {
	if t.View {
		verbs = append(verbs, "SELECT")
	}
	for _, trigger := range syntax.Triggers(t) {
		if !slices.Contains(verbs, trigger.Event) && len(t.Columns) > 0 {
			verbs = append(verbs, trigger.Event)
		}
	}
	return verbs
}

// statementFor returns a statement that brings in all of a table's triggers for a verb, or reads a view.
func statementFor(t *schema.Table, verb string) string {
	name := schema.Quote(t.Name)
	switch verb {
	case "INSERT":
		return "INSERT INTO " + name + " DEFAULT VALUES"
	case "DELETE":
		return "DELETE FROM " + name
	case "UPDATE":
		var set []string
		for _, c := range t.Columns {
			if !c.Generated && !c.Hidden {
				set = append(set, schema.Quote(c.Name)+" = NULL")
			}
		}
		return "UPDATE " + name + " SET " + strings.Join(set, ", ")
	}
	return "SELECT * FROM " + name
}
