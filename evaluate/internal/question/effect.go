package question

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// aboutEffects asks about the first row that one write leaves otherwise than the other does.
func (e Example) aboutEffects() (q Question, found bool) {
	a, b := cmp.Or(e.Reference.Effect, &value.Effect{}), cmp.Or(e.Candidate.Effect, &value.Effect{})
	if (a.Refusal == "") != (b.Refusal == "") {
		return Question{"Should the change be refused with an error?", a.Refusal != ""}, true
	}
	for _, ask := range []func(own, other value.TableEffect) string{e.aboutRemoved, e.aboutChanged, e.aboutAdded} {
		for side, effects := range [][2]*value.Effect{{a, b}, {b, a}} {
			for _, own := range effects[0].Tables {
				var other value.TableEffect
				if i := slices.IndexFunc(effects[1].Tables, func(t value.TableEffect) bool { return t.Table == own.Table }); i >= 0 {
					other = effects[1].Tables[i]
				}
				if text := ask(own, other); text != "" {
					return Question{text, side == 0}, true
				}
			}
		}
	}
	return Question{}, false
}

func (e Example) aboutRemoved(own, other value.TableEffect) string {
	if r := e.surplus(own.Removed, other.Removed); r != nil {
		return fmt.Sprintf("Should the row of %s with %s be removed?", own.Table, e.identify(own, r))
	}
	return ""
}

func (e Example) aboutAdded(own, other value.TableEffect) string {
	r, instead := e.surplus(own.Added, other.Added), e.surplus(other.Added, own.Added)
	switch {
	case r == nil:
		return ""
	case instead == nil:
		return fmt.Sprintf("Should %s get a new row with %s?", own.Table, fields(own.Columns, r))
	}
	return fmt.Sprintf("Should the new row of %s have %s, rather than %s?", own.Table, e.unlike(own, r, instead), e.unlike(own, instead, r))
}

func (e Example) aboutChanged(own, other value.TableEffect) string {
	for _, change := range own.Changed {
		instead := change.Before
		if i := slices.IndexFunc(other.Changed, func(c value.RowChange) bool { return e.same(c.Before, change.Before) }); i >= 0 {
			instead = other.Changed[i].After
		}
		if !e.same(change.After, instead) {
			return fmt.Sprintf("Should the row of %s with %s end up with %s, rather than %s?",
				own.Table, e.identify(own, change.Before), e.unlike(own, change.After, instead), e.unlike(own, instead, change.After))
		}
	}
	return ""
}

// surplus returns the first row that rows have more often than others do, or nil.
func (e Example) surplus(rows, others [][]value.Value) []value.Value {
	if i := slices.IndexFunc(rows, func(r []value.Value) bool { return e.count(r, rows) > e.count(r, others) }); i >= 0 {
		return rows[i]
	}
	return nil
}

// identify words a row by the columns that the example shows of its table, or by all if it shows none.
func (e Example) identify(t value.TableEffect, r []value.Value) string {
	shown := map[string]value.Value{}
	for _, op := range e.Rows {
		if op.Table == t.Table {
			maps.Copy(shown, op.Values)
		}
	}
	return some(t.Columns, r, func(i int) bool { _, ok := shown[t.Columns[i]]; return ok || len(shown) == 0 })
}

// unlike words a row by the columns in which it differs from another.
func (e Example) unlike(t value.TableEffect, r, other []value.Value) string {
	return some(t.Columns, r, func(i int) bool { return !e.same(r[i:i+1], other[i:i+1]) })
}

func some(names []string, values []value.Value, keep func(int) bool) string {
	var keptNames []string
	var kept []value.Value
	for i := range names {
		if keep(i) {
			keptNames, kept = append(keptNames, names[i]), append(kept, values[i])
		}
	}
	return fields(keptNames, kept)
}
