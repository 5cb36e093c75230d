package evaluate_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func (d *desk) compare(t testing.TB, options snapshot.Options, drafts ...string) evaluate.CompareReply {
	t.Helper()
	return must(d.Compare(t.Context(), evaluate.CompareRequest{DatabasePath: d.path, Drafts: drafts, Options: options}))
}

// outcome sums a reply up as its status, its groups and its failed drafts.
func outcome(reply evaluate.CompareReply) string {
	parts := []string{string(reply.Status)}
	for _, g := range reply.Groups {
		parts = append(parts, fmt.Sprint(g.Drafts))
	}
	for _, f := range reply.Failed {
		parts = append(parts, fmt.Sprint(f.Draft, ":", f.Reason))
	}
	return strings.Join(parts, " ")
}

func TestCompareGroupsDrafts(t *testing.T) {
	const all, known = "SELECT count(*) FROM orders", "SELECT count(customer) FROM orders"
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
	const cheapest = "SELECT id FROM orders ORDER BY quantity%s LIMIT 1"
	d := newDesk(t, shopSQL, snapshot.Config{Limits: sandbox.Limits{Steps: 1_000_000}})
	for name, c := range map[string]struct {
		drafts []string
		want   string
	}{
		"largest first":          {[]string{known, all, "SELECT count(id) FROM orders", "SELECT nope"}, "fail [1 2] [0] 3:query_failed"},
		"then by first draft":    {[]string{known, all, "select COUNT(*)\nfrom orders; -- again", known, "SELECT 0"}, "fail [0 3] [1 2] [4]"},
		"agreement":              {[]string{all, "SELECT total(1) FROM orders", all}, "pass [0 1 2]"},
		"copies":                 {[]string{all, all}, "pass [0 1]"},
		"one does not compile":   {[]string{all, "SELECT count(*) FROM order"}, "inconclusive [0] 1:query_failed"},
		"none compiles":          {[]string{"SELEC 1", "SELEC 1"}, "inconclusive 0:query_failed 1:query_failed"},
		"a write":                {[]string{all, "DELETE FROM orders"}, "inconclusive [0] 1:query_not_allowed"},
		"chance":                 {[]string{"SELECT random()", all, all}, "inconclusive [1 2] 0:nondeterministic"},
		"one never ends":         {[]string{endless, all, known}, "fail [1] [2] 0:execution_limit"},
		"an error elsewhere":     {[]string{"SELECT iif(city IS NULL, json('{'), 1) FROM customers", "SELECT 1 FROM customers"}, "inconclusive [1] 0:query_failed"},
		"a stray group key":      {[]string{all, "SELECT count(*) FROM orders WHERE day IN (SELECT day FROM customers GROUP BY day)"}, "inconclusive [0] 1:query_failed"},
		"ties that fall apart":   {[]string{fmt.Sprintf(cheapest, ""), fmt.Sprintf(cheapest, ", id")}, "fail [0] [1]"},
		"ties that are the same": {[]string{fmt.Sprintf(cheapest, ""), fmt.Sprintf(cheapest, " + 0")}, "pass [0 1]"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := d.compare(t, snapshot.Options{}, c.drafts...)
			if got := outcome(reply); got != c.want || len(reply.Splits) != max(len(reply.Groups)-1, 0) {
				t.Fatalf("got %s and %d splits, want %s", got, len(reply.Splits), c.want)
			}
			for i, split := range reply.Splits {
				checkSplit(t, d, c.drafts, split, reply.Groups[0], reply.Groups[i+1])
			}
			if text := string(verb.Encode(reply, nil)); strings.Contains(text, "private-") {
				t.Errorf("a row's value is in %s", text)
			}
		})
	}
}

func checkSplit(t *testing.T, d *desk, drafts []string, split evaluate.Split, groups ...evaluate.Group) {
	t.Helper()
	for _, g := range groups {
		if slices.Contains(g.Drafts, split.IfYes) == slices.Contains(g.Drafts, split.IfNo) {
			t.Errorf("the answers %d and %d do not pick between %v", split.IfYes, split.IfNo, groups)
		}
	}
	check := d.check(t, drafts[split.Drafts[0]], drafts[split.Drafts[1]], snapshot.Options{})
	if check.Status != evaluate.Fail || split.DiffersToday != (check.Original == evaluate.Different) {
		t.Errorf("a check of %v is %s, and %s today", split.Drafts, check.Status, check.Original)
	}
	if split.Witness == nil || split.Diagnosis == nil || !strings.HasSuffix(split.Question, "?") {
		t.Errorf("incomplete: %+v", split)
	}
}

func TestAYesPicksTheSameDraftInEitherOrder(t *testing.T) {
	const outer = "SELECT c.name, o.id FROM customers c LEFT JOIN orders o ON o.customer = c.id"
	d := newDesk(t, shopSQL, snapshot.Config{})
	inner := strings.Replace(outer, "LEFT ", "", 1)
	for _, drafts := range [][]string{{outer, inner}, {inner, outer}} {
		if split := d.compare(t, snapshot.Options{}, drafts...).Splits[0]; drafts[split.IfYes] != outer || split.Question != "Should a customer with no order be listed?" {
			t.Errorf("%s A yes picks %s", split.Question, drafts[split.IfYes])
		}
	}
}

func TestDraftsThatDifferInSeveralWaysAreAskedAboutWhatOnlyOneSays(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	split := d.compare(t, snapshot.Options{}, "SELECT count(*) FROM orders WHERE quantity > 3", "SELECT count(amount) FROM orders").Splits[0]
	const want = "Should it matter whether the order's quantity is more than 3?"
	if split.Question != want || split.IfYes != 0 {
		t.Errorf("got %q, where a yes picks %d; want %q and 0", split.Question, split.IfYes, want)
	}
}

func TestTodaysDataSettlesASpelling(t *testing.T) {
	const count = "SELECT count(*) FROM customers WHERE city = "
	d := newDesk(t, shopSQL+"INSERT INTO customers VALUES (3, 'private-d', 'NY');", snapshot.Config{})
	reply := d.compare(t, snapshot.Options{}, count+"'NYC'", count+"'NY'", count+"'New York'")
	for _, split := range reply.Splits {
		if split.TodayPicks == nil || *split.TodayPicks != 1 || !strings.HasPrefix(split.Question, `Today there is no customer where the city is "NYC"`) {
			t.Errorf("got %+v, want draft 1 picked and the unmatched value named", split)
		}
	}
	if !warned(reply.Notes, "no_such_value") || !warned(reply.Notes, "empty_today") {
		t.Errorf("got %v, want warnings of the unmatched values and the empty results", reply.Warnings)
	}
	if split := d.compare(t, snapshot.Options{}, count+"'Boston'", count+"'NY'").Splits[0]; split.TodayPicks != nil {
		t.Errorf("got %+v, want no pick between two cities", split)
	}
}

func TestCompareWithoutASearchPartsOnTodaysData(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	reply := d.compare(t, snapshot.Options{Generate: new(false)}, "SELECT city FROM customers", "SELECT day FROM orders GROUP BY customer > 0")
	if outcome(reply) != "fail [0] [1]" || !reply.Splits[0].DiffersToday || reply.Splits[0].Witness != nil || !strings.Contains(reply.Splits[0].Question, "city, rather than") {
		t.Errorf("got %+v", reply)
	}
}

func TestDraftsThatOutgrowTodaysBudgetCanDifferButNotAgree(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{Limits: sandbox.Limits{Rows: 2}})
	const ids = "SELECT id FROM orders"
	reply := d.compare(t, snapshot.Options{}, ids, ids+" WHERE amount NOT NULL")
	if outcome(reply) != "fail [0] [1]" || !warned(reply.Notes, "untested_today") {
		t.Errorf("got %s, %v", outcome(reply), reply.Warnings)
	}
	if got := outcome(d.compare(t, snapshot.Options{}, ids, "SELECT id + 0 FROM orders")); got != "inconclusive 0:row_limit 1:row_limit" {
		t.Error(got)
	}
}

func TestAPairWithoutARulingTodayCanStillBeParted(t *testing.T) {
	const many = "WITH RECURSIVE n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 400) INSERT INTO orders SELECT i, 1, i, 0, '2026-01-01' FROM n;"
	const above = "SELECT count(*) FROM orders WHERE amount > (%s)"
	d := newDesk(t, shopSQL+many, snapshot.Config{})
	drafts := []string{fmt.Sprintf(above, "SELECT amount FROM orders ORDER BY quantity LIMIT 1"), fmt.Sprintf(above, "SELECT -1")}
	if check := d.check(t, drafts[0], drafts[1], snapshot.Options{Generate: new(false)}); check.Status != evaluate.Inconclusive {
		t.Fatalf("today's data alone gives %s", check.Status)
	}
	if got := outcome(d.compare(t, snapshot.Options{}, drafts...)); got != "fail [0] [1]" {
		t.Error(got)
	}
}

func TestAgreementOnNoRowsIsWeak(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	for strict, want := range map[bool]string{false: "pass [0 1]", true: "inconclusive [0 1]"} {
		reply := d.compare(t, snapshot.Options{Strict: &strict, Prove: new(false)}, "SELECT id FROM orders WHERE id IS NULL", "SELECT id FROM orders WHERE day IS NULL")
		if outcome(reply) != want || !warned(reply.Notes, "empty_reference") {
			t.Errorf("strict %v: %s, %v", strict, outcome(reply), reply.Warnings)
		}
	}
}

func TestCompareTakesParametersAndWrites(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	drafts := []string{"SELECT id FROM orders WHERE customer = ?", "SELECT id FROM orders WHERE customer IS :who", "SELECT id FROM orders WHERE @who = customer"}
	reply := d.compare(t, snapshot.Options{}, drafts...)
	if outcome(reply) != "fail [0 2] [1]" || !reply.Splits[0].Witness.Parameters["who"].Value.IsNull() || reply.Warnings != nil {
		t.Errorf("got %s, %+v", outcome(reply), reply)
	}
	if got := outcome(d.compare(t, snapshot.Options{Parameters: assume.Parameters{"who": {Nullable: new(false)}}}, drafts...)); got != "pass [0 1 2]" {
		t.Error(got)
	}
	if reply := d.compare(t, snapshot.Options{}, drafts[1], "SELECT id FROM orders WHERE customer IS :other"); !warned(reply.Notes, "parameters_differ") {
		t.Errorf("got %+v", reply)
	}

	const idle = "DELETE FROM customers WHERE "
	drafts = []string{
		idle + "id NOT IN (SELECT customer FROM orders)", idle + "NOT EXISTS (SELECT 1 FROM orders WHERE customer = customers.id)",
		idle + "(SELECT count(*) FROM orders WHERE customer = customers.id) = 0", "DROP TABLE orders",
	}
	reply = d.compare(t, snapshot.Options{Writes: true}, drafts...)
	if outcome(reply) != "fail [1 2] [0] 3:query_not_allowed" || reply.Splits[0].Witness.ReferenceEffect.Changes() != 1 {
		t.Errorf("got %s, %+v", outcome(reply), reply)
	}
}

func TestAProofMergesDraftsUnlessTodaysDataPartsThem(t *testing.T) {
	drafts := []string{"SELECT count(*) FROM orders WHERE customer NOT NULL", "SELECT count(*) FROM orders o JOIN customers c ON c.id = o.customer", "SELECT 0"}
	d := newDesk(t, shopSQL, snapshot.Config{})
	for _, prove := range []bool{true, false} {
		if reply := d.compare(t, snapshot.Options{Prove: &prove}, drafts...); outcome(reply) != "fail [0 1] [2]" || reply.Groups[0].Proved != prove {
			t.Errorf("prove %v: %+v", prove, reply.Groups)
		}
	}
	d = newDesk(t, shopSQL+"INSERT INTO orders VALUES (9, 404, 1, 1, '2026-01-01');", snapshot.Config{})
	if reply := d.compare(t, snapshot.Options{}, drafts[:2]...); outcome(reply) != "fail [0] [1]" || !reply.Splits[0].DiffersToday {
		t.Errorf("got %+v", reply)
	}
}

func TestUntestedDraftsNeverPass(t *testing.T) {
	d := newDesk(t, shopSQL+"CREATE TRIGGER shut BEFORE INSERT ON orders BEGIN SELECT RAISE(ABORT, 'closed'); END;", snapshot.Config{})
	if got := outcome(d.compare(t, snapshot.Options{}, "SELECT count(*) FROM orders", "SELECT count(customer) FROM orders")); got != "inconclusive 0:not_exercised 1:not_exercised" {
		t.Error(got)
	}
	const dead = "SELECT CASE WHEN sin(id) = 0.5 THEN %d ELSE 0 END FROM customers"
	reply := d.compare(t, snapshot.Options{}, fmt.Sprintf(dead, 1), fmt.Sprintf(dead, 2))
	if outcome(reply) != "inconclusive [0 1]" || !warned(reply.Notes, "weak_search") {
		t.Errorf("got %+v", reply)
	}
}

func TestCompareRefusesBadRequests(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	for naming, request := range map[string]evaluate.CompareRequest{
		"from 2":    {Drafts: []string{"SELECT 1"}},
		"not 65":    {Drafts: slices.Repeat([]string{"SELECT 1"}, 65)},
		"drafts[1]": {Drafts: []string{"SELECT 1", " "}},
		"whom":      {Drafts: []string{"SELECT :who", "SELECT 2"}, Options: snapshot.Options{Parameters: assume.Parameters{"whom": {}}}},
		"effort":    {Drafts: []string{"SELECT 1", "SELECT 2"}, Effort: new(0.0)},
	} {
		request.DatabasePath = d.path
		if _, err := d.Compare(t.Context(), request); err == nil || verb.AsError(err).Code != verb.InvalidInput || !strings.Contains(err.Error(), naming) {
			t.Errorf("%s: %v", naming, err)
		}
	}
}

func TestOperationsForKeepsWhatMatters(t *testing.T) {
	var w evaluate.Witness
	must(0, json.Unmarshal([]byte(`{"operations":[{"kind":"insert","table":"p","values":{"k":1,"z":2}},{"kind":"insert","table":"T","values":{"a":1,"B c":2,"d":3}}]}`), &w))
	for sql, want := range map[string]string{
		`SELECT a FROM t WHERE "b C" > 1`: "T[B c a]",
		"SELECT count(*) FROM t":          "T[]",
		"SELECT * FROM t WHERE d":         "T[d]",
		"SELECT DISTINCT * FROM t":        "p[k z]T[B c a d]",
		"SELECT a FROM t NATURAL JOIN p":  "p[k z]T[B c a d]",
		"SELECT a FROM some_view":         "p[k z]T[B c a d]",
		"DELETE FROM t WHERE a":           "p[k z]T[a]",
	} {
		var got strings.Builder
		for _, op := range w.OperationsFor(sql) {
			fmt.Fprint(&got, op.Table, slices.Sorted(maps.Keys(op.Values)))
		}
		if got.String() != want {
			t.Errorf("%s: got %s, want %s", sql, &got, want)
		}
	}
}

// Each of these lists is longer than one wave of the search.
func TestManyDraftsAreGroupedAsFewAre(t *testing.T) {
	d := newDesk(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER)", snapshot.Config{})
	const above = "SELECT id FROM t WHERE a + %d > %d %s"
	var unsorted, shifted []string
	for i := range 7 {
		unsorted = append(unsorted, fmt.Sprintf(above, i, i, ""))
		shifted = append(shifted, fmt.Sprintf(above, i, i+i%2, ""))
	}
	unsorted[1] = fmt.Sprintf(above, 1, 1, "ORDER BY id")
	for want, drafts := range map[string][]string{
		"fail [0 2 4 6] [1 3 5]":   shifted,
		"fail [0 1 2 3 4 5 6] [7]": append(unsorted, fmt.Sprintf(above, 7, 7, "ORDER BY id DESC")),
	} {
		if got := outcome(d.compare(t, snapshot.Options{}, drafts...)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkCompare64Drafts(b *testing.B) {
	d := newDesk(b, shopSQL, snapshot.Config{})
	var drafts []string
	for i := range 64 {
		drafts = append(drafts, fmt.Sprintf("SELECT name, sum(amount) FROM customers c JOIN orders ON customer = c.id WHERE quantity + %d > %d GROUP BY c.id", i, i+i%4))
	}
	for b.Loop() {
		if groups := d.compare(b, snapshot.Options{}, drafts...).Groups; len(groups) != 4 {
			b.Fatal(groups)
		}
	}
}
