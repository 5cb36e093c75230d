package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/fixture"
)

func block(t *testing.T, sql string) *syntax.Block { return fixture.Parse(t, sql).Root.Blocks[0] }

func TestCanonIgnoresSpellingAndKeepsMeaning(t *testing.T) {
	canon := func(condition string) string {
		return analysis.Canon(block(t, "SELECT 1 FROM orders o WHERE "+condition).Where)
	}
	for _, c := range []struct {
		a, b  string
		alike bool
	}{
		{"o.amount > 5", `5.0 < "AMOUNT"`, true},
		{"tip = amount OR id IN (1, 2)", "id IN (2, 1) OR amount = tip", true},
		{"NOT status LIKE 'a'", "status NOT LIKE 'a'", true},
		{"amount > 5", "amount >= 5", false},
		{"tip - amount", "amount - tip", false},
		{"status = 'a'", "status = 'A'", false},
		{"id = :a", "id = :b", false},
	} {
		if (canon(c.a) == canon(c.b)) != c.alike {
			t.Errorf("%s gives %s, and %s gives %s; want them alike: %t", c.a, canon(c.a), c.b, canon(c.b), c.alike)
		}
	}
}

func TestLinksKnowTheirPartnersAndBranches(t *testing.T) {
	var got []string
	for _, l := range analysis.Links(block(t, "SELECT 1 FROM customers c, orders o JOIN items i ON i.order_id = o.id WHERE o.customer = c.id AND line = 1")) {
		got = append(got, fmt.Sprint(l.Near.Source.Name, ">", l.Far.Source.Name, " ", l.ToOne(), " ", len(l.Branch())))
	}
	// The filter on line completes the key of items.
	if want := "i>o true 2, o>i true 1, o>c true 1, c>o false 2"; strings.Join(got, ", ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestRowKey(t *testing.T) {
	for source, want := range map[string]string{
		"items": "[order_id line]", "returns": "[rowid]", "paid": "[]",
		"(SELECT SUM(tip), status AS s FROM orders GROUP BY status)": "[s]",
		"(SELECT SUM(tip) FROM orders GROUP BY status)":              "[]",
	} {
		if got := fmt.Sprint(analysis.RowKey(block(t, "SELECT 1 FROM "+source).From[0])); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestCompareFindsWhereTwoQueriesPart(t *testing.T) {
	mine := fixture.Parse(t, "SELECT DISTINCT o.id FROM orders o JOIN customers c ON c.id = o.payer WHERE amount > 5")
	theirs := fixture.Parse(t, "SELECT id FROM orders WHERE 6 < amount AND customer IN (SELECT id FROM customers)")
	gap := analysis.Compare(mine, theirs)
	var got []string
	for _, m := range gap.Mismatches {
		got = append(got, fmt.Sprint(m.Role, " ", mine.Text(m.Mine.Span), ">", theirs.Text(m.Theirs.Span)))
	}
	if want := "link o.payer>customer, filter 5>6"; strings.Join(got, ", ") != want || !analysis.Has(gap.Extra, "distinct") || len(gap.Missing) != 2 {
		t.Errorf("got %v and %+v, want %s", got, gap, want)
	}
}

func TestCursorOf(t *testing.T) {
	for tail, want := range map[string]string{
		"WHERE tip > 0 AND placed < :p ORDER BY placed DESC LIMIT 9":            "placed < :p",
		"WHERE :p IS NULL OR :p < placed ORDER BY placed LIMIT 9":               ":p < placed",
		"WHERE (placed, id) > (:p, :id) ORDER BY placed, id LIMIT 9":            "(placed, id) > (:p, :id)",
		"WHERE placed > :p ORDER BY placed DESC LIMIT 9 /* a start of range */": "",
		"WHERE placed > :p ORDER BY placed":                                     "",
	} {
		q, got := fixture.Parse(t, "SELECT id FROM orders "+tail), ""
		if cursor := analysis.CursorOf(q.Root.Blocks[0]); cursor.Whole != nil {
			got = q.Text(cursor.Condition.Span)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", tail, got, want)
		}
	}
}

func TestPeriodsAreNumberedWithoutAGapAtTheEndOfAYear(t *testing.T) {
	for sql, want := range map[string]string{
		"date(placed)": "day", "date(placed, 'weekday 0')": "week", "strftime('%Y-%W', placed)": "week", "date(placed, 'start of month')": "month",
		"strftime('%Y%m', placed)": "month", "substr(placed, 1, 7)": "month", "CAST(strftime('%Y', placed) AS INTEGER)": "year",
		"strftime('%H', placed)": "", "amount": "",
	} {
		period, ok := analysis.PeriodOf(analysis.Outputs(block(t, "SELECT "+sql+" FROM orders"))[0])
		if ok != (want != "") || ok && period.Name != want {
			t.Errorf("%s: got %q and %v, want %q", sql, period.Name, ok, want)
		}
		if !ok {
			continue
		}
		// The first of January 2024 was a Monday, so it starts a period of every kind.
		number := func(day string) string {
			return "(SELECT " + period.Number(sql) + " FROM (SELECT '" + day + "' AS placed))"
		}
		if step := fixture.Rows(t, "SELECT "+number("2024-01-01")+" - "+number("2023-12-31")+" = 1"); step != "[[1]]" {
			t.Errorf("%s does not grow by 1 across New Year; want it to", period.Number(sql))
		}
	}
}
