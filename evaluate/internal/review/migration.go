package review

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// reportUnfilled finds an INSERT that a migration left behind. It still compiles, but can add no row.
func (j *job) reportUnfilled() {
	if j.oldDB.err != nil {
		return
	}
	if c := unfilled(j.After.SQL, j.Schema); c != nil && unfilled(j.Before.SQL, j.oldDB.Schema) == nil {
		j.reported = true
		j.stop(sandbox.QueryFailed, "the new schema needs a value for "+c.Table.Name+"."+c.Name+", which the statement does not give",
			"Add the column to the INSERT, or give it a default.")
	}
}

// unfilled returns a column that must have a value, has no default, and is left out by an INSERT.
func unfilled(sql string, s *schema.Schema) *schema.Column {
	q, err := syntax.Parse(sql, s)
	if err != nil {
		return nil
	}
	for _, w := range q.Writes {
		table := s.Table(w.Target.TableName)
		if w.Kind != syntax.InsertRows || table == nil {
			continue
		}
		for _, c := range table.Columns {
			given := slices.ContainsFunc(w.Inserted, func(a *syntax.Assignment) bool { return a.Column == c })
			if c.NotNull && c.Default == "" && !c.PrimaryKey && !c.Generated && !given {
				return c
			}
		}
	}
	return nil
}

// warnOfTriggers names what a review cannot see, since both versions of a write run on the new schema.
func warnOfTriggers(before, after *schema.Schema, notes *verb.Notes) {
	for _, old := range before.Tables {
		if now := after.Table(old.Name); now != nil && !slices.Equal(triggers(old), triggers(now)) {
			notes.Warn("trigger_changed", "the triggers of %s changed; writes are compared with the new ones, so read that change yourself", old.Name)
		}
	}
}

func triggers(t *schema.Table) (texts []string) {
	for _, sql := range t.Guards {
		if syntax.Code(sql)[1].Text == "trigger" {
			texts = append(texts, syntax.Normal(sql))
		}
	}
	slices.Sort(texts)
	return texts
}
