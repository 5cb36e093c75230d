package choice

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// observe runs a resolution, and marks in a write's effect the values that SQLite was free to choose.
func (q *Query) observe(stmt *sandbox.Stmt, how Resolution) (*value.Result, error) {
	result, err := q.execute(stmt, how, 0)
	if err != nil || result.Effect == nil || result.Effect.Refusal != "" && len(result.Effect.Histories) == 0 {
		return result, err
	}
	if err := q.annotate(result.Effect); err != nil {
		return nil, err
	}
	if !result.Effect.Random {
		return result, nil
	}
	// A column is random if it changes with the seed.
	const reseeds = 4
	fixed, err := q.execute(stmt, how, sandbox.FixedSeed)
	if err == nil && markRandom(result, fixed) {
		result.Effect.Fixed, fixed.Effect.Random = fixed, false
		err = q.annotate(fixed.Effect)
	}
	for seed := uint64(1); err == nil && result.Effect.Fixed == nil && seed <= reseeds; seed++ {
		var other *value.Result
		if other, err = q.execute(stmt, how, seed); err == nil && !markRandom(result, other) {
			err = &sandbox.Failure{
				Reason: sandbox.Nondeterministic, Message: "random values decide which rows the write changes, so its effect is no evidence",
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// admitRandom refuses a write that calls random() for anything but a value to store or return.
func (p *plan) admitRandom() error {
	if p.query == nil || len(p.query.Writes) == 0 {
		return nil
	}
	for _, e := range p.query.Exprs {
		if e.Is(function.Random) && e.Clause != syntax.InResult {
			return &sandbox.Failure{
				Reason: sandbox.Nondeterministic, Compile: true,
				Message: "the write calls " + e.Name + "() to choose its rows, so its effect is no evidence",
			}
		}
	}
	return nil
}

// markRandom marks the columns in which a run with another seed differs. It reports false if more than values do.
func markRandom(result, other *value.Result) bool {
	effect := result.Effect
	alike := slices.EqualFunc(effect.Histories, other.Effect.Histories, func(a, b value.History) bool {
		return a.Table == b.Table && slices.EqualFunc(a.Rows, b.Rows, func(x, y value.RowHistory) bool {
			return (x.Before == nil) == (y.Before == nil) && (x.After == nil) == (y.After == nil)
		})
	})
	if !alike || (other.Effect.Refusal == "") != (effect.Refusal == "") || len(result.Rows) != len(other.Rows) {
		return false
	}
	for i := range effect.Histories {
		h := &effect.Histories[i]
		for n, row := range h.Rows {
			markDiffering(&h.Random, row.After, other.Effect.Histories[i].Rows[n].After)
		}
	}
	for n, row := range result.Rows {
		markDiffering(&effect.RandomResults, row.Values(), other.Rows[n].Values())
	}
	return true
}

func markDiffering(marks *[]bool, a, b []value.Value) {
	for i := range a {
		if a[i] != b[i] {
			if *marks == nil {
				*marks = make([]bool, len(a))
			}
			(*marks)[i] = true
		}
	}
}
