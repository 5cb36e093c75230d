package question

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// A question is read aloud, so it spells out only a small example and a few short values.
const maxExampleBytes, maxListed, maxValueRunes = 360, 6, 40

// suppose tells the example in a sentence or, if that would be long, points to it.
func suppose(rows []operation.Operation, parameters value.Parameters) string {
	var tables, parts, inputs []string
	byTable := map[string][]string{}
	for _, op := range rows {
		var values []string
		for _, name := range slices.Sorted(maps.Keys(op.Values)) {
			values = append(values, field(name, op.Values[name]))
		}
		if byTable[op.Table] == nil {
			tables = append(tables, op.Table)
		}
		byTable[op.Table] = append(byTable[op.Table], strings.Join(values, ", "))
	}
	for _, table := range tables {
		part := page.Count(len(byTable[table]), "row") + " in " + table
		if told := strings.Join(byTable[table], "; "); strings.Trim(told, "; ") != "" {
			part += " (" + told + ")"
		}
		parts = append(parts, part)
	}
	sentence := "Suppose the data is just " + series(parts)
	switch {
	case len(rows) == 0:
		sentence = "Suppose there is no data yet"
	case len(sentence) > maxExampleBytes:
		sentence = fmt.Sprintf("Suppose the data is just the example's %s", page.Count(len(rows), "row"))
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		inputs = append(inputs, fmt.Sprintf("the input %s is %s", name, argument(parameters[name])))
	}
	if len(inputs) > 0 {
		sentence += ", and " + series(inputs)
	}
	return sentence + "."
}

func argument(a value.Argument) string {
	if a.List == nil {
		return text(a.Value)
	}
	items := make([]string, len(a.List))
	for i, v := range a.List {
		items[i] = text(v)
	}
	return "the list [" + strings.Join(items, ", ") + "]"
}

// row words a row of a result.
func row(names []string, values []value.Value) string {
	switch {
	case len(values) > 1:
		return "a row with " + fields(headings(names), values)
	case values[0].IsNull():
		return "a blank " + heading(names[0])
	}
	return field(heading(names[0]), values[0])
}

func fields(names []string, values []value.Value) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = field(names[i], v)
	}
	return series(parts)
}

func field(name string, v value.Value) string {
	if v.IsNull() {
		return "no " + name
	}
	return name + " " + text(v)
}

func text(v value.Value) string {
	if v.IsNull() {
		return "blank"
	}
	shown := []rune(page.Value(v).Text)
	if len(shown) > maxValueRunes {
		return string(shown[:maxValueRunes]) + "…"
	}
	return string(shown)
}

func columns(names []string) string {
	return cmp.Or(series(headings(names)), "nothing")
}

func headings(names []string) []string {
	worded := make([]string, len(names))
	for i, name := range names {
		worded[i] = heading(name)
	}
	return worded
}

var aggregates = map[string]string{
	"count": "count of", "sum": "total", "total": "total", "avg": "average", "min": "lowest", "max": "highest",
}

// heading words the name of a result column, which is its SQL if it has no alias.
func heading(name string) string {
	q, err := syntax.Parse("SELECT "+name, nil)
	if err != nil || len(q.Root.Blocks[0].Results) != 1 || q.Root.Blocks[0].Results[0].Alias != "" {
		return name
	}
	switch e := q.Root.Blocks[0].Results[0].Expr; {
	case e.Kind == syntax.Column:
		return e.Name
	case e.Kind != syntax.Call || aggregates[e.Name] == "":
		return "value"
	case len(e.Args) == 1 && e.Args[0].Kind == syntax.Column:
		return aggregates[e.Name] + " " + e.Args[0].Name
	default:
		return strings.TrimSuffix(aggregates[e.Name], " of")
	}
}

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprint(n, " times")
}

func series(parts []string) string {
	if len(parts) > maxListed {
		parts = append(slices.Clone(parts[:maxListed-1]), fmt.Sprint(len(parts)-maxListed+1, " more"))
	}
	return verb.Series(parts, "and")
}
