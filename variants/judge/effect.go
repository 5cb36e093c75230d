package judge

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// noEffect is the effect of a query.
var noEffect = &value.Effect{}

func effectOf(result *value.Result) *value.Effect { return cmp.Or(result.Effect, noEffect) }

func refused(result *value.Result) bool { return effectOf(result).Refusal != "" }

func isWrite(a, b *value.Result) bool { return a.Effect != nil || b.Effect != nil }

// equalWrites is Equal where at least one result is a write's, and both have the same columns.
func (eq Equality) equalWrites(a, b *value.Result) (bool, error) {
	x, y := effectOf(a), effectOf(b)
	if refused(a) != refused(b) {
		return false, nil
	}
	if x.Fixed != nil && y.Fixed != nil {
		// Below, any random value stands for any other. Here they must be made the same way.
		if equal, err := eq.equalWrites(x.Fixed, y.Fixed); !equal || err != nil {
			return false, err
		}
	}
	if slices.Equal(a.Rows, b.Rows) && slices.EqualFunc(x.Histories, y.Histories, sameHistory) {
		return true, nil
	}
	ledgers := eq.ledgersOf(a, b)
	if equal, err := eq.balance(ledgers, nil); equal || err != nil {
		return equal, err
	}
	return eq.equalButForKeys(ledgers)
}

func sameHistory(a, b value.History) bool {
	return a.Table == b.Table && slices.EqualFunc(a.Rows, b.Rows, func(x, y value.RowHistory) bool {
		return slices.Equal(x.Before, y.Before) && slices.Equal(x.After, y.After)
	})
}

// ledger sets what two writes did to one table side by side. The table ends the same exactly when
// the rows that one leaves and those that the other takes away are the same for both.
// The returned rows have a ledger too, without a table.
type ledger struct {
	histories [2]value.History
	sides     [2][]entry
	// random marks the columns that hold random values.
	random []bool
	// origins has an entry for each column, once a renaming has begun.
	origins []value.Origin
}

// entry is a row that a write left, or that the other write took away.
type entry struct {
	values []value.Value
	// history is nil for a row that was taken away.
	history *value.RowHistory
}

func (l *ledger) table() string { return cmp.Or(l.histories[0].Table, l.histories[1].Table) }

func (eq Equality) ledgersOf(a, b *value.Result) []*ledger {
	var ledgers []*ledger
	byTable := map[string]*ledger{}
	bothRandom := effectOf(a).Random && effectOf(b).Random
	for side, result := range []*value.Result{a, b} {
		for _, h := range append([]value.History{eq.forReturned(a).returned(result, effectOf(a).Unordered)}, effectOf(result).Histories...) {
			l := byTable[h.Table]
			if l == nil {
				l = &ledger{random: make([]bool, len(h.Columns))}
				byTable[h.Table], ledgers = l, append(ledgers, l)
			}
			l.histories[side] = h
			for i, random := range h.Random {
				l.random[i] = l.random[i] || random && bothRandom
			}
			for i, row := range h.Rows {
				if row.After != nil {
					l.sides[side] = append(l.sides[side], entry{row.After, &h.Rows[i]})
				}
				if row.Before != nil {
					l.sides[1-side] = append(l.sides[1-side], entry{values: row.Before})
				}
			}
		}
	}
	return ledgers
}

// forReturned returns the rules for the rows that two writes return. Order does not count if the reference's all come from RETURNING.
func (eq Equality) forReturned(reference *value.Result) Equality {
	if eq.Comparison == snapshot.Ordered && reference.Effect != nil && !slices.Contains(reference.Effect.Unordered, false) {
		eq.Comparison = snapshot.Multiset
	}
	return eq
}

// returned presents the returned rows as added to a table of their own. If order counts, each ends in its
// place. Neighbours that are marked as unordered share one.
func (eq Equality) returned(result *value.Result, unordered []bool) value.History {
	rows := result.Rows
	if eq.Comparison == snapshot.Set {
		rows = slices.Compact(slices.Sorted(slices.Values(rows)))
	}
	h := value.History{Columns: result.Columns, Key: -1, Random: effectOf(result).RandomResults}
	if eq.Comparison == snapshot.Ordered {
		h.Columns = append(slices.Clip(h.Columns), "")
	}
	place := 0
	for i, row := range rows {
		if i == 0 || i >= len(unordered) || !unordered[i] || !unordered[i-1] {
			place = i
		}
		if eq.Comparison == snapshot.Ordered {
			row += value.NewRow(value.Blob([]byte(strconv.Itoa(place)))) // A blob is never taken for a key.
		}
		h.Rows = append(h.Rows, value.RowHistory{After: row.Values()})
	}
	return h
}

// view changes the values of a ledger's row before they are compared.
type view func(*ledger, []value.Value) []value.Value

// balance reports whether both sides of every ledger hold the same rows. The view may be nil.
func (eq Equality) balance(ledgers []*ledger, seen view) (bool, error) {
	for _, l := range ledgers {
		if equal, err := eq.as(snapshot.Multiset).Equal(l.result(0, seen), l.result(1, seen)); !equal || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (l *ledger) result(side int, seen view) *value.Result {
	result := &value.Result{Columns: l.histories[0].Columns, Rows: make([]value.Row, len(l.sides[side]))}
	if result.Columns == nil {
		result.Columns = l.histories[1].Columns
	}
	for i, e := range l.sides[side] {
		if seen != nil {
			e.values = seen(l, e.values)
		}
		result.Rows[i] = value.NewRow(e.values...)
	}
	return result
}

// withoutRows returns what a write did, less what it returned.
func withoutRows(result *value.Result) *value.Result {
	effect := *effectOf(result)
	if effect.RandomResults = nil; effect.Fixed != nil {
		effect.Fixed = withoutRows(effect.Fixed)
	}
	return &value.Result{Effect: &effect}
}

// differingTables names, as table.column, where two writes leave the tables different.
func (eq Equality) differingTables(reference, candidate *value.Result) []string {
	var names []string
	ledgers := eq.ledgersOf(withoutRows(reference), withoutRows(candidate))
	seen, rules := newRenaming(eq, ledgers).hide, eq.as(snapshot.Multiset)
	for range 2 {
		for _, l := range ledgers {
			if a, b := l.result(0, seen), l.result(1, seen); !rules.alike(a, b) {
				for _, column := range rules.DifferingColumns(a, b) {
					names = append(names, l.table()+"."+column)
				}
			}
		}
		if seen = nil; len(names) > 0 { // Otherwise they differ only in new keys.
			break
		}
	}
	return names
}
