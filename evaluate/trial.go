package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	// cache, if not nil, holds the reference's results under scope and a case's id.
	cache *resultCache
	scope string
	// arguments are values for the parameters, for the cases that have none of their own.
	arguments []value.Parameters
	// today, if not nil, is the reference's result on the snapshot.
	today *sandbox.Result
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
}

const snapshotID = "snapshot"

func snapshotCase(reference sandbox.Summary) variants.Case {
	return variants.Case{ID: snapshotID, Name: "today's data", Base: operation.Snapshot, Reference: reference}
}

// unaffected marks the cases that change nothing that either query reads.
func (p pair) unaffected(ctx context.Context, cases []variants.Case) ([]bool, error) {
	if len(cases) < 2 || p.Rules.Writes {
		return nil, nil
	}
	return search.OnSnapshot(ctx, p.Setting, func(j *judge.Judge) ([]bool, error) {
		candidate, candidateErr := j.Statement(p.candidate)
		reference, referenceErr := j.Statement(p.reference)
		if err := cmp.Or(candidateErr, referenceErr); err != nil {
			return nil, unlessFailure(err) // Each case reports why.
		}
		marks, byTables := make([]bool, len(cases)), map[string]bool{}
		for i, c := range cases {
			if c.Base != operation.Snapshot || c.Parameters != nil {
				continue
			}
			key := fmt.Sprintf("%q", c.Changed)
			if _, known := byTables[key]; !known {
				byTables[key] = !candidate.Stmt.DependsOn(c.Changed) && !reference.Stmt.DependsOn(c.Changed)
			}
			marks[i] = byTables[key]
		}
		return marks, nil
	})
}

// tryAll compares the queries on every case, on all cores. Cases that neither query can tell
// from the snapshot share one run.
func (p pair) tryAll(ctx context.Context, cases []variants.Case) ([]tried, error) {
	unaffected, err := p.unaffected(ctx, cases)
	if err != nil {
		return nil, err
	}
	shared := slices.Index(unaffected, true)
	copies := func(i int) bool { return shared >= 0 && i > shared && unaffected[i] }
	results, errs := make([]tried, len(cases)), make([]error, len(cases))
	var next, done atomic.Int64
	var exhausted atomic.Bool
	var indexed atomic.Pointer[sandbox.Image]
	onSnapshot := 0
	for i, c := range cases {
		if c.Base == operation.Snapshot && !copies(i) {
			onSnapshot++
		}
	}
	var workers sync.WaitGroup
	for range min(len(cases), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(cases); i = int(next.Add(1)) - 1 {
				if !copies(i) {
					results[i], errs[i] = p.hurried(exhausted.Load(), len(cases)).tryIndexed(ctx, cases[i], &indexed)
					exhausted.CompareAndSwap(false, results[i].exhausted())
				}
				if i == 0 && results[0].Status == Match && onSnapshot >= casesPerCoreToIndex*runtime.GOMAXPROCS(0) {
					indexed.Store(p.withGroupIndex(ctx, results[0].steps))
				}
				verb.Progress(ctx, "cases", int(done.Add(1)), len(cases))
			}
		})
	}
	workers.Wait()
	for i, c := range cases {
		if errs[i] != nil {
			return nil, errs[i]
		}
		if copies(i) {
			results[i] = results[shared]
			results[i].of, results[i].CaseID, results[i].Name = c, c.ID, c.Name
		}
	}
	return results, nil
}

func (t tried) exhausted() bool {
	return t.Reason == sandbox.ExecutionLimit || t.Reason == sandbox.OutputLimit || t.Reason == sandbox.RowLimit
}

// hurried shortens the time budget once a case has run out of its own. The verdict can then no
// longer be a pass; the other cases are still worth a look, but not as long again each.
func (p pair) hurried(exhausted bool, cases int) pair {
	const fewest, shortest = 10, 50 * time.Millisecond
	if whole := cmp.Or(p.DB.Limits.Time, sandbox.DefaultLimits().Time); exhausted {
		p.TimeLimit = min(whole, max(shortest, whole/time.Duration(max(fewest, 4*cases)))).Round(time.Millisecond)
	}
	return p
}

func (p pair) unfinished(c variants.Case, failure *sandbox.Failure) tried {
	check := Check{CaseID: c.ID, Name: c.Name, Status: Unfinished, Reason: failure.Reason, Message: failure.Message}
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
	known := judge.Known{Summary: c.Reference}
	key, cached := p.scope+c.ID, p.cache != nil && !c.Generated && len(sets[0]) == 0 && !p.Rules.Writes
	if cached {
		known.Result = p.cache.get(key)
	} else if c.ID == snapshotID {
		known.Result = p.today
	}
	t, err := search.OnCase(ctx, p.Setting, c.Base, search.Trial{Operations: c.Operations}, func(j *judge.Judge) (t tried, _ error) {
		for i, set := range sets {
			j.Begin(set)
			ruling, err := j.CompareKnowing(p.reference, p.candidate, known)
			if err != nil {
				return t, err
			}
			if ruling.Reference != nil && cached {
				p.cache.put(key, ruling.Reference)
			}
			// The set that shows most stands for the case.
			if next := p.shapeOf(c, ruling, j.Rules); i == 0 || next.weight() > t.weight() {
				t = next
				t.arguments = set
			}
			if t.Status == Different || t.exhausted() {
				break
			}
		}
		t.steps = j.Steps()
		return t, nil
	})
	if failure := sandbox.AsFailure(err); failure != nil {
		return p.unfinished(c, failure), nil
	}
	if refusal, ok := errors.AsType[*verb.Error](err); ok {
		return p.unfinished(c, &sandbox.Failure{Reason: sandbox.QueryFailed, Message: "the case could not be applied: " + refusal.Message}), nil
	}
	return t, err
}

// argumentsFor returns the sets of values with which to run a case. There is at least one.
func (p pair) argumentsFor(ctx context.Context, c variants.Case) ([]value.Parameters, error) {
	if c.Parameters == nil && p.arguments != nil {
		return p.arguments, nil
	}
	return search.Arguments(ctx, p.Setting, c.Parameters, p.reference, p.candidate)
}

func (t tried) weight() int {
	return slices.Index([]bool{t.Status == Match && !t.acted(), t.Status == Match, t.Status == Unfinished, true}, true)
}

// acted reports whether the reference returned or changed a row.
func (t tried) acted() bool {
	return *cmp.Or(t.ReferenceRows, new(0))+*cmp.Or(t.ReferenceChanges, new(0)) > 0
}

func (p pair) shapeOf(c variants.Case, ruling judge.Ruling, rules judge.Rules) tried {
	t := tried{of: c, Check: Check{CaseID: c.ID, Name: c.Name, Status: Match}, open: ruling.Open, possible: ruling.Possible}
	switch ruling.Outcome {
	case judge.Unfinished:
		t = p.unfinished(c, ruling.Failure)
	case judge.Different:
		t.Status, t.difference = Different, rules.Describe(ruling.Reference, ruling.Candidate)
		t.refused = ruling.Candidate.Effect != nil && ruling.Candidate.Effect.Refusal != ""
		t.Columns = brief(rules.DifferingColumns(ruling.Reference, ruling.Candidate))
		if ruling.Possible {
			t.Message = possibleNote
		}
	}
	t.ReferenceRows, t.ReferenceChanges = countsOf(ruling.Reference)
	t.CandidateRows, t.CandidateChanges = countsOf(ruling.Candidate)
	return t
}

// countsOf counts the rows that a statement returned and, if it is a write, those that it changed. Result may be nil.
func countsOf(result *sandbox.Result) (rows, changes *int) {
	if result != nil && result.Effect != nil {
		changes = new(result.Effect.Changes())
	}
	if result != nil {
		rows = new(len(result.Rows))
	}
	return rows, changes
}

func unlessFailure(err error) error {
	if sandbox.AsFailure(err) != nil {
		return nil
	}
	return err
}

// brief bounds a list of column names, which can be whole expressions.
func brief(names []string) []string {
	const most, longest = 12, 80
	names = slices.Clone(names[:min(len(names), most)])
	for i, name := range names {
		names[i] = clip(name, longest)
	}
	return names
}

func clip(text string, runes int) string {
	if r := []rune(text); len(r) > runes {
		return string(r[:runes-1]) + "…"
	}
	return text
}
