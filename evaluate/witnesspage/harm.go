package witnesspage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// mostWitnesses keeps the page short where a rebuild adds dozens of constraints.
const mostWitnesses = 5

// Migration adds the harms of a migration to the page, and what it does to today's rows.
func Migration(p *page.Page, found evaluate.MigrationFindings) {
	if found.Unfinished != nil {
		p.Field("Not checked", found.Unfinished.Message)
	}
	if found.Today != nil {
		p.Gap()
		p.Field("Today", todayWords(found.Today))
	}
	witnesses := 0
	for i, h := range found.Harms {
		// Harms of one kind at one line share a heading.
		repeats := i > 0 && harmTitle(found.Harms[i-1]) == harmTitle(h)
		if repeats {
			p.Gap()
			p.Line("%s", h.Message)
		} else {
			p.Section("%s", harmTitle(h))
			p.Line("%s", h.Message)
			p.Field("Statement", h.Statement)
		}
		if h.RowsToday != nil {
			p.Field("Today", page.Count(*h.RowsToday, "row"))
		}
		if h.Witness != nil {
			if witnesses++; witnesses <= mostWitnesses {
				contents(p, h)
			}
		}
		if !repeats || found.Harms[i-1].Hint != h.Hint {
			p.Field("What to do", h.Hint)
		}
		if h.Assumption != nil {
			p.Line("If no database can be like that, add the assumption")
			p.JSON(h.Assumption)
		}
	}
	if witnesses > mostWitnesses {
		p.Gap()
		p.Line("The rows of the first %d witnesses are shown. --format json and --format sql give all %d.", mostWitnesses, witnesses)
	}
}

func todayWords(today *evaluate.MigrationToday) string {
	var parts []string
	add := func(n int, noun, fate string) {
		if n > 0 {
			parts = append(parts, page.Count(n, noun)+" "+fate)
		}
	}
	if today.RowsRefused != nil {
		add(*today.RowsRefused, "row", "refused")
	} else if today.Fails {
		parts = append(parts, "it fails")
	}
	add(today.RowsLost, "row", "lost")
	add(today.ValuesChanged, "value", "changed")
	add(today.Orphans, "row", "orphaned")
	if len(parts) == 0 {
		return "on a copy of today's rows it runs, and loses nothing"
	}
	return "on a copy of today's rows: " + strings.Join(parts, ", ")
}

// harmTitle names a harm's kind and place.
func harmTitle(h evaluate.Harm) string {
	title := string(h.Kind)
	if h.Stated {
		title += " (stated)"
	}
	if h.Line > 0 {
		title += fmt.Sprintf(" at line %d", h.Line)
	}
	return title
}

// needsOfHarm requires the columns that a harm's message names, and those that the migration adds, drops or changes.
// The others in the statement at fault are useful.
func needsOfHarm(h evaluate.Harm) needs {
	needed := needsOf(h.Statement, h.Statement)
	named, _ := syntax.Words(h.Message)
	needed.require(append(named, h.Name), func(int) bool { return true })
	for _, before := range h.Witness.Before {
		for _, after := range h.Witness.After {
			if before.Table == after.Table {
				needed.require(before.Columns, func(column int) bool { return altered(before, after, column) })
				needed.require(after.Columns, func(column int) bool { return altered(after, before, column) })
			}
		}
	}
	return needed
}

// altered reports whether another version of a table lacks a column, or has as many rows with other values in it.
func altered(t, other evaluate.TableRows, column int) bool {
	theirs := slices.Index(other.Columns, t.Columns[column])
	same := func(a, b []value.Value) bool { return a[column] == b[theirs] }
	return theirs < 0 || len(t.Rows) == len(other.Rows) && !slices.EqualFunc(t.Rows, other.Rows, same)
}

// contents puts each table of a witness beside what it becomes, the harmed one first.
func contents(p *page.Page, h evaluate.Harm) {
	w, needed, shown := h.Witness, needsOfHarm(h), map[string]bool{}
	p.Gap()
	defer p.Gap()
	if len(w.Before) == 0 {
		p.Line("It shows on a database with no rows.")
	}
	ordered := slices.Clone(w.Before)
	if i := slices.IndexFunc(ordered, func(t evaluate.TableRows) bool { return t.Table == h.Table }); i > 0 {
		ordered = slices.Insert(slices.Delete(ordered, i, i+1), 0, w.Before[i])
	}
	for _, before := range ordered {
		tables := []page.Table{rowsTable("before", before, needed)}
		for _, after := range w.After {
			if after.Table == before.Table {
				tables, shown[after.Table] = append(tables, rowsTable("after", after, needed)), true
			}
		}
		p.Tables(tables...)
	}
	for _, after := range w.After {
		if !shown[after.Table] {
			p.Tables(rowsTable("after", after, needed))
		}
	}
}

func rowsTable(when string, rows evaluate.TableRows, needed needs) page.Table {
	t := page.Table{Title: fmt.Sprintf("%s %s: %s", rows.Table, when, page.Count(len(rows.Rows), "row")), Header: rows.Columns, Keys: 1}
	for _, column := range rows.Columns {
		t.Needs = append(t.Needs, needed.of(column))
	}
	for _, row := range rows.Rows {
		cells := make([]page.Cell, len(row))
		for i, v := range row {
			cells[i] = page.Value(v)
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
