package facts_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

var tables = []string{
	"CREATE TABLE a (id INTEGER PRIMARY KEY, x)",
	"CREATE TABLE b (id, z)",
	"CREATE TABLE falling (id INTEGER PRIMARY KEY DESC, x)",
	"CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL)",
	"CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, amount REAL NOT NULL, tip REAL, status TEXT)",
}

func parse(t *testing.T, sql string) *syntax.Query {
	t.Helper()
	s, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*schema.Schema, error) {
		for _, sql := range tables {
			if err := c.Exec(sql); err != nil {
				return nil, err
			}
		}
		return sandbox.ReadSchema(c)
	})
	if err != nil {
		t.Fatal(err)
	}
	q, err := syntax.Parse(sql, s)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func firstColumn(t *testing.T, sql string) *syntax.Expr {
	t.Helper()
	return parse(t, sql).Root.Blocks[0].Outputs[0].Expr
}

func TestNullableFollowsJoinsFiltersAndSubqueries(t *testing.T) {
	for sql, want := range map[string]bool{
		"amount FROM orders":                                         false,
		"amount + tip FROM orders":                                   true,
		"coalesce(tip, 0) FROM orders":                               false,
		"concat(tip, status) FROM orders":                            false,
		"iif(amount > 0, 1) FROM orders":                             true,
		"lag(amount) OVER () FROM orders":                            true,
		"tip FROM orders WHERE tip > 0":                              false,
		"tip FROM orders WHERE quote(tip) > ''":                      true,
		"tip FROM orders WHERE tip > 0 OR amount > 0":                true,
		"tip FROM orders WHERE tip NOT IN (SELECT 1 FROM a)":         true,
		"customer FROM orders JOIN customers c ON c.id = customer":   false,
		"name FROM orders LEFT JOIN customers c ON c.id = customer":  true,
		"name FROM customers c RIGHT JOIN orders ON c.id = customer": true,
		"name FROM a LEFT JOIN (b JOIN customers ON name = z) ON x":  true,
		"SUM(amount) FROM orders":                                    true,
		"SUM(amount) FROM orders GROUP BY status":                    false,
		"x FROM (SELECT amount AS x FROM orders)":                    false,
		"x FROM (SELECT 1 AS x UNION SELECT tip FROM orders)":        true,
		":n":           false,
		"sqlc.narg(n)": true,
	} {
		if got := facts.Nullable(firstColumn(t, "SELECT "+sql)); got != want {
			t.Errorf("SELECT %s: nullable is %t; want %t", sql, got, want)
		}
	}
}

func TestNullFrequencyReadsTheParameters(t *testing.T) {
	bound := func(name string) value.Value { return map[string]value.Value{"one": value.Integer(1)}[name] }
	for sql, want := range map[string]facts.Frequency{
		":one": facts.Never, ":none": facts.Always, "ifnull(:none, :one)": facts.Never, "ifnull(:none, tip)": facts.Sometimes,
	} {
		if got := facts.NullFrequency(firstColumn(t, "SELECT "+sql+" FROM orders"), bound); got != want {
			t.Errorf("%s is NULL with frequency %d; want %d", sql, got, want)
		}
	}
}

func TestAWalkWithExponentiallyManyPathsSaysMaybe(t *testing.T) {
	sql := "WITH c0 AS (SELECT 1 AS x)"
	for i := range 60 {
		sql += fmt.Sprintf(", c%d AS (SELECT x + x AS x FROM c%d)", i+1, i)
	}
	if !facts.Nullable(firstColumn(t, sql+" SELECT x FROM c60")) {
		t.Error("the column is said never to be NULL; want the walk to give up")
	}
}

func TestOptionalSourcesAreThoseThatAnOuterJoinPads(t *testing.T) {
	for from, want := range map[string][]string{
		"a, b":                               nil,
		"a LEFT JOIN b JOIN orders":          {"b"},
		"a JOIN b RIGHT JOIN orders":         {"a", "b"},
		"a FULL JOIN b JOIN orders":          {"a", "b"},
		"a LEFT JOIN (b JOIN orders)":        {"b", "orders"},
		"a JOIN (b RIGHT JOIN orders)":       {"b"},
		"(a JOIN b) LEFT JOIN orders ON x":   {"orders"},
		"a JOIN (b LEFT JOIN orders) ON tip": {"orders"},
	} {
		var got []string
		for _, s := range parse(t, "SELECT 1 FROM "+from).Root.Blocks[0].From {
			if facts.IsOptional(s) {
				got = append(got, s.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("FROM %s: optional are %v; want %v", from, got, want)
		}
	}
}

func TestConditionsAreTheTestsBelowTheLogic(t *testing.T) {
	q := parse(t, "SELECT iif(tip, 1, 2), amount > 1 FROM orders WHERE NOT (customer OR status IS NULL)")
	var got []string
	for _, e := range q.Exprs {
		if facts.IsCondition(e) {
			got = append(got, q.Text(e.Span))
		}
	}
	slices.Sort(got)
	if want := []string{"amount > 1", "customer", "status IS NULL", "tip"}; !slices.Equal(got, want) {
		t.Errorf("the conditions are %q; want %q", got, want)
	}
}

func TestNamesOfTimes(t *testing.T) {
	type evidence struct{ date, time bool }
	for name, want := range map[string]evidence{
		"OrderDate": {true, true}, "paid_at": {true, true}, "last_update_date": {true, true},
		"start_time": {false, true}, "created": {false, true}, "ts": {false, true},
		"created_by": {}, "candidate": {}, "update_count": {}, "status": {},
	} {
		if got := (evidence{facts.NamedLikeDate(name, nil), facts.NamedLikeTime(name, nil)}); got != want {
			t.Errorf("%s looks like %+v; want %+v", name, got, want)
		}
	}
}
