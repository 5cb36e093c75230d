package judge

import (
	"cmp"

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
	// Equality is the one by which the answers were compared.
	Equality Equality
	// Reference and Candidate are answers of the two queries, nil for one that did not finish.
	// If the outcome is Different, these two differ.
	Reference, Candidate *value.Result
	// Open is set if a query was seen to have more than one answer.
	Open bool
	// Possible is set if Candidate is an answer that SQL allows, but not the one that SQLite gave.
	Possible bool
	// OtherPlan is set if the two differ only where SQLite builds no automatic index, which hides the order of a subquery.
	OtherPlan bool
	// Overlaps is set if Candidate is no answer of the reference, although the candidate may have others that are.
	Overlaps bool
	// Undecided is set if the judge skipped an ambiguous reference and called it a match.
	Undecided bool
	// Failure says why the outcome is Unfinished.
	Failure *sandbox.Failure
}

// CannotTell reports whether both statements finished, but what SQL leaves open kept the judge from a ruling.
func (r Ruling) CannotTell() bool {
	return r.Reference != nil && r.Candidate != nil && r.Failure != nil && r.Failure.Reason == sandbox.Nondeterministic
}

// Judge compares queries on the current state of one connection.
type Judge struct {
	Equality
	Roles Roles
	// Small says that the state has so few rows that its open choices can be listed, or sampled nearly exhaustively.
	Small bool
	// AutomaticIndexes says that the connection still plans as SQLite does by default. A small state keeps that only for statements as written.
	AutomaticIndexes bool
	// SkipAmbiguous skips the costly case, in which the reference has several answers, and calls it a match.
	// It suits a search, which has other states to try; never a verdict.
	SkipAmbiguous bool
	// SkipOthers takes two equal results for a match, without a look at the candidate's other answers. It too suits only a search.
	SkipOthers bool

	conn       *sandbox.Conn
	schema     *schema.Schema
	writes     bool
	statements map[string]*Statement
	// across is set if a candidate runs after a migration.
	across *across
	// trial counts the calls of Begin.
	trial int
}

// New returns a judge for the connection.
func New(conn *sandbox.Conn, s *schema.Schema, rules snapshot.Rules) *Judge {
	return &Judge{
		Equality: Equality{Comparison: rules.Comparison, Tolerance: rules.Tolerance},
		conn:     conn, schema: s, writes: rules.Writes, statements: map[string]*Statement{},
	}
}

// Begin starts a trial: the connection's rows as they are now, and these values for the parameters.
// Until the next call, each statement is run once, however often it is compared.
func (j *Judge) Begin(parameters value.Parameters) {
	j.conn.Bind(parameters)
	if j.across != nil {
		j.across.parameters = parameters
	}
	j.trial++
}

// Conn returns the connection on which the statements run.
func (j *Judge) Conn() *sandbox.Conn { return j.conn }

// Steps returns how many steps the connection has run.
func (j *Judge) Steps() int64 { return j.conn.Steps() }

// Compare rules on two queries. A query that does not finish is part of the ruling; the error is the context's.
func (j *Judge) Compare(referenceSQL, candidateSQL string) (Ruling, error) {
	return j.CompareKnowing(referenceSQL, candidateSQL, Known{})
}

// CompareUnderEitherPlan is Compare, and then, if they match, Compare without automatic indexes.
// Whether SQLite builds one depends on its version and its statistics, so a match must not rest on it.
func (j *Judge) CompareUnderEitherPlan(referenceSQL, candidateSQL string) (Ruling, error) {
	indexed := j.AutomaticIndexes
	ruling, err := j.Compare(referenceSQL, candidateSQL)
	if ruling.Outcome != Match || err != nil || !indexed || j.across != nil {
		return ruling, err
	}
	if err := j.showStoredOrder(); err != nil {
		return Ruling{}, err
	}
	j.trial++
	other, err := j.Compare(referenceSQL, candidateSQL)
	if other.Outcome != Different {
		return ruling, err
	}
	other.Possible, other.OtherPlan = true, true
	return other, err
}

// Known is what the caller already has of the reference's result on this state. Either part may be missing.
type Known struct {
	Summary value.Summary
	Result  *value.Result
}

// CompareKnowing is Compare without running the reference, where what is known settles its result.
func (j *Judge) CompareKnowing(referenceSQL, candidateSQL string, known Known) (Ruling, error) {
	if j.across != nil {
		return j.compareAcross(referenceSQL, candidateSQL)
	}
	return j.compare(referenceSQL, candidateSQL, known)
}

func (j *Judge) compare(referenceSQL, candidateSQL string, known Known) (Ruling, error) {
	referenceSQL, candidateSQL = j.committingAlike(referenceSQL, candidateSQL)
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
	err := j.decide(&ruling, referenceSQL, candidateSQL, known)
	if ruling.Failure = sandbox.AsFailure(err); ruling.Failure != nil {
		ruling.Outcome, err = Unfinished, nil
	}
	return ruling, err
}

func (j *Judge) decide(ruling *Ruling, referenceSQL, candidateSQL string, known Known) error {
	reference, err := j.Statement(referenceSQL)
	if err != nil {
		return j.blame(err)
	}
	candidate, err := j.Statement(candidateSQL)
	if err != nil {
		return err
	}
	j.smallest = min(reference.smallest, candidate.smallest)
	ruling.Equality = j.Equality
	if reference.FixesKeys() && candidate.LeavesKeysOpen() && reference != candidate {
		if candidate, err = candidate.withKeysInOrder(); err != nil {
			return err
		}
	}
	if ruling.Candidate, err = candidate.Observe(); err != nil {
		return err
	}
	switch s := known.Summary; {
	case reference.normal == candidate.normal && runsAfter(referenceSQL) == runsAfter(candidateSQL):
		ruling.Reference, ruling.Outcome = ruling.Candidate, Match
		return nil
	case known.Result != nil && known.Result.Effect == nil:
		ruling.Reference = known.Result
	case s.Digest != "" && ruling.Candidate.Effect == nil && len(reference.Stmt.Writes()) == 0 &&
		s.Rows == len(ruling.Candidate.Rows) && s == ruling.Candidate.Summary(j.Comparison == snapshot.Ordered):
		ruling.Reference = &value.Result{Columns: reference.Stmt.Columns(), Rows: ruling.Candidate.Rows}
	default:
		if ruling.Reference, err = reference.Observe(); err != nil {
			return j.blame(err)
		}
	}
	ruling.Outcome, err = j.weigh(ruling, reference, candidate)
	return err
}

// blame marks a failure as the reference's.
func (j *Judge) blame(err error) error {
	failure := sandbox.AsFailure(err)
	if failure == nil {
		return err
	}
	return &sandbox.Failure{Reason: failure.Reason, Message: j.Roles.Reference() + ": " + failure.Message}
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
	if reference.Inner || reference.Outer {
		j.noteIfSmall(reference.Query, candidate.Query)
	}
	otherReference, err := j.other(reference, ruling.Reference, true)
	switch {
	case err != nil:
		return Unfinished, j.blame(err)
	case otherReference == nil && j.Small && !j.SkipAmbiguous:
		otherCandidate, err := j.other(candidate, ruling.Candidate, true)
		ruling.Open = otherCandidate != nil || err != nil
		return Different, nil
	case otherReference == nil:
		return Different, nil
	}
	ruling.Open = true
	if j.SkipAmbiguous {
		ruling.Undecided = true
		return Match, nil
	}
	return j.weighOpen(ruling, reference.Query, candidate.Query)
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
		return Match, j.blame(err)
	}
	if equal, err := j.Equal(ruling.Reference, otherCandidate); equal || err != nil {
		return Match, err
	}
	ruling.Candidate, ruling.Possible = otherCandidate, true
	return Different, nil
}

// other returns an answer of the query that is not the natural one, or nil if it finds none.
func (j *Judge) other(q *Statement, natural *value.Result, strict bool) (*value.Result, error) {
	thorough := strict && j.Small && !j.SkipAmbiguous
	return q.remember(question{strict: strict, thorough: thorough}, func() (*value.Result, error) {
		trouble := j.showStoredOrder()
		if trouble != nil {
			return nil, trouble
		}
		same := func(answer *value.Result) (equal bool) {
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
func otherOfAll(q *choice.Query, same func(*value.Result) bool) (*value.Result, error) {
	if !q.Inner {
		return q.Other(true, thoroughDraws, same) // The extremes of an outermost tie tell enough.
	}
	var other *value.Result
	all, err := q.Answers(mostListed, func(answer *value.Result) bool {
		if !same(answer) {
			other = answer
		}
		return other == nil
	})
	if all || other != nil || err != nil {
		return other, err
	}
	return q.Other(true, thoroughDraws, same)
}
