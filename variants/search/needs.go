package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// WeakSearch is the reason of a search that found nothing, but never reached what matters.
const WeakSearch = "weak_search"

// needWork is how many more states are drawn for a need that has had no row.
const needWork = 300

// meetNeeds aims at each need that has had no row and may yet have one. It gives up at the first that stays unmet.
func (k *seeker[F]) meetNeeds() error {
	for len(k.unmet) > 0 {
		need, last := k.unmet[0], k.drawn+needWork
		if k.isNeverMet(need.reference) {
			k.unmet = k.unmet[1:]
			continue
		}
		k.open = []*pairSearch{need}
		if err := k.drawWhile(func() bool { return slices.Contains(k.unmet, need) && k.drawn < last }); err != nil {
			return err
		}
		if !slices.Contains(k.unmet, need) {
			continue
		}
		if ruledOut, err := k.isMetWithoutRules(need.reference.sql); !ruledOut {
			k.Unmet = need.reference.sql
			return err
		}
		k.unmet = k.unmet[1:]
	}
	return nil
}

// isMetWithoutRules reports whether a need is met once the assumptions, and then the constraints and types too, are lifted.
// If so it is they that rule it out, and not a weak search.
func (k *seeker[F]) isMetWithoutRules(need string) (met bool, err error) {
	if k.lifted {
		return false, nil
	}
	free := k.setting
	free.Rules.Assumptions = nil
	if len(k.setting.Rules.Assumptions) > 0 {
		if met, err = isMet(k.ctx, free, need); met || err != nil {
			return met, err
		}
	}
	if free.DB, err = free.DB.Unconstrained(k.ctx); err != nil {
		return false, sandbox.UnlessFailure(err)
	}
	return isMet(k.ctx, free, need)
}

func isMet(ctx context.Context, s Setting, need string) (bool, error) {
	sought, err := Seek(ctx, s, Plan{Needs: []string{need}, lifted: true}, faultless{})
	return err == nil && sought.Unmet == "" && sought.Failure != errOutOfTime, err
}

// faultless finds no fault in any state.
type faultless struct{}

func (faultless) Faults(*sandbox.Conn) ([]bool, error)    { return nil, nil }
func (faultless) Shows(*sandbox.Conn, bool) (bool, error) { return false, nil }

// isNeverMet reports whether a query is shown to have no row on any valid state.
func (k *seeker[F]) isNeverMet(need *subject) bool {
	if q := need.Syntax(); q != nil && q.Root.Blocks[0].Where != nil {
		block := q.Root.Blocks[0]
		if k.deadGoals().IsDead(&coverage.Goal{Need: coverage.True, Block: block, Expr: block.Where}) {
			return true
		}
	}
	isAssumedAway := func(a assume.Assumption) bool { return a.Kind == assume.NoRows && k.proves(a.SQL, need.sql) }
	if slices.ContainsFunc(k.setting.Rules.Assumptions, isAssumedAway) {
		return true
	}
	prover := k.setting.Prover(k.ctx)
	return prover != nil && prover.Statement(need.sql).Empty()
}

// noteNeedsMet runs the unmet needs on the loaded state. One that fails there has reached the rows that it is about.
func (k *seeker[F]) noteNeedsMet() (err error) {
	k.unmet = slices.DeleteFunc(k.unmet, func(need *pairSearch) bool {
		result, trouble := need.reference.Observe()
		err = cmp.Or(err, sandbox.UnlessFailure(trouble))
		return trouble != nil || len(result.Rows) > 0
	})
	return err
}
