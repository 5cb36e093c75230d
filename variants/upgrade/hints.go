package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// maxStepHints bounds the steps of a migration that one search is aimed at.
const maxStepHints = 8

// hints writes the conditions in the migration, and in the new definitions of a statement's tables, for the old schema.
// The generator knows only the old definitions, and would not think of the values at which the new ones part from them.
func (c *Candidate) hints(now *Usage) (hints []string) {
	u := c.Upgrade
	for _, step := range u.dataSteps {
		if c.Computed && len(hints) < maxStepHints && slices.ContainsFunc(syntax.TableNames(step), c.flowsIntoComputed) {
			hints = append(hints, step)
		}
	}
	for _, t := range now.tables {
		old := u.tables[t]
		if old == nil {
			continue
		}
		for _, query := range conditionQueries(old, t, now.changes(t)) {
			hints = appendNew(hints, u.guide(query))
		}
	}
	return hints
}

// flowsIntoComputed reports whether the named old table has a say in a table of the candidate's that the migration computes.
func (c *Candidate) flowsIntoComputed(name string) bool {
	old := c.Before.Schema.Table(name)
	return old != nil && slices.ContainsFunc(c.newTables, func(t *schema.Table) bool {
		return c.computes(t) && (c.tables[t] == old || c.tables[t] == nil)
	})
}

// conditionQueries returns queries on the new schema for the definitions that only the new table has.
func conditionQueries(old, t *schema.Table, written bool) (queries []string) {
	name := schema.Quote(t.Name)
	checks, generated := syntax.Constraints(t)
	for _, c := range t.Columns {
		if c.Generated && !strings.Contains(old.SQL, generated[c]) {
			queries = append(queries, fmt.Sprintf("SELECT %s FROM %s", generated[c], name))
		}
	}
	if !written {
		return queries
	}
	for _, index := range t.PartialKeys {
		if d, _ := syntax.Define(index); d.Where != "" && !slices.Contains(old.PartialKeys, index) {
			checks = append(checks, d.Where)
		}
	}
	for _, check := range checks {
		if !strings.Contains(old.SQL, check) {
			queries = append(queries, fmt.Sprintf("SELECT 1 FROM %s WHERE %s", name, check))
		}
	}
	if slices.Equal(old.Triggers, t.Triggers) {
		return queries
	}
	rows := fmt.Sprintf("%s AS new, %[1]s AS old", name)
	for _, trigger := range syntax.Triggers(t) {
		for _, condition := range append([]string{trigger.When}, trigger.Refusals...) {
			queries = append(queries, fmt.Sprintf("SELECT 1 FROM %s WHERE %s", rows, condition))
		}
		for _, step := range trigger.Steps {
			for _, query := range stepQueries(step) {
				queries = append(queries, fmt.Sprintf("SELECT 1 FROM %s WHERE EXISTS (%s)", rows, query))
			}
		}
	}
	return queries
}

// stepQueries returns what a statement of a trigger computes and which rows it looks for.
func stepQueries(step string) (queries []string) {
	q, err := syntax.Parse(step, nil)
	if err != nil {
		return nil
	}
	for _, w := range q.Writes {
		if w.Input != nil {
			queries = append(queries, q.Text(w.Input.Span))
			continue
		}
		results, condition := []string{"1"}, "1"
		for _, a := range w.Set {
			results = append(results, q.Text(a.Expr.Outer))
		}
		if where := w.Block().Where; where != nil {
			condition = q.Text(where.Outer)
		}
		queries = append(queries,
			fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(results, ", "), schema.Quote(w.Target.TableName), condition))
	}
	return queries
}
