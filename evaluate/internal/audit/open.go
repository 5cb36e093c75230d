package audit

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/search"
)

// seekOpen searches once more for each lesson that may settle what the draft leaves open, such as an order, with the
// lesson's statement as the reference. As the reference itself, the draft is excused any of its possible results.
func (a *audit) seekOpen(ctx context.Context) error {
	maySettle := func(b *Bet) bool {
		searched := slices.Contains(a.bets, b) && b.Doubt == "" && !b.Reading.OnlyIfTriggered
		return b.Found == nil && (searched || b.proved && sortsMore(b.SQL, a.draft.Query))
	}
	for _, b := range those(a.Taught, maySettle) {
		setting := a.setting
		if len(a.draft.Root.OrderBy) == 0 && syntax.Sorts(b.SQL, a.draft.Schema) && setting.Rules.Comparison == snapshot.Multiset {
			setting.Rules.Comparison = snapshot.Ordered
		}
		finding, err := search.Find(ctx, setting, b.SQL, a.draft.SQL, search.Options{Effort: a.effort})
		if err != nil {
			return err
		}
		if finding.Found == nil {
			continue
		}
		b.Found, b.LeftOpen = finding.Found, true
		b.Untested = a.HasRows
		ruling := &b.Found.Ruling
		ruling.Reference, ruling.Candidate = ruling.Candidate, ruling.Reference
		if !slices.Contains(a.bets, b) {
			a.bets = append(a.bets, b)
		}
	}
	return nil
}

// sortsMore reports whether a rewrite has more sort keys than the draft.
func sortsMore(sql string, draft *syntax.Query) bool {
	q, err := syntax.Parse(sql, draft.Schema)
	return err == nil && countSortKeys(q) > countSortKeys(draft)
}

func countSortKeys(q *syntax.Query) (count int) {
	for _, s := range q.Selects {
		count += len(s.OrderBy)
	}
	for _, e := range q.Exprs {
		count += len(e.OrderBy)
		if e.Window != nil {
			count += len(e.Window.OrderBy)
		}
	}
	return count
}
