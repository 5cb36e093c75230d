package evaluate

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/search"
)

// The reasons why a search that found nothing is no pass. With strict off they are warnings.
const (
	weakSearch     = search.WeakSearch
	emptyReference = "empty_reference"
)

func coverageOf(c *search.Coverage) *Coverage {
	if c == nil {
		return nil
	}
	coverage := &Coverage{Goals: c.Goals, Reached: c.Reached, Unreached: []Goal{}}
	for _, u := range c.Unreached {
		g := Goal{Statement: "reference", Line: u.Line, Column: u.Column, SQL: u.SQL, Need: u.Need}
		if u.InCandidate {
			g.Statement = "candidate"
		}
		coverage.Unreached = append(coverage.Unreached, g)
	}
	return coverage
}

// remedyFor says what to do about a search that tested too little, with what the verb at hand has.
func remedyFor(reason string, ofTask bool) string {
	const withVariants = "register again with generate off, and add variants that have such rows."
	switch weak := reason == weakSearch || reason == emptyReference; {
	case weak && ofTask:
		return "If no such state can exist, turn strict off. If one can, " + withVariants
	case weak:
		return "If such a state can exist, raise effort. If none can, add the assumption that says so, or turn strict off."
	case reason == search.NotExercised && ofTask:
		return "Use a copy of the schema without that rule. Or " + withVariants
	case reason == search.NotExercised:
		return "Use a copy of the schema without that rule."
	}
	return ""
}

// doubtOf says why a pass shows little, or returns nil.
func (p pair) doubtOf(results []tried, report search.Finding) *sandbox.Failure {
	if statusOf(results) != Pass {
		return nil
	}
	reference, candidate := p.Roles.Reference(), p.Roles.Candidate()
	if report.WithRows == 0 && !slices.ContainsFunc(results, tried.acted) {
		return &sandbox.Failure{Reason: emptyReference, Message: fmt.Sprintf(
			"%s never returned or changed a row, so all that is known is that %s did not either", reference, candidate)}
	}
	if weakness := report.Weakness(reference, candidate); weakness != "" {
		return &sandbox.Failure{Reason: weakSearch, Message: weakness}
	}
	return nil
}

func (p pair) warnOfAmbiguity(notes *verb.Notes, results []tried) {
	if slices.ContainsFunc(results, func(t tried) bool { return t.Status == Match && t.open }) {
		notes.Warn("ambiguous_result", "on some case SQL allows %s more than one answer, through ties, a bare "+
			"column or the order of a concatenation; %s can give one of them, so it counts as a match", p.Roles.Reference(), p.Roles.Candidate())
	}
}
