package migrate

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/aim"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/loss"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/object"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/search"
)

// plan is what is known of a migration before it runs on any row. Its tables are those of the narrowed schema.
type plan struct {
	ctx     context.Context
	setting search.Setting
	script  migration.Script
	// modes are the ways in which it may be run, and distinct those of them that do not do just what an earlier one does.
	modes, distinct []migration.Mode
	trace           *trace.Trace
	rules           []assume.Rule
	judge           *loss.Judge
	// breaches are the ways for old rows to break the new constraints.
	breaches []aim.Breach

	// used are the old tables that need rows, and changed those that may lose some. Results are the new ones that may hold those.
	used, changed, results []*schema.Table
	// children are the new tables whose foreign keys are checked, and watches the full-text indexes that are.
	children []*schema.Table
	watches  []object.Watch
}

// follow traces the migration on the narrowed schema, and works out what to look at after each run.
func (p *plan) follow(reach trace.Reach, mode migration.Mode) (err error) {
	before := p.setting.DB.Schema
	if p.trace, err = trace.Follow(p.ctx, p.setting.DB, p.script, mode); err != nil {
		return err
	}
	if p.rules, err = assume.Resolve(before, p.setting.Rules.Assumptions); err != nil {
		return err
	}
	own := func(tables []*schema.Table) (narrowed []*schema.Table) {
		for _, t := range tables {
			if t = before.Table(t.Name); !t.View && len(t.Columns) > 0 {
				narrowed = append(narrowed, t)
			}
		}
		return narrowed
	}
	p.used, p.changed = own(reach.Used), own(reach.Changed)
	p.watches = object.Watches(before, p.trace, p.script, p.changed)
	p.changed = slices.DeleteFunc(p.changed, p.holdsNoRowsOfItsOwn)
	for _, result := range p.trace.Results {
		t := result.Table
		succeeds := func(old *schema.Table) bool { return p.trace.Table(old).New == t }
		_, isIndex := object.IndexOf(p.trace.After.Schema, t)
		made := result.Created != trace.Never
		if !isIndex && len(t.Columns) > 0 && (made && result.Filled || slices.ContainsFunc(p.changed, succeeds)) {
			p.results = append(p.results, t)
		}
		if (len(t.ForeignKeys) > 0 || t.Mismatched) && (result.Filled || slices.ContainsFunc(p.used, succeeds)) {
			p.children = append(p.children, t)
		}
	}
	var assumed []*schema.ForeignKey
	for _, rule := range p.rules {
		if rule.Key != nil {
			assumed = append(assumed, rule.Key)
		}
	}
	p.judge = loss.New(p.trace, p.script, p.changed, assumed)
	return nil
}

// holdsNoRowsOfItsOwn is true of a full-text table that mirrors another, or that the migration fills anew from another.
func (p *plan) holdsNoRowsOfItsOwn(t *schema.Table) bool {
	if !syntax.ModuleOf(t).IsFullText() {
		return false
	}
	_, isIndex := object.IndexOf(p.setting.DB.Schema, t)
	_, hasContentElsewhere := syntax.ModuleOf(t).Options["content"]
	now := p.trace.Table(t).New
	if isIndex || hasContentElsewhere || now == nil {
		return isIndex || hasContentElsewhere
	}
	_, isIndex = object.IndexOf(p.trace.After.Schema, now)
	copied := slices.ContainsFunc(p.trace.Table(t).Copies, func(c trace.Copy) bool { return c.Into == now && c.Step != trace.Never })
	return isIndex || p.trace.Result(now).Filled && !copied
}
