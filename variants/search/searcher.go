package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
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
	analysis  *coverage.Analysis
	proves    func(referenceSQL, candidateSQL string) bool

	// subjects are the statements that are searched, as the generator numbers them.
	subjects []*subject
	// pairs has an entry for each pair, and open those that are still searched.
	pairs, open []*pairSearch
	// budget is the work for a round, and drawn counts its trials.
	budget, drawn int
	// environment is that of the round. home is the generator for the setting's own, and the first to be opened.
	environment value.Environment
	home        *rows.Generator
	// rounds counts the generators, so that each has another seed.
	rounds   int64
	ordinary []Trial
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
	// edits holds its goals of the need Shows, by their mutants.
	edits map[string]*coverage.Goal
}

func newSearcher(
	ctx context.Context, conn *sandbox.Conn, setting Setting, texts []string, pairs []Pair, options Options,
) (*searcher, error) {
	s := &searcher{
		ctx: ctx, setting: setting, options: options, conn: conn,
		judge: setting.newJudge(conn, nil, true), proves: setting.proofTest(ctx),
	}
	all := make([]*subject, len(texts))
	for i, sql := range texts {
		compiled, err := s.judge.Statement(sql)
		refusal := sandbox.AsFailure(err)
		if err != nil && (refusal == nil || len(pairs) < 2) {
			return nil, err
		}
		all[i] = &subject{Statement: compiled, sql: sql, position: -1, refusal: refusal}
	}
	if !options.onlyPairs && all[0].refusal == nil {
		s.enter(all[0])
	}
	for _, p := range pairs {
		s.addPair(all[p.Reference], all[p.Candidate])
	}
	if len(s.subjects) == 0 {
		return s, nil
	}
	if err := s.enterHints(); err != nil {
		return nil, err
	}
	if err := s.begin(round{setting.Environment(), 1}); err != nil {
		return nil, err
	}
	queries := make([]*choice.Query, len(s.subjects))
	for i, one := range s.subjects {
		queries[i] = one.Query
	}
	s.tables = coverage.NewTables(conn, setting.DB.Schema, queries, s.generator.MustBeEmpty)
	return s, nil
}

// addPair opens the search of a pair, unless a statement does not compile or the two are proved to agree.
func (s *searcher) addPair(reference, candidate *subject) {
	c := &pairSearch{reference: reference, candidate: candidate}
	s.pairs = append(s.pairs, c)
	c.Failure = cmp.Or(reference.refusal, candidate.refusal)
	if c.Failure != nil {
		return
	}
	if reference != candidate && len(s.options.First) == 0 && !s.options.ProofTried {
		c.Proved = s.proves(reference.sql, candidate.sql)
	}
	if !c.Proved {
		s.open = append(s.open, c)
		s.enter(reference, candidate)
	}
}

// enterHints lets the generator study the conditions that only the new schema has.
func (s *searcher) enterHints() error {
	if s.setting.Upgraded == nil {
		return nil
	}
	for _, sql := range s.setting.Upgraded.Hints {
		compiled, err := s.judge.Statement(sql)
		if err != nil {
			return err
		}
		s.enter(&subject{Statement: compiled, sql: sql, position: -1})
	}
	return nil
}

func (s *searcher) enter(subjects ...*subject) {
	for _, one := range subjects {
		if one.position < 0 {
			one.position = len(s.subjects)
			one.choices = one.Choices()
			one.edits = map[string]*coverage.Goal{}
			s.subjects = append(s.subjects, one)
		}
	}
}

// draw is the loop of every search. It makes trials until the round is over.
func (s *searcher) draw() error {
	for s.hasWork() {
		s.drawn++
		if s.drawn%progressEvery == 0 && s.options.Depth != Quick {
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
			return err
		}
		if target != nil {
			target.spent += max(1, s.generator.Work()-before)
		}
	}
	return nil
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

// hasWork closes the pairs that have had their share, and reports whether another trial is due.
func (s *searcher) hasWork() bool {
	work := s.generator.Work()
	s.open = slices.DeleteFunc(s.open, func(c *pairSearch) bool {
		return work >= s.allowance(c) && (c.Found != nil || s.drawn >= fewestTrials)
	})
	if s.late() {
		for _, c := range s.open {
			c.Failure = cmp.Or(c.Failure, errOutOfTime)
		}
		return false
	}
	if s.generator != s.home {
		return len(s.open) > 0
	}
	owesOrdinary := len(s.ordinary) < s.options.Ordinary && work < s.budget
	owesRows := len(s.tables.Empty()) > 0 && work < tableWork && (!s.options.onlyPairs || s.pairs[0].Found == nil)
	return len(s.open) > 0 || owesOrdinary || owesRows
}

// allowance returns the amount of work at which a pair's search ends.
func (s *searcher) allowance(c *pairSearch) int {
	switch {
	case c.Found != nil:
		return c.until
	case c.overruns >= maxOverruns && c.overruns > c.Trials, c.Failure != nil && c.overruns > confirmations:
		return 0
	case c.reference.Statement == c.candidate.Statement:
		return min(s.budget, betterWork) // They cannot differ; this only shows whether they do anything.
	case s.generator != s.home:
		return s.budget
	case s.options.Depth != Quick && s.hasSeenLittle(c):
		return patience * s.budget
	}
	return s.budget
}

func (s *searcher) hasSeenLittle(c *pairSearch) bool {
	enoughTrials := int(fewTrials * min(1, cmp.Or(s.options.Effort, 1)))
	return c.Telling < fewWithRows || c.Trials < enoughTrials || c.owesWork()
}

// try makes one trial, rules on every open pair, and follows up what that shows. Target may be nil.
func (s *searcher) try(state rows.State, target *target) error {
	if s.options.Firm && state.Relaxed() {
		return nil
	}
	var suspects []suspect
	var ordinary bool
	_, err := s.generator.Try(state, s.fresh(func() (bool, error) {
		for _, c := range s.open {
			l, err := s.rule(c, state)
			if err != nil {
				return false, err
			}
			if l != nil {
				suspects = append(suspects, *l)
			}
		}
		if s.wantsOrdinary(state) {
			result, err := s.subjects[0].Observe()
			ordinary = err == nil && result.Acts()
		}
		if len(suspects) > 0 && s.options.onlyPairs {
			return true, nil
		}
		return true, s.measure(state, target)
	}))
	for i := 0; err == nil && i < len(suspects); i++ {
		err = s.follow(suspects[i], state)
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
	isDue := len(s.ordinary) < s.options.Ordinary && s.drawn >= ordinaryAfter+ordinaryEvery*len(s.ordinary)
	return isDue && s.generator == s.home && state.Len() > 0 && state.Len() <= ordinaryRows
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
		t.Environment = value.Environment{}
		s.ordinary = append(s.ordinary, t.only(s.subjects[0].sql))
	}
	return unlessRefusal(err)
}

func (s *searcher) trial(state rows.State, fillUnread bool) (Trial, error) {
	operations, err := s.generator.Operations(state, fillUnread)
	return Trial{Operations: operations, Parameters: s.generator.Parameters(state), Environment: s.environment}, err
}
