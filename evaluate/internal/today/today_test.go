package today_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate/internal/today"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

const shop = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, amount REAL, status TEXT CHECK (status IN ('paid', 'void')));
CREATE TABLE refunds (order_id INTEGER REFERENCES orders);
CREATE VIEW large AS SELECT * FROM orders WHERE amount > 1000;
INSERT INTO customers VALUES (1, 'private-a', 'US'), (2, 'private-b', 'Norway');
INSERT INTO orders VALUES (10, 1, 5, 'paid'), (11, 1, 50, 'paid'), (12, NULL, 7, 'paid');`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fitter returns a function that tries a statement on the shop, within a number of steps.
func fitter(t *testing.T, steps int64) func(sql string) today.Fit {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shop.sql")
	must(0, os.WriteFile(path, []byte(shop), 0o600))
	store := snapshot.New(snapshot.Config{StateRoot: t.TempDir()})
	db, release, err := store.Inspect(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		release()
		must(0, store.Close())
	})
	return func(sql string) today.Fit {
		return must(sandbox.Run(t.Context(), db.Image, sandbox.Options{}, func(conn *sandbox.Conn) (today.Fit, error) {
			return today.On(conn, steps).Fit(must(syntax.Parse(sql, db.Schema))), nil
		}))
	}
}

func TestAnEmptyQuerySaysWhatEmptiesIt(t *testing.T) {
	const (
		empty  = "returns no rows today: "
		joined = "SELECT name FROM customers c JOIN orders o ON o.customer = c.id "
	)
	fit := fitter(t, 1_000_000)
	for _, c := range [][2]string{
		{"SELECT id FROM orders", ""},
		{"SELECT id FROM orders WHERE amount > :least", ""},
		{"SELECT o.id FROM orders o LEFT JOIN refunds ON order_id = o.id", ""},
		{"SELECT id FROM orders WHERE status = 'paid' AND amount > 99", empty + "no order passes the filter amount > 99"},
		{"SELECT count(*) FROM orders WHERE amount > 99", "finds no rows to count or add up today: no order passes the filter amount > 99"},
		{"SELECT id FROM orders JOIN refunds ON order_id = id", empty + "the table refunds is empty"},
		{"SELECT name FROM customers JOIN orders USING (id)", empty + "the join on customers.id = orders.id matches no customer with any order"},
		{joined + "WHERE country = 'Norway'", empty + "the rows of customers that pass the filter country = 'Norway' have no match in the joined tables"},
		{joined + "GROUP BY c.id HAVING count(*) > 2", empty + "no customer passes the filter count(*) > 2"},
		{
			"SELECT id FROM orders WHERE amount > 6 AND amount < 7",
			empty + "the filter amount < 7 leaves none of the rows that pass the filters before it",
		},
		{"SELECT id FROM large", empty + "no order passes the filter amount > 1000"},
		{"WITH few AS (SELECT id FROM orders WHERE amount < 1) SELECT * FROM few", empty + "no order passes the filter amount < 1"},
		{
			"SELECT id FROM orders WHERE customer IN (SELECT id FROM customers WHERE country = 'USA')",
			empty + "a subquery finds nothing, since no customer passes the filter country = 'USA'",
		},
		{
			"SELECT name FROM customers WHERE id NOT IN (SELECT customer FROM orders)",
			empty + "no customer passes the filter id NOT IN (SELECT customer FROM orders)",
		},
		{"SELECT id FROM orders INTERSECT SELECT id FROM customers", empty + "the two lists of its INTERSECT have nothing in common"},
		{"SELECT id FROM orders ORDER BY id LIMIT 1 OFFSET 5", empty + "LIMIT 1 OFFSET 5 keeps none of its rows"},
	} {
		if got := fit(c[0]).Empty; got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestNothingIsSaidOfWhatCouldNotBeRun(t *testing.T) {
	if got := fitter(t, 1)("SELECT id FROM orders WHERE status = 'Paid'"); got.Empty != "" || len(got.Warnings) > 0 {
		t.Errorf("got %+v with no steps to spend, want nothing", got)
	}
}

func TestOnlyAWordThatAnotherDraftFindsCountsAsMisspelt(t *testing.T) {
	const customers, orders = "SELECT id FROM customers WHERE ", "SELECT id FROM orders WHERE "
	fit := fitter(t, 1_000_000)
	for _, c := range []struct{ draft, other, want string }{
		{customers + "country = 'USA'", customers + "country = 'US'", `customer where the country is "USA"`},
		{customers + "country LIKE '%United States%'", customers + "country IN ('US')", `customer where the country contains "United States"`},
		{customers + "country = 'Norwey'", customers + "country = 'Norway'", `customer where the country is "Norwey"`},
		{customers + "country = 'Uruguay'", customers + "country = 'US'", ""},
		{customers + "name = 'Norway'", customers + "country = 'Norway'", `customer where the name is "Norway"`},
		{customers + "country = 'USA'", customers + "country = 'United States'", ""},
		{customers + "country = 'Norway'", customers + "country = 'US'", ""},
		{customers + "country = 'USA'", customers + "id = 1", ""},
		{orders + "amount = 6", orders + "amount = 5", ""},
		{orders + "status = 'void'", orders + "status = 'paid'", ""},
	} {
		draft, other := fit(c.draft), fit(c.other)
		got := ""
		if wrong, _, found := draft.Misspelt(other); found {
			got = wrong.Rows()
		}
		if got != c.want {
			t.Errorf("%s beside %s: got %q, want %q", c.draft, c.other, got, c.want)
		}
	}
}
