package align_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

func TestParameters(t *testing.T) {
	const where = "SELECT 1 FROM t WHERE "
	for _, c := range []struct{ name, before, after, want string }{
		{"as they were", where + "a = ? AND b = ?", where + "a >= ? AND b = ?", where + "a = ? AND b = ?"},
		{"swapped", where + "a = ? AND b = ?", where + "b = ? AND a = ?", where + "a = $2 AND b = $1"},
		{"one added", where + "b = ? LIMIT ?", where + "a = ? AND b = ? LIMIT ?", where + "b = $2 LIMIT $3"},
		{"the last dropped", where + "a = ? AND b = ?", where + "a = ?", where + "a = ? AND b = ?"},
		{"the first dropped", where + "a = ? AND b = ?", where + "b = ?", where + "a = $3 AND b = $1"},
		{"bounds", where + "a BETWEEN ? AND ?", where + "? >= a AND a >= ?", where + "a BETWEEN $2 AND $1"},
		{"limit and offset", where + "1 LIMIT ? OFFSET ?", where + "1 LIMIT ?, ?", where + "1 LIMIT $2 OFFSET $1"},
		{"through calls", where + "a = ? AND b LIKE ?", where + "lower(b) LIKE '%' || ? AND a = ?", where + "a = $2 AND b LIKE $1"},
		{"another column", where + "a = ?", where + "b = ?", where + "a = ?"},
		{"optional", where + "(? IS NULL OR a = ?) AND b = ?", where + "b = ? AND (a = ? OR ? IS NULL)", where + "($3 IS NULL OR a = $2) AND b = $1"},
		{"a self-join", "SELECT 1 FROM t x, t y WHERE x.a = ? AND y.a = ?", "SELECT 1 FROM t x, t y WHERE y.a = ? AND x.a = ?", "SELECT 1 FROM t x, t y WHERE x.a = $2 AND y.a = $1"},
		{"set and searched", "UPDATE t SET a = ? WHERE a = ?", "UPDATE t SET b = ?, a = ? WHERE a = ?", "UPDATE t SET a = $2 WHERE a = $3"},
		{"inserted", "INSERT INTO t (a, b) VALUES (?, ?), (?, ?)", "INSERT INTO t (b, a) VALUES (?, ?), (?, ?)", "INSERT INTO t (a, b) VALUES ($2, $1), ($4, $3)"},
		{"numbers that the author swapped", where + "a = ?1 AND b = ?2", where + "a = ?2 AND b = ?1", where + "a = ?1 AND b = ?2"},
		{"numbers that the edit shifted", where + "b = $1", where + "a = $1 AND b = $2", where + "b = $2"},
		{"names that the author swapped", where + "a = :x AND b = :y", where + "a = :y AND b = :x", where + "a = :x AND b = :y"},
		{"renamed", where + "a = :x AND b IN (sqlc.slice(y))", where + "b IN (sqlc.slice(bs)) AND a = @who", where + "a = $who AND b IN (sqlc.slice(bs))"},
		{"named and moved", where + "a = ? AND b = ?", where + "b = sqlc.arg(b) AND a = sqlc.arg(a)", where + "a = $a AND b = $b"},
		{"a name is not tied to an added number", where + "a = :x", where + "b = ? AND c = ?", where + "a = $3"},
	} {
		if got := align.Parameters(align.Version{SQL: c.before}, align.Version{SQL: c.after}).Before; got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

const tables = `CREATE TABLE t (a INT, b TEXT, c INT);
INSERT INTO t VALUES (2, 'x', 5), (1, 'Y', 7), (2, 'z', 6), (3, 'x', 1), (3, 'x', 1)`

// run returns the columns and the rows of a statement on a new database.
func run(t *testing.T, statement string) ([]string, string) {
	t.Helper()
	db, err := sql.Open("sqlite", ":memory:")
	if err == nil {
		defer db.Close()
		db.SetMaxOpenConns(1)
		_, err = db.Exec(tables)
	}
	if err != nil {
		t.Fatal(err)
	}
	rows, err := db.Query(statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	var lines []string
	for rows.Next() {
		cells, into := make([]string, len(columns)), make([]any, len(columns))
		for i := range cells {
			into[i] = &cells[i]
		}
		if err := rows.Scan(into...); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return columns, strings.Join(lines, " ")
}

func TestColumns(t *testing.T) {
	for _, c := range []struct{ before, after, changes, rows string }{
		{"SELECT a FROM t", "SELECT b, a FROM t ORDER BY c DESC", "{[b] [] [] false}", "1 2 2 3 3"},
		{"SELECT a, b FROM t", "SELECT b, a FROM t LIMIT 1", "{[] [] [] true}", "2,x"},
		{"SELECT a, b FROM t", "SELECT a AS n, b AS m FROM t LIMIT 1", "{[] [] [{a n} {b m}] false}", "2,x"},
		{"SELECT count(*) FROM t", "SELECT max(a), count(a) FROM t", "{[max(a)] [] [] false}", "5"},
		{"SELECT a, b FROM t", "SELECT b FROM t LIMIT 1", "{[] [a] [] false}", "x"},
		// What the added column decides must stay decided.
		{"SELECT a FROM t", "SELECT DISTINCT a, b FROM t ORDER BY b COLLATE NOCASE DESC, 1", "{[b] [] [] false}", "2 1 2 3"},
		{"SELECT b FROM t", "SELECT b, max(c) FROM t", "{[max(c)] [] [] false}", "Y"},
		{"SELECT a FROM t", "SELECT sum(c) AS s, a FROM t GROUP BY 2 HAVING s > 2 ORDER BY count(*) DESC", "{[s] [] [] false}", "2 1"},
		{"SELECT a FROM t", "SELECT a, c FROM t UNION SELECT 9, 0 ORDER BY c DESC LIMIT 4", "{[c] [] [] false}", "1 2 2 3"},
		{"SELECT b FROM t", "WITH u AS (SELECT a, b FROM t) SELECT * FROM u LIMIT 1", "{[a] [] [] false}", "x"},
		{"DELETE FROM t RETURNING a", "DELETE FROM t WHERE c = 7 RETURNING b, a", "{[b] [] [] false}", "1"},
		{"DELETE FROM t", "DELETE FROM t RETURNING a", "{[a] [] [] false}", ""},
	} {
		before, _ := run(t, c.before)
		after, _ := run(t, c.after)
		oldSQL, newSQL, changes := align.Columns(align.Version{SQL: c.before, Columns: before}, align.Version{SQL: c.after, Columns: after, Fields: make([]string, len(after))})
		oldColumns, _ := run(t, oldSQL)
		if columns, rows := run(t, newSQL); fmt.Sprint(changes) != c.changes || rows != c.rows || len(columns) != len(oldColumns) {
			t.Errorf("%s became %s: %v, %q", c.after, newSQL, changes, rows)
		}
	}
}

func TestEquallyManyColumnsPairByPositionUnlessReadByName(t *testing.T) {
	const swapped = "SELECT b, a FROM t"
	_, got, _ := align.Columns(align.Version{SQL: "SELECT a, b FROM t", Columns: []string{"a", "b"}}, align.Version{SQL: swapped, Columns: []string{"b", "a"}})
	if got != swapped {
		t.Errorf("got %s", got)
	}
}

// FuzzParameters holds that pairing never makes one parameter of two.
func FuzzParameters(f *testing.F) {
	f.Add("UPDATE t SET a = ? WHERE b IN (?, :x) AND ? BETWEEN c AND ?", "SELECT ?2 FROM t WHERE @x LIKE sqlc.arg(y) LIMIT ?")
	f.Fuzz(func(t *testing.T, before, after string) {
		paired := align.Parameters(align.Version{SQL: before}, align.Version{SQL: after}).Before
		for _, sql := range []string{before, after} {
			if _, err := syntax.Parse(sql, nil); err != nil || syntax.CheckParameters(sql) != nil {
				return
			}
		}
		if len(syntax.Placeholders(paired)) != len(syntax.Placeholders(before)) {
			t.Errorf("%q became %q", before, paired)
		}
	})
}
