package audit

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/today"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// choose ranks the bets that are worth showing, and keeps those of lessons and the first few others.
// Of these, what today's data already triggers comes first,
// then what it has the rows for, then the catalogue's order with minor bets last.
// A second bet on one mistake comes after the first on every other.
func (a *audit) choose(limit int) {
	urgency := func(b *Bet) int { return slices.Index([]bool{b.Triggered, b.Broken, !b.Reading.Minor, true}, true) }
	slices.SortStableFunc(a.bets, func(x, y *Bet) int { return urgency(x) - urgency(y) })
	asked := map[string]bool{}
	for _, b := range a.bets {
		switch question := b.Reading.Question; {
		case !a.worthRaising(b), b.Lessons == nil && asked[question]:
		case b.Found != nil:
			a.Bets, asked[question] = append(a.Bets, b), true
		case b.Triggered:
			a.Unshown, asked[question] = append(a.Unshown, b), true
		}
	}
	taught := those(a.Taught, func(b *Bet) bool { return slices.Contains(a.Bets, b) })
	a.Bets = those(a.Bets, func(b *Bet) bool { return b.Lessons == nil })
	repeats := repeatsOf(a.Bets)
	slices.SortStableFunc(a.Bets, func(x, y *Bet) int {
		return cmp.Or(min(urgency(x), 1)-min(urgency(y), 1), repeats[x]-repeats[y])
	})
	a.Omitted = max(len(a.Bets)-limit, 0)
	a.Bets = slices.Concat(taught, a.Bets[:len(a.Bets)-a.Omitted])
}

// worthRaising reports whether today's data and the other bets leave a bet of interest.
func (a *audit) worthRaising(b *Bet) bool {
	covers := func(other *Bet) bool { return other.Found != nil && other.Reading.Covers == b.Mistake }
	switch r := b.Reading; {
	case r.OnlyIfTriggered && !b.Triggered, r.OnlyIfAlike && (b.Triggered || b.Untested || !a.acts):
		return false
	}
	return !a.misleads(b) && (b.Triggered || b.Lessons != nil || !slices.ContainsFunc(a.bets, covers))
}

// misleads reports whether a bet would hide the real fault: a sum has no rows because a filter finds none.
func (a *audit) misleads(b *Bet) bool {
	return b.Reading.HidesEmptiness && b.Triggered &&
		slices.ContainsFunc(a.Warnings, func(w verb.Warning) bool { return w.Code == today.NoSuchValue })
}

// repeatsOf counts, for each bet, the earlier ones on the same mistake.
func repeatsOf(bets []*Bet) map[*Bet]int {
	repeats, earlier := map[*Bet]int{}, map[string]int{}
	for _, b := range bets {
		repeats[b] = earlier[b.Mistake]
		earlier[b.Mistake]++
	}
	return repeats
}
