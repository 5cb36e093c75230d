package audit

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/today"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// One statement may take only a part of the steps that are left, so that the others still get their turn.
const probeShare, readingShare = 0.3, 0.4

// draftRun is what the draft did on today's data with one set of values for its parameters.
type draftRun struct {
	parameters value.Parameters
	result     *value.Result
}

// testToday compares each reading with the draft on today's data, those with a witness first.
func (a *audit) testToday(ctx context.Context) error {
	if !a.HasRows {
		return nil
	}
	if err := a.testFit(ctx); err != nil || len(a.bets) == 0 {
		return err
	}
	witnessed := those(a.bets, func(b *Bet) bool { return b.Found != nil })
	// A rule about one table is far cheaper than the draft, and says something even if that never finishes.
	for _, b := range witnessed {
		if rule := b.Reading.Assumption; rule != nil && rule.Kind != assume.NoRows {
			if err := a.check(ctx, b); err != nil {
				return err
			}
		}
	}
	runs, err := a.runDraft(ctx)
	bets := slices.Concat(witnessed, those(a.bets, func(b *Bet) bool { return b.Found == nil }))
	for i := 0; i < len(bets) && runs != nil && err == nil; i++ {
		verb.Progress(ctx, "today's data", i, len(bets))
		err = a.test(ctx, bets[i], runs)
	}
	return err
}

// testFit warns where today's values do not fit the draft, or leave it with no rows.
func (a *audit) testFit(ctx context.Context) error {
	steps := int64(probeShare * float64(a.steps))
	fit, _, err := onToday(ctx, a, probeShare, func(conn *sandbox.Conn) (today.Fit, error) {
		return today.On(conn, steps).Fit(a.draft.Query), nil
	})
	a.Warnings = append(a.Warnings, fit.AllWarnings()...)
	return err
}

// runDraft returns nil if the draft does not finish.
func (a *audit) runDraft(ctx context.Context) ([]draftRun, error) {
	statements := []string{a.draft.SQL}
	for _, b := range a.bets {
		statements = append(statements, b.SQL)
	}
	arguments, err := search.Arguments(ctx, a.setting, nil, statements...)
	if a.Failure = sandbox.AsFailure(err); err != nil {
		return nil, sandbox.UnlessFailure(err)
	}
	runs := make([]draftRun, len(arguments))
	for i, parameters := range arguments {
		result, failure, err := onToday(ctx, a, readingShare, func(conn *sandbox.Conn) (*value.Result, error) {
			draft, err := a.judgeOn(conn, parameters).Statement(a.draft.SQL)
			if err != nil {
				return nil, err
			}
			return draft.Observe()
		})
		if a.Failure = failure; failure != nil || err != nil {
			return nil, err
		}
		runs[i], a.acts = draftRun{parameters, result}, a.acts || result.Acts()
	}
	return runs, nil
}

func (a *audit) test(ctx context.Context, b *Bet, runs []draftRun) error {
	for _, run := range runs {
		differs, failure, err := onToday(ctx, a, readingShare, func(conn *sandbox.Conn) (bool, error) {
			ruling, err := a.judgeOn(conn, run.parameters).CompareKnowing(a.draft.SQL, b.SQL, judge.Known{Result: run.result})
			if ruling.Failure != nil {
				return false, ruling.Failure
			}
			return ruling.Outcome == judge.Different, err
		})
		if failure != nil || err != nil {
			return err
		}
		if b.Triggered = differs; differs {
			break
		}
	}
	b.Untested = false
	if b.Found == nil && !b.Triggered {
		return nil
	}
	return a.check(ctx, b)
}

// check finds out, once, whether today's data breaks the assumption of a bet.
func (a *audit) check(ctx context.Context, b *Bet) (err error) {
	if b.Reading.Assumption != nil && !b.checked {
		b.Broken, b.checked, err = a.breaks(ctx, *b.Reading.Assumption)
	}
	return err
}

// breaks reports whether today's data breaks an assumption, and whether that could be found out.
func (a *audit) breaks(ctx context.Context, assumption assume.Assumption) (broken, known bool, err error) {
	rules, err := assume.Resolve(a.setting.DB.Schema, []assume.Assumption{assumption})
	if err != nil {
		return false, false, err
	}
	holds, failure, err := onToday(ctx, a, readingShare, func(conn *sandbox.Conn) (bool, error) { return rules[0].Holds(conn, "") })
	known = failure == nil && err == nil
	return known && !holds, known, err
}

func (a *audit) judgeOn(conn *sandbox.Conn, parameters value.Parameters) *judge.Judge {
	j := judge.New(conn, a.setting.DB.Schema, a.setting.Rules)
	j.Begin(parameters)
	return j
}

// onToday runs work on today's data with a share of the steps that are left, and charges what it took.
// A statement that does not finish is a failure and no error.
func onToday[T any](ctx context.Context, a *audit, share float64, work func(*sandbox.Conn) (T, error)) (T, *sandbox.Failure, error) {
	type outcome struct {
		value T
		steps int64
		err   error
	}
	allowed := max(int64(share*float64(a.steps)), 1)
	if own := a.setting.DB.Limits.Steps; own > 0 {
		allowed = min(allowed, own)
	}
	o, err := search.Enter(ctx, a.setting, operation.Snapshot, nil, nil, func(conn *sandbox.Conn, _ operation.Effect) (o outcome, _ error) {
		conn.LimitSteps(allowed)
		o.value, o.err = work(conn)
		o.steps = conn.Steps()
		return o, nil
	})
	if a.steps -= o.steps; err == nil {
		err = o.err
	}
	failure := sandbox.AsFailure(err)
	if failure != nil && failure.Reason == sandbox.ExecutionLimit {
		a.CutShort = true
	}
	return o.value, failure, sandbox.UnlessFailure(err)
}
