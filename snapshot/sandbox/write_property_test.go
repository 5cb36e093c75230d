package sandbox_test

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Each {a|b} is a choice, and each # a small number.
const (
	randomSchema = `CREATE TABLE p (id INTEGER PRIMARY KEY {|AUTOINCREMENT}, a {INT|TEXT|REAL|} {|UNIQUE|UNIQUE ON CONFLICT REPLACE|NOT NULL ON CONFLICT ROLLBACK}, b {|CHECK (b < 4)});
CREATE TABLE c (id {INTEGER|INT} PRIMARY KEY, a REFERENCES p ON DELETE {CASCADE|SET NULL|SET DEFAULT|RESTRICT|NO ACTION} ON UPDATE {CASCADE|SET NULL|NO ACTION} {|DEFERRABLE INITIALLY DEFERRED}, b {|REAL|DEFAULT 2|REFERENCES c ON DELETE CASCADE}) {|WITHOUT ROWID};
CREATE TABLE log (id, a, b);
INSERT INTO p VALUES (1, 1, #{|.5} / 2), (2, 2, NULL), (3, 3, 1);
INSERT INTO c VALUES (1, {1|2}, NULL), (2, {1|3|NULL}, 1);
CREATE TRIGGER t {BEFORE|AFTER} {DELETE|UPDATE} ON {p|c} BEGIN {INSERT INTO log VALUES (old.id, old.a, 0)|UPDATE log SET b = b + 1|DELETE FROM c WHERE id = old.a|SELECT RAISE(ROLLBACK, 'no') WHERE old.id = 2|SELECT RAISE(FAIL, 'no') WHERE old.id = 2|SELECT RAISE(IGNORE) WHERE old.id = 1}; END`
	conflict = "{|OR IGNORE|OR REPLACE|OR FAIL|OR ROLLBACK}"
	filter   = "{|WHERE id = #|WHERE id > #|WHERE a <> #} {|RETURNING id, a, b}"
)

var randomWrites = []string{
	"INSERT " + conflict + " INTO {p|c|log} VALUES (#, #, #){|, (#, '#', NULL)}",
	"INSERT " + conflict + " INTO {p|c|log} SELECT * FROM {p|c|log}",
	"INSERT INTO {p|c} VALUES (#, #, #) ON CONFLICT DO {NOTHING|UPDATE SET b = excluded.b|UPDATE SET id = id + 2}",
	"UPDATE " + conflict + " {p|c} SET {id|a|b} = {#|'#'|id + 1|a|NULL + id} " + filter,
	"UPDATE " + conflict + " c SET b = p.a FROM p WHERE p.id = c.a",
	"DELETE FROM {p|c|log} " + filter,
}

func expand(t *rapid.T, pattern string) string {
	for strings.Contains(pattern, "{") {
		from, to := strings.Index(pattern, "{"), strings.Index(pattern, "}")
		pattern = pattern[:from] + rapid.SampledFrom(strings.Split(pattern[from+1:to], "|")).Draw(t, "choice") + pattern[to+1:]
	}
	for strings.Contains(pattern, "#") {
		pattern = strings.Replace(pattern, "#", fmt.Sprint(rapid.IntRange(1, 5).Draw(t, "number")), 1)
	}
	return pattern
}

// tally counts rows, as SQL under the name of their table. The returned rows are under "returned".
type tally map[string]int

func (rows tally) add(table string, n int, values ...value.Value) {
	key := table
	for _, v := range values {
		key += " " + v.SQL()
	}
	if rows[key] += n; rows[key] == 0 {
		delete(rows, key)
	}
}

func (rows tally) query(ctx context.Context, db *sql.DB, table string, n int, query string) error {
	found, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer found.Close()
	for found.Next() {
		var cells [3]any
		if err := found.Scan(&cells[0], &cells[1], &cells[2]); err != nil {
			return err
		}
		var values [3]value.Value
		for i, cell := range cells {
			switch v := cell.(type) {
			case int64:
				values[i] = value.Integer(v)
			case float64:
				values[i] = value.Real(v)
			case string:
				values[i] = value.Text(v)
			}
		}
		rows.add(table, n, values[:]...)
	}
	return found.Err()
}

// onPlainSQLite returns the rows that a script adds, less those that it removes, or nil if it is refused.
func onPlainSQLite(t *rapid.T, setUp string, script []string) tally {
	ctx, rows := t.Context(), tally{}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := sql.Open("sqlite", ":memory:")
	must(err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	countTables := func(n int) {
		for _, table := range []string{"p", "c", "log"} {
			must(rows.query(ctx, db, table, n, "SELECT * FROM "+table))
		}
	}
	_, err = db.ExecContext(ctx, setUp+"; PRAGMA foreign_keys = ON; BEGIN")
	must(err)
	countTables(-1)
	for _, statement := range append(script, "COMMIT") {
		if rows.query(ctx, db, "returned", 1, statement) != nil {
			return nil
		}
	}
	countTables(1)
	return rows
}

func tallyOf(result *value.Result) tally {
	if result.Effect.Refusal != "" {
		return nil
	}
	rows := tally{}
	for _, row := range result.Rows {
		rows.add("returned", 1, row.Values()...)
	}
	for _, table := range result.Effect.Tables {
		for _, row := range table.Added {
			rows.add(table.Table, 1, row...)
		}
		for _, row := range table.Removed {
			rows.add(table.Table, -1, row...)
		}
		for _, row := range table.Changed {
			rows.add(table.Table, -1, row.Before...)
			rows.add(table.Table, 1, row.After...)
		}
	}
	return rows
}

func TestAnEffectIsWhatPlainSQLiteDoes(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // The property repeats, unless another seed is asked for.
	}
	rapid.Check(t, func(t *rapid.T) {
		setUp, script := expand(t, randomSchema), rapid.SliceOfN(rapid.SampledFrom(randomWrites), 1, 3).Draw(t, "script")
		for i := range script {
			script[i] = expand(t, script[i])
		}
		// The second run shows that the first left nothing behind, and lost nothing that was uncommitted.
		results, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (results [2]*value.Result, err error) {
			for statement := range strings.SplitSeq("BEGIN;\n"+setUp, ";\n") {
				if err := c.Exec(statement); err != nil {
					return results, err
				}
			}
			stmt, err := c.Compile(strings.Join(script, ";"), writes)
			for i := 0; i < len(results) && err == nil; i++ {
				results[i], err = stmt.Query()
			}
			return results, err
		})
		if err != nil {
			t.Fatalf("%s\n%q: %v", setUp, script, err)
		}
		want := onPlainSQLite(t, setUp, script)
		for _, result := range results {
			if got := tallyOf(result); !maps.Equal(got, want) || (got == nil) != (want == nil) {
				t.Fatalf("%s\n%q\n got %v %s\nwant %v", setUp, script, got, result.Effect.Refusal, want)
			}
		}
	})
}
