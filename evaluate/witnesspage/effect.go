package witnesspage

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// effects shows what two writes did to the witness, table by table.
func effects(p *page.Page, names [2]string, both [2]*value.Effect) {
	p.Section("What each does to it")
	var order []string
	for i, e := range both {
		switch {
		case e != nil && e.Refusal != "":
			p.Line("%s: refused (%s)", names[i], e.Refusal)
		case e.Changes() == 0:
			p.Line("%s: changes nothing", names[i])
		default:
			for _, t := range e.Tables {
				if !slices.Contains(order, t.Table) {
					order = append(order, t.Table)
				}
			}
		}
	}
	for _, table := range order {
		var sides [2]value.TableEffect
		for i, e := range both {
			if e == nil {
				continue
			}
			if k := slices.IndexFunc(e.Tables, func(t value.TableEffect) bool { return t.Table == table }); k >= 0 {
				sides[i] = e.Tables[k]
			}
		}
		var tables []page.Table
		for i, t := range sides {
			if t.Table == "" {
				continue
			}
			shown := effectTable(names[i], t, func(int) bool { return true })
			if !p.Fits(shown) {
				shown = effectTable(names[i], t, func(column int) bool { return column == 0 || telling(sides, column) })
				shown.Title += ", some columns"
			}
			tables = append(tables, shown)
		}
		p.Tables(tables...)
	}
}

// telling reports whether a column was changed by either side, or filled differently by the two.
func telling(sides [2]value.TableEffect, column int) bool {
	changed := func(c value.RowChange) bool { return c.Before[column] != c.After[column] }
	a, b := sides[0], sides[1]
	return slices.ContainsFunc(slices.Concat(a.Changed, b.Changed), changed) ||
		len(a.Added) == len(b.Added) && !slices.EqualFunc(a.Added, b.Added, func(x, y []value.Value) bool { return x[column] == y[column] })
}

func effectTable(name string, e value.TableEffect, kept func(column int) bool) page.Table {
	t := page.Table{Title: name + ": " + e.Table, Header: []string{""}, Keys: 1}
	for column, title := range e.Columns {
		if kept(column) {
			t.Header = append(t.Header, title)
		}
	}
	add := func(word string, row, other []value.Value) {
		cells := page.Cells(word)
		for column, v := range row {
			cell := page.Value(v)
			if other != nil && other[column] != v {
				cell.Tone = page.Strong
			}
			if kept(column) {
				cells = append(cells, cell)
			}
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
