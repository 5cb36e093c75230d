// Package casepage lays out the operations and parameters of a case for people.
package casepage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
)

const maxRows = 20

// Operations adds inserts as one table of rows for each table of the database, and updates and
// deletes as sentences. Given the queries that the case is about, a table too wide for the page
// keeps only its first column and those that a query names.
func Operations(p *page.Page, operations []operation.Operation, queries ...string) {
	if len(operations) == 0 {
		p.Line("Every table is empty.")
	}
	named := strings.ToLower(strings.Join(queries, "\n"))
	for len(operations) > 0 {
		n := slices.IndexFunc(operations, func(op operation.Operation) bool { return op.Kind != operation.Insert })
		switch n {
		case 0:
			p.Line("%s", sentence(operations[0]))
			operations = operations[1:]
			continue
		case -1:
			n = len(operations)
		}
		inserts(p, operations[:n], named)
		operations = operations[n:]
	}
}

// Parameters adds the values of a case's parameters, if it has any, as a table.
func Parameters(p *page.Page, parameters value.Parameters) {
	if len(parameters) == 0 {
		return
	}
	t := page.Table{Header: []string{"parameter", "value"}, Keys: 1}
	for _, name := range slices.SortedFunc(maps.Keys(parameters), compareParameters) {
		cell := page.Value(parameters[name].Value)
		if list := parameters[name].List; list != nil {
			elements := make([]string, len(list))
			for i, v := range list {
				elements[i] = page.Value(v).Text
			}
			cell = page.Cell{Text: "[" + strings.Join(elements, ", ") + "]"}
		}
		t.Rows = append(t.Rows, []page.Cell{{Text: name}, cell})
	}
	p.Tables(t)
}

// compareParameters puts names first, and numbers in their order.
func compareParameters(a, b string) int {
	m, _ := strconv.Atoi(a) // A name counts as 0.
	n, _ := strconv.Atoi(b)
	return cmp.Or(cmp.Compare(m, n), cmp.Compare(a, b))
}

func sentence(op operation.Operation) string {
	if op.Kind == operation.Delete {
		return fmt.Sprintf("Delete from %s where %s", op.Table, pairs(op.Where, " and "))
	}
	return fmt.Sprintf("In %s set %s where %s", op.Table, pairs(op.Values, ", "), pairs(op.Where, " and "))
}

func pairs(values map[string]value.Value, separator string) string {
	var parts []string
	for _, column := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, column+" = "+page.Value(values[column]).Text)
	}
	return strings.Join(parts, separator)
}

func inserts(p *page.Page, operations []operation.Operation, named string) {
	var names []string
	rows := map[string][]map[string]value.Value{}
	for _, op := range operations {
		if rows[op.Table] == nil {
			names = append(names, op.Table)
		}
		rows[op.Table] = append(rows[op.Table], op.Values)
	}
	tables, hidden := make([]page.Table, len(names)), 0
	for i, name := range names {
		columns := columnsOf(name, rows[name])
		if tables[i] = table(name, columns, rows[name]); p.Fits(tables[i]) || named == "" || len(columns) == 0 {
			continue
		}
		kept := slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
			return column != columns[0] && !strings.Contains(named, strings.ToLower(column))
		})
		tables[i], hidden = table(name, kept, rows[name]), hidden+len(columns)-len(kept)
	}
	p.Tables(tables...)
	if hidden > 0 {
		p.Line("Not shown: %s that no query names; --format json has them.", page.Count(hidden, "column"))
	}
}

// columnsOf puts what looks like the table's key first, then other keys: an operation does not
// keep the order of the schema.
func columnsOf(table string, rows []map[string]value.Value) []string {
	seen := map[string]value.Value{}
	for _, row := range rows {
		maps.Copy(seen, row)
	}
	rank := func(column string) int {
		stem, isKey := strings.CutSuffix(strings.ToLower(column), "id")
		switch {
		case isKey && strings.HasPrefix(strings.ToLower(table), strings.TrimRight(stem, "_ ")):
			return 0
		case isKey && (strings.HasSuffix(stem, "_") || !strings.HasSuffix(column, "id")):
			return 1
		}
		return 2
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
	})
}

func table(name string, columns []string, rows []map[string]value.Value) page.Table {
	t := page.Table{Title: name, Header: columns, Keys: 1}
	if len(columns) == 0 {
		t.Header = []string{"every column"}
	}
	if len(rows) > maxRows {
		t.Title = fmt.Sprintf("%s (first %d of %d rows)", name, maxRows, len(rows))
	}
	for _, row := range rows[:min(len(rows), maxRows)] {
		cells := make([]page.Cell, len(t.Header))
		for i, column := range t.Header {
			cells[i] = page.Cell{Text: "default", Tone: page.Faint}
			if v, given := row[column]; given {
				cells[i] = page.Value(v)
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
