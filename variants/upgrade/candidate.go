package upgrade

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Candidate is the new version of a statement, to be compared with the old across an upgrade.
type Candidate struct {
	*Upgrade
	// SQL is what runs on the new schema.
	SQL string
	// Guide stands for it in a search: it is the same statement, as far as the old schema can express that.
	// It decides which states are tried, and never what the candidate does. It differs from the old statement's text.
	Guide string
	// Unguided is set if the statement could not be expressed, so that the guide is only the old one.
	Unguided bool
	// Hints are queries on the old schema that hold the conditions of changed checks, indexes and triggers.
	Hints []string
	// Survival holds what the old rows must keep if the migration is to take them. Without it most trials could be refused.
	Survival []assume.Assumption
	// Computed is set if each trial has to run the migration, which is slow.
	Computed bool
	// KeysOff is set if the statement fills a required reference that is new, and no parent could be invented for it.
	KeysOff bool

	oldTables, newTables []*schema.Table
	// oldWritten are the tables that the old statement can change.
	oldWritten []*schema.Table
	// parents holds the INSERTs of stand-ins for new references to point at.
	parents []string
}

// Unaffected returns SQL that does on the old schema just what a statement does after the migration.
// It returns "" if the upgrade reaches the statement by more than the definition of a view.
func (u *Upgrade) Unaffected(ctx context.Context, now *Usage, reach Reach) string {
	if len(reach.Redefined) > 0 || reach.Reshaped || reach.States || reach.Views && now.IsWrite() {
		return ""
	}
	sql := now.SQL
	if reach.Views {
		q, err := syntax.Parse(sql, u.After.Schema)
		if err != nil {
			return ""
		}
		sql = q.Inlined().SQL
	}
	before, err := Compile(ctx, u.Before, sql)
	if err != nil || !before.sameReads(now) || reach.Views && len(before.Views()) > 0 {
		return ""
	}
	return sql
}

// guideEnd tells a guide from an old statement of the same text.
const guideEnd = "\n-- after the migration"

// Candidate prepares the comparison of two versions of a statement, each compiled on its own schema.
// The error is a *sandbox.Failure if the state that the new one needs cannot be carried over.
func (u *Upgrade) Candidate(ctx context.Context, old, now *Usage) (*Candidate, error) {
	c := &Candidate{Upgrade: u, SQL: now.SQL}
	c.chooseTables(old, now)
	for _, t := range now.named {
		if content, given := syntax.ModuleOf(t).Options["content"]; given && content == "" && !now.changes(t) {
			return nil, &sandbox.Failure{
				Reason: sandbox.Unsupported, Message: "the full-text table " + t.Name + " keeps no content that could be migrated",
			}
		}
	}
	if err := c.chooseParents(ctx, old, now); err != nil {
		return nil, err
	}
	c.oldWritten = slices.DeleteFunc(slices.Clone(old.tables), func(t *schema.Table) bool { return !old.changes(t) })
	for _, t := range c.oldTables {
		c.Survival = append(c.Survival, u.survival(t)...)
	}
	c.Guide = u.guide(now.SQL)
	if !u.compilesBefore(ctx, c.Guide) {
		c.Guide, c.Unguided = old.SQL, true
	}
	c.Guide += guideEnd
	for _, hint := range c.hints(now) {
		if u.compilesBefore(ctx, hint) {
			c.Hints = append(c.Hints, hint)
		}
	}
	return c, ctx.Err()
}

func (u *Upgrade) compilesBefore(ctx context.Context, sql string) bool {
	_, err := Compile(ctx, u.Before, sql)
	return err == nil
}
