package group

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/variants/search"
)

// newPerWave is how many drafts enter the search at a time. Every two of them are compared, which
// for all drafts at once would cost the square of their number.
const newPerWave = 6

// search parts what drafts it can, in waves. Of those that behave alike, only the first goes on to the next wave.
// One that does not finish uses up the budget of the others, so it is set aside and its wave is searched again.
func (s *sorter) search(ctx context.Context, effort float64) error {
	waiting := s.working()
	s.Agreements = nil
	if len(waiting) < 2 {
		return s.searchAlone(ctx, waiting)
	}
	var leaders []*Draft
	for len(waiting) > 0 {
		entering := waiting[:min(len(waiting), newPerWave)]
		wave, known := slices.Concat(leaders, entering), len(s.Agreements)
		if err := s.searchWave(ctx, wave, len(leaders), effort); err != nil {
			return err
		}
		switch {
		case !slices.ContainsFunc(wave, failed):
			leaders, waiting = s.leadersOf(wave), waiting[len(entering):]
		case len(leaders) == 0, slices.ContainsFunc(leaders, failed):
			return s.search(ctx, effort)
		default:
			s.Agreements, waiting = s.Agreements[:known], slices.DeleteFunc(waiting, failed)
		}
	}
	return nil
}

func failed(d *Draft) bool { return d.Failure != nil }

// searchWave compares drafts of which the first few have been compared before.
func (s *sorter) searchWave(ctx context.Context, drafts []*Draft, compared int, effort float64) error {
	pairs := slices.DeleteFunc(allPairs(len(drafts)), func(p search.Pair) bool {
		return max(p.Reference, p.Candidate) < compared || s.differences[[2]*Draft{drafts[p.Reference], drafts[p.Candidate]}].Found != nil
	})
	if len(pairs) == 0 {
		return nil
	}
	// A trial aimed at one draft tests the others too, so the budget grows more slowly than their number.
	share := math.Sqrt(float64(min(len(drafts), newPerWave)))
	options := search.Options{Effort: effort * share, Share: true, Depth: search.Thorough, ProofTried: true}
	for _, b := range s.batches(drafts, pairs) {
		result, err := search.Run(ctx, b.setting, statements(drafts), b.pairs, options)
		if err != nil {
			return err
		}
		if err := s.learn(ctx, drafts, b.pairs, result); err != nil {
			return err
		}
	}
	return nil
}

// leadersOf leaves out each draft that agrees with an earlier one, and parts from the same ones as that.
func (s *sorter) leadersOf(wave []*Draft) []*Draft {
	var leaders []*Draft
	for _, d := range wave {
		leads := func(earlier *Draft) bool {
			apart := func(other *Draft) bool { return (s.between(earlier, other) == nil) != (s.between(d, other) == nil) }
			return s.standsFor(earlier, d) && !slices.ContainsFunc(wave, apart) && s.alikeToday(earlier, d)
		}
		doubted := slices.ContainsFunc(s.Doubts, func(doubt Doubt) bool { return doubt.Reference == d || doubt.Candidate == d })
		if doubted || !slices.ContainsFunc(leaders, leads) {
			leaders = append(leaders, d)
		}
	}
	return leaders
}

func (s *sorter) learn(ctx context.Context, drafts []*Draft, pairs []search.Pair, result search.Result) error {
	for i, f := range result.Findings {
		reference, candidate := drafts[pairs[i].Reference], drafts[pairs[i].Candidate]
		if reference.Acts = reference.Acts || f.WithRows > 0; f.Found != nil {
			s.note(Difference{Reference: reference, Candidate: candidate, Found: f.Found})
		}
	}
	triedAlone := map[*Draft]bool{}
	for i, f := range result.Findings {
		reference, candidate := drafts[pairs[i].Reference], drafts[pairs[i].Candidate]
		switch {
		case len(s.between(reference, candidate)) > 0:
			continue
		case f.Failure == nil:
			s.Agreements = append(s.Agreements, Agreement{reference, candidate, f})
			continue
		}
		// Unless one of the two has the fault on its own, it is the candidate's or lies in comparing them.
		for _, d := range []*Draft{reference, candidate} {
			if !triedAlone[d] && d.Failure == nil {
				triedAlone[d] = true
				if _, err := s.alone(ctx, d); err != nil {
					return err
				}
			}
		}
		if f.Failure.Reason == sandbox.Nondeterministic {
			s.Doubts = append(s.Doubts, Doubt{reference, candidate, f.Failure})
		} else if reference.Failure == nil {
			candidate.Failure = cmp.Or(candidate.Failure, f.Failure)
		}
	}
	return nil
}

// searchAlone tests the draft that is left, if one is, as its copies agree even if none of them works.
func (s *sorter) searchAlone(ctx context.Context, drafts []*Draft) error {
	s.Agreements = nil
	for _, d := range drafts {
		finding, err := s.alone(ctx, d)
		if err != nil {
			return err
		}
		s.Agreements = append(s.Agreements, Agreement{d, d, finding})
	}
	return nil
}

// alone finds out whether a draft finishes on generated states, and whether its tables can be given rows.
func (s *sorter) alone(ctx context.Context, d *Draft) (search.Finding, error) {
	result, err := search.Run(ctx, s.setting, []string{d.SQL}, []search.Pair{{}}, search.Options{Depth: search.Quick})
	if err != nil {
		return search.Finding{}, err
	}
	finding := result.Findings[0]
	d.Failure, d.Acts = cmp.Or(result.Unexercised, finding.Failure), d.Acts || finding.WithRows > 0
	return finding, nil
}
