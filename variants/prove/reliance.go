package prove

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// trimBudget bounds the work spent on shortening the list of what a proof relies on.
const trimBudget = 20_000

// trustedFacts returns facts that are enough to prove the two equivalent, and of which none is in doubt.
func (s *Statement) trustedFacts(candidate *Statement) (_ []premise.Fact, proved bool) {
	needed, proved := s.needs(candidate)
	// To doubt a fact may take a look at every row, so it is done only for those that are needed.
	if slices.ContainsFunc(needed, s.prover.doubts) {
		return s.withoutDoubts().needs(candidate.withoutDoubts())
	}
	return needed, proved
}

// needs returns facts that are enough to prove the two equivalent.
func (s *Statement) needs(candidate *Statement) (_ []premise.Fact, proved bool) {
	d, found := s.matchingDepth(candidate)
	if !found {
		return nil, false
	}
	used := usedBy(s.forms[d](), candidate.forms[d]())
	slices.SortStableFunc(used, func(a, b premise.Fact) int { return cmp.Compare(a.Kind, b.Kind) })
	t := trimmer{reference: s, candidate: candidate, depth: d, kept: used, left: trimBudget}
	t.trim(used)
	return t.kept, true
}

func usedBy(a, b form) []premise.Fact {
	used := slices.Clone(a.used)
	for _, f := range b.used {
		if !slices.Contains(used, f) {
			used = append(used, f)
		}
	}
	return used
}

// trimmer finds the facts that a proof can do without. The rules use whatever they can, also where
// both statements are alike.
type trimmer struct {
	reference, candidate *Statement
	depth                depth
	// kept is always enough for the proof.
	kept []premise.Fact
	left int
}

// trim tries the proof without all the given facts, and then without each of two parts of them.
func (t *trimmer) trim(doubted []premise.Fact) {
	doubted = slices.DeleteFunc(slices.Clone(doubted), func(f premise.Fact) bool { return !slices.Contains(t.kept, f) })
	if len(doubted) == 0 || t.left < 0 {
		return
	}
	rest := slices.DeleteFunc(slices.Clone(t.kept), func(f premise.Fact) bool { return slices.Contains(doubted, f) })
	allow := func(f premise.Fact) bool { return slices.Contains(rest, f) }
	a := t.reference.normalize(t.depth, allow)
	b := t.candidate.normalize(t.depth, allow)
	t.left -= a.spent + b.spent
	if a.matches(b) {
		t.kept = usedBy(a, b)
	} else if len(doubted) > 1 {
		// Most proofs need some of the keys, and no type or CHECK.
		cut := slices.IndexFunc(doubted, func(f premise.Fact) bool { return f.Kind > premise.Checked })
		if cut <= 0 {
			cut = len(doubted) / 2
		}
		t.trim(doubted[:cut])
		t.trim(doubted[cut:])
	}
}
