package evaluate

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/group"
	"github.com/counterfactual-agent/cf/evaluate/internal/question"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

// polishEffort is the search for a more believable witness than the one at hand.
const polishEffort = 0.2

// splitOf shows a difference as a check of its two drafts would, and words its question:
// one about their meaning if there is one, and else one about the witness itself.
// Drafts that lessons have corrected have yet to run on today's data.
func splitOf(
	ctx context.Context, setting search.Setting, d group.Difference, effort float64, corrected bool, notes *verb.Notes,
) (Split, error) {
	setting.Rules = setting.Rules.For(setting.DB.Schema, d.Reference.SQL, d.Candidate.SQL)
	setting.Rules.SkipProofs = true
	p := pair{Setting: setting, reference: d.Reference.SQL, candidate: d.Candidate.SQL}
	reference, candidate := d.Reference.Indexes[0], d.Candidate.Indexes[0]
	q := inquiry{cases: []variants.Case{snapshotCase(value.Summary{})}, search: search.Options{Effort: effort}}
	if d.Found != nil {
		q.search = search.Options{Effort: polishEffort, First: []search.Trial{d.Found.Trial}}
	}
	if d.Found != nil && !corrected {
		q.cases = nil
	}
	verdict, today, err := p.judge(ctx, q, new(verb.Notes))
	if err != nil {
		return Split{}, err
	}
	split := Split{Drafts: []int{reference, candidate}, DiffersToday: d.Today, Witness: verdict.Witness, Diagnosis: verdict.Diagnosis}
	if corrected {
		split.Corrected = true
		split.DiffersToday = today[0].Status == Different
	}
	if split.Witness == nil && d.Found != nil {
		split.Witness = witnessOf(setting, d.Found)
	}
	asked, worded := plainQuestion(setting, d, split.Diagnosis)
	switch w := split.Witness; {
	case worded:
	case w != nil:
		asked = question.On(question.Example{
			Rules: p.rules(), Rows: w.OperationsFor(p.reference, p.candidate), Parameters: w.Parameters, Environment: w.Environment,
			Reference: question.Answer{Columns: w.ReferenceColumns, Rows: w.ReferenceResult, Effect: w.ReferenceEffect},
			Candidate: question.Answer{Columns: w.CandidateColumns, Rows: w.CandidateResult, Effect: w.CandidateEffect},
		})
	default:
		asked = question.Today(reference, today[0].ReferenceRows, today[0].CandidateRows)
	}
	if split.Witness == nil && setting.Rules.Generate {
		notes.Warn("no_witness",
			"drafts %d and %d differ on today's data, but the search found no small invented state that shows it", reference, candidate)
	}
	split.Question = asked.Text
	split.IfYes, split.IfNo = reference, candidate
	if !asked.YesPicksReference {
		split.IfYes, split.IfNo = candidate, reference
	}
	return split, nil
}

// plainQuestion takes the catalogue's question if that covers the whole difference. Else it asks about something that
// only one draft says, or about the first step of the diagnosis, or last about a table that only one reads.
func plainQuestion(setting search.Setting, d group.Difference, diagnosis *Diagnosis) (q question.Question, found bool) {
	if diagnosis != nil && diagnosis.asksPlainly() {
		return diagnosis.question, true
	}
	var contrasts []mistake.Contrast
	reference, referenceErr := syntax.Parse(d.Reference.SQL, setting.DB.Schema)
	candidate, candidateErr := syntax.Parse(d.Candidate.SQL, setting.DB.Schema)
	if referenceErr == nil && candidateErr == nil {
		contrasts = mistake.Contrasts(candidate, reference)
	}
	hasStep := diagnosis != nil && diagnosis.question.Text != ""
	if len(contrasts) > 0 && (!contrasts[0].Vague || !hasStep) {
		return question.Question{Text: contrasts[0].Question, YesPicksReference: contrasts[0].YesPicksOther}, true
	}
	if hasStep {
		return diagnosis.question, true
	}
	return q, false
}

// asksPlainly reports whether the catalogue's question picks between the two statements. It does for one mistake,
// or for several readings of the same request. Where one statement was rebuilt into the other, it covers only a step of that.
func (d *Diagnosis) asksPlainly() bool {
	rebuilds := func(name string) bool {
		info, _ := mistake.Lookup(name)
		return !info.Hazard
	}
	return d.question.Text != "" && (len(d.AlsoMistakes) == 0 || !rebuilds(d.Mistake) && !slices.ContainsFunc(d.AlsoMistakes, rebuilds))
}
