package english_test

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/fixture"
)

func TestAnyTableGivesANounForOneRowAndForSeveral(t *testing.T) {
	for table, want := range map[string]string{
		"customers":         "a customer, customers",
		"OrderItems":        "an order item, order items",
		"APIKeys":           "an api key, api keys",
		"category":          "a category, categories",
		"cities":            "a city, cities",
		"day":               "a day, days",
		"people":            "a person, people",
		"addresses":         "an address, addresses",
		"match":             "a match, matches",
		"status":            "a status, statuses",
		"users":             "a user, users",
		"hours":             "an hour, hours",
		"tbl_invoice":       "an invoice, invoices",
		"poker_player":      "a poker player, poker players",
		"course_arrange":    "a course arrange record, course arrange records",
		"cars_data":         "a cars data record, cars data records",
		"staff":             "a staff record, staff records",
		"Has_Pet":           `a "has pet" record, "has pet" records`,
		"singer_in_concert": `a "singer in concert" record, "singer in concert" records`,
		"events_2024":       `an "events 2024" record, "events 2024" records`,
		"注文":                `a "注文" record, "注文" records`,
		"t":                 `a "t" record, "t" records`,
		"a\x1b[0m\nb":       `an "a [0m b" record, "a [0m b" records`,
		"":                  "a row, rows",
	} {
		noun := english.Table(table)
		if got := noun.A() + ", " + noun.Many; got != want {
			t.Errorf("%q: got %q, want %q", table, got, want)
		}
	}
}

func TestAnyColumnGivesANoun(t *testing.T) {
	for column, want := range map[string]string{
		"UnitPrice":  "unit price",
		"created_at": "created time",
		"paid_on":    "paid date",
		"is_active":  `"is active" flag`,
		"killed":     `"killed" value`,
		"speed":      "speed",
		"ReportsTo":  `"reports to" value`,
		"x":          `"x" value`,
	} {
		if got := english.Column(column); got != want {
			t.Errorf("%q: got %q, want %q", column, got, want)
		}
	}
}

func TestATextThatIsCalledAsItsTableIsItsName(t *testing.T) {
	city := &schema.Column{Name: "City", Affinity: schema.Text}
	city.Table = &schema.Table{Name: "cities", Columns: []*schema.Column{city}}
	if got := english.Stored(city); got != "name" {
		t.Errorf("got %q, want name", got)
	}
}

func firstColumn(t *testing.T, sql string) string {
	t.Helper()
	if !strings.HasPrefix(sql, "SELECT") {
		sql = "SELECT " + sql + " FROM orders"
	}
	return new(english.Sentence).Of(analysis.Outputs(fixture.Parse(t, sql).Root.Blocks[0])[0])
}

func TestAnExpressionIsWordedWithoutSQLAndNamesItsTableOnce(t *testing.T) {
	for sql, want := range map[string]string{
		"SUM(amount)":                      "the total amount of the orders",
		"COUNT(*)":                         "the number of orders",
		"COUNT(tip)":                       "the number of orders with a tip",
		"COUNT(DISTINCT CUSTOMER)":         "the number of different customers of the orders",
		":Created_At":                      "the given created time",
		"(amount - tip) * ?1":              "(the order's amount minus the tip) times the given value 1",
		"strftime('%Y', placed) = '2026'":  `the year of the order's placed time is "2026"`,
		"date(placed) >= date('now')":      `the day of the order's placed time is no earlier than today`,
		"NOT tip IS NULL":                  "the order's tip is filled in",
		"NOT 5 < amount":                   "the order's amount is at most 5",
		"tip = 1 OR amount = tip":          "the order's tip is 1 or the amount",
		"status NOT IN ('a', 'b', 'c')":    `the order's status is not "a", "b" or "c"`,
		"status NOT LIKE 'a%'":             `the order's status does not start with "a"`,
		"tip > 1 AND (tip < 2 OR tip > 9)": "the order's tip is more than 1 and (the tip is less than 2 or the tip is more than 9)",
		"amount IN (1, 2, 3, 4, 5, 6)":     "the order's amount is 1, 2, 3, 4 or others",
		"CAST(status AS INTEGER)":          "the order's status read as a whole number",
		"NOT EXISTS (SELECT 1 FROM items)": "there is no matching item",

		"(SELECT name FROM customers WHERE city = 'Oslo')":                                                         `the name of the customer where the city is "Oslo"`,
		"SELECT count(*) FROM orders JOIN items ON order_id = orders.id JOIN customers c ON c.id = customer":       "the number of items",
		"SELECT a.city <> b.city FROM orders JOIN customers a ON a.id = customer JOIN customers b ON b.id = payer": "the customer's city is not the payer's city",
		"SELECT a.city = b.city FROM customers a, customers b":                                                     "the customer's city is the second customer's city",
	} {
		if got := firstColumn(t, sql); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestWordsStayShortForAnyExpression(t *testing.T) {
	for _, sql := range []string{"amount" + strings.Repeat(" + tip", 200), "'" + strings.Repeat("é", 1000) + "'", "tip" + strings.Repeat(" OR tip", 200)} {
		if got := firstColumn(t, sql); len(got) > 200 {
			t.Errorf("got %d bytes, want at most 200: %s", len(got), got)
		}
	}
}

func TestFrame(t *testing.T) {
	for frame, want := range map[string]string{
		"": "all rows so far, with those that tie",
		"ROWS BETWEEN 2 PRECEDING AND CURRENT ROW": "the rows from 2 before to this one",
		"RANGE UNBOUNDED PRECEDING":                "the values since the start",
	} {
		q := fixture.Parse(t, "SELECT SUM(tip) OVER (ORDER BY id "+frame+") FROM orders")
		if got := english.Frame(q, analysis.Outputs(q.Root.Blocks[0])[0].Window); got != want {
			t.Errorf("%s: got %q, want %q", frame, got, want)
		}
	}
}
