package search

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/rows"
)

// round is a part of a search that runs in one environment, with a share of the usual budget.
// Each has a generator of its own, so that its rows lie around its clock.
type round struct {
	environment value.Environment
	share       float64
}

// run searches the setting's own environment, and then the others for the pairs that are left.
func (s *searcher) run() (Result, error) {
	if s.home == nil {
		return s.conclude()
	}
	if err := s.tryFirst(); err != nil {
		return Result{}, err
	}
	if err := s.draw(); err != nil {
		return Result{}, err
	}
	if err := s.runOtherRounds(); err != nil {
		return Result{}, err
	}
	s.generator = s.home
	return s.conclude()
}

// tryFirst makes the trials of Options.First, each in its environment. A witness is improved where it was found.
func (s *searcher) tryFirst() error {
	unfound := func(c *pairSearch) bool { return c.finds == 0 }
	for _, t := range s.options.First {
		if !slices.ContainsFunc(s.open, unfound) {
			break
		}
		if e := t.Environment.Or(s.setting.Environment()); !e.Equal(s.environment) {
			if err := s.begin(round{e, 1}); err != nil {
				return err
			}
		}
		if err := s.try(s.generator.Import(t.Operations, t.Parameters), nil); err != nil {
			return err
		}
	}
	if s.generator != s.home && slices.ContainsFunc(s.open, unfound) {
		return s.begin(round{s.setting.Environment(), 1})
	}
	return nil
}

func (s *searcher) runOtherRounds() error {
	// A suite's cases hold no environment, and every attempt is searched anyway.
	if s.options.Firm || len(s.unsettled()) == 0 {
		return nil
	}
	var statements []*judge.Statement
	for _, c := range s.unsettled() {
		for _, one := range []*subject{c.reference, c.candidate} {
			if !slices.Contains(statements, one.Statement) {
				statements = append(statements, one.Statement)
			}
		}
	}
	rounds, err := s.setting.otherRounds(s.conn, statements)
	if err != nil {
		return err
	}
	for _, r := range rounds {
		if s.open = s.unsettled(); len(s.open) == 0 {
			break
		}
		for _, c := range s.open {
			c.reopen()
		}
		if err := s.begin(r); err != nil {
			return err
		}
		if err := s.draw(); err != nil {
			return err
		}
	}
	return nil
}

// unsettled lists the pairs that may yet have a witness.
func (s *searcher) unsettled() []*pairSearch {
	return slices.DeleteFunc(slices.Clone(s.pairs), func(c *pairSearch) bool {
		return c.Found != nil || c.Failure != nil || c.Proved || c.reference.Statement == c.candidate.Statement
	})
}

// reopen gives a pair some of its allowances back for another round.
func (c *pairSearch) reopen() {
	for _, t := range c.targets {
		t.spent = 0
	}
}

// begin starts a round.
func (s *searcher) begin(r round) error {
	if err := s.conn.SetEnvironment(r.environment); err != nil {
		return err
	}
	s.environment, s.drawn, s.generator = r.environment, 0, s.home
	if s.home == nil || !r.environment.Equal(s.setting.Environment()) {
		compiled := make([]rows.Statement, len(s.subjects))
		for i, one := range s.subjects {
			compiled[i] = rows.Statement{SQL: one.sql, Query: one.Query}
		}
		config := s.setting.config(compiled)
		config.Now = r.environment.Now
		config.Seed += s.rounds
		// The code that calls a reviewed statement has types, and a quick search is after a likely mistake.
		config.NullParameters = s.setting.Roles != judge.Versions && s.options.Depth != Quick
		s.rounds++
		var err error
		if s.generator, err = rows.Open(s.ctx, s.conn, config); err != nil {
			return err
		}
	}
	s.home = cmp.Or(s.home, s.generator)
	s.budget = int(baseWork * cmp.Or(s.options.Effort, 1) * s.generator.Demand() * r.share)
	return nil
}
