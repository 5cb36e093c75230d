package witnesspage_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

func render(witness, sql string) string {
	var w evaluate.Witness
	if err := json.Unmarshal([]byte(witness), &w); err != nil {
		return err.Error()
	}
	p := page.New(80, false)
	witnesspage.Witness(p, &w, witnesspage.Query{Name: "reference", SQL: sql}, witnesspage.Query{Name: "candidate", SQL: sql})
	return p.String()
}

func ExampleWitness() {
	fmt.Print(render(`{
		"operations": [
			{"kind": "insert", "table": "customers", "values": {"id": 1, "name": "Ann "}},
			{"kind": "insert", "table": "orders", "values": {"id": 1, "customer_id": null, "amount": 2.0}}],
		"reference_columns": ["name"], "reference_result": [["Ann "]],
		"candidate_columns": ["name"], "candidate_result": []}`, ""))
	// Output:
	// Witness: a valid database of 2 invented rows
	//   customers         orders
	//   ┌────┬────────┐   ┌────┬─────────────┬────────┐
	//   │ id │ name   │   │ id │ customer_id │ amount │
	//   ├────┼────────┤   ├────┼─────────────┼────────┤
	//   │  1 │ "Ann " │   │  1 │ NULL        │    2.0 │
	//   └────┴────────┘   └────┴─────────────┴────────┘
	//
	// Results on it
	//   reference: 1 row   candidate: 0 rows
	//   ┌───┬────────┐     ┌──┬──────┐
	//   │   │ name   │     │  │ name │
	//   ├───┼────────┤     ├──┼──────┤
	//   │ - │ "Ann " │     └──┴──────┘
	//   └───┴────────┘
	//   - only in the reference   + only in the candidate
}

func TestMarks(t *testing.T) {
	marked := regexp.MustCompile(`│ ([-+]) │ +(\S+)`)
	many := strings.Repeat("[1],", 40)
	for _, c := range []struct{ reference, candidate, want, legend string }{
		{`[1],[2]`, `[1.0],[3]`, `-2 +3`, "only in"},
		{`[null]`, `[""]`, `-NULL +""`, "only in"},
		{`[1]`, `["1"]`, `-1 +"1"`, "only in"},
		{`[1],[2]`, `[2],[1],[1]`, `+1`, "more often"},
		{`[1],[2],[3]`, `[1],[3],[2]`, `-2 +3 -3 +2`, "another order"},
		{`[0.3],[1]`, `[0.30000000000000004]`, `-1`, "only in"},
		{`[9007199254740993]`, `[9007199254740992]`, `-9007199254740993 +9007199254740992`, "only in"},
		{many + `[2]`, many + `[1]`, `-2`, "41 rows, 20 shown"},
	} {
		text := render(`{"reference_columns": ["a"], "reference_result": [`+c.reference+
			`], "candidate_columns": ["a"], "candidate_result": [`+c.candidate+`]}`, "")
		var got []string
		for _, match := range marked.FindAllStringSubmatch(text, -1) {
			got = append(got, match[1]+match[2])
		}
		if strings.Join(got, " ") != c.want || !strings.Contains(text, c.legend) {
			t.Errorf("want %s and %q:\n%s", c.want, c.legend, text)
		}
	}
}

func TestAWideTableKeepsTheColumnsThatMatter(t *testing.T) {
	values := `"film_id": 1`
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprintf("column_%02d", i))
		values += fmt.Sprintf(`, %q: %d`, names[i], i)
	}
	witness := `{"operations": [{"kind": "insert", "table": "film", "values": {` + values + `}}]}`
	if got := render(witness, "SELECT Column_17 FROM film"); !strings.Contains(got, "│ film_id │ column_17 │\n") || !strings.Contains(got, "29 columns not shown") {
		t.Errorf("want the key and the column that the query names, got\n%s", got)
	}
	all := "SELECT " + strings.Join(names, ", ") + " FROM film WHERE column_23 > 0"
	if got := render(witness, all); !strings.Contains(got, "│ column_03 │ column_23 │\n") {
		t.Errorf("want the column that picks the rows, after as many others as fit; got\n%s", got)
	}
	refused := strings.TrimSuffix(witness, "}") + `, "reference_effect": {"refusal": "UNIQUE constraint failed: film.column_28"}}`
	if got := render(refused, "DELETE FROM film"); !strings.Contains(got, "│ column_28 │\n") {
		t.Errorf("want the column that the refusal names, got\n%s", got)
	}
	if got := render(witness, ""); strings.Count(got, "column_") != 30 || strings.Count(got, "film_id") != 6 {
		t.Errorf("want all columns, in parts, where the queries are unknown; got\n%s", got)
	}
}

func TestWideResultsAndEffectsKeepTheColumnsThatDiffer(t *testing.T) {
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprintf(`"column_%02d"`, i))
	}
	columns := "[" + strings.Join(names, ",") + "]"
	row := func(last int) string { return fmt.Sprintf("[[%s%d]]", strings.Repeat("1,", 29), last) }
	effect := func(last int) string {
		return `{"tables": [{"table": "film", "columns": ` + columns + `, "added": ` + row(last) + `}]}`
	}
	for name, witness := range map[string]string{
		"results": `{"reference_columns": ` + columns + `, "candidate_columns": ` + columns +
			`, "reference_result": ` + row(1) + `, "candidate_result": ` + row(2) + `}`,
		"effects": `{"reference_effect": ` + effect(1) + `, "candidate_effect": ` + effect(2) + `}`,
	} {
		if got := render(witness, "SELECT * FROM film"); strings.Count(got, "│ column_00 │ column_29 │") != 2 {
			t.Errorf("%s: want the first column and the one that differs, on both sides; got\n%s", name, got)
		}
	}
}
