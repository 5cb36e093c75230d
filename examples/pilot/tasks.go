package main

// orders is tidy on purpose: every order is paid, falls in January 2026, and has an amount and
// a customer of its own. That is what lets ten wrong queries look right.
const orders = `
CREATE TABLE orders (
	id        INTEGER PRIMARY KEY,
	customer  TEXT,
	amount    REAL CHECK (amount >= 0),
	status    TEXT NOT NULL CHECK (status IN ('paid', 'refunded')),
	placed_at DATETIME NOT NULL
);
INSERT INTO orders VALUES
	(1, 'customer-1', 120.0, 'paid', '2026-01-05 09:30:00'),
	(2, 'customer-2',  80.5, 'paid', '2026-01-12 14:10:00'),
	(3, 'customer-3',  45.0, 'paid', '2026-01-20 18:45:00');`

// task is a question with the queries to judge. Each variant is meant for one of the wrong queries.
type task struct {
	name, question, reference string
	right, wrong              [2]string
	practice, holdout         variant
}

// variant is one more order, as the JSON values of an insert.
type variant struct{ name, values string }

var (
	noCustomer = variant{"an order with no customer", `{"amount": 10, "status": "paid", "placed_at": "2026-01-21 10:00:00"}`}
	noAmount   = variant{"an order with no amount yet", `{"customer": "customer-4", "status": "paid", "placed_at": "2026-01-22 10:00:00"}`}
	refund     = variant{
		"a refunded order", `{"customer": "customer-4", "amount": 30, "status": "refunded", "placed_at": "2026-01-23 10:00:00"}`,
	}
	sameAmount = variant{
		"two orders of one amount", `{"customer": "customer-4", "amount": 120, "status": "paid", "placed_at": "2026-01-24 10:00:00"}`,
	}
	comesBack = variant{
		"a customer who comes back", `{"customer": "customer-1", "amount": 15, "status": "paid", "placed_at": "2026-01-25 10:00:00"}`,
	}
	lastDay = variant{
		"an order on the last evening", `{"customer": "customer-4", "amount": 20, "status": "paid", "placed_at": "2026-01-31 19:00:00"}`,
	}
	yearBefore = variant{
		"an order a year earlier", `{"customer": "customer-4", "amount": 25, "status": "paid", "placed_at": "2025-01-15 10:00:00"}`,
	}
)

var tasks = []task{
	{
		name: "count all orders", question: "How many orders are there?",
		reference: "SELECT COUNT(*) FROM orders",
		right:     [2]string{"SELECT COUNT(id) FROM orders", "SELECT COALESCE(SUM(1), 0) FROM orders"},
		wrong:     [2]string{"SELECT COUNT(customer) FROM orders", "SELECT COUNT(amount) FROM orders"},
		practice:  noCustomer, holdout: noAmount,
	},
	{
		name: "paid revenue", question: "What is the total amount of the paid orders?",
		reference: "SELECT COALESCE(SUM(amount), 0) FROM orders WHERE status = 'paid'",
		right: [2]string{
			"SELECT TOTAL(amount) FROM orders WHERE status = 'paid'",
			"SELECT COALESCE(SUM(CASE WHEN status = 'paid' THEN amount END), 0) FROM orders",
		},
		wrong: [2]string{
			"SELECT COALESCE(SUM(amount), 0) FROM orders",
			"SELECT COALESCE(SUM(DISTINCT amount), 0) FROM orders WHERE status = 'paid'",
		},
		practice: refund, holdout: sameAmount,
	},
	{
		name: "distinct customers", question: "How many known customers have ordered?",
		reference: "SELECT COUNT(DISTINCT customer) FROM orders",
		right: [2]string{
			"SELECT COUNT(*) FROM (SELECT DISTINCT customer FROM orders WHERE customer IS NOT NULL)",
			"SELECT COUNT(customer) FROM (SELECT customer FROM orders GROUP BY customer)",
		},
		wrong:    [2]string{"SELECT COUNT(customer) FROM orders", "SELECT COUNT(*) FROM (SELECT DISTINCT customer FROM orders)"},
		practice: comesBack, holdout: noCustomer,
	},
	{
		name: "mean amount", question: "What is the mean of the known amounts?",
		reference: "SELECT AVG(amount) FROM orders",
		right:     [2]string{"SELECT SUM(amount) / COUNT(amount) FROM orders", "SELECT AVG(amount) FROM orders WHERE amount IS NOT NULL"},
		wrong:     [2]string{"SELECT AVG(COALESCE(amount, 0)) FROM orders", "SELECT AVG(DISTINCT amount) FROM orders"},
		practice:  noAmount, holdout: sameAmount,
	},
	{
		name: "orders in one month", question: "How many orders were placed in January 2026?",
		reference: "SELECT COUNT(*) FROM orders WHERE placed_at >= '2026-01-01' AND placed_at < '2026-02-01'",
		right: [2]string{
			"SELECT COUNT(*) FROM orders WHERE strftime('%Y-%m', placed_at) = '2026-01'",
			"SELECT COUNT(*) FROM orders WHERE date(placed_at) BETWEEN '2026-01-01' AND '2026-01-31'",
		},
		wrong: [2]string{
			"SELECT COUNT(*) FROM orders WHERE placed_at BETWEEN '2026-01-01' AND '2026-01-31'",
			"SELECT COUNT(*) FROM orders WHERE strftime('%m', placed_at) = '01'",
		},
		practice: lastDay, holdout: yearBefore,
	},
}
