package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const ledger = `CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, n, parent REFERENCES t ON DELETE CASCADE);
CREATE INDEX by_n ON t (n);
WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) INSERT INTO t SELECT i, hex(zeroblob(i)), i - 1 FROM n`

// observe writes down all that a connection shows.
func observe(c *sandbox.Conn) (string, error) {
	var seen strings.Builder
	for _, sql := range []string{
		"SELECT last_insert_rowid(), changes(), total_changes(), random(), date('now')", "SELECT cf_own()", "SELECT upper('a'), 'a' LIKE 'A'",
		"SELECT count(*), sum(id), sum(length(n)) FROM t", "SELECT id FROM t LIMIT 1", "SELECT count(*) FROM t a, t b WHERE a.parent = b.parent",
		"SELECT name FROM sqlite_schema UNION ALL SELECT name FROM sqlite_temp_schema", "PRAGMA foreign_keys", "PRAGMA defer_foreign_keys",
		"INSERT INTO t (n) VALUES (zeroblob(9000)) RETURNING id", "DELETE FROM t WHERE id = 298", "SELECT count(*) FROM t",
	} {
		result, err := c.Query(sql)
		_, uses := c.Uses()
		fmt.Fprintln(&seen, sql, result, err, c.Steps(), c.InTransaction(), uses)
	}
	return seen.String(), nil
}

func TestNothingOutlivesARun(t *testing.T) {
	file := build(t, ledger)
	options := sandbox.Options{Environment: value.Environment{Now: time.Unix(1e9, 0)}}
	want, err := sandbox.Run(t.Context(), imageOf(file), options, observe)
	if err != nil {
		t.Fatal(err)
	}
	deeds := []func(*sandbox.Conn) error{
		func(c *sandbox.Conn) error {
			c.Define("cf_own", func([]value.Value) string { return "x" })
			return nil
		},
		func(c *sandbox.Conn) error {
			c.Define("upper", func([]value.Value) string { return "x" })
			return nil
		},
		func(c *sandbox.Conn) error { c.OnChange(func(sandbox.Change) {}); return nil },
		func(c *sandbox.Conn) error { c.LimitSteps(2000); return nil },
		func(c *sandbox.Conn) error { return c.EnforceKeys(true) },
	}
	for _, sql := range []string{
		"BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT s", "DELETE FROM t", "DELETE FROM t WHERE id = 5", "UPDATE t SET n = 1", "SELECT random(), date('now')",
		"INSERT INTO t (n) SELECT zeroblob(12000) FROM t LIMIT 300", "INSERT INTO t (parent) VALUES (-1)", "INSERT INTO t (id) VALUES (1)",
		"PRAGMA automatic_index = OFF", "PRAGMA foreign_keys = ON", "PRAGMA reverse_unordered_selects = ON", "PRAGMA case_sensitive_like = ON",
		"CREATE TEMP TABLE t (x)", "DROP INDEX by_n", "ANALYZE",
	} {
		deeds = append(deeds, func(c *sandbox.Conn) error { return c.Exec(sql) })
	}
	image := imageOf(file)
	rapid.Check(t, func(r *rapid.T) {
		drawn := rapid.SliceOfN(rapid.IntRange(0, len(deeds)-1), 0, 4).Draw(r, "deeds")
		_, _ = sandbox.Run(t.Context(), image, sandbox.Options{}, func(c *sandbox.Conn) (_ any, err error) {
			for _, i := range drawn {
				err = deeds[i](c)
			}
			return nil, err
		})
		if got, err := sandbox.Run(t.Context(), image, options, observe); got != want || err != nil {
			r.Fatalf("got %v and\n%swant\n%s", err, got, want)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	image := imageOf(build(b, ledger))
	for _, sql := range []string{"SELECT n FROM t WHERE id = 1", "DELETE FROM t WHERE id = 1"} {
		b.Run(sql[:6], func(b *testing.B) {
			for b.Loop() {
				if _, err := sandbox.Run(b.Context(), image, sandbox.Options{}, func(c *sandbox.Conn) (*value.Result, error) { return c.Query(sql) }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
