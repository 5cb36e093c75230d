package evaluate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

func listOf(format string, from, to int) string {
	var items []string
	for i := from; i < to; i++ {
		items = append(items, fmt.Sprintf(format, i))
	}
	return strings.Join(items, ", ")
}

func benchmarkPair(b *testing.B, name, schema, reference, candidate string, options snapshot.Options, want evaluate.Status) {
	b.Run(name, func(b *testing.B) {
		d := newDesk(b, schema, snapshot.Config{})
		for b.Loop() {
			if reply := d.check(b, reference, candidate, options); reply.Status != want {
				b.Fatal(reply.Status)
			}
		}
	})
}

// repeated joins a format that is filled in with each number from 1 to n, and with the one before it.
func repeated(format, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1, i)
	}
	return strings.Join(parts, separator)
}

// BenchmarkGrowthOfAPass is a search to its end, at one size and at ten times that.
func BenchmarkGrowthOfAPass(b *testing.B) {
	const (
		large, reworded = " FROM orders WHERE quantity > 5", " FROM orders WHERE quantity - 1 > 4"
		view            = "CREATE VIEW v%d AS SELECT id FROM v%[2]d UNION SELECT id FROM v%[2]d;"
		child           = "CREATE TABLE note%d (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES orders ON DELETE CASCADE, n%d INTEGER);"
		step            = "c%d AS (SELECT DISTINCT id, iif(n > %[1]d, n - 1, abs(n)) AS n FROM c%[2]d)"
	)
	for _, n := range []int{1, 10} {
		views := shopSQL + "CREATE VIEW v0 AS SELECT id FROM orders;" + repeated(view, "\n", 2*n)
		benchmarkPair(b, fmt.Sprint("unread-views/", 2*n), views, "SELECT id"+large, "SELECT id"+reworded, snapshot.Options{}, evaluate.Pass)

		children := shopSQL + repeated(child, "\n", 30*n)
		benchmarkPair(b, fmt.Sprint("children/", 30*n), children, "DELETE"+large, "DELETE"+reworded, snapshot.Options{Writes: true}, evaluate.Pass)

		chain := func(from string) string {
			return fmt.Sprintf("WITH c0 AS (SELECT id, customer AS n%s), %s SELECT * FROM c%d", from, repeated(step, ", ", 2*n), 2*n)
		}
		benchmarkPair(b, fmt.Sprint("ctes/", 2*n), shopSQL, chain(large), chain(reworded), snapshot.Options{}, evaluate.Pass)

		b.Run(fmt.Sprint("drafts/", 6*n), func(b *testing.B) {
			d := newDesk(b, shopSQL, snapshot.Config{})
			drafts := strings.Split(repeated("SELECT id FROM orders WHERE quantity + %d > %d", ";", 6*n), ";")
			for b.Loop() {
				if status := d.compare(b, snapshot.Options{}, drafts...).Status; status != evaluate.Pass {
					b.Fatalf("got %s, want the drafts to agree", status)
				}
			}
		})
	}
}

// BenchmarkGrowth is a failing check at one size and at ten times that.
func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{1, 10} {
		const among = "SELECT id FROM orders WHERE quantity IN (%s)"
		benchmarkPair(b, fmt.Sprint("list/", 3000*n), shopSQL,
			fmt.Sprintf(among, listOf("%d0", 0, 3000*n)), fmt.Sprintf(among, listOf("%d0", 0, 1500*n)+", "+listOf("%d0", 1500*n+1, 3000*n)), snapshot.Options{}, evaluate.Fail)
		wide := "CREATE TABLE t (" + listOf("c%d INT", 0, 100*n) + ")"
		benchmarkPair(b, fmt.Sprint("columns/", 100*n), wide, "SELECT * FROM t", "SELECT * FROM t WHERE c1 > 0", snapshot.Options{}, evaluate.Fail)
		benchmarkPair(b, fmt.Sprint("distinct/", 100*n), wide, "SELECT * FROM t", "SELECT DISTINCT * FROM t", snapshot.Options{}, evaluate.Fail)
		tables := "BEGIN; " + strings.ReplaceAll(listOf("CREATE TABLE t%d (x INT)", 0, 400*n), ",", ";") + "; COMMIT"
		benchmarkPair(b, fmt.Sprint("tables/", 400*n), tables, "SELECT count(*) FROM t1", "SELECT count(x) FROM t1", snapshot.Options{}, evaluate.Fail)
	}
}

// BenchmarkStatementKinds is one condition, spelled two ways, in a query, with a parameter and in writes.
func BenchmarkStatementKinds(b *testing.B) {
	for _, kind := range [][3]string{
		{"select", "SELECT id FROM orders", "3"}, {"parameter", "SELECT id FROM orders", ":n"},
		{"update", "UPDATE orders SET amount = 0", ":n"}, {"delete", "DELETE FROM orders", ":n"},
	} {
		reference, candidate := kind[1]+" WHERE quantity > "+kind[2], kind[1]+" WHERE NOT quantity <= "+kind[2]
		benchmarkPair(b, kind[0]+"/proved", shopSQL, reference, candidate, snapshot.Options{Writes: true}, evaluate.Pass)
		benchmarkPair(b, kind[0]+"/searched", shopSQL, reference, candidate, snapshot.Options{Writes: true, Prove: new(false)}, evaluate.Pass)
		benchmarkPair(b, kind[0]+"/failed", shopSQL, reference, strings.Replace(candidate, "<=", "<", 1), snapshot.Options{Writes: true}, evaluate.Fail)
	}
}
