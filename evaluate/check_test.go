package evaluate_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// replayed runs a witness's script through the ordinary driver, and reports whether the
// state is valid and whether the two queries differ on it.
func replayed(schema string, script []string, pair []string) (valid, differ bool) {
	db := must(sql.Open("sqlite", ":memory:"))
	defer db.Close()
	db.SetMaxOpenConns(1)
	must(db.Exec(regexp.MustCompile(`(?m)^INSERT .*$|REFERENCES missing`).ReplaceAllString(schema, "")))
	if _, err := db.Exec(strings.Join(script, "\n")); err != nil {
		return false, false
	}
	answer := func(query string) (lines []string) {
		rows := must(db.Query(query))
		defer rows.Close()
		for rows.Next() {
			values := make([]any, len(must(rows.Columns())))
			for i := range values {
				values[i] = new(sql.NullString)
			}
			must(0, rows.Scan(values...))
			lines = append(lines, string(must(json.Marshal(values))))
		}
		slices.Sort(lines)
		return lines
	}
	return answer("PRAGMA foreign_key_check") == nil, !slices.Equal(answer(pair[0]), answer(pair[1]))
}

func TestSearchFindsValidMinimalWitnesses(t *testing.T) {
	schema := testdata("company.sql")
	d := newDesk(t, schema, snapshot.Config{})
	for i, pair := range pairsIn("different.sql") {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			reply := d.check(t, pair[0], pair[1], snapshot.Options{})
			w := reply.Witness
			if reply.Status != evaluate.Fail || w == nil {
				t.Fatalf("%s\n%s\n%s after %+v", pair[0], pair[1], reply.Status, reply.Tried)
			}
			if text := string(must(json.Marshal(reply))); strings.Contains(text, "private") {
				t.Errorf("the reply quotes a row: %s", text)
			}
			script := strings.Split(strings.TrimSpace(w.SQL), "\n")
			if valid, differ := replayed(schema, script, pair); !valid || !differ && w.Note == "" {
				t.Fatalf("%s\nvalid %v, differ %v on\n%s", pair[0], valid, differ, w.SQL)
			}
			for i := 0; i < len(script) && len(script) < 12 && w.Note == ""; i++ {
				if valid, differ := replayed(schema, slices.Concat(script[:i], script[i+1:]), pair); valid && differ && strings.HasPrefix(script[i], "INSERT") {
					t.Errorf("%s\nrow %d can go from\n%s", pair[0], i, w.SQL)
				}
			}
		})
	}
}

func TestSearchRaisesNoFalseAlarm(t *testing.T) {
	d := newDesk(t, testdata("company.sql"), snapshot.Config{})
	for _, pair := range pairsIn("alike.sql") {
		if reply := d.check(t, pair[0], pair[1], snapshot.Options{Prove: new(false), Strict: new(false)}); reply.Status != evaluate.Pass || reply.Tried.TrialsWithRows == 0 {
			t.Errorf("%s\n%s\n%s", pair[0], pair[1], must(json.Marshal(reply)))
		}
	}
}

func TestWitnessKeepsTheFormatOfItsColumns(t *testing.T) {
	d := newDesk(t, testdata("company.sql"), snapshot.Config{})
	w := d.check(t, "SELECT written, amount FROM note", "SELECT written, amount FROM note WHERE id > 1", snapshot.Options{}).Witness
	if row := w.Operations[0].Values; !regexp.MustCompile(`^\d\d/\d\d/\d{4}$`).MatchString(row["written"].String()) || row["amount"] != value.Text("1") {
		t.Errorf("got %s", w.SQL)
	}
}

func TestNoveltyNamesTheAssumptionThatRulesItOut(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	for want, pair := range map[string][2]string{
		"a first NULL in orders.customer":                              {"SELECT count(*) FROM orders", "SELECT count(customer) FROM orders"},
		"a first repeated value in customers.name":                     {"SELECT name FROM customers", "SELECT DISTINCT name FROM customers"},
		"a first negative value in orders.quantity":                    {"SELECT quantity FROM orders", "SELECT abs(quantity) FROM orders"},
		"a first value of customers.id that is not in orders.customer": {"SELECT id FROM customers", "SELECT id FROM customers WHERE id IN (SELECT customer FROM orders)"},
	} {
		novelties := d.check(t, pair[0], pair[1], snapshot.Options{}).Witness.Novelties
		if len(novelties) != 1 || novelties[0].Description != want {
			t.Errorf("got %+v, want %s", novelties, want)
			continue
		}
		if reply := d.check(t, pair[0], pair[1], snapshot.Options{Assumptions: []assume.Assumption{novelties[0].Assumption}, Prove: new(false), Strict: new(false)}); reply.Status != evaluate.Pass || reply.Tried.Trials < 100 {
			t.Errorf("despite the assumption against %s: %s", want, must(json.Marshal(reply)))
		}
	}
	// A NULL would part these too, but a repeated city is already in today's data.
	if w := d.check(t, "SELECT count(*) FROM customers", "SELECT count(DISTINCT city) FROM customers", snapshot.Options{}).Witness; len(w.Novelties) > 0 {
		t.Errorf("got %+v on %s", w.Novelties, w.SQL)
	}
}

func TestSearchKeepsATotalEqualToItsParts(t *testing.T) {
	d := newDesk(t, `CREATE TABLE orders (id INTEGER PRIMARY KEY, total REAL);
		CREATE TABLE items (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders, price REAL NOT NULL)`, snapshot.Config{})
	for _, rule := range []string{
		"SELECT * FROM orders o WHERE total IS NOT (SELECT sum(price) FROM items WHERE order_id = o.id)",
		"SELECT o.id FROM orders o LEFT JOIN items ON order_id = o.id GROUP BY 1 HAVING total IS NOT sum(price)",
	} {
		options := snapshot.Options{Assumptions: []assume.Assumption{{Kind: assume.NoRows, SQL: rule}}}
		const reference = "SELECT sum(total) FROM orders"
		if reply := d.check(t, reference, "SELECT sum(price) FROM items", options); reply.Status != evaluate.Pass {
			t.Errorf("%s: %s", rule, must(json.Marshal(reply)))
		}
		if w := d.check(t, reference, reference+" JOIN items ON order_id = orders.id", options).Witness; w == nil || len(w.Operations) != 3 {
			t.Errorf("%s: %+v", rule, w)
		}
	}
}

func TestCheckRepeatsExactlyAndLeavesNoState(t *testing.T) {
	d := newDesk(t, testdata("company.sql"), snapshot.Config{})
	for _, pair := range pairsIn("different.sql")[2:14] {
		if a, b := d.check(t, pair[0], pair[1], snapshot.Options{}), d.check(t, pair[0], pair[1], snapshot.Options{}); !reflect.DeepEqual(a, b) {
			t.Errorf("%s\n%s", must(json.Marshal(a)), must(json.Marshal(b)))
		}
	}
	if _, err := os.Stat(d.root); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the state root exists: %v", err)
	}
}

func TestUnfinishedIsNeverAPass(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{Limits: sandbox.Limits{Steps: 100_000}})
	const reference = "SELECT count(*) FROM orders"
	for candidate, reason := range map[string]string{
		"SELECT count(*) FROM ordres":                "query_failed",
		"DELETE FROM orders":                         "query_not_allowed",
		"SELECT count(*) + 0 * random() FROM orders": "nondeterministic",
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n": "execution_limit",
		// This one finishes today, and fails once an amount is NULL.
		"SELECT count(json(coalesce(amount, 'oops'))) FROM orders": "query_failed",
	} {
		reply := d.check(t, reference, candidate, snapshot.Options{})
		if reply.Status != evaluate.Inconclusive || reply.Checks[len(reply.Checks)-1].Reason != reason {
			t.Errorf("%s: %s", candidate, must(json.Marshal(reply)))
		}
	}
	_, err := d.Check(t.Context(), evaluate.CheckRequest{DatabasePath: d.path, ReferenceSQL: "SELECT amont FROM orders", CandidateSQL: reference})
	if refusal := new(verb.Error); !errors.As(err, &refusal) || refusal.Code != "invalid_reference" || !strings.Contains(refusal.Hint, "amount") {
		t.Errorf("got %v", err)
	}
}

func TestSearchCopesWithAwkwardInput(t *testing.T) {
	// The application that made this table had a collation that we lack.
	d := newDesk(t, `CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, k INTEGER);
		PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'LOCALIZED')`, snapshot.Config{})
	var ids []string
	for id := range 3000 {
		ids = append(ids, fmt.Sprint(3*id))
	}
	const among = "SELECT id FROM t WHERE id IN (%s)"
	for reference, candidate := range map[string]string{
		"SELECT count(*) FROM t":                   "SELECT count(k) FROM t",
		fmt.Sprintf(among, strings.Join(ids, ",")): fmt.Sprintf(among, strings.Join(slices.Concat(ids[:1500], ids[1501:]), ",")),
	} {
		if reply := d.check(t, reference, candidate, snapshot.Options{}); reply.Witness == nil || len(reply.Witness.Operations) != 1 {
			t.Errorf("%.60s: %.400s", reference, must(json.Marshal(reply)))
		}
	}
}

func TestPassWarnsIfTheReferenceNeverReturnedARow(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	reply := d.check(t, "SELECT id FROM orders WHERE id < id", "SELECT id FROM orders WHERE 0", snapshot.Options{})
	if reply.Status != evaluate.Pass || !warned(reply.Notes, "empty_reference") {
		t.Errorf("got %s", must(json.Marshal(reply)))
	}
}

func TestCheckSaysWhenTheClockStands(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	reply := d.check(t, "SELECT id FROM orders WHERE day >= date('now', '-30 days')", "SELECT id FROM orders WHERE day > date('now', '-30 days')", snapshot.Options{})
	if reply.Witness == nil {
		t.Errorf("got %s", must(json.Marshal(reply)))
	}
}

// BenchmarkCheck is the cost of a pair on which the whole search finds nothing.
func BenchmarkCheck(b *testing.B) {
	d := newDesk(b, shopSQL, snapshot.Config{})
	for b.Loop() {
		if reply := d.check(b, "SELECT name, count(*) FROM customers c JOIN orders ON customer = c.id WHERE amount > 5 GROUP BY c.id ORDER BY 2 DESC LIMIT 1",
			"SELECT name, count(o.id) AS n FROM orders o, customers c WHERE c.id = customer AND 5 < amount GROUP BY customer ORDER BY n DESC LIMIT 1", snapshot.Options{Prove: new(false)}); reply.Status != evaluate.Pass {
			b.Fatal(reply.Status)
		}
	}
}

func TestAGoalThatTheSchemaRulesOutIsNoDoubt(t *testing.T) {
	d := newDesk(t, "CREATE TABLE job (id INTEGER PRIMARY KEY, rank INT NOT NULL CHECK (rank >= 1), name TEXT)", snapshot.Config{})
	// The prover does not know that these two ways to find an a agree.
	const reference, candidate = "SELECT id FROM job WHERE instr(name, 'a') > 0 AND ", "SELECT id FROM job WHERE name GLOB '*a*' AND "
	for condition, want := range map[string]evaluate.Status{"rank >= 0": evaluate.Pass, "rank * rank <> 2": evaluate.Inconclusive} {
		if reply := d.check(t, reference+condition, candidate+"1", snapshot.Options{}); reply.Status != want || reply.Proved {
			t.Errorf("%s: %s", condition, must(json.Marshal(reply)))
		}
	}
}

func TestAProofDoesNotTrustATypeThatOneRowBreaks(t *testing.T) {
	const many = `CREATE TABLE t (n INTEGER); WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 500) INSERT INTO t SELECT i FROM s;`
	for more, proved := range map[string]bool{"": true, "INSERT INTO t VALUES (7.5)": false} {
		reply := newDesk(t, many+more, snapshot.Config{}).check(t, "SELECT n FROM t WHERE n > 1", "SELECT n FROM t WHERE n >= 2", snapshot.Options{})
		if reply.Proved != proved {
			t.Errorf("%q: %s", more, must(json.Marshal(reply)))
		}
	}
}

func TestDepthDoesNotEndTheSearch(t *testing.T) {
	schema, nested := "CREATE TABLE v0 (id INTEGER PRIMARY KEY, a INT, up INT)", "SELECT id FROM v0 WHERE a > 900"
	for i := range 24 {
		schema += fmt.Sprintf("; CREATE VIEW v%d AS SELECT a + 1 AS a, up FROM v%d WHERE up <> %[2]d", i+1, i)
		nested = fmt.Sprintf("SELECT id FROM v0 WHERE a = %d AND up IN (%s)", i, nested)
	}
	d := newDesk(t, schema, snapshot.Config{})
	for _, reference := range []string{"SELECT * FROM v24 WHERE a > 900", nested} {
		if reply := d.check(t, reference, strings.Replace(reference, "> 900", ">= 900", 1), snapshot.Options{}); reply.Witness == nil {
			t.Errorf("%.60s: %.400s", reference, must(json.Marshal(reply)))
		}
	}
}
