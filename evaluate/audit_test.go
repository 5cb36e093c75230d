package evaluate_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func (d *desk) audit(t *testing.T, request evaluate.AuditRequest) evaluate.AuditReply {
	t.Helper()
	request.DatabasePath = d.path
	return must(d.Audit(t.Context(), request))
}

// bets lists the mistakes of the findings, with a ! after those that today's data triggers.
func bets(reply evaluate.AuditReply) string {
	var names []string
	for _, f := range reply.Findings {
		names = append(names, f.Mistake+map[bool]string{true: "!"}[f.TriggeredToday])
	}
	return strings.Join(names, " ")
}

func TestAuditFindsHazardsAndOnlyThose(t *testing.T) {
	d := newDesk(t, shopSQL+"INSERT INTO customers VALUES (3, 'private-d', 'private-c');", snapshot.Config{})
	for sql, want := range map[string]string{
		"SELECT COUNT(*) FROM orders WHERE quantity > 2":                                                "",
		"SELECT COUNT(quantity) FROM orders":                                                            "",
		"SELECT DISTINCT city FROM customers":                                                           "",
		"SELECT id FROM customers WHERE city = 'Oslo' ORDER BY id LIMIT 1":                              "",
		"SELECT COUNT(customer) FROM orders":                                                            "count_nullable",
		"SELECT id FROM customers WHERE id NOT IN (SELECT customer FROM orders)":                        "not_in_null",
		"SELECT COUNT(amount), SUM(quantity) / 4 FROM orders":                                           "integer_division! count_nullable",
		"SELECT id FROM customers WHERE city NOT NULL ORDER BY city LIMIT 1":                            "limit_ties!",
		"SELECT COUNT(c.id) FROM customers c JOIN orders o ON o.customer = c.id":                        "join_fanout!",
		"SELECT name, SUM(quantity) FROM customers c JOIN orders o ON o.customer = c.id GROUP BY name ": "inner_vs_left_join! group_by_name",
	} {
		reply := d.audit(t, evaluate.AuditRequest{SQL: sql})
		if got := bets(reply); got != want || reply.CutShort {
			t.Errorf("%s: got %q (cut short: %v), want %q", sql, got, reply.CutShort, want)
		}
		if strings.Contains(string(must(json.Marshal(reply))), "private-") {
			t.Errorf("%s: the reply holds a stored value", sql)
		}
		for _, f := range reply.Findings {
			if f.Witness == nil || f.UntestedToday || d.check(t, sql, f.AlternativeSQL, snapshot.Options{}).Status != evaluate.Fail {
				t.Errorf("%s: %+v is not borne out", sql, f)
			}
		}
	}
	if _, err := os.Stat(d.root); !os.IsNotExist(err) {
		t.Errorf("an audit of a file wrote state: %v", err)
	}
}

func TestRecordingAnAssumptionEndsItsFinding(t *testing.T) {
	d := newDesk(t, shopSQL+"CREATE TABLE shelves (id INTEGER PRIMARY KEY, title TEXT); CREATE TABLE books (shelf INTEGER NOT NULL REFERENCES shelves);", snapshot.Config{})
	for _, sql := range []string{
		"SELECT COUNT(customer) FROM orders",
		"SELECT id FROM orders ORDER BY amount LIMIT 1",
		"SELECT customer FROM orders GROUP BY customer ORDER BY COUNT(*) DESC LIMIT 1",
		// Two shelves with no title are namesakes too, though they pass a unique rule.
		"SELECT title, COUNT(*) FROM shelves s JOIN books b ON b.shelf = s.id GROUP BY title",
	} {
		var assumptions []assume.Assumption
		for _, f := range d.audit(t, evaluate.AuditRequest{SQL: sql}).Findings {
			if f.Assumption == nil {
				t.Fatalf("%s: %s has no assumption", sql, f.Mistake)
			}
			assumptions = append(assumptions, *f.Assumption)
		}
		if left := bets(d.audit(t, evaluate.AuditRequest{SQL: sql, Assumptions: assumptions})); left != "" || len(assumptions) == 0 {
			t.Errorf("%s: %d assumptions leave %q", sql, len(assumptions), left)
		}
	}
}

func TestAuditOffersNoAssumptionThatTodayBreaks(t *testing.T) {
	d := newDesk(t, shopSQL+"INSERT INTO orders VALUES (4, NULL, 1, 9, '2026-03-01');", snapshot.Config{})
	findings := d.audit(t, evaluate.AuditRequest{SQL: "SELECT COUNT(customer) FROM orders WHERE quantity < 5"}).Findings
	if len(findings) != 1 || findings[0].TriggeredToday || !findings[0].AssumptionBrokenToday || findings[0].Assumption != nil {
		t.Errorf("got %+v", findings)
	}
}

func TestAuditLimitsAndFilters(t *testing.T) {
	const sql = "SELECT COUNT(customer), COUNT(amount) FROM orders WHERE customer NOT IN (SELECT id FROM customers) OR quantity > 0"
	d := newDesk(t, shopSQL, snapshot.Config{})
	if reply := d.audit(t, evaluate.AuditRequest{SQL: sql, Limit: new(2)}); bets(reply) != "not_in_null count_nullable" || reply.FindingsOmitted != 1 {
		t.Errorf("got %q and %d omitted", bets(reply), reply.FindingsOmitted)
	}
	if got := bets(d.audit(t, evaluate.AuditRequest{SQL: sql, Mistakes: []string{"count_nullable"}})); got != "count_nullable count_nullable" {
		t.Errorf("got %q", got)
	}
}

func TestAuditOfATaskKeepsItsAssumptions(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	task := must(d.snapshots.Register(t.Context(), snapshot.RegisterRequest{
		Name: "n", Question: "?", DatabasePath: d.path, ReferenceSQL: "SELECT COUNT(customer), COUNT(amount) FROM orders",
		Options: snapshot.Options{Assumptions: []assume.Assumption{{Kind: assume.NotNull, Table: "orders", Columns: []string{"customer"}}}},
	}))
	reply := must(d.Audit(t.Context(), evaluate.AuditRequest{TaskID: task.TaskID}))
	if reply.TaskID != task.TaskID || len(reply.Findings) != 1 || !slices.Equal(reply.Findings[0].Assumption.Columns, []string{"amount"}) {
		t.Errorf("got %+v", reply)
	}
}

// The query is instant on a witness and would take hours on the thousand stored rows.
func TestSlowDataCutsAnAuditShortButLeavesItsWitnesses(t *testing.T) {
	d := newDesk(t, `CREATE TABLE t (x INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) INSERT INTO t SELECT i FROM n;`, snapshot.Config{})
	reply := d.audit(t, evaluate.AuditRequest{SQL: "SELECT COUNT(a.x) FROM t a, t b, t c, t d", Seconds: new(2.0)})
	if !reply.CutShort || bets(reply) != "count_nullable" || !reply.Findings[0].UntestedToday || reply.Findings[0].Witness == nil {
		t.Errorf("got %+v", reply)
	}
}

func TestAuditRefusals(t *testing.T) {
	const sql = "SELECT 1"
	d := newDesk(t, shopSQL, snapshot.Config{})
	for want, request := range map[string]evaluate.AuditRequest{
		"one of database_path":  {SQL: sql},
		"sql is empty":          {DatabasePath: d.path},
		"no such column":        {DatabasePath: d.path, SQL: "SELECT amout FROM orders"},
		"query_not_allowed":     {DatabasePath: d.path, SQL: "DELETE FROM orders"},
		"limit must be":         {DatabasePath: d.path, SQL: sql, Limit: new(0)},
		"seconds must be":       {DatabasePath: d.path, SQL: sql, Seconds: new(-1.0)},
		"comparison must be":    {DatabasePath: d.path, SQL: sql, Comparison: "bag"},
		"count_nullable":        {DatabasePath: d.path, SQL: sql, Mistakes: []string{"count_nulable"}},
		"without a reference":   {DatabasePath: d.path, SQL: sql, Mistakes: []string{"wrong_literal"}},
		"assumptions[0]: there": {DatabasePath: d.path, SQL: sql, Assumptions: []assume.Assumption{{Kind: assume.Check, Table: "nope", SQL: "1"}}},
	} {
		_, err := d.Audit(t.Context(), request)
		if err == nil {
			t.Errorf("%s: not refused", want)
		} else if e := verb.AsError(err); e.Code != verb.InvalidInput || !strings.Contains(e.Message+e.Hint, want) {
			t.Errorf("got %+v, want %s", e, want)
		}
	}
}
