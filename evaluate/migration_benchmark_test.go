package evaluate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

const (
	hives = `CREATE TABLE hive (id INTEGER PRIMARY KEY, label TEXT NOT NULL, site TEXT, weight REAL);
CREATE TABLE frame (id INTEGER PRIMARY KEY, hive INTEGER NOT NULL REFERENCES hive ON DELETE CASCADE, cells INTEGER);`
	rebuildHive = `CREATE TABLE new_hive (id INTEGER PRIMARY KEY, label TEXT NOT NULL, site TEXT NOT NULL, weight REAL);
INSERT INTO new_hive SELECT id, label, coalesce(site, ''), weight FROM hive;
DROP TABLE hive;
ALTER TABLE new_hive RENAME TO hive;`
)

// unreachable defines tables, each with an index and a key to the one before, that the rebuild of hive cannot reach.
func unreachable(tables int) string {
	var sql strings.Builder
	for i := range tables {
		fmt.Fprintf(&sql, "CREATE TABLE t%d (id INTEGER PRIMARY KEY, up INTEGER REFERENCES t%d, name TEXT NOT NULL, made TEXT);\n", i, max(0, i-1))
		fmt.Fprintf(&sql, "CREATE INDEX t%d_up ON t%[1]d (up);\n", i)
	}
	return sql.String()
}

func benchmarkRebuild(b *testing.B, script string) {
	d := newDesk(b, script, snapshot.Config{})
	for b.Loop() {
		if reply := d.migrate(b, evaluate.MigrationRequest{MigrationSQL: rebuildHive}); len(reply.Harms) != 1 || reply.Unfinished != nil {
			b.Fatalf("got %+v, want the one harm of the cascade", reply)
		}
	}
}

func BenchmarkMigrationAmongTables(b *testing.B) {
	for _, tables := range []int{2, 100, 1000} {
		b.Run(fmt.Sprint(tables), func(b *testing.B) { benchmarkRebuild(b, hives+unreachable(tables-2)) })
	}
}

func BenchmarkMigrationOnRows(b *testing.B) {
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			benchmarkRebuild(b, hives+fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
INSERT INTO hive SELECT i, 'hive ' || i, nullif(i %% 7, 0), i / 8.0 FROM n;
INSERT INTO frame SELECT id, id, id %% 900 FROM hive;`, rows))
		})
	}
}
