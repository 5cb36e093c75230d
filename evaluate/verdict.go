package evaluate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
)

// maxChecks bounds the checks of a reply; those that match are left out first.
const maxChecks = 30

const searchID = "search"

var searchCase = variants.Case{ID: searchID, Name: "search", Generated: true}

// inquiry says how far one evaluation goes.
type inquiry struct {
	cases []variants.Case
	// blind hides everything that would tell the caller about generated holdout rows.
	blind  bool
	search search.Options
}

// judge runs the cases and then tries a proof or, if the rules ask for it, a search. It also returns the cases' own results.
func (p pair) judge(ctx context.Context, q inquiry, notes *verb.Notes) (v Verdict, results []tried, err error) {
	p.arguments, err = p.argumentsFor(ctx, variants.Case{})
	if failure := sandbox.AsFailure(err); failure != nil {
		return p.unfinishedCheck(failure).Verdict, []tried{{Check: Check{Status: Unfinished}}}, nil
	} else if err != nil {
		return v, nil, err
	}
	if results, err = p.tryAll(ctx, q.cases); err != nil {
		return v, nil, err
	}
	p.Deadline = time.Now().Add(searchTime(p.Setting, q.search.Effort))
	p = p.withShortTimeout(slices.ContainsFunc(results, tried.exhausted), 1)

	// A difference on the caller's rows wins over a proof, which may rely on a key that those rows break.
	var provedIdle bool
	if statusOf(results) == Pass {
		provedIdle = p.prove(ctx, &v)
	}
	var report search.Finding
	if p.Rules.Generate && !v.Proved && (!q.blind || statusOf(results) != Fail) {
		if report, err = p.search(ctx, results, q.search); err != nil {
			return v, nil, err
		}
		v.Coverage = coverageOf(report.Coverage)
	}
	if p.Rules.Generate {
		v.Tried = effortIn(results, report)
	}
	all := slices.Concat(results, p.searchCheck(report))
	p.warnOfAmbiguity(notes, all)
	switch doubt := p.doubtOf(all, report); {
	case doubt == nil, v.Proved && !provedIdle:
	case v.Proved || !p.Rules.Strict:
		notes.Warn(doubt.Reason, "%s", doubt.Message)
	default:
		all = append(all, p.unfinished(searchCase, doubt))
	}
	if doubt := doubtOfSchema(p.Rules); doubt != nil && statusOf(all) == Pass {
		all = append(all, p.unfinished(searchCase, doubt))
		v.Proved, v.ReliesOn = false, nil
	}

	v.Status = statusOf(all)
	v.Checks, v.ChecksOmitted = checksOf(all, q.blind)
	if v.Status != Fail || q.blind {
		return v, results, nil
	}
	if report.Found != nil {
		v.Witness = witnessOf(p.Setting, report.Found)
	} else if p.Rules.Generate {
		notes.Warn("no_witness", "the queries differ, but the search found no small invented state that shows it")
	}
	v.Diagnosis, err = p.diagnose(ctx, all, report.Found)
	return v, results, err
}

// prove enters a proof in the verdict, if there is one, and reports whether it shows that neither statement ever does anything.
func (p pair) prove(ctx context.Context, v *Verdict) (idle bool) {
	prover := p.Prover(ctx)
	if prover == nil || p.Upgraded != nil {
		return false
	}
	reference := prover.Statement(p.reference)
	proof, proved := reference.Prove(prover.Statement(p.candidate))
	if proved {
		v.Proved, v.ReliesOn = true, append([]string{}, proof.ReliesOn...)
	}
	return proved && reference.Empty()
}

// searchCheck returns the outcome of a search as a case, unless it has nothing against the candidate.
func (p pair) searchCheck(report search.Finding) []tried {
	switch {
	case report.Found != nil:
		return []tried{p.shapeOf(searchCase, report.Found.Ruling)}
	case report.Failure != nil:
		return []tried{p.unfinished(searchCase, report.Failure)}
	}
	return nil
}

func effortIn(results []tried, report search.Finding) *Effort {
	effort := &Effort{Trials: report.Trials, TrialsWithRows: report.WithRows}
	for _, t := range results {
		if t.of.Generated {
			effort.GeneratedCases++
		}
	}
	return effort
}

// searchTime is the time that a request has, after its cases, for the search and the diagnosis.
// Their budgets are counted in work, so this is reached only by statements that are slow in ways that steps do not show.
func searchTime(s search.Setting, effort float64) time.Duration {
	const queryBudgets, least = 4, 10 * time.Second
	perQuery := cmp.Or(s.DB.Limits.Time, sandbox.DefaultLimits().Time)
	return time.Duration(max(1, effort) * float64(max(least, queryBudgets*perQuery)))
}

func (p pair) rules() judge.Equality {
	return judge.Equality{Comparison: p.Rules.Comparison, Tolerance: p.Rules.Tolerance}
}

// search starts from the invented cases that already differ, and tries harder if any case does.
func (p pair) search(ctx context.Context, results []tried, options search.Options) (search.Finding, error) {
	const knownToDiffer = 8
	failed := false
	for _, t := range results {
		failed = failed || t.Status == Different
		if t.Status == Different && t.of.Generated {
			trial := search.Trial{Operations: t.of.Operations, Parameters: t.arguments, Environment: t.environment}
			options.First = append(options.First, trial)
		}
	}
	if failed {
		options.Effort = knownToDiffer * cmp.Or(options.Effort, 1)
	}
	options.ProofTried = true // That was tried, or there is a difference already.
	report, err := search.Find(ctx, p.Setting, p.reference, p.candidate, options)
	if err == nil && report.Found == nil && len(options.First) > 0 {
		// The invented case is then the witness, just as it is.
		report.Found, err = search.Confirm(ctx, p.Setting, options.First[0], p.reference, p.candidate)
		if _, refused := errors.AsType[*verb.Error](err); refused {
			err = nil
		}
	}
	return report, err
}

func statusOf(results []tried) Status {
	status := Pass
	for _, t := range results {
		switch t.Status {
		case Different:
			return Fail
		case Unfinished:
			status = Inconclusive
		}
	}
	return status
}

// checksOf lists every case but the generated ones that match, and only the first few of those that do not.
func checksOf(results []tried, blind bool) (checks []Check, omitted int) {
	const maxGenerated = 3
	var shown []tried
	generated := 0
	for _, t := range results {
		if t.of.Generated && t.CaseID != searchID {
			if t.Status == Match {
				continue
			}
			generated++
			if generated > maxGenerated {
				omitted++
				continue
			}
		}
		if blind && t.of.Generated {
			t.Name = "generated holdout case" // Its own name says which mistake it catches.
			if t.Status == Unfinished && !slices.Contains([]string{search.NotExercised, weakSearch, emptyReference}, t.Reason) {
				t.Message = "a query did not finish here; practice shows the details"
			}
		}
		shown = append(shown, t)
	}
	for _, dispensable := range []Outcome{Match, Unfinished, Different} {
		for i := len(shown) - 1; i > 0 && len(shown) > maxChecks; i-- {
			if shown[i].Status == dispensable && shown[i].CaseID != searchID {
				shown, omitted = slices.Delete(shown, i, i+1), omitted+1
			}
		}
	}
	checks = make([]Check, len(shown))
	for i, t := range shown {
		checks[i] = t.Check
	}
	return checks, omitted
}
