package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/lesson"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Settled is a bet that a lesson has answered.
type Settled struct {
	*Bet
	Lesson int
}

// gatherLessons adds a bet for each rewrite that lessons offer.
func (a *audit) gatherLessons(ctx context.Context) (err error) {
	if a.Offers, err = a.book.Offers(ctx, a.draft); err != nil {
		return err
	}
	for i, offer := range a.Offers {
		r := offer.Rewrite
		if r == nil {
			continue
		}
		if at := slices.IndexFunc(a.Taught, func(b *Bet) bool { return b.SQL == r.SQL }); at >= 0 {
			a.Taught[at].Lessons = append(a.Taught[at].Lessons, i)
			continue
		}
		b := &Bet{Rewrite: r.Rewrite, Lessons: []int{i}, Untested: a.HasRows}
		if b.Reading == nil {
			b.Reading = &mistake.Reading{}
		}
		a.Taught = append(a.Taught, b)
		meant, err := a.deliberate(ctx, b.Reading)
		if err != nil {
			return err
		}
		if meant {
			continue
		}
		if !b.Reading.OnlyIfTriggered {
			b.Doubt = notSearched
		}
		a.bets = append(a.bets, b)
	}
	return nil
}

// dropEmptying drops each lesson's bet whose rewrite finds nothing on any state. The draft then asks for just what the lesson leaves out.
func (a *audit) dropEmptying(ctx context.Context) error {
	for _, b := range those(a.Taught, func(b *Bet) bool { return b.Found != nil }) {
		nothing := nothingLike(b.Found.Ruling.Candidate)
		if nothing == "" {
			continue
		}
		finding, err := search.Find(ctx, a.setting, b.SQL, nothing, search.Options{Effort: a.effort, Depth: search.Thorough})
		if err != nil {
			return err
		}
		if finding.Found == nil && finding.Failure == nil {
			b.Found = nil
			a.bets = those(a.bets, func(other *Bet) bool { return other != b })
		}
	}
	return nil
}

// nothingLike returns a query that always gives a result, if that has no rows or is what aggregates give of none. Else it returns "".
func nothingLike(result *value.Result) string {
	if result == nil || result.Effect != nil || len(result.Rows) > 1 {
		return ""
	}
	if len(result.Rows) == 0 {
		return "SELECT NULL" + strings.Repeat(", NULL", len(result.Columns)-1) + " WHERE 0"
	}
	var values []string
	for _, v := range result.Rows[0].Values() {
		if !v.IsNull() && (!v.IsNumber() || v.Float() != 0) {
			return ""
		}
		values = append(values, v.SQL())
	}
	return "SELECT " + strings.Join(values, ", ")
}

// assume takes the witness from each bet that the lessons' assumptions rule out.
func (a *audit) assume(ctx context.Context) error {
	for _, b := range those(a.bets, func(b *Bet) bool { return b.Found != nil && !b.Triggered }) {
		remainder, err := a.book.Assume(ctx, a.setting, a.draft.SQL, b.SQL, b.Found)
		if err != nil {
			return err
		}
		if remainder.Found == nil && b.Lessons == nil && a.worthRaising(b) {
			a.settleBy(b, remainder.RuledOutBy)
		}
		b.Found = remainder.Found
		a.setting.Rules.Assumptions = slices.Concat(a.setting.Rules.Assumptions, remainder.Assumptions)
	}
	return nil
}

// answer drops the catalogue's bets that a lesson makes too, and settles those that a lesson decides for the draft.
func (a *audit) answer(ctx context.Context) error {
	open := those(a.bets, func(b *Bet) bool { return b.Lessons == nil && (b.Found != nil || b.Triggered) && a.worthRaising(b) })
	for _, b := range open {
		by, err := a.answerOf(ctx, b)
		if err != nil {
			return err
		}
		if by != lesson.None {
			a.settleBy(b, by)
		}
		if by != lesson.None || slices.ContainsFunc(a.bets, func(other *Bet) bool { return a.teaches(other, b) }) {
			a.bets = those(a.bets, func(other *Bet) bool { return other != b })
		}
	}
	return nil
}

// answerOf finds a lesson that would lead back from a bet's rewrite to the draft.
func (a *audit) answerOf(ctx context.Context, b *Bet) (int, error) {
	_, opposite := b.Direction()
	if by := a.book.Decides(opposite); by != lesson.None {
		return by, nil
	}
	if by, err := a.book.Refuses(ctx, a.draft.Query, b.Rewrite); by != lesson.None || err != nil {
		return by, err
	}
	return a.book.Corrects(ctx, b.SQL, a.draft.SQL, func(i int) bool { return a.Offers[i] != lesson.Offer{} })
}

// teaches reports whether a lesson's bet applies and makes the rewrite of one of the catalogue's.
func (a *audit) teaches(taught, b *Bet) bool {
	if taught.Lessons == nil || taught.Found == nil {
		return false
	}
	direction, _ := b.Direction()
	return taught.SQL == b.SQL || a.Offers[taught.Lessons[0]].Rewrite.Hazard == direction
}

// combine makes the edits of all the lessons that apply, and finds their conflicts.
func (a *audit) combine(ctx context.Context) (err error) {
	var lessons []int
	for _, b := range slices.Concat(a.Bets, a.Unshown) {
		lessons = append(lessons, b.Lessons...)
	}
	if len(lessons) > 0 {
		a.Corrected, err = a.book.Combine(ctx, a.draft, slices.Sorted(slices.Values(lessons)))
	}
	return err
}

func (a *audit) settleBy(b *Bet, by int) {
	if !slices.ContainsFunc(a.Settled, func(s Settled) bool { return s.Reading.Question == b.Reading.Question }) {
		a.Settled = append(a.Settled, Settled{b, by})
	}
}
