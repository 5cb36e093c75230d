package page

import (
	"fmt"
	"slices"
)

// Need says how much a reader needs a column. A table that is too wide for the page leaves out those needed least.
type Need int

const (
	// Essential columns are always shown.
	Essential Need = iota
	// Useful columns stay as far as there is room, from the left.
	Useful
	// Spare columns are shown only if the whole table fits.
	Spare
)

// narrowed returns the table without the columns that keep it from fitting, as far as they can be left out.
func (t Table) narrowed(room int) Table {
	widths := t.widths()
	if t.Needs == nil || span(widths) <= room {
		return t
	}
	kept := slices.DeleteFunc(t.columns(), func(i int) bool { return i >= t.Keys && t.Needs[i] != Essential })
	for i := t.Keys; i < len(widths); i++ {
		if t.Needs[i] == Useful && span(pick(widths, kept))+widths[i]+cellFrame <= room {
			kept = append(kept, i)
		}
	}
	slices.Sort(kept)
	narrow := Table{Title: t.Title, Header: pick(t.Header, kept), Prose: t.Prose, Keys: t.Keys}
	for _, row := range t.Rows {
		narrow.Rows = append(narrow.Rows, pick(row, kept))
	}
	if hidden := len(t.Header) - len(kept); hidden > 0 {
		narrow.Title += fmt.Sprintf(" (%s not shown)", Count(hidden, "column"))
	}
	return narrow
}

func pick[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = all[position]
	}
	return picked
}
