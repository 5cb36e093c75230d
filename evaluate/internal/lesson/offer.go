package lesson

import (
	"cmp"
	"context"

	"github.com/counterfactual-agent/cf/variants/mistake/fix"
)

// These bound what any number of lessons cost a draft.
const (
	// maxOffers is how many different rewrites of one draft are offered.
	maxOffers = 12
	// maxAlike is how many lessons with the same edits are offered. The rest would only repeat them.
	maxAlike = 6
	// maxPlaced is how many lessons are offered in all, since each is verified by searches.
	maxPlaced = 2 * maxOffers
	// maxExamined is how many pairs that come without a hazard are examined for one.
	maxExamined = 64
)

// Offer is what one lesson would do to a draft. With no field set, its fix has no place there.
type Offer struct {
	Rewrite *fix.Rewrite
	// Stale says why the lesson no longer resolves, and Untested why it was not tried.
	Stale, Untested string
	// Repeats is set if it was not tried because earlier lessons with the same edits have a place.
	Repeats bool
}

// Offers tries each lesson on a draft, in order. Whether a rewrite changes anything is for a search to say.
func (b *Book) Offers(ctx context.Context, draft *fix.Statement) ([]Offer, error) {
	offers := make([]Offer, len(b.lessons))
	if len(offers) == 0 {
		return nil, nil
	}
	seen := wordsOf(draft.Query)
	placed := placed{rewrites: map[string]bool{}, alike: map[string]int{}}
	examined := 0
	for i, l := range b.lessons {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if l.Assumption != nil {
			offers[i].Untested = "it is an assumption, which has no fix"
			continue
		}
		t := trial{edits: l.Wrong != "" && seen.meet(b.pairs[i].cues), hazard: l.Hazard != ""}
		if !t.hazard && l.Wrong != "" && b.pairs[i].cues.mayBeHazard() && examined < maxExamined {
			t.hazard = true
			examined++
		}
		if !t.edits && !t.hazard {
			continue
		}
		if placed.anyRepeats && placed.alike[b.edits(i)] == maxAlike {
			offers[i] = Offer{Untested: "earlier lessons make the same edit", Repeats: true}
			continue
		}
		if len(placed.rewrites) == maxOffers || placed.lessons == maxPlaced {
			offers[i].Untested = "too many earlier lessons have a place in the draft"
			continue
		}
		var err error
		if offers[i], err = b.offer(ctx, i, draft, t); err != nil {
			return nil, err
		}
		if r := offers[i].Rewrite; r != nil {
			placed.add(r.SQL, b.edits(i))
		}
	}
	return offers, nil
}

// placed counts the lessons that have a place in a draft.
type placed struct {
	lessons  int
	rewrites map[string]bool
	// alike counts them by their edits, and anyRepeats is set once one count has reached maxAlike.
	alike      map[string]int
	anyRepeats bool
}

func (p *placed) add(rewrite, edits string) {
	p.lessons++
	p.rewrites[rewrite] = true
	p.alike[edits]++
	p.anyRepeats = p.anyRepeats || p.alike[edits] == maxAlike
}

// edits returns a text that is the same for lessons that make the same correction.
func (b *Book) edits(i int) string {
	l := b.lessons[i]
	if l.Wrong == "" {
		return l.Hazard
	}
	derived, _ := b.derived(i)
	if derived == nil {
		return l.Hazard
	}
	return cmp.Or(l.Hazard+b.pairs[i].words(), l.Wrong)
}

// trial says which parts of a fix may have a place in a draft.
type trial struct{ edits, hazard bool }

// offer verifies a fix only once it is known to have a place, since that takes searches.
func (b *Book) offer(ctx context.Context, i int, draft *fix.Statement, t trial) (Offer, error) {
	var byHazard Offer
	known := b.hazardFix(i)
	if known != nil {
		byHazard.Rewrite = known.Rewrite(draft)
	}
	if !t.edits && (known != nil || len(draft.Readings()) == 0) {
		return byHazard, nil
	}
	derived, stale := b.derived(i)
	if stale != "" && byHazard.Rewrite == nil {
		return Offer{Stale: stale}, nil
	}
	if stale != "" {
		return byHazard, nil
	}
	if byHazard.Rewrite == nil && !derived.MayRewrite(draft) && (known != nil || !t.hazard || !derived.MayBeHazardOf(draft)) {
		return Offer{}, nil
	}
	verified, err := b.Fix(ctx, i)
	if err != nil {
		return Offer{}, err
	}
	return Offer{Rewrite: verified.Rewrite(draft)}, nil
}
