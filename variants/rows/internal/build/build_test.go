package build_test

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/testbench"
)

const script = `CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, city TEXT);
CREATE TABLE sale (id INTEGER PRIMARY KEY, customer INT NOT NULL REFERENCES customer ON DELETE CASCADE, cents INT NOT NULL, paid INT NOT NULL,
	CHECK (paid <= cents))`

const drafts = 40

// shown returns on how many drafts for the first statement a query has a row.
func shown(b *testbench.Bench, request build.Request, sql string) int {
	plan, n := b.Builder.Plan(b.Queries[0]), 0
	for range drafts {
		d := b.Builder.Draft(model.State{})
		d.Satisfy(plan, request)
		if b.Shows(d.Finish(), sql) {
			n++
		}
	}
	return n
}

func TestPlainDraftsGiveAQueryRows(t *testing.T) {
	for _, sql := range []string{
		"SELECT 1 FROM sale JOIN customer c ON c.id = customer WHERE city = :city AND cents > 5000 AND paid = 4000",
		"SELECT 1 FROM customer WHERE name LIKE 'Dr%' AND id IN (SELECT customer FROM sale WHERE cents = 77)",
		"WITH big AS (SELECT customer, cents * 2 AS twice FROM sale) SELECT 1 FROM big WHERE twice = 500",
		"SELECT 1 FROM sale a JOIN sale b ON b.id = a.id WHERE a.cents = 900 AND b.paid = 800",
	} {
		testbench.Run(t, script, []string{sql}, func(b *testbench.Bench) {
			if got := shown(b, build.Request{}, sql); got < drafts/2 {
				t.Errorf("%s: has rows on %d of %d drafts, want most", sql, got, drafts)
			}
		})
	}
}

func TestSomeDraftsShowWhatFewRowsDo(t *testing.T) {
	const compound = "SELECT cents FROM sale WHERE paid = -70 INTERSECT SELECT id FROM customer WHERE city = 'Rome'"
	const outer = "SELECT 1 FROM customer c LEFT JOIN sale ON customer = c.id"
	for sql, shows := range map[string]string{compound: compound, outer: outer + " WHERE sale.id IS NULL"} {
		testbench.Run(t, script, []string{sql}, func(b *testbench.Bench) {
			if got := shown(b, build.Request{}, shows); got < drafts/10 {
				t.Errorf("%s: has rows on %d of %d drafts, want a tenth", shows, got, drafts)
			}
		})
	}
}

func TestAValueWhoseSourceGetsNoRowIsPlacedInAnother(t *testing.T) {
	testbench.Run(t, script, []string{"SELECT city FROM customer", "SELECT cents FROM sale"}, func(b *testbench.Bench) {
		request := build.Request{Values: []build.Value{{Column: b.Column("sale.cents"), Value: value.Integer(4711)}}}
		if got := shown(b, request, "SELECT 1 FROM sale WHERE cents = 4711"); got != drafts {
			t.Errorf("%d of %d drafts have the value, want all", got, drafts)
		}
	})
}

func TestRowsShareAParentThatNoStatementReads(t *testing.T) {
	testbench.Run(t, script, []string{"SELECT cents FROM sale"}, func(b *testbench.Bench) {
		if s := b.State("customer(id) VALUES (77)", "sale(cents) VALUES (5), (6), (7)"); s.Len() != 4 {
			t.Errorf("got %v, want the three sales and the one customer", s.Rows)
		}
	})
}

func TestAJoinTakesTheValuesOfItsNarrowerColumn(t *testing.T) {
	const narrow = "CREATE TABLE a (free TEXT NOT NULL); CREATE TABLE b (day DATE NOT NULL)"
	const sql = "SELECT 1 FROM a JOIN b ON free = day"
	testbench.Run(t, narrow, []string{sql}, func(b *testbench.Bench) {
		if got := shown(b, build.Request{}, sql); got != drafts {
			t.Errorf("%d of %d drafts join, want all", got, drafts)
		}
	})
}

func TestAWriteGetsTheRowsAroundIt(t *testing.T) {
	for write, around := range map[string]string{
		"DELETE FROM customer WHERE city = :city":                       "SELECT 1 FROM sale JOIN customer c ON c.id = customer WHERE city = :city",
		"INSERT INTO customer (name) VALUES (:name)":                    "SELECT 1 FROM customer WHERE name = :name",
		"INSERT INTO sale (customer, cents, paid) VALUES (:who, 10, 0)": "SELECT 1 FROM customer WHERE id = :who",
	} {
		testbench.Run(t, script, []string{write, "SELECT id FROM sale"}, func(b *testbench.Bench) {
			if got := shown(b, build.Request{}, around); got < drafts/5 {
				t.Errorf("%s: %s has rows on %d of %d drafts, want a fifth", write, around, got, drafts)
			}
		})
	}
}

func TestAGoalBehindOtherArmsIsExposed(t *testing.T) {
	const sql = "SELECT CASE WHEN paid <> 7 THEN 1 WHEN customer <> 8 THEN 2 WHEN cents = 900 THEN 3 END AS arm FROM sale"
	testbench.Run(t, script, []string{sql}, func(b *testbench.Bench) {
		q := b.Queries[0]
		last := q.Exprs[slices.IndexFunc(q.Exprs, func(e *syntax.Expr) bool { return e.Op == "=" })]
		request := build.Request{Goal: &coverage.Goal{Need: coverage.True, Block: last.Block, Expr: last}}
		if got := shown(b, request, "SELECT 1 FROM ("+sql+") WHERE arm = 3"); got < drafts*3/4 {
			t.Errorf("%d of %d drafts take the last arm, want nearly all", got, drafts)
		}
	})
}

func TestFinishAddsParentsAndKeepsKeys(t *testing.T) {
	testbench.Run(t, script, []string{"SELECT * FROM sale"}, func(b *testbench.Bench) {
		s := b.State("sale(customer) VALUES (5), (5), (6)")
		if s.Len() != 5 || !b.Shows(s, "SELECT count(*) FROM sale HAVING count(*) = 3 AND count(DISTINCT customer) = 2") {
			t.Errorf("got %v, want three valid sales and their two customers", s.Rows)
		}
	})
}

func TestAnUnreadDocumentIsNotLeftNull(t *testing.T) {
	testbench.Run(t, "CREATE TABLE t (n INT, tags TEXT CHECK (json_valid(tags)))", []string{"SELECT n FROM t"}, func(b *testbench.Bench) {
		if s := b.State("t(n) VALUES (1)"); !b.Shows(s, "SELECT 1 FROM t WHERE json_valid(tags)") {
			t.Errorf("got %v, want a document, since an older SQLite refuses NULL there", s.Rows)
		}
	})
}
