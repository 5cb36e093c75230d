package mistake_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/mistake"
)

func TestAContrastAsksWhatOnlyOneQuerySaysHoweverEachIsBuilt(t *testing.T) {
	const ofOslo = "SELECT id FROM orders WHERE customer IN (SELECT id FROM customers WHERE city = 'Oslo')"
	cases := []struct{ no, yes, want string }{
		{
			"SELECT max(amount) FROM orders", "SELECT tip FROM orders ORDER BY amount DESC LIMIT 1",
			"Should the answer show the order's tip, rather than the highest amount?",
		},
		{
			ofOslo, "SELECT o.id FROM orders o JOIN customers c ON c.id = customer WHERE city = 'Rome'",
			`Should it look for customers where the city is "Rome", rather than "Oslo"?`,
		},
		{"SELECT id FROM orders", ofOslo, `Should it matter whether the customer's city is "Oslo"?`},
		{
			ofOslo, "SELECT o.id FROM orders o JOIN customers c ON c.id = payer WHERE city = 'Oslo'",
			"Should an order be matched by its payer, rather than by its customer?",
		},
		{
			"SELECT name FROM customers WHERE id = (SELECT customer FROM orders GROUP BY 1 ORDER BY count(*) LIMIT 1)",
			"SELECT name FROM customers c JOIN orders ON customer = c.id GROUP BY name ORDER BY count(*) LIMIT 1",
			"Should two customers with the same name count as one?",
		},
		{
			"SELECT count(*) FROM items WHERE order_id = (SELECT id FROM orders ORDER BY tip DESC LIMIT 1)",
			"SELECT count(*) FROM items JOIN orders ON id = order_id WHERE tip = (SELECT max(tip) FROM orders)",
			"When several orders tie on the tip, should all of them be taken, rather than just one?",
		},
		{
			"SELECT customer FROM orders", "SELECT customer FROM orders UNION SELECT payer FROM orders",
			"Should the order's payer be taken into account?",
		},
		{
			"SELECT id FROM orders WHERE tip = (SELECT max(tip) FROM orders)", "SELECT id FROM orders ORDER BY amount DESC LIMIT 1",
			"Should the ranking go by the order's amount, rather than by the tip?",
		},
		{
			"SELECT customer FROM orders WHERE status IN ('paid', 'open')",
			"SELECT customer FROM orders WHERE status = 'paid' INTERSECT SELECT customer FROM orders WHERE status = 'open'",
			`Must it hold both that the order's status is "paid" and that the status is "open", rather than just one of these?`,
		},
		{"SELECT customer FROM orders", "SELECT c.id FROM customers c, orders", "Should the answer depend on which customers there are?"},
	}
	withShop(t, func(s shop) {
		for _, c := range cases {
			contrasts := mistake.Contrasts(s.parse(c.no), s.parse(c.yes))
			if len(contrasts) == 0 || contrasts[0].Question != c.want || !contrasts[0].YesPicksOther {
				t.Errorf("%s: got %+v, want a yes to %q to pick it", c.yes, contrasts, c.want)
			}
		}
	})
}
