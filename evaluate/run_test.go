package evaluate_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/operation"
)

const countAll, countCustomers = "SELECT count(*) FROM orders", "SELECT count(customer) FROM orders"

func (d *desk) task(t *testing.T, reference string, generate bool) string {
	t.Helper()
	request := snapshot.RegisterRequest{Name: "task", Question: "?", DatabasePath: d.path, ReferenceSQL: reference}
	request.Generate = &generate
	return must(d.snapshots.Register(t.Context(), request)).TaskID
}

// add inserts one row; an order gets no customer.
func (d *desk) add(t *testing.T, task, table string, id int64, partition variants.Partition) string {
	t.Helper()
	values := map[string]value.Value{"id": value.Integer(id)}
	if table == "orders" {
		values["quantity"], values["day"] = value.Integer(1), value.Text("2026-03-01")
	}
	return must(d.suites.Add(t.Context(), variants.AddRequest{
		TaskID: task, Name: fmt.Sprint(table, id), Partition: partition,
		Operations: []operation.Operation{{Kind: operation.Insert, Table: table, Values: values}},
	})).VariantID
}

func (d *desk) run(t *testing.T, task, sql string, partition variants.Partition) evaluate.RunReply {
	t.Helper()
	return must(d.Run(t.Context(), evaluate.RunRequest{TaskID: task, CandidateSQL: sql, Partition: partition}))
}

func TestFailureNamesTheVariantAndTheColumns(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	task := d.task(t, "SELECT max(amount) AS top, count(*) AS n FROM orders", false)
	if reply := d.run(t, task, "SELECT nothing", variants.Practice); reply.Status != evaluate.Inconclusive {
		t.Fatalf("got %s", reply.Status)
	}
	// That attempt froze nothing.
	d.add(t, task, "unrelated", 1, variants.Practice)
	anonymous := d.add(t, task, "orders", 9, variants.Practice)

	reply := d.run(t, task, "SELECT max(amount), count(customer) FROM orders", variants.Practice)
	if c := reply.Checks; reply.Status != evaluate.Fail || len(c) != 3 || c[0].Status != evaluate.Match || c[1].Status != evaluate.Match ||
		c[2].CaseID != anonymous || !slices.Equal(c[2].Columns, []string{"n"}) || reply.Witness != nil || reply.Diagnosis.Mistake != "count_nullable" {
		t.Errorf("got %s", must(json.Marshal(reply)))
	}
	// Only the candidate reads the table that this variant changes.
	reply = d.run(t, task, "SELECT max(amount), count(*) + (SELECT count(*) FROM unrelated) FROM orders", variants.Practice)
	if reply.Checks[1].Status != evaluate.Different {
		t.Errorf("got %s", must(json.Marshal(reply)))
	}
}

func TestADifferenceOutranksAnUnfinishedCase(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{Limits: sandbox.Limits{Steps: 100_000}})
	task := d.task(t, countAll, false)
	for id := range int64(6) {
		d.add(t, task, "orders", 10+id, variants.Practice)
	}
	// The recursion ends only on the last variant.
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n WHERE (SELECT max(id) FROM orders) < 15) SELECT count(*) FROM n"
	if reply := d.run(t, task, endless, variants.Practice); reply.Status != evaluate.Fail || reply.Checks[0].Reason != "execution_limit" {
		t.Errorf("got %s", must(json.Marshal(reply)))
	}
}

func TestCasesThatShareASortKeepTheirOwnVerdicts(t *testing.T) {
	d := newDesk(t, shopSQL+`WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 25000)
		INSERT INTO orders SELECT i, 1, i * 0.1, i % 7, '2026-01-01' FROM n`, snapshot.Config{})
	task := d.task(t, "SELECT quantity, sum(amount), count(*) FROM orders GROUP BY quantity", false)
	const variantCount = 24
	for id := range int64(variantCount) {
		d.add(t, task, "orders", 10+id, variants.Practice)
	}
	reply := d.run(t, task, "SELECT quantity, sum(amount), count(*) FROM orders WHERE id <> 33 GROUP BY quantity", variants.Practice)
	for i, check := range reply.Checks {
		if (check.Status == evaluate.Match) != (i < variantCount) {
			t.Errorf("case %d: %s", i, must(json.Marshal(check)))
		}
	}
}

func TestGeneratedSuites(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	task := d.task(t, "SELECT name, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer = c.id AND amount >= 100 GROUP BY c.id", true)
	const wrong = "SELECT name, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer = c.id AND amount > 100 GROUP BY c.id"
	const right = "SELECT name, (SELECT count(*) FROM orders WHERE customer = c.id AND amount >= 100) FROM customers c"

	failed, passed := d.run(t, task, wrong, variants.Practice), d.run(t, task, right, variants.Practice)
	if failed.Witness == nil || failed.Diagnosis.Mistake != "boundary" || failed.Strength.Caught < 4 {
		t.Errorf("got %s", must(json.Marshal(failed)))
	}
	if passed.Status != evaluate.Pass || len(passed.Checks) != 1 || passed.Tried.GeneratedCases != failed.Tried.GeneratedCases+1 {
		t.Errorf("the witness was not kept, or a generated match is listed: %s", must(json.Marshal(passed)))
	}
	if !must(d.FailsHoldout(t.Context(), task, wrong)) || must(d.FailsHoldout(t.Context(), task, right)) {
		t.Error("the holdout does not tell the two apart")
	}
	held := d.run(t, task, wrong, variants.Holdout)
	if held.Status != evaluate.Fail || held.Witness != nil || held.Diagnosis != nil || !held.HoldoutIsIndependentlyBlinded || *held.HoldoutPreviouslyExposed {
		t.Errorf("got %s", must(json.Marshal(held)))
	}
	if again := d.run(t, task, right, variants.Holdout); again.HoldoutIsIndependentlyBlinded || !*again.HoldoutPreviouslyExposed {
		t.Errorf("got %s", must(json.Marshal(again)))
	}
}

func TestAttemptsAreKeptAndRepliesStaySmall(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	task := d.task(t, countAll, false)
	for id := range int64(40) {
		d.add(t, task, "unrelated", id, variants.Practice)
	}
	last := d.add(t, task, "orders", 9, variants.Practice)
	first := d.run(t, task, countCustomers, variants.Practice)
	if n := len(first.Checks); n+first.ChecksOmitted != 42 || first.ChecksOmitted == 0 || first.Checks[n-1].CaseID != last {
		t.Errorf("got %s", must(json.Marshal(first)))
	}
	var newest evaluate.RunReply
	for range 35 {
		newest = d.run(t, task, "select COUNT( * )\nfrom orders; -- again", variants.Practice)
	}
	shown := must(d.Show(t.Context(), evaluate.ShowRequest{TaskID: task}))
	if n := len(shown.Attempts); n+shown.AttemptsOmitted != 36 || shown.AttemptsOmitted == 0 || shown.Attempts[n-1].ID != newest.AttemptID {
		t.Errorf("got %+v", shown)
	}
	plain := d.run(t, task, countAll, variants.Practice)
	latest, found, err := d.Latest(t.Context(), task, newest.QueryHash, variants.Practice)
	if stored := must(d.Attempt(t.Context(), first.AttemptID)); !found || err != nil || latest.AttemptID != plain.AttemptID ||
		stored.SQL != countCustomers || stored.Sequence >= latest.Sequence {
		t.Errorf("got %+v and %+v, %v", stored, latest, err)
	}
}

func TestConcurrentLooksAtAHoldoutHaveOneFirst(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	task := d.task(t, countAll, false)
	d.add(t, task, "orders", 9, variants.Holdout)
	exposed := make([]bool, 4)
	var group sync.WaitGroup
	for i := range exposed {
		group.Go(func() { exposed[i] = *d.run(t, task, countAll, variants.Holdout).HoldoutPreviouslyExposed })
	}
	group.Wait()
	if firsts := slices.DeleteFunc(exposed, func(before bool) bool { return before }); len(firsts) != 1 {
		t.Errorf("%d looks were the first", len(firsts))
	}
}
