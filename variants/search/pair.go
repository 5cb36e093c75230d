package search

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/rows"
)

// pairSearch is the search for one pair's witness.
type pairSearch struct {
	Finding
	reference, candidate *subject
	// targets are the goals of the two statements, once trials are aimed.
	targets []*target
	// until is the amount of work at which the search ends, once it has a witness.
	until int
	finds int
	// missed counts the finds that an open choice turned out to explain, and doubts the states on which the judge could not tell.
	missed, doubts int
	// unfinished counts the trials without a ruling, and overruns those of them whose result was too large.
	unfinished, overruns int
	// confirmed counts those that were replayed.
	confirmed int
	// refusal is why the replay of a find was refused, by a rule that the trials did not test.
	refusal *verb.Error
	// lastFailure is why the last had none.
	lastFailure *sandbox.Failure
}

// suspect is a ruling that is worth following up once the trial is over.
type suspect struct {
	*pairSearch
	ruling judge.Ruling
	// quick is set if the judge was told to skip an ambiguous reference.
	quick bool
}

// rule compares a pair on the loaded state. It returns nil if there is nothing to follow up.
func (s *searcher) rule(c *pairSearch, state rows.State) (*suspect, error) {
	l := suspect{pairSearch: c, quick: true}
	var err error
	// Another answer of the candidate makes a poor witness, and so cannot improve on most.
	hasBetter := c.Found != nil && !c.Found.Ruling.Overlaps
	s.judge.SkipOthers = hasBetter || c.reference.choices == c.candidate.choices && s.drawn%othersEvery != 0
	defer func() { s.judge.SkipOthers = false }()
	l.ruling, err = s.compare(c, true)
	if err == nil && l.ruling.Undecided && !s.options.Firm && (c.Found == nil || c.Found.Ruling.Overlaps) {
		l.quick = false
		l.ruling, err = s.compare(c, false)
	}
	if err != nil {
		return nil, err
	}
	if l.ruling.Outcome == judge.Unfinished {
		return s.noteFailure(l, state), nil
	}
	c.Trials++
	if l.ruling.Reference.Acts() {
		c.WithRows++
		if !findsNothing(l.ruling.Reference) {
			c.Telling++
			s.generator.Acted(state)
		}
		s.generator.Charge(sizeOf(l.ruling.Reference) / len(s.open))
	}
	if l.ruling.Outcome != judge.Different || c.Found != nil && !c.Found.mayYieldTo(l.ruling, state) {
		return nil, nil
	}
	return &l, nil
}

// noteFailure returns the suspect if it may show a candidate that does not finish where the reference does,
// or a difference that a smaller state would make plain.
func (s *searcher) noteFailure(l suspect, state rows.State) *suspect {
	c, failure := l.pairSearch, l.ruling.Failure
	if l.ruling.CannotTell() && c.Found == nil && c.doubts < confirmations {
		c.doubts++
		return &l
	}
	// That joins multiply a large state beyond its budget says nothing of the statements.
	if failure.Reason != sandbox.ExecutionLimit || state.Len() <= ordinaryRows {
		c.unfinished++
		c.lastFailure = failure
	}
	if failure.Reason == sandbox.OutputLimit {
		c.overruns++ // Steps are work already; to make a long value takes next to none.
	}
	isCandidates := l.ruling.Candidate == nil && !state.Relaxed()
	isAffordable := c.confirmed < confirmations && (s.options.Depth != Quick || failure.Reason == sandbox.QueryFailed)
	if c.Failure != nil || !isCandidates || !isAffordable {
		return nil
	}
	c.confirmed++
	return &l
}

func (s *searcher) compare(c *pairSearch, quick bool) (judge.Ruling, error) {
	s.judge.SkipAmbiguous = quick
	return s.judge.Compare(c.reference.sql, c.candidate.sql)
}

// findsNothing reports whether a result is one row of zeros and NULLs, as aggregates of no rows give.
func findsNothing(result *value.Result) bool {
	return len(result.Rows) == 1 && result.Effect == nil && !slices.ContainsFunc(result.Rows[0].Values(), func(v value.Value) bool {
		return !v.IsNull() && (!v.IsNumber() || v.Float() != 0)
	})
}

func sizeOf(result *value.Result) (bytes int) {
	for _, row := range result.Rows {
		bytes += len(row)
	}
	return bytes
}

// conclude gathers the findings.
func (s *searcher) conclude() (Result, error) {
	result := Result{Ordinary: s.ordinary}
	if len(s.subjects) > 0 && !s.options.onlyPairs {
		result.Unexercised = s.unexercised(s.subjects[0])
	}
	for _, c := range s.pairs {
		if c.Found != nil {
			if err := s.concludeFound(c); err != nil {
				return result, err
			}
		} else if c.Failure == nil && !c.Proved {
			s.concludeUnfound(c)
		}
		result.Findings = append(result.Findings, c.Finding)
	}
	return result, nil
}

func (s *searcher) concludeFound(c *pairSearch) error {
	c.Failure = nil
	c.Found.Trial = c.Found.only(c.reference.sql, c.candidate.sql)
	hasRows, err := s.setting.DB.HasRows(s.ctx)
	if !hasRows {
		c.Found.Novelties = []Novelty{} // Nothing is new where there is no data to go by.
	}
	return err
}

// concludeUnfound says why a pair without a witness is no pass, if it is none, and how far its search got.
func (s *searcher) concludeUnfound(c *pairSearch) {
	switch {
	case c.refusal != nil:
		c.Failure = notExercised("the two differ on a state that could not be made valid: %.300s", c.refusal.Message)
		return
	case c.unfinished > c.Trials:
		c.Failure = &sandbox.Failure{Reason: c.lastFailure.Reason, Message: "on most generated states, " + c.lastFailure.Message}
		return
	}
	c.Failure = s.unexercised(c.reference, c.candidate)
	if c.Failure == nil && c.Trials == 0 {
		c.Failure = notExercised("no generated trial kept the schema's constraints, the assumptions and the rules for parameters")
	}
	if s.options.Depth != Quick {
		c.Coverage = s.coverageOf(c)
	}
}

func notExercised(format string, args ...any) *sandbox.Failure {
	return &sandbox.Failure{Reason: NotExercised, Message: fmt.Sprintf(format, args...)}
}

// unexercised returns a failure if a table of some statements never got a row, or could get only some.
func (s *searcher) unexercised(subjects ...*subject) *sandbox.Failure {
	for _, one := range subjects {
		if empty := s.tables.EmptyIn(one.Query); len(empty) > 0 {
			table := empty[0]
			message := fmt.Sprintf("no row could be made for table %q, so nothing was tested on it", table.Name)
			switch at, reason := s.generator.Obstacle(table); {
			case reason == "":
			case at != table:
				message += fmt.Sprintf(": it needs a row of %q, and there %.300s", at.Name, reason)
			default:
				message += fmt.Sprintf(": %.300s", reason)
			}
			return notExercised("%s", message)
		}
	}
	if failure := s.generator.Unsupported(); failure != nil {
		return notExercised("some states could not be tried: %.300s", failure.Message)
	}
	return nil
}
