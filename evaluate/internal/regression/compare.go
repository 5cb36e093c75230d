package regression

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// among asks only that the expected rows be among the actual ones.
const among snapshot.Comparison = "among"

// result is a temporary table. Its columns have no types, so that each value stays what it is.
type result struct {
	table   string
	columns []string
}

func (r result) create(s *script, rows [][]value.Value) {
	s.line("")
	s.comment("Expected: %s.", page.Count(len(rows), "row"))
	s.line("CREATE TEMP TABLE %s (%s);", r.table, columnList(r.columns))
	for _, row := range rows {
		s.line("INSERT INTO %s VALUES (%s);", r.table, literals(row))
	}
	s.line("")
}

// comparable selects the table's rows so that EXCEPT finds what the comparison minds.
// A column in which a real is expected is rounded.
func (r result) comparable(expected [][]value.Value, how snapshot.Comparison) string {
	keys, places := distinct(r.columns), make([]string, len(r.columns))
	for i, column := range keys {
		places[i] = strconv.Itoa(i + 1)
		if slices.ContainsFunc(expected, func(row []value.Value) bool { return row[i].Kind() == value.KindReal }) {
			keys[i] = fmt.Sprintf("iif(typeof(%s) = 'real', 0 + printf('%%.12e', %[1]s), %[1]s)", column)
		}
	}
	switch list := strings.Join(keys, ", "); how {
	case snapshot.Ordered:
		return fmt.Sprintf("SELECT _rowid_, %s FROM %s", list, r.table)
	case snapshot.Multiset:
		return fmt.Sprintf("SELECT %s, count(*) FROM %s GROUP BY %s", list, r.table, strings.Join(places, ", "))
	default:
		return fmt.Sprintf("SELECT %s FROM %s", list, r.table)
	}
}

// compare shows two results, and stops the script unless they are the same answer.
func (t Test) compare(s *script, expected, actual result, rows [][]value.Value, how snapshot.Comparison) {
	s.line("SELECT 'expected' AS result, * FROM %s;\nSELECT 'actual' AS result, * FROM %s;", expected.table, actual.table)
	if len(expected.columns) != len(actual.columns) {
		s.comment("They have other columns.")
		t.assert(s, actual.table, "", "0")
		return
	}
	same := "NOT EXISTS (SELECT * FROM e EXCEPT SELECT * FROM a)"
	if how != among {
		same += "\n  AND NOT EXISTS (SELECT * FROM a EXCEPT SELECT * FROM e)"
	}
	t.assert(s, actual.table,
		fmt.Sprintf("WITH e AS (%s),\n  a AS (%s)\n", expected.comparable(rows, how), actual.comparable(rows, how)), same)
}

// assert stops the script by a failed CHECK unless a condition holds, which may read the tables of a WITH clause.
func (t Test) assert(s *script, name, with, condition string) {
	s.line("CREATE TEMP TABLE %s_check (same CONSTRAINT %s CHECK (same));",
		name, schema.Quote(page.Escape(t.name)+" does not do what is expected"))
	s.checks = append(s.checks, name+"_check")
	s.line("%sINSERT INTO %s_check SELECT %s;", with, name, condition)
}

// distinct quotes the names of a result's columns, which may repeat, as those of a table.
func distinct(names []string) []string {
	var folded, quoted []string
	for _, name := range names {
		for slices.Contains(folded, schema.Fold(name)) {
			name += "_"
		}
		folded, quoted = append(folded, schema.Fold(name)), append(quoted, syntax.Name(name))
	}
	return quoted
}

func columnList(names []string) string { return strings.Join(distinct(names), ", ") }

func literals(row []value.Value) string {
	texts := make([]string, len(row))
	for i, v := range row {
		texts[i] = v.SQL()
	}
	return strings.Join(texts, ", ")
}
