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
	// maxExamined is how many pairs that come without a hazard are all examined for one. After them, only the first of a shape is.
	maxExamined = 32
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
	return b.offers(ctx, draft, func(int) bool { return true })
}

// undoing is Offers on a rewrite of a draft, for the lessons that may lead back to the draft.
func (b *Book) undoing(ctx context.Context, draft string, rewrite *fix.Statement, skip func(lesson int) bool) ([]Offer, error) {
	made := differenceOf(draft, rewrite.SQL)
	return b.offers(ctx, rewrite, func(i int) bool { return !skip(i) && b.pairs[i].cues.difference().mayUndo(made) })
}

func (b *Book) offers(ctx context.Context, draft *fix.Statement, wanted func(lesson int) bool) ([]Offer, error) {
	offers := make([]Offer, len(b.lessons))
	if len(offers) == 0 {
		return nil, nil
	}
	seen := wordsOf(draft.Query)
	placed := placed{rewrites: map[string]bool{}, alike: map[string]int{}, hazards: map[string]bool{}}
	byHazard := map[string]*fix.Rewrite{"": nil}
	for i, l := range b.lessons {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if l.Assumption != nil {
			offers[i].Untested = "it is an assumption, which has no fix"
			continue
		}
		if _, known := byHazard[l.Hazard]; !known {
			byHazard[l.Hazard] = fix.OfHazard(l.Hazard).Rewrite(draft)
		}
		t := trial{edits: l.Wrong != "" && seen.meet(b.pairs[i].cues), byHazard: byHazard[l.Hazard]}
		if b.examined()[i] {
			t.suspected = b.suspectedHazard(i, draft)
		}
		var err error
		switch {
		case t == trial{}, !wanted(i):
		case !t.edits && placed.hazards[t.suspected], placed.anyRepeats && placed.alike[b.editsIn(i, t)] == maxAlike:
			offers[i] = Offer{Untested: "earlier lessons make the same edit", Repeats: true}
		case len(placed.rewrites) == maxOffers || placed.lessons == maxPlaced:
			offers[i].Untested = "too many earlier lessons have a place in the draft"
		default:
			offers[i], err = b.offer(ctx, i, draft, t)
		}
		if err != nil {
			return nil, err
		}
		if r := offers[i].Rewrite; r != nil {
			placed.add(r, b.editsIn(i, t))
		}
	}
	return offers, nil
}

// toExamine picks the pairs that come without a hazard and are to be examined for one.
func (b *Book) toExamine() []bool {
	picked := make([]bool, len(b.lessons))
	shapes := map[string]bool{}
	count := 0
	for i, l := range b.lessons {
		if l.Examined || l.Wrong == "" {
			continue
		}
		if shape := b.pairs[i].cues.difference().shape; shape != "" && (count < maxExamined || !shapes[shape]) {
			picked[i], shapes[shape] = true, true
			count++
		}
	}
	return picked
}

// placed counts the lessons that have a place in a draft.
type placed struct {
	lessons  int
	rewrites map[string]bool
	// alike counts them by their edits, and anyRepeats is set once one count has reached maxAlike.
	alike      map[string]int
	anyRepeats bool
	hazards    map[string]bool
}

func (p *placed) add(r *fix.Rewrite, edits string) {
	p.lessons++
	p.rewrites[r.SQL] = true
	p.hazards[r.Hazard] = r.Hazard != ""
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

// editsIn is edits for the parts of a fix that may have a place.
func (b *Book) editsIn(i int, t trial) string {
	if !t.edits && t.byHazard != nil {
		return b.lessons[i].Hazard
	}
	return b.edits(i)
}

// trial says which parts of a fix may have a place in a draft.
type trial struct {
	edits bool
	// byHazard is what its known hazard makes of the draft, and suspected one that it may turn out to have.
	byHazard  *fix.Rewrite
	suspected string
}

// offer verifies a fix only once it is known to have a place, since that takes searches.
func (b *Book) offer(ctx context.Context, i int, draft *fix.Statement, t trial) (Offer, error) {
	if !t.edits && t.byHazard != nil {
		return Offer{Rewrite: t.byHazard}, nil
	}
	derived, stale := b.derived(i)
	switch {
	case stale != "" && t.byHazard == nil:
		return Offer{Stale: stale}, nil
	case stale != "":
		return Offer{Rewrite: t.byHazard}, nil
	case t.byHazard == nil && t.suspected == "" && !derived.MayRewrite(draft):
		return Offer{}, nil
	}
	verified, err := b.Fix(ctx, i)
	if err != nil {
		return Offer{}, err
	}
	return Offer{Rewrite: verified.Rewrite(draft)}, nil
}
