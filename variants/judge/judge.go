package judge

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Outcome is how two queries compare on a state.
type Outcome int

// The outcomes.
const (
	Unfinished Outcome = iota
	Match
	Different
)

// Ruling is the comparison of two queries on one state.
type Ruling struct {
	Outcome Outcome
	// Reference and Candidate are answers of the two queries, nil for one that did not finish.
	// If the outcome is Different, these two differ.
	Reference, Candidate *sandbox.Result
	// Open is set if a query was seen to have more than one answer.
	Open bool
	// Possible is set if Candidate is an answer that SQL allows, but not the one that SQLite gave.
	Possible bool
	// Undecided is set if the judge skipped an ambiguous reference and called it a match.
	Undecided bool
	// Failure says why the outcome is Unfinished.
	Failure *sandbox.Failure
}

// Judge compares queries on the current state of one connection.
type Judge struct {
	Rules
	// Small says that the state has so few rows that its open choices can be listed, or sampled nearly exhaustively.
	Small bool
	// SkipAmbiguous skips the costly case, in which the reference has several answers, and calls it a match.
	// It suits a search, which has other states to try; never a verdict.
	SkipAmbiguous bool
	// SkipOthers takes two equal results for a match, without a look at the candidate's other answers. It too suits only a search.
	SkipOthers bool

	conn       *sandbox.Conn
	schema     *schema.Schema
	writes     bool
	statements map[string]*Statement
	// trial counts the calls of Begin.
	trial int
}

// New returns a judge for the connection.
func New(conn *sandbox.Conn, s *schema.Schema, rules snapshot.Rules) *Judge {
	return &Judge{Rules: Rules{rules.Comparison, rules.Tolerance}, conn: conn, schema: s, writes: rules.Writes, statements: map[string]*Statement{}}
}

// Begin starts a trial: the connection's rows as they are now, and these values for the parameters.
// Until the next call, each statement is run once, however often it is compared.
func (j *Judge) Begin(parameters value.Parameters) {
	j.conn.Bind(parameters)
	j.trial++
}

// Steps returns how many steps the connection has run.
func (j *Judge) Steps() int64 { return j.conn.Steps() }

// Compare rules on two queries. A query that does not finish is part of the ruling; the error is the context's.
func (j *Judge) Compare(referenceSQL, candidateSQL string) (Ruling, error) {
	return j.CompareKnowing(referenceSQL, candidateSQL, Known{})
}

// Known is what the caller already has of the reference's result on this state. Either part may be missing.
type Known struct {
	Summary sandbox.Summary
	Result  *sandbox.Result
}

// CompareKnowing is Compare without running the reference, where what is known settles its result.
func (j *Judge) CompareKnowing(referenceSQL, candidateSQL string, known Known) (Ruling, error) {
	ruling, err := j.compareAsWritten(referenceSQL, candidateSQL, known)
	if ruling.Outcome != Different || err != nil || j.Tolerance == 0 {
		return ruling, err
	}
	// The difference must outlast the rounding noise in the sort keys.
	if a, b := j.statements[referenceSQL].denoised(), j.statements[candidateSQL].denoised(); a != "" || b != "" {
		var quiet Ruling
		if quiet, err = j.compareAsWritten(cmp.Or(a, referenceSQL), cmp.Or(b, candidateSQL), Known{}); quiet.Outcome == Match {
			ruling.Outcome, ruling.Open, ruling.Undecided = Match, true, quiet.Undecided
		}
	}
	return ruling, err
}

func (j *Judge) compareAsWritten(referenceSQL, candidateSQL string, known Known) (Ruling, error) {
	var ruling Ruling
	err := j.rule(&ruling, referenceSQL, candidateSQL, known)
	if ruling.Failure = sandbox.AsFailure(err); ruling.Failure != nil {
		ruling.Outcome, err = Unfinished, nil
	}
	return ruling, err
}

func (j *Judge) rule(ruling *Ruling, referenceSQL, candidateSQL string, known Known) error {
	reference, err := j.Statement(referenceSQL)
	if err != nil {
		return blame(err)
	}
	candidate, err := j.Statement(candidateSQL)
	if err != nil {
		return err
	}
	if ruling.Candidate, err = candidate.Observe(); err != nil {
		return err
	}
	switch s := known.Summary; {
	case reference.normal == candidate.normal:
		ruling.Reference, ruling.Outcome = ruling.Candidate, Match
		return nil
	case known.Result != nil && known.Result.Effect == nil:
		ruling.Reference = known.Result
	case s.Digest != "" && ruling.Candidate.Effect == nil && len(reference.Stmt.Writes()) == 0 &&
		s.Rows == len(ruling.Candidate.Rows) && s == ruling.Candidate.Summary(j.Comparison == snapshot.Ordered):
		ruling.Reference = &sandbox.Result{Columns: reference.Stmt.Columns(), Rows: ruling.Candidate.Rows}
	default:
		if ruling.Reference, err = reference.Observe(); err != nil {
			return blame(err)
		}
	}
	ruling.Outcome, err = j.weigh(ruling, reference, candidate)
	return err
}

// blame marks a failure as the reference's.
func blame(err error) error {
	failure := sandbox.AsFailure(err)
	if failure == nil {
		return err
	}
	return &sandbox.Failure{Reason: failure.Reason, Message: "the reference: " + failure.Message}
}

// weigh decides, given both natural results.
func (j *Judge) weigh(ruling *Ruling, reference, candidate *Statement) (Outcome, error) {
	if len(ruling.Reference.Columns) != len(ruling.Candidate.Columns) {
		return Different, nil
	}
	equal, err := j.Equal(ruling.Reference, ruling.Candidate)
	if err != nil {
		return Unfinished, err
	}
	if equal {
		return j.weighEqual(ruling, reference, candidate)
	}
	if reference.Folds && j.alike(folded(ruling.Reference), folded(ruling.Candidate)) {
		ruling.Open = true
		return Match, nil
	}
	if reference.Inner || reference.Outer {
		j.gauge(reference.Query, candidate.Query)
	}
	otherReference, err := j.other(reference, ruling.Reference, true)
	switch {
	case err != nil:
		return Unfinished, blame(err)
	case otherReference == nil && j.Small && !j.SkipAmbiguous:
		otherCandidate, err := j.other(candidate, ruling.Candidate, true)
		ruling.Open = otherCandidate != nil || err != nil
		return Different, nil
	case otherReference == nil:
		return Different, nil
	}
	if ruling.Open = true; j.SkipAmbiguous {
		ruling.Undecided = true
		return Match, nil
	}
	return j.weighOpen(reference.Query, candidate.Query, ruling.Reference, ruling.Candidate)
}

// weighEqual looks for another answer of the candidate where the reference has only one.
func (j *Judge) weighEqual(ruling *Ruling, reference, candidate *Statement) (Outcome, error) {
	if j.SkipOthers || !candidate.Moves(len(ruling.Candidate.Rows), j.Comparison == snapshot.Ordered) {
		return Match, nil
	}
	otherCandidate, err := j.other(candidate, ruling.Candidate, false)
	if err != nil || otherCandidate == nil {
		return Match, err
	}
	ruling.Open = true
	otherReference, err := j.other(reference, ruling.Reference, true)
	if err != nil || otherReference != nil {
		return Match, blame(err)
	}
	if reference.Folds && j.alike(folded(ruling.Reference), folded(otherCandidate)) {
		return Match, nil
	}
	if equal, err := j.Equal(ruling.Reference, otherCandidate); equal || err != nil {
		return Match, err
	}
	ruling.Candidate, ruling.Possible = otherCandidate, true
	return Different, nil
}

// other returns an answer of the query that is not the natural one, or nil if it finds none.
func (j *Judge) other(q *Statement, natural *sandbox.Result, strict bool) (*sandbox.Result, error) {
	thorough := strict && j.Small && !j.SkipAmbiguous
	return q.remember(question{strict: strict, thorough: thorough}, func() (*sandbox.Result, error) {
		var trouble error
		same := func(answer *sandbox.Result) (equal bool) {
			equal, trouble = j.Equal(natural, answer)
			return equal
		}
		draws := 0
		if strict {
			draws = quickDraws
		}
		answer, err := q.Other(strict, draws, same)
		if thorough && answer == nil && err == nil {
			answer, err = otherOfAll(q.Query, same)
		}
		if trouble != nil {
			return nil, trouble
		}
		return answer, err
	})
}

// otherOfAll looks through every answer of a query if they are few, and through a sample if not.
func otherOfAll(q *choice.Query, same func(*sandbox.Result) bool) (*sandbox.Result, error) {
	if !q.Inner {
		return q.Other(true, thoroughDraws, same) // The extremes of an outermost tie tell enough.
	}
	all, err := q.Answers(mostListed)
	if all == nil && err == nil {
		return q.Other(true, thoroughDraws, same)
	}
	if i := slices.IndexFunc(all, func(answer *sandbox.Result) bool { return !same(answer) }); i >= 0 {
		return all[i], nil
	}
	return nil, err
}
