package witnesspage

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// outcome says so if a write is refused or changes nothing.
func outcome(p *page.Page, name string, e *value.Effect) {
	switch {
	case e.Changes() > 0 && e.Refusal != "":
		p.Line("%s: refused (%s), but these changes stay", name, oneLine(e.Refusal))
	case e != nil && e.Refusal != "":
		p.Line("%s: refused (%s)", name, oneLine(e.Refusal))
	case e.Changes() == 0:
		p.Line("%s: changes nothing", name)
	}
}

// oneLine is for a refusal, which may quote a CHECK as it is laid out in the schema.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// tableChange is what each of two writes does to one table. One that leaves it alone has the zero value.
type tableChange [2]value.TableEffect

func changesOf(reference, candidate *value.Effect) (changes []tableChange) {
	positions := map[string]int{}
	for side, e := range []*value.Effect{reference, candidate} {
		if e == nil {
			continue
		}
		for _, t := range e.Tables {
			if _, seen := positions[t.Table]; !seen {
				positions[t.Table] = len(changes)
				changes = append(changes, tableChange{})
			}
			changes[positions[t.Table]][side] = t
		}
	}
	return changes
}

func (c tableChange) columns() []string {
	if c[0].Table == "" {
		return c[1].Columns
	}
	return c[0].Columns
}

// telling reports whether the two writes leave different values in a column. If they change different
// numbers of rows, it is true of each column that either changes.
func (c tableChange) telling(column int) bool {
	a, b := c[0], c[1]
	sameValue := func(x, y []value.Value) bool { return x[column] == y[column] }
	if len(a.Added) == len(b.Added) && !slices.EqualFunc(a.Added, b.Added, sameValue) {
		return true
	}
	if len(a.Changed) == len(b.Changed) {
		return !slices.EqualFunc(a.Changed, b.Changed, func(x, y value.RowChange) bool { return sameValue(x.After, y.After) })
	}
	return slices.ContainsFunc(slices.Concat(a.Changed, b.Changed), func(r value.RowChange) bool { return !sameValue(r.Before, r.After) })
}

func (c tableChange) tables(reference, candidate string, needed needs) (tables []page.Table) {
	for side, name := range []string{reference, candidate} {
		if c[side].Table != "" {
			tables = append(tables, effectTable(name, c[side], needed))
		}
	}
	return tables
}

func effectTable(name string, e value.TableEffect, needed needs) page.Table {
	t := page.Table{Title: name + ": " + e.Table, Header: append([]string{""}, e.Columns...), Keys: 1, Needs: needed.afterMark(e.Columns)}
	add := func(word string, row, other []value.Value) {
		cells := page.Cells(word)
		for column, v := range row {
			cell := page.Value(v)
			if other != nil && other[column] != v {
				cell.Tone = page.Strong
			}
			cells = append(cells, cell)
		}
		t.Rows = append(t.Rows, cells)
	}
	for _, row := range e.Added {
		add("adds", row, nil)
	}
	for _, c := range e.Changed {
		add("from", c.Before, c.After)
		add("to", c.After, c.Before)
	}
	for _, row := range e.Removed {
		add("removes", row, nil)
	}
	if len(t.Rows) > maxRows {
		t.Title, t.Rows = t.Title+", first rows", t.Rows[:maxRows]
	}
	return t
}
