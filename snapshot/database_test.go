package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// applicationDatabase builds a database, one statement a line, as an application with functions,
// collations and modules of its own would have left it.
func applicationDatabase(t testing.TB, script string) *Database {
	t.Helper()
	db, err := newDatabase(t.Context(), applicationImage(t, script), "", sandbox.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func applicationImage(t testing.TB, script string) *sandbox.Image {
	t.Helper()
	file, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(conn *sandbox.Conn) ([]byte, error) {
		s, err := conn.Script()
		for line := range strings.Lines(script) {
			if err == nil {
				err = s.Exec(line, false)
			}
		}
		var file bytes.Buffer
		if err == nil {
			_, err = conn.WriteTo(&file)
		}
		return file.Bytes(), err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sandbox.NewImage(bytes.NewReader(file), int64(len(file)))
}

// outcome runs statements, of which a SELECT is a user's, and returns the last value or the failure.
func outcome(ctx context.Context, image *sandbox.Image, statements string) string {
	last, err := sandbox.Run(ctx, image, sandbox.Options{}, func(conn *sandbox.Conn) (last string, err error) {
		for sql := range strings.SplitSeq(statements, "; ") {
			prepare := conn.Prepare
			if strings.HasPrefix(sql, "SELECT") || strings.HasPrefix(sql, "WITH") {
				prepare = func(sql string) (*sandbox.Stmt, error) { return conn.Compile(sql, sandbox.Allow{}) }
			}
			stmt, err := prepare(sql)
			if err != nil {
				return "", err
			}
			result, err := stmt.Query()
			if err != nil {
				return "", err
			}
			if last = "done"; len(result.Rows) > 0 {
				last = result.Rows[0].Values()[0].SQL()
			}
		}
		return last, nil
	})
	if failure := sandbox.AsFailure(err); failure != nil {
		return failure.Reason + ": " + failure.Message
	} else if err != nil {
		return err.Error()
	}
	return last
}

func TestWhatIsMissingBlocksOnlyWhatNeedsIt(t *testing.T) {
	const (
		table = "CREATE TABLE t (id INTEGER PRIMARY KEY, k INT, e TEXT)\n"
		one   = "INSERT INTO t (k, e) VALUES (1, 'a')"
		two   = one + "; INSERT INTO t (k, e) VALUES (2, 'b')"
		after = "CREATE TRIGGER g AFTER INSERT ON t "
		fts   = table + "CREATE VIRTUAL TABLE f USING fts4(body)\n" + after
	)
	for script, cases := range map[string]map[string]string{
		table + "CREATE INDEX i ON t (fold(e))\nCREATE INDEX j ON t (e COLLATE folded)": {
			two + "; DELETE FROM t WHERE k = 1; SELECT count(*) FROM t": "1",
			"SELECT fold(e) FROM t": "query_failed: no such function: fold",
		},
		table + "CREATE UNIQUE INDEX i ON t (fold(e))": {
			one + "; UPDATE t SET e = 'b'; SELECT e FROM t": "'b'",
			two:                     `unsupported: unique index "i" needs the function "fold"`,
			"SELECT fold(e) FROM t": "query_failed: no such function: fold",
			"WITH cf_guard_0 AS (SELECT FOLD (e) FROM t) SELECT * FROM cf_guard_0": "query_failed: no such function: fold",
		},
		table + "CREATE UNIQUE INDEX i ON t (k, fold(e))": {
			two: "done", two + "; UPDATE t SET k = 1": "unsupported", one + "; " + one: "unsupported",
		},
		table + "CREATE UNIQUE INDEX i ON t (fold(e)) WHERE k = 1": {two: "done", two + "; " + one: "unsupported"},
		table + "CREATE UNIQUE INDEX i ON t (k) WHERE live(e)":     {two: "done", two + "; " + one: "unsupported"},
		"CREATE TABLE t (k, e TEXT COLLATE folded UNIQUE)": {
			one + "; INSERT INTO t (k) VALUES (2); SELECT count(*) FROM t": "2",
			two:              `unsupported: table "t" needs the collation "folded"`,
			one + "; " + one: "query_failed: UNIQUE constraint failed",
		},
		"CREATE TABLE t (k, e TEXT COLLATE LOCALIZED_BY_A_LONG_NAME)\nCREATE INDEX i ON t (e)": {
			two + "; SELECT e FROM t WHERE k = 2": "'b'",
			"SELECT k FROM t ORDER BY e DESC":     "unsupported", "SELECT k FROM t WHERE e = 'a'": "unsupported",
			"SELECT max(e) FROM t": "unsupported", "SELECT DISTINCT e FROM t": "unsupported",
			"SELECT k FROM t ORDER BY e COLLATE binary": "done", "SELECT 'localized_by_a_long_name'": "'localized",
		},
		"CREATE TABLE t (k, e CHECK (e IS NULL OR valid(e)), u DEFAULT (uuid()))\nCREATE TABLE other (e CHECK (valid(e)))": {
			"INSERT INTO t (k, u) VALUES (1, 2)":   "done",
			"INSERT INTO t (k) VALUES (1)":         `unsupported: table "t" needs the function "uuid"`,
			"INSERT INTO t (e, u) VALUES ('a', 2)": `unsupported: table "t" needs the function "valid"`,
			"INSERT INTO other VALUES ('a')":       `unsupported: table "other" needs the function "valid"`,
		},
		"CREATE TABLE t (k, e, g AS (fold(e)))": {one: "unsupported", "SELECT k FROM t": "done", "SELECT g FROM t": "unsupported"},
		table + "CREATE VIEW v AS SELECT median_of(k) AS m FROM t": {
			"SELECT count(*) FROM v": `unsupported: view "v" needs the function "median_of"`, two: "done",
		},
		table + after + "BEGIN SELECT notify(new.id); END": {two: "done"},
		table + after + "WHEN new.k = 2 BEGIN SELECT RAISE(ABORT, 'no') WHERE bad(new.e); END": {
			one: "done", two: `unsupported: trigger "g" needs the function "bad"`,
		},
		table + after + "BEGIN UPDATE t SET e = fold(e); END":                              {one: "unsupported"},
		table + after + "BEGIN UPDATE t SET k = (SELECT tally(k) FROM t WHERE k > 5); END": {one: "unsupported"},
		fts + "BEGIN DELETE FROM f WHERE docid = new.id; INSERT INTO f (docid, body) VALUES (new.id, plain(new.e)); END": {
			two:                      "done",
			"SELECT count(*) FROM f": `unsupported: virtual table "f" needs the module "fts4"`,
			"SELECT rank FROM f":     "unsupported", "INSERT INTO f VALUES ('a')": "unsupported",
		},
		fts + "BEGIN INSERT INTO f (docid, body) VALUES (new.k, new.e); END":                                      {one: "unsupported"},
		fts + "BEGIN INSERT INTO f VALUES (new.e); UPDATE t SET k = (SELECT count(*) FROM f); END":                {one: "unsupported"},
		table + "CREATE VIRTUAL TABLE f USING vec0(v float[4])\n" + after + "BEGIN INSERT INTO f VALUES (1); END": {one: `unsupported: virtual table "f" needs the module "vec0"`},
		table + "CREATE VIRTUAL TABLE f USING fts5(e)\nPRAGMA writable_schema = ON\n" +
			"UPDATE sqlite_schema SET sql = replace(sql, '(e)', '(e, tokenize = jieba)') WHERE name = 'f'": {
			two: "done", "INSERT INTO f VALUES ('a')": `unsupported: a virtual table needs the tokenizer "jieba"`,
		},
		"CREATE TABLE f_content (id INTEGER PRIMARY KEY, e)\nCREATE VIRTUAL TABLE f USING fts5(e, content='f_content', content_rowid=id)": {
			"INSERT INTO f_content VALUES (1, 'a'); INSERT INTO f (f) VALUES ('rebuild'); SELECT e FROM f('a')": "'a'",
		},
	} {
		db := applicationDatabase(t, script)
		empty, err := db.Empty(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", script, err)
		}
		for statements, want := range cases {
			for name, image := range map[string]*sandbox.Image{"snapshot": db.Image, "empty database": empty} {
				if got := outcome(t.Context(), image, statements); !strings.HasPrefix(got, want) {
					t.Errorf("%s\n%s on the %s: got %s, want %s", script, statements, name, got, want)
				}
			}
		}
	}
}

func TestRowsUnderAMissingIndexCanBeChanged(t *testing.T) {
	db := applicationDatabase(t, `CREATE TABLE t (k, e)
		INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')
		CREATE INDEX i ON t (lower(k))
		CREATE UNIQUE INDEX j ON t (lower(e))
		PRAGMA writable_schema = ON
		UPDATE sqlite_schema SET sql = replace(sql, 'lower', 'fold')`)
	for statements, want := range map[string]string{
		"DELETE FROM t WHERE k = 1; UPDATE t SET k = 5; SELECT sum(k) FROM t": "10",
		"PRAGMA integrity_check":           "'ok'",
		"UPDATE t SET e = 'B' WHERE k = 1": "unsupported",
	} {
		if got := outcome(t.Context(), db.Image, statements); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", statements, got, want)
		}
	}
	if got := fmt.Sprint(db.LeftOut()); got != "[i j]" {
		t.Errorf("left out %s", got)
	}
}

func TestEmptyIsAValidDatabaseWithEveryDefinition(t *testing.T) {
	for _, encoding := range []string{"UTF-8", "UTF-16le", "UTF-16be"} {
		db := applicationDatabase(t, "PRAGMA encoding = '"+encoding+`'
			CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, e TEXT UNIQUE)
			CREATE TABLE "склад" (a, b UNIQUE, PRIMARY KEY (a DESC)) WITHOUT ROWID
			CREATE INDEX i ON t (e DESC)
			CREATE VIRTUAL TABLE docs USING fts5(e)
			CREATE VIRTUAL TABLE boxes USING rtree(id, low, high)
			CREATE VIEW v AS SELECT e FROM t
			CREATE TRIGGER g AFTER INSERT ON t BEGIN INSERT INTO docs VALUES (new.e); INSERT INTO склад VALUES (new.id, new.e); END
			INSERT INTO t VALUES (7, 'private')
			ANALYZE`)
		empty, err := db.Empty(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		const fill = "INSERT INTO t (e) VALUES ('a'), ('b'); INSERT INTO boxes VALUES (1, 2, 3); "
		const objects = "SELECT hex(group_concat(name || ifnull(sql, '') ORDER BY name)) FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat%'"
		for statements, want := range map[string]string{
			fill + "PRAGMA integrity_check": "'ok'", "PRAGMA encoding": "'" + encoding + "'",
			fill + "SELECT max(a) FROM склад": "2", fill + "SELECT count(*) FROM docs('a OR private')": "1",
			objects: outcome(t.Context(), db.Image, objects),
		} {
			if got := outcome(t.Context(), empty, statements); got != want {
				t.Errorf("%s, %s: got %s, want %s", encoding, statements, got, want)
			}
		}
	}
}

// BenchmarkManyTables does what a one-table query needs: it reads the schema, builds the empty database and opens that.
func BenchmarkManyTables(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			// Each table shares the first one's page, since creating them one by one takes quadratic time.
			image := applicationImage(b, fmt.Sprintf(`CREATE TABLE t0 (id INTEGER PRIMARY KEY, x INT, parent REFERENCES t0)
				PRAGMA writable_schema = ON
				WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO sqlite_schema `+
				`SELECT type, 't' || i, 't' || i, rootpage, replace(sql, 't0 (', 't' || i || ' (') FROM n, (SELECT * FROM sqlite_schema LIMIT 1)`, count))
			for b.Loop() {
				db, err := newDatabase(b.Context(), image.WithNeeds(nil), "", sandbox.Limits{})
				if err != nil {
					b.Fatal(err)
				}
				empty, err := db.Empty(b.Context())
				if err != nil {
					b.Fatal(err)
				}
				if got := outcome(b.Context(), empty, "INSERT INTO t7 (x) VALUES (1); SELECT count(x) FROM t7"); got != "1" {
					b.Fatal(got)
				}
			}
		})
	}
}
