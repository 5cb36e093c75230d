package group

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
)

// testToday compiles every draft, and compares them all on the database as it is.
func (s *sorter) testToday(ctx context.Context) error {
	if err := s.compile(ctx); err != nil {
		return err
	}
	drafts := s.working()
	if len(drafts) == 0 {
		return nil
	}
	arguments, err := search.Arguments(ctx, s.setting, nil, statements(drafts)...)
	for i := 0; err == nil && i < len(arguments); i++ {
		err = s.testWith(ctx, arguments[i])
	}
	if failure := sandbox.AsFailure(err); failure != nil {
		for _, d := range drafts {
			d.Untested = cmp.Or(d.Untested, failure)
		}
		return nil
	}
	return err
}

func (s *sorter) compile(ctx context.Context) error {
	compiled, err := search.OnSnapshot(ctx, s.setting, func(j *judge.Judge) ([]Draft, error) {
		compiled := make([]Draft, len(s.Drafts))
		for i, d := range s.Drafts {
			statement, err := j.Statement(d.SQL)
			if compiled[i].Failure = sandbox.AsFailure(err); err == nil {
				compiled[i].Syntax, compiled[i].Failure = statement.Syntax(), strayGroupKey(statement.Syntax())
			} else if compiled[i].Failure == nil {
				return nil, err
			}
		}
		return compiled, nil
	})
	for i, c := range compiled {
		s.Drafts[i].Syntax, s.Drafts[i].Failure = c.Syntax, c.Failure
	}
	return err
}

// strayGroupKey refuses a draft whose subquery groups by a name that only the outer query's tables have.
// It is a slip that recent SQLite lets through and earlier versions refuse, and no reading to put to a user.
// The tree may be nil.
func strayGroupKey(q *syntax.Query) *sandbox.Failure {
	if q == nil {
		return nil
	}
	for _, c := range q.Blocks {
		for _, key := range c.GroupBy {
			if key = key.Unaliased(); key.Column != nil && key.Qualifier == "" && key.Source.Block != c {
				return &sandbox.Failure{Reason: sandbox.QueryFailed, Message: fmt.Sprintf(
					"a subquery groups by %s, which none of its own tables has; it is taken from %s outside, which older versions of SQLite refuse",
					key.Name, key.Column.Table.Name)}
			}
		}
	}
	return nil
}

// observed is what some statements did on today's data with one set of arguments. It is filled in
// apart from the sorter, as the sandbox does not wait for work that is stuck in a function call.
type observed struct {
	failures []*sandbox.Failure
	acts     []bool
	parted   []search.Pair
	// unruled holds the pairs that had no ruling, in order.
	unruled []unruled
}

type unruled struct {
	search.Pair
	failure *sandbox.Failure
}

func (s *sorter) testWith(ctx context.Context, arguments value.Parameters) error {
	drafts := slices.DeleteFunc(s.working(), func(d *Draft) bool { return d.Untested != nil })
	for _, b := range s.batches(drafts, allPairs(len(drafts))) {
		if err := s.testBatch(ctx, drafts, b, arguments); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) testBatch(ctx context.Context, drafts []*Draft, b batch, arguments value.Parameters) error {
	texts := statements(drafts)
	runs, err := search.OnSnapshot(ctx, b.setting, func(j *judge.Judge) (runs []observed, err error) {
		err = search.InEachEnvironment(b.setting, j, texts, func(value.Environment) (bool, error) {
			j.Begin(arguments)
			seen, err := observe(ctx, j, texts, b.pairs)
			// Invented values that every draft rejects are no input of the application.
			isHandled := func(f *sandbox.Failure) bool { return f == nil || f.Reason != sandbox.QueryFailed }
			if len(arguments) == 0 || slices.ContainsFunc(seen.failures, isHandled) {
				runs = append(runs, seen)
			}
			return !slices.ContainsFunc(seen.failures, outOfBudget), err
		})
		return runs, err
	})
	if err != nil {
		return err
	}
	for _, seen := range runs {
		s.take(drafts, seen)
	}
	return nil
}

func (s *sorter) take(drafts []*Draft, seen observed) {
	for i, d := range drafts {
		d.Acts = d.Acts || seen.acts[i]
		if failure := seen.failures[i]; outOfBudget(failure) {
			d.Untested = failure
		} else {
			d.Failure = cmp.Or(d.Failure, failure)
		}
	}
	for _, p := range seen.parted {
		s.note(Difference{Reference: drafts[p.Reference], Candidate: drafts[p.Candidate], Today: true})
	}
	for _, u := range seen.unruled {
		s.Doubts = append(s.Doubts, Doubt{drafts[u.Reference], drafts[u.Candidate], u.failure})
	}
}

func observe(ctx context.Context, j *judge.Judge, texts []string, pairs []search.Pair) (observed, error) {
	seen := observed{failures: make([]*sandbox.Failure, len(texts)), acts: make([]bool, len(texts))}
	for i, sql := range texts {
		verb.Progress(ctx, "drafts on today's data", i, len(texts))
		ruling, err := j.Compare(sql, sql)
		if err != nil {
			return seen, err
		}
		seen.failures[i] = ruling.Failure
		seen.acts[i] = ruling.Candidate.Acts()
	}
	for _, p := range pairs {
		if seen.failures[p.Reference] != nil || seen.failures[p.Candidate] != nil {
			continue
		}
		ruling, err := j.Compare(texts[p.Reference], texts[p.Candidate])
		if err != nil {
			return seen, err
		}
		if ruling.Outcome == judge.Different {
			seen.parted = append(seen.parted, p)
		} else if ruling.Failure != nil {
			seen.unruled = append(seen.unruled, unruled{p, ruling.Failure})
		}
	}
	return seen, nil
}

// outOfBudget reports whether a failure may be due to the size of the data, and not to the draft.
func outOfBudget(f *sandbox.Failure) bool {
	return f != nil && (f.Reason == sandbox.ExecutionLimit || f.Reason == sandbox.RowLimit || f.Reason == sandbox.OutputLimit)
}

func statements(drafts []*Draft) []string {
	texts := make([]string, len(drafts))
	for i, d := range drafts {
		texts[i] = d.SQL
	}
	return texts
}

// allPairs has both directions, because a draft with one answer fails against none that can give it, but not the reverse.
func allPairs(n int) []search.Pair {
	var pairs []search.Pair
	for a := range n {
		for b := range a {
			pairs = append(pairs, search.Pair{Reference: b, Candidate: a}, search.Pair{Reference: a, Candidate: b})
		}
	}
	return pairs
}
