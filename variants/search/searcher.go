package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/rows"
)

// searcher is one call of Run.
type searcher struct {
	ctx       context.Context
	setting   Setting
	options   Options
	conn      *sandbox.Conn
	generator *rows.Generator
	judge     *judge.Judge
	tables    *coverage.Tables
	proves    func(referenceSQL, candidateSQL string) bool

	// subjects are the statements that are searched, as the generator numbers them.
	subjects []*subject
	// contests has an entry for each pair, and open those that are still searched.
	contests, open []*contest
	budget, drawn  int
	ordinary       []Trial
}

// subject is one statement of a search.
type subject struct {
	*judge.Statement
	sql string
	// position is its place among the generator's statements, or -1.
	position int
	// choices outlines what it leaves open.
	choices string
	// refusal is why it does not compile.
	refusal *sandbox.Failure
	meter   *coverage.Meter
}

func newSearcher(ctx context.Context, conn *sandbox.Conn, setting Setting, statements []string, pairs []Pair, options Options) (*searcher, error) {
	s := &searcher{ctx: ctx, setting: setting, options: options, conn: conn, judge: setting.newJudge(conn, nil, true), proves: setting.proofTest(ctx)}
	all := make([]*subject, len(statements))
	for i, sql := range statements {
		compiled, err := s.judge.Statement(sql)
		if all[i] = (&subject{Statement: compiled, sql: sql, position: -1, refusal: sandbox.AsFailure(err)}); err != nil && (all[i].refusal == nil || len(pairs) < 2) {
			return nil, err
		}
	}
	if !options.onlyPairs && all[0].refusal == nil {
		s.enter(all[0])
	}
	for _, p := range pairs {
		c := &contest{reference: all[p.Reference], candidate: all[p.Candidate]}
		c.Failure = cmp.Or(c.reference.refusal, c.candidate.refusal)
		c.Proved = c.Failure == nil && p.Reference != p.Candidate && len(options.First) == 0 && !options.Unproved && s.proves(c.reference.sql, c.candidate.sql)
		if s.contests = append(s.contests, c); c.Failure == nil && !c.Proved {
			s.open = append(s.open, c)
			s.enter(c.reference, c.candidate)
		}
	}
	if len(s.subjects) == 0 {
		return s, nil
	}
	compiled, queries := make([]rows.Statement, len(s.subjects)), make([]*choice.Query, len(s.subjects))
	for i, one := range s.subjects {
		compiled[i], queries[i] = rows.Statement{SQL: one.sql, Query: one.Query}, one.Query
	}
	var err error
	if s.generator, err = rows.Open(ctx, conn, setting.config(compiled)); err != nil {
		return nil, err
	}
	s.tables = coverage.NewTables(conn, setting.DB.Schema, queries, s.generator.MustBeEmpty)
	s.budget = int(baseWork * cmp.Or(options.Effort, 1) * s.generator.Demand())
	return s, nil
}

func (s *searcher) enter(subjects ...*subject) {
	for _, one := range subjects {
		if one.position < 0 {
			one.position, one.choices, s.subjects = len(s.subjects), one.Choices(), append(s.subjects, one)
		}
	}
}

// run is the loop of every search.
func (s *searcher) run() (Result, error) {
	for _, t := range s.options.First {
		if slices.ContainsFunc(s.open, func(c *contest) bool { return c.finds == 0 }) {
			if err := s.try(s.generator.ImportWith(t.Operations, t.Parameters), nil); err != nil {
				return Result{}, err
			}
		}
	}
	for s.generator != nil && s.goesOn() {
		if s.drawn++; s.drawn%progressEvery == 0 && !s.options.FirstWitness {
			verb.Progress(s.ctx, "search", min(s.generator.Work(), s.budget), s.budget)
		}
		aim, target := s.nextAim()
		before := s.generator.Work()
		state := s.generator.NextFor(aim)
		if s.notWorthATry(state, target) {
			continue
		}
		err := s.try(state, target)
		for err == nil && s.generator.Pending() {
			err = s.try(s.generator.Next(), target)
		}
		if err != nil {
			return Result{}, err
		}
		if target != nil {
			target.spent += max(1, s.generator.Work()-before)
		}
	}
	return s.conclude()
}

// notWorthATry passes over a large state that could take much of the budget and would show little:
// one that fills a LIMIT that both statements have, through a wide join, or one that comes after a witness.
func (s *searcher) notWorthATry(state rows.State, target *target) bool {
	if target != nil && target.Need == coverage.LimitCuts && !target.differs && s.generator.Unwieldy(state) {
		target.spent = target.share
		return true
	}
	return len(s.open) == 1 && s.open[0].Found != nil && state.Len() > manyRows+len(s.open[0].Found.Operations)
}

func (s *searcher) late() bool {
	return !s.setting.Deadline.IsZero() && time.Now().After(s.setting.Deadline)
}

// goesOn closes the contests that have had their share, and reports whether another trial is due.
func (s *searcher) goesOn() bool {
	work := s.generator.Work()
	s.open = slices.DeleteFunc(s.open, func(c *contest) bool { return work >= s.allowance(c) && (c.Found != nil || s.drawn >= fewestTrials) })
	if s.late() {
		for _, c := range s.open {
			c.Failure = cmp.Or(c.Failure, errOutOfTime)
		}
		return false
	}
	return len(s.open) > 0 || len(s.ordinary) < s.options.Ordinary && work < s.budget ||
		len(s.tables.Empty()) > 0 && work < tableWork && (!s.options.onlyPairs || s.contests[0].Found == nil)
}

// allowance returns the amount of work at which a contest ends.
func (s *searcher) allowance(c *contest) int {
	switch {
	case c.Found != nil:
		return c.until
	case c.overruns >= maxOverruns && c.overruns > c.Trials, c.Failure != nil && c.overruns > confirmations:
		return 0
	case c.reference.Statement == c.candidate.Statement:
		return min(s.budget, betterWork) // They cannot differ; this only shows whether they do anything.
	case !s.options.FirstWitness && (c.telling < fewWithRows || c.Trials < int(fewTrials*min(1, cmp.Or(s.options.Effort, 1))) || c.owesWork()):
		return patience * s.budget
	}
	return s.budget
}

// try makes one trial, rules on every open pair, and follows up what that shows. Target may be nil.
func (s *searcher) try(state rows.State, target *target) error {
	if s.options.Firm && state.Relaxed() {
		return nil
	}
	var leads []lead
	var ordinary bool
	_, err := s.generator.Try(state, s.fresh(func() (bool, error) {
		for _, c := range s.open {
			l, err := s.rule(c, state)
			if err != nil {
				return false, err
			}
			if l != nil {
				leads = append(leads, *l)
			}
		}
		if s.wantsOrdinary(state) {
			result, err := s.subjects[0].Observe()
			ordinary = err == nil && result.Acts()
		}
		if len(leads) > 0 && s.options.onlyPairs {
			return true, nil
		}
		return true, s.measure(state, target)
	}))
	for i := 0; err == nil && i < len(leads); i++ {
		err = s.follow(leads[i], state)
	}
	if ordinary && err == nil {
		err = s.keepOrdinary(state)
	}
	return err
}

// fresh returns the test as a new trial of the judge, on whichever state the generator has loaded.
func (s *searcher) fresh(test rows.Test) rows.Test {
	return func() (bool, error) {
		s.judge.Begin(s.generator.Parameters(s.generator.Loaded()))
		return test()
	}
}

func (s *searcher) wantsOrdinary(state rows.State) bool {
	return len(s.ordinary) < s.options.Ordinary && s.drawn >= ordinaryAfter+ordinaryEvery*len(s.ordinary) && state.Len() > 0 && state.Len() <= ordinaryRows
}

// keepOrdinary keeps a trial if a replay from scratch finds it valid.
func (s *searcher) keepOrdinary(state rows.State) error {
	t, err := s.trial(state, false)
	if err != nil {
		return err
	}
	valid, err := s.generator.Allows(t.Parameters)
	if valid {
		valid, err = replay(s.ctx, s.setting, t, func(*sandbox.Conn, *judge.Judge) (bool, error) { return true, nil })
	}
	if valid {
		s.ordinary = append(s.ordinary, t.only(s.subjects[0].sql))
	}
	return unlessRefusal(err)
}

func (s *searcher) trial(state rows.State, fillUnread bool) (Trial, error) {
	operations, err := s.generator.Operations(state, fillUnread)
	return Trial{Operations: operations, Parameters: s.generator.Parameters(state)}, err
}
