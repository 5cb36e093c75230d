package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// Coverage says which goals of a pair's statements the trials reached.
type Coverage struct {
	Goals, Reached int
	// Unreached is a short list, with the goals that bear on an edit first.
	Unreached []Unreached
	// Unmeasured is set if a statement's places could not be measured, so that only its tables count.
	Unmeasured bool
}

// Unreached is a goal that no trial reached.
type Unreached struct {
	// InCandidate says which of the two statements has it, and Differs that it bears on an edit.
	InCandidate, Differs bool
	Line, Column         int
	// SQL is that piece of the statement, and Need says in words what a state would have to show.
	SQL, Need string
}

// Weakness says why a search that found nothing shows too little, or returns "". It is given what to call the two statements.
func (f Finding) Weakness(reference, candidate string) string {
	c := f.Coverage
	switch {
	case f.Trials > 0 && f.WithRows == 0:
		return reference + " returned or changed no row on any generated state"
	case c == nil:
		return ""
	case c.Unmeasured:
		return "the places of a statement could not be measured, so it is not known whether any state reached the edit"
	case len(c.Unreached) == 0 || !c.Unreached[0].Differs:
		return ""
	}
	goal, owner := c.Unreached[0], reference
	if goal.InCandidate {
		owner = candidate
	}
	return fmt.Sprintf("where the two differ, no state had %s: %s (%s, line %d)", goal.Need, goal.SQL, owner, goal.Line)
}

func (s *searcher) coverageOf(c *pairSearch) *Coverage {
	report := &Coverage{Unreached: []Unreached{}}
	var atEdits, elsewhere []*target
	for _, t := range s.targetsOf(c) {
		switch {
		case !t.subject.meter.Works() && t.Need != coverage.TableRow:
		case t.Reached:
			report.Reached++
		case !t.bearsOnEdit:
			elsewhere = append(elsewhere, t)
		case len(atEdits) >= listedGoals || !s.isIrrelevant(t): // With a full list the verdict is known, and needs no more proofs.
			atEdits = append(atEdits, t)
		}
	}
	if t := s.outOfReach(c); t != nil {
		atEdits = append(atEdits, t)
	}
	report.Goals = report.Reached + len(atEdits) + len(elsewhere)
	listed := map[string]bool{}
	for _, t := range slices.Concat(atEdits, elsewhere) {
		if !listed[t.Signature] && len(report.Unreached) < listedGoals {
			listed[t.Signature] = true
			report.Unreached = append(report.Unreached, t.unreached())
		}
	}
	isMeasured := c.reference.meter.Works() && c.candidate.meter.Works()
	report.Unmeasured = !isMeasured && syntax.Normal(c.reference.sql) != syntax.Normal(c.candidate.sql)
	return report
}

// outOfReach returns a goal for the place, if there is one, at which the two part only on more rows than any state has.
func (s *searcher) outOfReach(c *pairSearch) *target {
	q, place := s.generator.OutOfReach(c.reference.position, c.candidate.position)
	if q == nil {
		return nil
	}
	t := &target{Goal: &coverage.Goal{Need: coverage.ManyRows, Span: place}, pair: c, subject: c.reference, bearsOnEdit: true}
	if q == c.candidate.Syntax() {
		t.subject = c.candidate
	}
	return t
}

func (t *target) unreached() Unreached {
	line, column, sql := t.subject.meter.Place(t.Goal)
	return Unreached{
		InCandidate: t.subject != t.pair.reference, Differs: t.bearsOnEdit,
		Line: line, Column: column, SQL: verb.Clip(strings.Join(strings.Fields(sql), " "), longestPiece), Need: t.Words(),
	}
}

// isIrrelevant reports whether an unreached goal is shown not to matter: no valid state reaches it, or the result is the same
// either way. Nor does one matter that a fixed value may put out of reach.
func (s *searcher) isIrrelevant(t *target) bool {
	if t.MeetsFixed(t.subject.Syntax()) {
		return true
	}
	// Like a proof, the analysis can be turned off.
	if !s.setting.Rules.SkipProofs && s.deadGoals().IsDead(t.Goal) {
		return true
	}
	return slices.ContainsFunc(t.IrrelevanceProofs(t.subject.Syntax()), func(pair [2]string) bool { return s.proves(pair[0], pair[1]) })
}

func (s *searcher) deadGoals() *coverage.Analysis {
	if s.analysis == nil {
		db, rules := s.setting.DB, s.setting.Rules
		isTyped := func(c *schema.Column) bool {
			strays, err := db.Mistyped(s.ctx, c)
			return len(strays) == 0 && err == nil
		}
		s.analysis = &coverage.Analysis{
			Schema: db.Schema, Typed: isTyped,
			Assumptions: rules.Assumptions, Parameters: rules.Parameters, ClockPinned: !rules.Pinned.Now.IsZero(),
		}
	}
	return s.analysis
}
