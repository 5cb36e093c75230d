package upgrade

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// rowID is the first column in the effect on a virtual table.
const rowID = "rowid"

// OfNew cuts the effect of the new statement down to what the old schema could hold.
func (r *Run) OfNew(effect *value.Effect) error {
	var kept []value.History
	for _, h := range effect.Histories {
		if t := r.After.Schema.Table(h.Table); t != nil {
			kept = append(kept, r.reshape(h, t, func(c *schema.Column) *schema.Column { return c }))
		}
	}
	replaceHistories(effect, kept)
	return nil
}

// OfOld turns the effect of the old statement into what the migration would make of it.
func (r *Run) OfOld(effect *value.Effect) error {
	var kept []value.History
	for _, h := range effect.Histories {
		if t := r.tables[r.Before.Schema.Table(h.Table)]; t != nil {
			kept = append(kept, r.reshape(r.withNewLinks(h), t, r.Origin))
		}
	}
	if len(effect.Histories) > 0 && slices.ContainsFunc(r.newTables, r.converts) {
		converted, err := r.convert(effect.Histories, kept)
		switch {
		case err == nil:
			kept = converted
		case !refused(err): // Rows that the migration refuses are compared as they are.
			return err
		}
	}
	replaceHistories(effect, kept)
	return nil
}

// comparedColumns names those of a new table on which two writes must agree.
func (u *Upgrade) comparedColumns(t *schema.Table) (names []string) {
	for _, c := range storedColumns(t) {
		if origin := u.Origin(c); origin != nil && !origin.Generated {
			names = append(names, c.Name)
		}
	}
	if t.Virtual && len(names) > 0 {
		return append([]string{rowID}, names...)
	}
	return names
}

// reshape returns a history in the compared columns of a new table. Own gives the history's own column for each.
func (u *Upgrade) reshape(h value.History, t *schema.Table, own func(*schema.Column) *schema.Column) value.History {
	names := u.comparedColumns(t)
	places := make([]int, len(names))
	for i, name := range names {
		if c := t.Column(name); c != nil {
			name = own(c).Name
		}
		places[i] = slices.Index(h.Columns, name)
	}
	h.Table, h.Columns = t.Name, names
	if h.Key >= 0 {
		h.Key = slices.Index(places, h.Key)
	}
	h.Origins, h.Random = pick(h.Origins, places), pick(h.Random, places)
	h.Rows = slices.Clone(h.Rows)
	for i, row := range h.Rows {
		h.Rows[i].Before, h.Rows[i].After = pick(row.Before, places), pick(row.After, places)
	}
	return h
}

// pick returns the items at some places, and the zero value for -1. It leaves nil as it is.
func pick[T any](items []T, places []int) []T {
	if items == nil {
		return nil
	}
	picked := make([]T, len(places))
	for i, place := range places {
		if place >= 0 {
			picked[i] = items[place]
		}
	}
	return picked
}

func (u *Upgrade) withNewLinks(h value.History) value.History {
	h.Origins = slices.Clone(h.Origins)
	for i, origin := range h.Origins {
		if t := u.tables[u.Before.Schema.Table(origin.Link)]; t != nil {
			h.Origins[i].Link = t.Name
		}
	}
	return h
}

// converts reports whether the compared values of a new table may be other than those of the old.
func (u *Upgrade) converts(t *schema.Table) bool {
	return u.holdsOldData(t) && (u.computedRows[t] || slices.ContainsFunc(t.Columns, func(c *schema.Column) bool {
		return u.Origin(c) != nil && (u.IsComputed(c) || u.Origin(c).Affinity != c.Affinity)
	}))
}

// convert migrates the state that the old statement leaves, and replaces the rows of the converted tables' histories.
func (r *Run) convert(old, reshaped []value.History) (_ []value.History, err error) {
	if r.migrated == nil {
		if r.migrated, err = r.migrate(r.old); err != nil {
			return nil, err
		}
	}
	left, err := r.migrate(r.written(old))
	if err != nil {
		return nil, err
	}
	histories := slices.Clone(reshaped)
	for _, t := range r.newTables {
		if !r.converts(t) {
			continue
		}
		i := slices.IndexFunc(histories, func(h value.History) bool { return h.Table == t.Name })
		if i < 0 {
			i = len(histories)
			histories = append(histories, value.History{Table: t.Name, Columns: r.comparedColumns(t), Key: -1})
		}
		numbered := map[value.Value]bool{}
		for _, row := range histories[i].Rows {
			numbered[row.RowID] = row.Numbered
		}
		histories[i].Rows = changesBetween(r.migrated[t], left[t], placesOf(t, histories[i].Columns))
		for n, row := range histories[i].Rows {
			histories[i].Rows[n].Numbered = row.Before == nil && numbered[row.RowID]
		}
	}
	return histories, nil
}

// placesOf finds named columns in the rows of a state.
func placesOf(t *schema.Table, names []string) []int {
	places := make([]int, len(names))
	for i, name := range names {
		if c := t.Column(name); c != nil {
			places[i] = c.Index + 1
		}
	}
	return places
}

// written returns the old rows as a write leaves them.
func (r *Run) written(histories []value.History) state {
	rows := state{}
	for t, own := range r.old {
		rows[t] = slices.Clone(own)
	}
	for _, h := range histories {
		t := r.Before.Schema.Table(h.Table)
		if t == nil {
			continue
		}
		places := placesOf(t, h.Columns)
		for _, change := range h.Rows {
			i := slices.IndexFunc(rows[t], func(row []value.Value) bool { return slices.Equal(pick(row, places), change.Before) })
			if i >= 0 {
				rows[t] = slices.Delete(rows[t], i, i+1)
			}
		}
		for _, change := range h.Rows {
			if change.After == nil {
				continue
			}
			row := make([]value.Value, 1+len(t.Columns))
			row[0] = change.RowID
			for k, place := range places {
				row[place] = change.After[k]
			}
			rows[t] = append(rows[t], row)
		}
	}
	return rows
}

// changesBetween returns what leads from some rows to others, on the values at some places.
func changesBetween(before, after [][]value.Value, places []int) (changes []value.RowHistory) {
	after = slices.Clone(after)
	for _, row := range before {
		same := func(other []value.Value) bool { return slices.Equal(pick(row, places), pick(other, places)) }
		if i := slices.IndexFunc(after, same); i >= 0 {
			after = slices.Delete(after, i, i+1)
		} else {
			changes = append(changes, value.RowHistory{Before: pick(row, places), RowID: row[0]})
		}
	}
	for _, row := range after {
		i := slices.IndexFunc(changes, func(c value.RowHistory) bool { return c.After == nil && c.RowID == row[0] })
		if i < 0 {
			i = len(changes)
			changes = append(changes, value.RowHistory{RowID: row[0]})
		}
		changes[i].After = pick(row, places)
	}
	return changes
}

// replaceHistories gives an effect other histories, and the tables that go with them.
func replaceHistories(effect *value.Effect, histories []value.History) {
	histories = slices.DeleteFunc(histories, func(h value.History) bool { return len(h.Columns) == 0 })
	slices.SortFunc(histories, func(a, b value.History) int { return strings.Compare(a.Table, b.Table) })
	effect.Histories, effect.Tables = histories, []value.TableEffect{}
	for _, h := range histories {
		var key []int
		if h.Key >= 0 {
			key = []int{h.Key}
		}
		if net := h.Net(key); !net.IsEmpty() {
			effect.Tables = append(effect.Tables, net)
		}
	}
}
