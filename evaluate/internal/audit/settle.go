package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/search"
)

// settle tries a bet's assumption, so that one who records it is not asked the same again.
func (a *audit) settle(ctx context.Context, b *Bet) error {
	if b.Reading.Assumption == nil || b.Lessons != nil || b.Broken || b.Triggered {
		return nil
	}
	assumption := *b.Reading.Assumption
	settled, err := a.settles(ctx, b, assumption)
	if err == nil && !settled && assumption.Kind == assume.Unique {
		assumption = uniqueWithNulls(assumption)
		if b.Broken, _, err = a.breaks(ctx, assumption); err == nil && !b.Broken {
			settled, err = a.settles(ctx, b, assumption)
		}
	}
	if settled {
		b.SettledBy = &assumption
	}
	return err
}

func (a *audit) settles(ctx context.Context, b *Bet, assumption assume.Assumption) (bool, error) {
	setting := a.setting
	setting.Rules.Assumptions = append(slices.Clip(setting.Rules.Assumptions), assumption)
	options := search.Options{Effort: settleEffort * a.effort, Depth: search.Quick}
	report, err := search.Find(ctx, setting, a.draft.SQL, b.SQL, options)
	return err == nil && report.Found == nil && report.Failure == nil, err
}

// uniqueWithNulls also rules out two NULLs, which pass a unique rule but form one group.
func uniqueWithNulls(unique assume.Assumption) assume.Assumption {
	columns := make([]string, len(unique.Columns))
	for i, name := range unique.Columns {
		columns[i] = syntax.Name(name)
	}
	return assume.Assumption{
		Kind: assume.NoRows,
		SQL:  "SELECT 1 FROM " + syntax.Name(unique.Table) + " GROUP BY " + strings.Join(columns, ", ") + " HAVING COUNT(*) > 1",
	}
}
