package evaluate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
)

// inspection is what compiling the statements shows.
type inspection struct {
	// failure is set if the candidate does not compile.
	failure *sandbox.Failure
	// today is the reference's result on the snapshot, if it was run and has just one.
	today *value.Result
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
			p.DB.WarnQuotedStrings(reference.Syntax(), p.Roles.Reference(), &in.Notes)
		}
		candidate, err := j.Statement(p.candidate)
		if in.failure = sandbox.AsFailure(err); err != nil {
			return in, sandbox.UnlessFailure(err)
		}
		p.DB.WarnQuotedStrings(candidate.Syntax(), p.Roles.Candidate(), &in.Notes)
		warnOfParameters(&in.Notes, map[string]string{p.Roles.Reference(): p.reference, p.Roles.Candidate(): p.candidate})
		return in, nil
	})
}

// warnOfParameters names the parameters that only some statements have. Each statement is given under what to call it.
func warnOfParameters(notes *verb.Notes, statements map[string]string) {
	users := map[string][]string{}
	for _, role := range slices.Sorted(maps.Keys(statements)) {
		for _, p := range syntax.Placeholders(statements[role]) {
			users[p.Name] = append(users[p.Name], role)
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(users)) {
		if len(users[name]) < len(statements) {
			parts = append(parts, name+" is only in "+strings.Join(users[name], ", "))
		}
	}
	if len(parts) > 0 {
		notes.Warn("parameters_differ",
			"%s; such a parameter may take any value, so give one input the same name everywhere", strings.Join(brief(parts), "; "))
	}
}
