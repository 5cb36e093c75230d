package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/diagnose"
	"github.com/counterfactual-agent/cf/evaluate/internal/question"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

// diagnose describes the difference on the witness, or else on the first case that differs,
// and names the mistake if a rewrite removes it.
func (p pair) diagnose(ctx context.Context, results []tried, found *search.Found) (*Diagnosis, error) {
	different := slices.DeleteFunc(slices.Clone(results), func(t tried) bool { return t.Status != Different })
	shown := different[0]
	if found != nil {
		shown = different[len(different)-1]
	}
	d := &Diagnosis{Difference: string(shown.difference), Summary: p.summarise(shown)}
	if found == nil && !p.Rules.Generate {
		// The witness is not shown and decides nothing; it only lets rewrites be tried cheaply.
		report, err := search.Find(ctx, p.Setting, p.reference, p.candidate, search.Options{Depth: search.Quick})
		if found = report.Found; err != nil {
			return nil, err
		}
	}
	if found == nil {
		return d, nil
	}
	if p.Upgraded != nil {
		// Rewrites can only be tried on the guide, which says nothing of a difference that the migration makes.
		p.Upgraded = nil
		if ruling, err := search.Replay(ctx, p.Setting, found.Trial, p.reference, p.candidate); err != nil ||
			ruling.Outcome != judge.Different {
			return d, ctx.Err()
		}
	}
	if p.Rules.Generate {
		d.FirstCTE = firstDifferingCTE(ctx, p.Setting, p.reference, p.candidate, found.Trial)
	}
	timed, cancel := context.WithDeadline(ctx, p.Deadline)
	defer cancel()
	explanation, err := diagnose.Explain(timed, p.Setting, p.reference, p.candidate, found)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return d, nil // The verdict stands without a name.
	}
	if err != nil || len(explanation.Mistakes) == 0 {
		return d, err
	}
	if fixed, err := p.fixes(ctx, explanation.RewrittenSQL, different[0].of); !fixed {
		return d, err
	}
	// A new version may be the fix, so nothing is offered in its place. And its author knows the edit:
	// a name is of use only if it is the name of that edit.
	if p.Roles == judge.Trusted {
		d.RewrittenSQL = explanation.RewrittenSQL
	} else if !explanation.NamesEdit {
		return d, nil
	}
	d.Mistake, d.AlsoMistakes = explanation.Mistakes[0], explanation.Mistakes[1:]
	d.question = question.Question{Text: explanation.Question, YesPicksReference: explanation.YesPicksReference}
	if info, ok := mistake.Lookup(d.Mistake); ok && p.Roles == judge.Trusted {
		d.Summary += " " + info.Summary
	}
	return d, nil
}

// fixes reports whether a rewritten candidate also matches on a case that the candidate failed.
func (p pair) fixes(ctx context.Context, rewritten string, failed variants.Case) (bool, error) {
	if rewritten == "" || failed.ID == searchID {
		return true, nil
	}
	p.candidate = rewritten
	t, err := p.try(ctx, failed)
	return t.Status == Match, err
}

// summarise says how the candidate's result differs on a case.
func (p pair) summarise(t tried) string {
	where := fmt.Sprintf("On %q", verb.Clip(t.Name, 80))
	switch t.CaseID {
	case searchID:
		where = "On the witness"
	case snapshotID:
		where = "On today's data"
	}
	if t.possible {
		where += ", when its ties fall another way,"
	}
	return where + " " + p.Roles.Candidate() + " " + t.behaviour(p.Roles) + "."
}

// behaviour says what the candidate does that the reference does not.
func (t tried) behaviour(roles judge.Roles) string {
	reference, columns := roles.Reference(), strings.Join(t.Columns, ", ")
	counts := fmt.Sprintf("(%d against %d)", *t.CandidateRows, *t.ReferenceRows)
	switch t.difference {
	case judge.MissingRows:
		return "lacks rows that " + reference + " returns " + counts
	case judge.ExtraRows:
		return "returns rows that " + reference + " does not " + counts
	case judge.Duplicates:
		return "returns the same rows a different number of times " + counts
	case judge.Order:
		return "returns the same rows in another order"
	case judge.Columns:
		return "returns other columns, or the same in another order"
	case judge.Rounding:
		return "rounds differently in " + columns
	case judge.Effect:
		return "leaves other rows behind, in " + strings.Join(byTable(t.Columns), ", ")
	case judge.Refusal:
		if t.refused {
			return "is refused by a constraint, and " + reference + " is not"
		}
		return "succeeds, and a constraint refuses " + reference
	}
	return "returns other values in " + columns
}

// byTable shortens a list of qualified columns: a table stands for its own, if it has many among them.
func byTable(columns []string) (names []string) {
	const mostListed = 3
	counts := map[string]int{}
	for _, column := range columns {
		table, _, _ := strings.Cut(column, ".")
		counts[table]++
	}
	for _, name := range columns {
		if table, _, _ := strings.Cut(name, "."); counts[table] > mostListed {
			name = table
		}
		names = append(names, name)
	}
	return slices.Compact(names)
}
