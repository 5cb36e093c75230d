package search

import (
	"context"
	"errors"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/rows"
)

// Pair names two of a search's statements by their positions.
type Pair struct{ Reference, Candidate int }

// Depth says how far a search goes for a pair.
type Depth int

// The depths. A witness is shrunk at each.
const (
	// Polished is Thorough, and looks on for a more believable witness, which gets plain values and its novelties.
	// It is for one pair. To polish a witness that is at hand, give it in Options.First.
	Polished Depth = iota
	// Thorough ends at the first witness. Without one, it works longer where it has seen little, and reports its coverage.
	Thorough
	// Quick ends at the first witness or with the plain budget. That it found none is no ground for a pass.
	Quick
)

// Options tune one search.
type Options struct {
	// Effort multiplies the budget of work; 0 means 1.
	Effort float64
	Depth  Depth
	// First are trials to make before any other, from the empty database.
	First []Trial
	// ProofTried says that the prover has had the pairs already.
	ProofTried bool
	// Share lets a witness settle every other pair that it parts too.
	Share bool
	// Firm takes only witnesses on which the reference has one answer, and that relax no format or key.
	Firm bool
	// Ordinary is how many trials to keep on which the first statement does something.
	Ordinary int

	// onlyPairs leaves out Result.Unexercised where the pairs are settled without it.
	onlyPairs bool
}

// Novelty is something that a witness needs and today's data never shows.
type Novelty = rows.Novelty

// Found is a witness that has been replayed from scratch.
type Found struct {
	Trial
	Ruling    judge.Ruling
	Novelties []Novelty
	// Shared is set if the witness was shrunk for another pair.
	Shared  bool
	relaxed bool
}

// Finding is what a search learned about one pair.
type Finding struct {
	// Found is nil if there is no witness.
	Found *Found
	// Failure is set if there is no witness and the search cannot vouch for the candidate either:
	// it does not compile, it does not finish on some valid state, or a table never got a row.
	Failure *sandbox.Failure
	// Proved is set if the two were proved to agree, and so were not searched.
	Proved bool
	// Coverage is set for a pair that was searched to the end without a witness.
	Coverage *Coverage
	// Trials counts the valid trials on which the two were compared, and WithRows those
	// on which the reference returned or changed a row.
	Trials, WithRows int
	// Telling is WithRows without the results that an aggregate gives of no rows.
	Telling int
}

// RanOutOfTime reports whether the deadline ended the pair's search.
func (f Finding) RanOutOfTime() bool { return f.Failure == errOutOfTime }

// Result is the outcome of a search.
type Result struct {
	// Findings has an entry for each pair.
	Findings []Finding
	// Ordinary holds the trials that Options.Ordinary asks for.
	Ordinary []Trial
	// Unexercised is set if a table that a statement reads never got a row. Its reason is NotExercised.
	Unexercised *sandbox.Failure
}

// NotExercised is the reason of a failure that says that a table never got a row.
const NotExercised = "not_exercised"

var errOutOfTime = &sandbox.Failure{Reason: sandbox.ExecutionLimit, Message: "the time budget of the request ran out during the search"}

// Run searches for a witness of each pair. The statements are run once a trial, however many pairs
// they are in. A pair that is proved to agree is left out, unless Options.First is given. With no pairs it only
// finds out whether the first statement's tables can be given rows. The same arguments always give the same result.
func Run(ctx context.Context, s Setting, statements []string, pairs []Pair, options Options) (Result, error) {
	if len(pairs) != 1 {
		options.Depth = max(options.Depth, Thorough)
	}
	options.ProofTried = options.ProofTried || s.Upgraded != nil // A proof about a guide says nothing of its candidate.
	timed := ctx
	if !s.Deadline.IsZero() {
		// The search looks at the clock between trials. This is for a trial that takes too long itself.
		var cancel func()
		timed, cancel = context.WithDeadline(ctx, s.Deadline.Add(graceTime))
		defer cancel()
	}
	result, err := rows.OnEmpty(timed, s.DB, s.Environment(), func(conn *sandbox.Conn) (Result, error) {
		searcher, err := newSearcher(timed, conn, s, statements, pairs, options)
		if err != nil {
			return Result{}, err
		}
		return searcher.run()
	})
	failure := sandbox.AsFailure(err)
	if failure != nil {
		failure = &sandbox.Failure{Reason: failure.Reason, Message: "the search could not run on the schema alone: " + failure.Message}
	} else if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		failure = errOutOfTime
	}
	if failure == nil {
		return result, err
	}
	return Result{Findings: slices.Repeat([]Finding{{Failure: failure}}, len(pairs))}, nil
}

// Find is Run for one pair.
func Find(ctx context.Context, s Setting, referenceSQL, candidateSQL string, options Options) (Finding, error) {
	options.onlyPairs = true
	result, err := Run(ctx, s, []string{referenceSQL, candidateSQL}, []Pair{{0, 1}}, options)
	if err != nil {
		return Finding{}, err
	}
	return result.Findings[0], nil
}
