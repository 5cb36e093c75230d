package fix

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/mistake"
)

// maxHazards is how many readings of the failing statement are held against the corrected one.
const maxHazards = 6

// Agree reports whether a search finds two statements to do the same, and whether it could tell.
type Agree func(a, b string) (agree, known bool, err error)

// findAlternatives asks the catalogue only if the edits do not give the corrected statement.
func (f *Fix) findAlternatives() []*catalogued {
	edited, _ := applyAll(f.edits, f.wrong)
	if edited.resembles(f.right) {
		return nil
	}
	alternatives := cataloguedOf(f.wrong, f.right)
	if edited != f.wrong {
		alternatives = append(alternatives, cataloguedOf(edited, f.right)...)
	}
	return alternatives
}

// verifier asks each question of the search once, and stops at its first error.
type verifier struct {
	*Fix
	search  Agree
	answers map[[2]string]answer
	err     error
}

type answer struct{ agree, known bool }

func (v *verifier) compare(a, b *Statement) answer {
	key := [2]string{a.SQL, b.SQL}
	if a.normal() == b.normal() {
		return answer{true, true}
	}
	result, asked := v.answers[key]
	if !asked && v.err == nil {
		result.agree, result.known, v.err = v.search(a.SQL, b.SQL)
		v.answers[key] = result
	}
	return result
}

// corrects reports whether some edits make the failing statement do what the corrected one does.
func (v *verifier) corrects(edits []change) bool {
	edited, made := applyAll(edits, v.wrong)
	return len(made) == len(edits) && v.compare(v.right, edited).agree
}

// Verified returns the fix with only the edits that matter to its pair, and with its hazard.
func (f *Fix) Verified(agree Agree) (*Fix, error) {
	v := &verifier{Fix: f, search: agree, answers: map[[2]string]answer{}}
	verified := &Fix{wrong: f.wrong, right: f.right}
	if !v.compare(f.right, f.wrong).agree {
		verified.edits, verified.refused = v.necessary(v.explanation()), v.refusal()
		// An answer is one decision. Pieces of it, made apart, would say something else.
		if verified.refused != nil && (len(verified.edits) > 1 || !v.corrects(verified.edits)) {
			verified.edits = nil
		}
		verified.rebuilt = slices.ContainsFunc(verified.edits, rebuilds) && !newPair(f.wrong, f.right).keepsTables()
		verified.Hazard = v.hazard(verified.edits)
	}
	return verified, v.err
}

// explanation returns edits that correct the failing statement. If none do, it returns the derived ones,
// as long as all that they miss is what the statement shows, or how it sorts and cuts it.
func (v *verifier) explanation() []change {
	_, derived := applyAll(v.edits, v.wrong)
	sets := [][]change{derived}
	for _, e := range v.alternatives() {
		sets = append(sets, []change{e})
	}
	for _, e := range v.alternatives() {
		sets = append(sets, append(slices.Clip(derived), e))
	}
	for _, e := range derived {
		sets = append(sets, []change{e})
	}
	if at := slices.IndexFunc(sets, v.corrects); at >= 0 {
		return sets[at]
	}
	if v.whole {
		return derived
	}
	return nil
}

// necessary drops each edit without which the failing statement ends up doing the same.
func (v *verifier) necessary(edits []change) []change {
	all, _ := applyAll(edits, v.wrong)
	for i := len(edits) - 1; i >= 0; i-- {
		others := slices.Delete(slices.Clone(edits), i, i+1)
		edited, _ := applyAll(others, v.wrong)
		if result := v.compare(all, edited); result.agree || !result.known {
			edits = others
		}
	}
	return edits
}

// hazard finds a reading of the failing statement that does what the whole correction, or one of its edits, does.
func (v *verifier) hazard(edits []change) string {
	goals := []*Statement{v.right}
	for _, e := range edits {
		if edited := applyThroughViews(e, v.wrong); edited != nil && len(edits) > 1 {
			goals = append(goals, edited)
		}
	}
	for _, goal := range goals {
		readings := nearer(v.wrong, goal, v.wrong.Readings())
		for _, r := range readings[:min(len(readings), maxHazards)] {
			direction, _ := r.Direction()
			if v.matches(goal, r.SQL) {
				return direction
			}
			if all := rewriteHazard(v.wrong, direction, true); all != nil && v.matches(goal, all.SQL) {
				return direction
			}
		}
	}
	return ""
}

// refusal finds the reading of the corrected statement that leads back to the failing one.
func (v *verifier) refusal() *mistake.Rewrite {
	for _, r := range nearer(v.right, v.wrong, v.right.Readings()) {
		s := v.right.parse(r.SQL)
		if s != nil && (s.normal() == v.wrong.normal() || distance(s, v.wrong) < distance(v.right, v.wrong)) && v.matches(v.wrong, r.SQL) {
			return &r
		}
	}
	return nil
}

func (v *verifier) matches(goal *Statement, sql string) bool {
	s := v.wrong.parse(sql)
	return s != nil && v.compare(goal, s).agree
}
