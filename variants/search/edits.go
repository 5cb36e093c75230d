package search

import (
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// editsOf returns the goals that the places in which one statement of a pair differs from the other show in its outcome.
// Pairs that have the same statement and place share the goal.
func (s *searcher) editsOf(c *pairSearch, one, other *subject) []*coverage.Goal {
	if s.options.Depth == Quick || one == other {
		return nil
	}
	// A candidate's own sort keys can only settle what the reference leaves open.
	sorts := one == c.reference
	var goals []*coverage.Goal
	for _, g := range coverage.Edits(one.Syntax(), other.Syntax(), sorts, s.setting.Rules.Comparison == snapshot.Ordered) {
		if u := s.setting.Upgraded; u != nil && u.DropsValue(one.Syntax(), g.Span) {
			continue
		}
		if one.edits[g.Mutant] == nil {
			if _, err := s.judge.Statement(g.Mutant); err != nil {
				continue // Only a certain form will do in that place.
			}
			one.edits[g.Mutant] = g
		}
		goals = append(goals, one.edits[g.Mutant])
	}
	return goals
}

// measureEdits runs the mutants of a pair's unreached edits on the loaded state, and reports whether one showed.
func (s *searcher) measureEdits(c *pairSearch) (gained bool, _ error) {
	for _, t := range c.targets {
		if t.Need != coverage.Shows || t.Reached {
			continue
		}
		shows, err := s.shows(t)
		if err != nil {
			return false, err
		}
		t.Reached, gained = shows, gained || shows
	}
	return gained, nil
}

func (s *searcher) shows(t *target) (bool, error) {
	own, err := t.subject.Observe()
	if err != nil {
		return false, sandbox.UnlessFailure(err)
	}
	mutant, err := s.judge.Statement(t.Mutant)
	if err != nil {
		return false, err
	}
	changed, err := mutant.Observe()
	if err != nil {
		return true, sandbox.UnlessFailure(err)
	}
	equal, err := s.judge.Equal(own, changed)
	return !equal && err == nil, sandbox.UnlessFailure(err)
}
