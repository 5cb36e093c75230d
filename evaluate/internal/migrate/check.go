// Package migrate finds the rows that a migration fails on or loses.
//
// [Check] traces the migration on the empty schema, which shows the objects that it loses and says where
// rows and values go. It narrows the schema to the tables within reach, and has the search invent states of
// those, aimed at the steps and the new constraints. Each state is migrated on a private copy, in every way
// that the tool may run it, and compared with what it becomes. Last, the same is done to today's rows.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/aim"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/object"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Invalid is the code of a migration that does not even run on the empty database.
const Invalid = "invalid_migration"

// Options say how a migration is run. What is nil is tried both ways.
type Options struct {
	Transaction, ForeignKeys *bool
	// Effort multiplies the number of states.
	Effort float64
}

// The search draws baseStates and statesPerAim for each aim, or fewStates if no row can matter but by being there.
// A long migration gets fewer, so that about mostSteps are run in all, but never under leastPerAim.
// No effort is so low that it gets less than the few.
const (
	fewStates, baseStates, statesPerAim = 24, 110, 20
	mostSteps, leastPerAim              = 20_000, 10
)

// Check judges a migration of the setting's database.
func Check(ctx context.Context, setting search.Setting, script migration.Script, options Options) (Report, error) {
	var report Report
	err := check(ctx, setting, script, options, &report)
	if stop, stopped := errors.AsType[*migration.Error](err); stopped && (stop.Raised() || stop.Failure.Reason == sandbox.QueryNotAllowed) {
		return report, verb.Errorf(Invalid, "%v", stop).WithHint(cmp.Or(setting.DB.Hint(stop.Failure),
			"It does not run even on an empty database. Check that database_path is the schema before this migration."))
	}
	if failure := sandbox.AsFailure(err); failure != nil {
		report.Doubt, err = &sandbox.Failure{Reason: failure.Reason, Message: err.Error()}, nil
	}
	slices.SortStableFunc(report.Harms, func(a, b Harm) int {
		return cmp.Or(compareFlags(a.Stated, b.Stated), a.Line-b.Line)
	})
	return report, err
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func check(ctx context.Context, setting search.Setting, script migration.Script, options Options, report *Report) error {
	whole := setting.DB
	script.Steps = judged(whole, script.Steps)
	reach := trace.ReachOf(whole.Schema, script, setting.Rules.Assumptions)
	narrow, err := whole.Narrow(ctx, reach.Needed)
	if err != nil {
		return err
	}
	setting.DB, setting.Rules.Assumptions = narrow, reach.Assumptions
	p := &plan{ctx: ctx, setting: setting, script: script}
	traced, err := p.chooseModes(whole, options, &report.Notes)
	if err != nil {
		return err
	}
	report.Modes = p.modes
	wholeTrace, err := trace.Follow(ctx, whole, script, traced)
	if err != nil {
		return err
	}
	if report.Doubt = doubtOfSteps(script.Steps); report.Doubt != nil {
		return nil
	}
	for _, quoted := range wholeTrace.Quoted {
		report.Warn("double_quoted_string",
			"at line %d, %.80q matches no column, so SQLite stores it as text, or refuses it where it is built to be strict",
			script.Steps[quoted.Step].Line, quoted.Text)
	}
	objects, err := object.Findings(ctx, whole, script, wholeTrace, &report.Notes)
	if err != nil {
		return err
	}
	for _, f := range objects {
		report.Harms = append(report.Harms, p.describe(f))
	}
	if err := p.follow(reach, traced); err != nil {
		return err
	}
	p.warnOfIdlePragma(&report.Notes)
	found, err := p.search(options.Effort, report)
	if err != nil {
		return err
	}
	return p.tryToday(whole, found, report)
}

// search adds the harms that invented states show to the report, and returns the place of each there.
func (p *plan) search(effort float64, report *Report) (map[harm.Harm]int, error) {
	p.trace.Restated = append(p.trace.Restated, aim.Computed(p.trace, p.script)...)
	p.breaches = aim.Breaches(p.trace)
	whole := slices.Clone(p.changed)
	for _, w := range p.watches {
		source := p.setting.DB.Schema.Table(object.NameOf(p.trace, w.Source))
		if slices.Contains(p.used, source) && !slices.Contains(whole, source) {
			whole = append(whole, source)
		}
	}
	collisions, err := aim.Collisions(p.ctx, p.setting, p.trace)
	if err != nil {
		return nil, err
	}
	aims := append(aim.Statements(p.setting.DB.Schema, p.trace, p.used, whole, p.breaches), collisions...)
	least := fewStates + 2*len(aims)
	states := least
	if len(whole)+len(p.trace.Restated)+len(p.breaches) > 0 {
		affordable := mostSteps / (len(p.script.Steps) * len(p.distinct))
		states = max(fewStates+leastPerAim*len(aims), min(affordable, baseStates+statesPerAim*len(aims)))
	}
	inspector := &inspector{plan: p, shownIn: map[harm.Harm]migration.Mode{}, samples: map[harm.Harm][]*sandbox.Image{}}
	needs := aim.Needs(p.trace, len(p.changed) > 0, p.breaches)
	states = max(least, int(effort*float64(states)))
	sought, err := search.Seek(p.ctx, p.setting, search.Plan{Aims: aims, Needs: queriesOf(needs), States: states}, inspector)
	if err != nil {
		return nil, err
	}
	report.Trials, report.Doubt = sought.Trials, cmp.Or(inspector.unfinished, sought.Failure, p.doubtOfNeed(needs, sought.Unmet))
	found := map[harm.Harm]int{}
	for _, example := range sought.Examples {
		h, err := p.explain(example, inspector.samples[example.Fault])
		if err != nil {
			return nil, err
		}
		found[example.Fault], report.Harms = len(report.Harms), append(report.Harms, h)
	}
	return found, nil
}
