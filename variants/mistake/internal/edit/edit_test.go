package edit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/fixture"
)

func TestClausesAreEditedWhereverTheyStand(t *testing.T) {
	type change func(*syntax.Query, *syntax.Block) syntax.Edit
	where := func(q *syntax.Query, c *syntax.Block) syntax.Edit { return edit.Where(q, c, "id > 1") }
	dropFirst := func(_ *syntax.Query, c *syntax.Block) syntax.Edit { return edit.Drop(c.Where.Conjuncts()[0]) }
	ungroup := func(_ *syntax.Query, c *syntax.Block) syntax.Edit { return edit.GroupBy(c, "") }
	sort := func(_ *syntax.Query, c *syntax.Block) syntax.Edit { return edit.OrderBy(c.Select, "tip") }
	unlimit := func(_ *syntax.Query, c *syntax.Block) syntax.Edit { return edit.DropLimit(c.Select) }
	const head = "SELECT id FROM orders"
	for _, c := range []struct {
		change       change
		before, want string
	}{
		{where, " GROUP BY id", " WHERE id > 1 GROUP BY id"},
		{where, " WHERE tip OR amount", " WHERE (tip OR amount) AND id > 1"},
		{where, " WHERE (tip OR amount) LIMIT 1", " WHERE (tip OR amount) AND id > 1 LIMIT 1"},
		{dropFirst, " WHERE (tip) AND amount", " WHERE amount"},
		{dropFirst, " WHERE(tip)ORDER BY id", " ORDER BY id"},
		{ungroup, " WHERE tip GROUP BY id, status LIMIT 1", " WHERE tip LIMIT 1"},
		{sort, " LIMIT 1", " ORDER BY tip LIMIT 1"},
		{sort, " ORDER BY id DESC, status", " ORDER BY tip"},
		{unlimit, " ORDER BY id DESC LIMIT 1 OFFSET 2;", " ORDER BY id DESC;"},
	} {
		q := fixture.Parse(t, head+c.before)
		if got := q.Apply(edit.Spaced(q, []syntax.Edit{c.change(q, q.Root.Blocks[0])})...); got != head+c.want {
			t.Errorf("%s: got %s, want %s", c.before, got, c.want)
		}
	}
}

func TestFlatKeepsTheRows(t *testing.T) {
	const lines = "(SELECT o.id, amount * quantity AS cost FROM orders o JOIN items ON order_id = o.id)"
	for sql, selects := range map[string]int{
		"SELECT id, SUM(cost) FROM " + lines + " GROUP BY id":                                                    1,
		"WITH l AS " + lines + " SELECT a.id, 1 / b.cost FROM l a JOIN l b ON a.id < b.id":                       1,
		"WITH a AS (SELECT * FROM orders WHERE tip > 1 OR id = 2), b AS (SELECT * FROM a) SELECT * FROM b":       1,
		"SELECT c.id, o.id FROM customers c LEFT JOIN (SELECT * FROM orders WHERE tip > 1) o ON customer = c.id": 1,
		// These would change their rows if they were merged.
		"SELECT c.id, one FROM customers c LEFT JOIN (SELECT customer, 1 AS one FROM orders) ON customer = c.id": 2,
		"SELECT COUNT(*) FROM (SELECT DISTINCT name FROM customers)":                                             2,
		"SELECT id FROM (SELECT id FROM orders ORDER BY id LIMIT 2) WHERE id > 1":                                2,
		"SELECT id FROM (SELECT id, RANK() OVER (ORDER BY amount) AS r FROM orders) WHERE r = 1":                 2,
	} {
		flat := edit.Flat(fixture.Parse(t, sql))
		if len(flat.Selects) != selects || fixture.Rows(t, flat.SQL) != fixture.Rows(t, sql) {
			t.Errorf("%s became %s", sql, flat.SQL)
		}
	}
}

func TestFlatBoundsAChainThatDoubles(t *testing.T) {
	sql := "WITH c0 AS (SELECT id FROM orders)"
	for i := range 10 {
		sql += fmt.Sprintf(", c%d AS (SELECT a.id FROM c%d a JOIN c%[2]d b ON a.id = b.id)", i+1, i)
	}
	sql += " SELECT id FROM c10"
	if flat := edit.Flat(fixture.Parse(t, sql)); len(flat.SQL) > 4*len(sql) {
		t.Errorf("%d bytes became %d", len(sql), len(flat.SQL))
	}
}

func TestSplitMovesSourcesWithTheirConditions(t *testing.T) {
	q := fixture.Parse(t, "SELECT 1 FROM orders o, items i JOIN returns r USING (line) WHERE i.order_id = o.id AND (tip OR amount) AND reason = 'x'")
	c := q.Root.Blocks[0]
	rows := edit.RowsOf(q, c)
	got := rows.Split(c.From[1:]...).String() + " | " + rows.String()
	if want := "items i JOIN returns r ON i.line = r.line AND r.reason = 'x' WHERE i.order_id = o.id | orders o WHERE (o.tip OR o.amount)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRowsThatCannotBeRebuiltAreRefused(t *testing.T) {
	for _, sql := range []string{"SELECT 1 FROM orders FULL JOIN items ON order_id = id", "SELECT * FROM items JOIN returns USING (line)", "DELETE FROM orders"} {
		if q := fixture.Parse(t, sql); edit.RowsOf(q, q.Root.Blocks[0]) != nil {
			t.Error(sql)
		}
	}
	q := fixture.Parse(t, "SELECT 1 FROM orders LEFT JOIN items ON order_id = id")
	if c := q.Root.Blocks[0]; edit.RowsOf(q, c).Remove(c.From[0]) != nil {
		t.Error("an outer join was left with nothing to join")
	}
}

func TestBorrowSpellsAConditionForOtherSources(t *testing.T) {
	other := fixture.Parse(t, "SELECT 1 FROM orders x JOIN customers y ON y.id = x.customer WHERE x.status = \"paid\" AND y.id > 1 AND y.city IS NULL")
	for from, want := range map[string]string{
		"orders":                                 "[orders.status = 'paid'] [orders.customer > 1] []",
		"orders a, orders b":                     "[a.status = 'paid' b.status = 'paid'] [a.customer > 1 b.customer > 1] []",
		"(SELECT city AS town FROM customers) t": "[] [] [t.town IS NULL]",
	} {
		mine, err := syntax.Parse("SELECT 1 FROM "+from, other.Schema)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, e := range other.Root.Blocks[0].Where.Conjuncts() {
			got = append(got, fmt.Sprint(edit.Borrow(other, e, mine.Root.Blocks[0].From)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", from, got, want)
		}
	}
}

func TestAnEditedColumnOfASubqueryKeepsItsName(t *testing.T) {
	q := fixture.Parse(t, "SELECT tip FROM (SELECT tip FROM orders)")
	edits := edit.KeepNames(q, []syntax.Edit{q.Root.Blocks[0].From[0].Select.Blocks[0].Results[0].Replace("ifnull(tip, 0)")})
	if got := q.Apply(edits...); got != "SELECT tip FROM (SELECT ifnull(tip, 0) AS tip FROM orders)" {
		t.Error(got)
	}
}

func TestNewNamesAreFree(t *testing.T) {
	named, numbered := fixture.Parse(t, "SELECT :last FROM orders, items AS Orders_2"), fixture.Parse(t, "SELECT ?, ?5")
	got := []string{edit.Fresh(named, "orders"), edit.NewParameter(named, "last"), edit.NewParameter(named, "a b"), edit.NewParameter(numbered, "last")}
	if !slices.Equal(got, []string{"orders_3", ":last_2", ":a_b", "?6"}) {
		t.Error(got)
	}
}
