package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// pair is two queries and the setting in which they are compared.
type pair struct {
	search.Setting
	reference, candidate string
	// task is the id of an attempt's task. Only an attempt has a cache, of the reference's results on its cases.
	task  string
	cache *resultCache
	// arguments are values for the parameters, for the cases that have none of their own.
	arguments []value.Parameters
	// today, if not nil, is the reference's result on the snapshot.
	today *value.Result
}

// tried is the comparison on one case. It keeps shapes only, as results may be large and are private.
type tried struct {
	Check
	of         variants.Case
	difference judge.Difference
	open       bool
	possible   bool
	// refused is set if a constraint refuses the candidate.
	refused bool
	steps   int64
	// arguments are the values that the parameters had.
	arguments value.Parameters
	// environment holds the parts that were not as usual.
	environment value.Environment
}

const snapshotID = "snapshot"

func snapshotCase(reference value.Summary) variants.Case {
	return variants.Case{ID: snapshotID, Name: "today's data", Base: operation.Snapshot, Reference: reference}
}

// standIns returns, for each case, the first case with the same outcome: itself, unless
// it is one of several that change nothing that either query reads.
func (p pair) standIns(ctx context.Context, cases []variants.Case) ([]int, error) {
	own := make([]int, len(cases))
	for i := range own {
		own[i] = i
	}
	if len(cases) < 2 || p.Rules.Writes {
		return own, nil
	}
	return search.OnSnapshot(ctx, p.Setting, func(j *judge.Judge) ([]int, error) {
		candidate, candidateErr := j.Statement(p.candidate)
		reference, referenceErr := j.Statement(p.reference)
		if err := cmp.Or(candidateErr, referenceErr); err != nil {
			return own, sandbox.UnlessFailure(err) // Each case reports why.
		}
		firstUnread, isRead := -1, map[string]bool{}
		for i, c := range cases {
			if c.Base != operation.Snapshot || c.Parameters != nil {
				continue
			}
			tables := fmt.Sprintf("%q", c.Changed)
			if _, known := isRead[tables]; !known {
				isRead[tables] = candidate.Stmt.DependsOn(c.Changed) || reference.Stmt.DependsOn(c.Changed)
			}
			switch {
			case isRead[tables]:
			case firstUnread < 0:
				firstUnread = i
			default:
				own[i] = firstUnread
			}
		}
		return own, nil
	})
}

// tryAll compares the queries on every case, on all cores.
func (p pair) tryAll(ctx context.Context, cases []variants.Case) ([]tried, error) {
	standIns, err := p.standIns(ctx, cases)
	if err != nil {
		return nil, err
	}
	onSnapshot := 0
	for i, c := range cases {
		if c.Base == operation.Snapshot && standIns[i] == i {
			onSnapshot++
		}
	}
	results := make([]tried, len(cases))
	var done atomic.Int64
	var exhausted atomic.Bool
	var indexed atomic.Pointer[sandbox.Image]
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range cases {
		workers.Go(func() (err error) {
			if standIns[i] == i {
				results[i], err = p.withShortTimeout(exhausted.Load(), len(cases)).tryIndexed(ctx, c, &indexed)
				exhausted.CompareAndSwap(false, results[i].exhausted())
			}
			if i == 0 && results[0].Status == Match && onSnapshot >= casesPerCoreToIndex*runtime.GOMAXPROCS(0) {
				indexed.Store(p.withGroupIndex(ctx, results[0].steps))
			}
			verb.Progress(ctx, "cases", int(done.Add(1)), len(cases))
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	for i, c := range cases {
		results[i] = results[standIns[i]]
		results[i].of = c
		results[i].CaseID, results[i].Name = c.ID, c.Name
	}
	return results, nil
}

func (t tried) exhausted() bool {
	return t.Reason == sandbox.ExecutionLimit || t.Reason == sandbox.OutputLimit || t.Reason == sandbox.RowLimit
}

// withShortTimeout shortens the time budget once a case has run out of its own. The verdict can then no
// longer be a pass; the other cases are still worth a look, but not as long again each.
func (p pair) withShortTimeout(exhausted bool, cases int) pair {
	const fewest, shortest = 10, 50 * time.Millisecond
	if whole := cmp.Or(p.DB.Limits.Time, sandbox.DefaultLimits().Time); exhausted {
		p.TimeLimit = min(whole, max(shortest, whole/time.Duration(max(fewest, 4*cases)))).Round(time.Millisecond)
	}
	return p
}

func (p pair) unfinished(c variants.Case, failure *sandbox.Failure) tried {
	check := Check{CaseID: c.ID, Name: c.Name, Status: Unfinished, Reason: failure.Reason, Message: failure.Message}
	check.Hint = remedyFor(failure.Reason, p.task != "")
	if failure.Compile {
		check.Hint = p.DB.Hint(failure)
	}
	return tried{of: c, Check: check}
}

// try compares the statements on one case, with each set of values for the parameters that it lacks.
func (p pair) try(ctx context.Context, c variants.Case) (tried, error) {
	sets, err := p.argumentsFor(ctx, c)
	if err != nil {
		return tried{}, err
	}
	setting := p.Setting
	setting.Rules.Pinned = c.Environment.Or(p.Rules.Pinned)
	t, err := search.OnCase(ctx, setting, c.Base, search.Trial{Operations: c.Operations}, func(j *judge.Judge) (tried, error) {
		var shown tried // The run that shows most stands for the case.
		err := search.InEachEnvironment(setting, j, []string{p.reference, p.candidate}, func(e value.Environment) (bool, error) {
			for _, set := range sets {
				next, err := p.tryOnce(j, c, set, e)
				if err != nil {
					return false, err
				}
				if shown.Status == "" || next.weight() > shown.weight() {
					shown = next
				}
				if shown.Status == Different || shown.exhausted() {
					return false, nil
				}
			}
			return true, nil
		})
		shown.steps = j.Steps()
		return shown, err
	})
	if failure := sandbox.AsFailure(err); failure != nil {
		return p.unfinished(c, failure), nil
	}
	if refusal, ok := errors.AsType[*verb.Error](err); ok {
		return p.unfinished(c, &sandbox.Failure{Reason: sandbox.QueryFailed, Message: "the case could not be applied: " + refusal.Message}), nil
	}
	return t, err
}

// tryOnce compares the statements on the judge's state, with some arguments. The environment holds the parts that are not the case's.
func (p pair) tryOnce(j *judge.Judge, c variants.Case, arguments value.Parameters, e value.Environment) (tried, error) {
	var known judge.Known
	isUsual := e == value.Environment{}
	isCached := isUsual && p.cache != nil && !c.Generated && len(arguments) == 0 && !p.Rules.Writes
	switch {
	case isCached:
		known = judge.Known{Summary: c.Reference, Result: p.cache.get(p.task + c.ID)}
	case isUsual && c.ID == snapshotID:
		known = judge.Known{Summary: c.Reference, Result: p.today}
	case isUsual:
		known = judge.Known{Summary: c.Reference}
	}
	j.Begin(arguments)
	ruling, err := j.CompareKnowing(p.reference, p.candidate, known)
	if err != nil {
		return tried{}, err
	}
	if isCached && ruling.Reference != nil {
		p.cache.put(p.task+c.ID, ruling.Reference)
	}
	t := p.shapeOf(c, ruling)
	// Invented values that the reference itself rejects are no input of the application, here as in the search.
	if t.Reason == sandbox.QueryFailed && len(arguments) > len(c.Parameters) && raises(j, p.reference) {
		t.Check = Check{CaseID: c.ID, Name: c.Name, Status: Match}
		t.Message = p.Roles.Reference() + " raises an error with the values that were invented, so nothing was compared here"
	}
	return t.in(arguments, e.Or(c.Environment)), nil
}

// raises reports whether a statement compiles, and raises an error on the judge's trial.
func raises(j *judge.Judge, sql string) bool {
	statement, err := j.Statement(sql)
	if err != nil {
		return false
	}
	_, err = statement.Observe()
	failure := sandbox.AsFailure(err)
	return failure != nil && failure.Reason == sandbox.QueryFailed
}

// argumentsFor returns the sets of values with which to run a case. There is at least one.
func (p pair) argumentsFor(ctx context.Context, c variants.Case) ([]value.Parameters, error) {
	if c.Parameters == nil && p.arguments != nil {
		return p.arguments, nil
	}
	return search.Arguments(ctx, p.Setting, c.Parameters, p.reference, p.candidate)
}

// in notes what a case was run with. An unusual environment is named unless the two match there.
func (t tried) in(arguments value.Parameters, e value.Environment) tried {
	t.arguments, t.environment = arguments, e
	if words := e.Words(); words != "" && t.Status != Match {
		t.Message = strings.TrimSuffix("with "+words+": "+t.Message, ": ")
	}
	return t
}

// weight ranks the runs of one case by how much they show.
func (t tried) weight() int {
	switch {
	case t.Status == Different:
		return 4
	case t.Status == Unfinished:
		return 3
	case t.acted():
		return 2
	case t.ReferenceRows != nil:
		return 1
	}
	return 0
}

// acted reports whether the reference returned or changed a row.
func (t tried) acted() bool {
	return *cmp.Or(t.ReferenceRows, new(0))+*cmp.Or(t.ReferenceChanges, new(0)) > 0
}

func (p pair) shapeOf(c variants.Case, ruling judge.Ruling) tried {
	rules := ruling.Equality
	t := tried{of: c, Check: Check{CaseID: c.ID, Name: c.Name, Status: Match}, open: ruling.Open, possible: ruling.Possible}
	switch ruling.Outcome {
	case judge.Unfinished:
		t = p.unfinished(c, ruling.Failure)
	case judge.Different:
		t.Status, t.difference = Different, rules.Describe(ruling.Reference, ruling.Candidate)
		t.refused = ruling.Candidate.Effect != nil && ruling.Candidate.Effect.Refusal != ""
		t.Columns = brief(rules.DifferingColumns(ruling.Reference, ruling.Candidate))
		if ruling.Possible {
			t.Message = possibleNote(p.Roles)
		}
	}
	t.ReferenceRows, t.ReferenceChanges = countsOf(ruling.Reference)
	t.CandidateRows, t.CandidateChanges = countsOf(ruling.Candidate)
	return t
}

// countsOf counts the rows that a statement returned and, if it is a write, those that it changed. Result may be nil.
func countsOf(result *value.Result) (rows, changes *int) {
	if result != nil && result.Effect != nil {
		changes = new(result.Effect.Changes())
	}
	if result != nil {
		rows = new(len(result.Rows))
	}
	return rows, changes
}

// brief bounds a list of column names, which can be whole expressions.
func brief(names []string) []string {
	const most, longest = 12, 80
	names = slices.Clone(names[:min(len(names), most)])
	for i, name := range names {
		names[i] = verb.Clip(name, longest)
	}
	return names
}
