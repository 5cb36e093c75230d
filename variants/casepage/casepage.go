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
// deletes as sentences. With a nil need, every column is essential.
func Operations(p *page.Page, operations []operation.Operation, need func(column string) page.Need) {
	if len(operations) == 0 {
		p.Line("Every table is empty.")
	}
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
		inserts(p, operations[:n], need)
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

func inserts(p *page.Page, operations []operation.Operation, need func(column string) page.Need) {
	var names []string
	rows := map[string][]map[string]value.Value{}
	for _, op := range operations {
		if rows[op.Table] == nil {
			names = append(names, op.Table)
		}
		rows[op.Table] = append(rows[op.Table], op.Values)
	}
	tables := make([]page.Table, len(names))
	for i, name := range names {
		columns := columnsOf(name, rows[name])
		tables[i] = table(name, columns, rows[name])
		if need != nil {
			for _, column := range columns {
				tables[i].Needs = append(tables[i].Needs, need(column))
			}
		}
	}
	p.Tables(tables...)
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
