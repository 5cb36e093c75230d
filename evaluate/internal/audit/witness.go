package audit

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/search"
)

// seekWitnesses searches for every bet that is raised whatever today's data holds.
// With no such bet, the search still finds out whether the tables can be given rows.
func (a *audit) seekWitnesses(ctx context.Context) error {
	verb.Progress(ctx, "readings", 0, len(a.bets))
	result, err := a.seek(ctx, those(a.bets, func(b *Bet) bool { return !b.Reading.OnlyIfTriggered }), a.effort)
	a.Unexercised = result.Unexercised
	a.Weakness = weaknessOf(result.Findings)
	return err
}

// weaknessOf says why a search in which no reading parted from the draft tested none of them, or returns "".
func weaknessOf(findings []search.Finding) string {
	searched := slices.DeleteFunc(slices.Clone(findings), func(f search.Finding) bool { return f.Proved })
	switch {
	case len(searched) == 0, slices.ContainsFunc(searched, func(f search.Finding) bool { return f.Found != nil }):
		return ""
	case slices.ContainsFunc(searched, search.Finding.RanOutOfTime):
		return "the time ran out before the other readings were tested"
	case !slices.ContainsFunc(searched, func(f search.Finding) bool { return f.Telling > 0 }):
		return "the query found or changed no row on any generated state, so its other readings were not tested"
	}
	return ""
}

func (a *audit) seekTriggered(ctx context.Context) (err error) {
	if bets := those(a.bets, func(b *Bet) bool { return b.Triggered && b.Found == nil }); len(bets) > 0 {
		_, err = a.seek(ctx, bets, triggeredEffort*a.effort)
	}
	return err
}

// seek looks for a rough witness of each bet, in one search, and drops those that are proved harmless.
func (a *audit) seek(ctx context.Context, bets []*Bet, effort float64) (search.Result, error) {
	statements, pairs := []string{a.draft.SQL}, []search.Pair{}
	for _, b := range bets {
		statements, pairs = append(statements, b.SQL), append(pairs, search.Pair{Candidate: len(statements)})
	}
	result, err := search.Run(ctx, a.setting, statements, pairs, search.Options{Effort: effort, Depth: search.Quick})
	for i, f := range result.Findings {
		bets[i].Found, bets[i].proved = f.Found, f.Proved
		bets[i].Doubt = doubtOf(f)
	}
	a.bets = those(a.bets, func(b *Bet) bool { return !b.proved })
	return result, err
}

// doubtOf says why a search that found no witness does not show that there is none, or returns "".
func doubtOf(f search.Finding) string {
	switch {
	case f.Failure != nil:
		return f.Failure.Message
	case f.Found == nil && !f.Proved && f.WithRows == 0:
		return "the search found no state on which the draft returns or changes a row"
	}
	return ""
}

// polish gives a witness believable values and its novelties.
func (a *audit) polish(ctx context.Context, b *Bet) error {
	if b.LeftOpen {
		return nil // Its own search has done that.
	}
	report, err := search.Find(ctx, a.setting, a.draft.SQL, b.SQL, search.Options{Effort: polishEffort, First: []search.Trial{b.Found.Trial}})
	if report.Found != nil {
		b.Found = report.Found
	}
	return err
}
