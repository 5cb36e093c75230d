package evaluate

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
)

// inspection is what compiling the statements shows.
type inspection struct {
	// failure is set if the candidate does not compile.
	failure *sandbox.Failure
	// today is the reference's result on the snapshot, if it was run and has just one.
	today *sandbox.Result
	verb.Notes
}

// inspect compiles the candidate. With newReference it first runs the reference, which tells a bad
// reference, whose failure is the error, from a bad candidate, which is a verdict.
func (p pair) inspect(ctx context.Context, newReference bool) (inspection, error) {
	return search.OnSnapshot(ctx, p.Setting, func(j *judge.Judge) (in inspection, _ error) {
		if newReference {
			reference, err := j.Statement(p.reference)
			if err == nil && len(syntax.Placeholders(p.reference)) == 0 && len(reference.Stmt.Writes()) == 0 {
				in.today, err = reference.Observe()
			}
			if err != nil {
				return in, err
			}
			p.DB.WarnAboutText(reference.Syntax(), p.Rules.Comparison, p.Now, &in.Notes)
		}
		candidate, err := j.Statement(p.candidate)
		if in.failure = sandbox.AsFailure(err); err != nil {
			return in, unlessFailure(err)
		}
		p.DB.WarnQuotedStrings(candidate.Syntax(), "the candidate", &in.Notes)
		p.DB.WarnAboutZone(&in.Notes, p.reference, p.candidate)
		warnOfParameters(&in.Notes, p.reference, p.candidate)
		return in, nil
	})
}

func warnOfParameters(notes *verb.Notes, reference, candidate string) {
	var parts []string
	for i, role := range []string{"reference", "candidate"} {
		sides := []string{reference, candidate}
		theirs := syntax.Placeholders(sides[1-i])
		var own []string
		for _, p := range syntax.Placeholders(sides[i]) {
			if !slices.ContainsFunc(theirs, func(other syntax.Placeholder) bool { return other.Name == p.Name }) {
				own = append(own, p.Name)
			}
		}
		if len(own) > 0 {
			parts = append(parts, "only the "+role+" has "+strings.Join(brief(own), ", "))
		}
	}
	if len(parts) > 0 {
		notes.Warn("parameters_differ", "%s; a parameter of just one statement may take any value", strings.Join(parts, ", and "))
	}
}
