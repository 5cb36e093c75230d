package sandbox_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const shop = `CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, day DATE);
CREATE TABLE other (id);
CREATE TABLE pragma_notes (note);
CREATE VIRTUAL TABLE docs USING fts5(body);
CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
CREATE VIEW dice AS SELECT random() AS n;
CREATE TRIGGER fixed BEFORE INSERT ON other WHEN new.id = 1 BEGIN SELECT RAISE(ABORT, 'one is taken'); END;
CREATE TRIGGER built BEFORE INSERT ON other WHEN new.id = 2 BEGIN SELECT RAISE(ABORT, 'see ' || (SELECT name FROM t)); END;
INSERT INTO t VALUES (1, 'secret', '2026-01-02');
INSERT INTO docs VALUES ('red fox');
INSERT INTO boxes VALUES (1, 0, 1)`

func build(t testing.TB, script string) []byte {
	t.Helper()
	file, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) ([]byte, error) {
		for sql := range strings.SplitSeq(script, ";\n") {
			if err := c.Exec(sql); err != nil {
				return nil, err
			}
		}
		var file bytes.Buffer
		_, err := c.WriteTo(&file)
		return file.Bytes(), err
	})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func imageOf(file []byte) *sandbox.Image {
	return sandbox.NewImage(bytes.NewReader(file), int64(len(file)))
}

// ask runs a user's query and returns its rows as SQL, or the reason and message of its failure.
func ask(ctx context.Context, image *sandbox.Image, options sandbox.Options, sql string) string {
	result, err := sandbox.Run(ctx, image, options, func(c *sandbox.Conn) (*value.Result, error) {
		stmt, err := c.Compile(sql, sandbox.Allow{})
		if err != nil {
			return nil, err
		}
		return stmt.Query()
	})
	if failure := sandbox.AsFailure(err); failure != nil {
		return failure.Reason + ": " + failure.Message
	} else if err != nil {
		return err.Error()
	}
	var values []string
	for _, row := range result.Rows {
		for _, v := range row.Values() {
			values = append(values, v.SQL())
		}
	}
	return strings.Join(values, " ")
}

const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func TestQueries(t *testing.T) {
	image := imageOf(build(t, shop))
	options := sandbox.Options{Environment: value.Environment{Now: time.Date(2030, 4, 5, 6, 7, 8, 0, time.UTC)}}
	for sql, want := range map[string]string{
		"SELECT * FROM t; -- done":                  "1 'secret' '2026-01-02'",
		"; VALUES (1.0, x'00', '', NULL);;":         "1.0 x'00' '' NULL",
		"SELECT datetime('now'), CURRENT_DATE":      "'2030-04-05 06:07:08' '2030-04-05'",
		"SELECT sum(value) FROM json_each('[1,2]')": "3",
		"SELECT body FROM docs('fox')":              "'red fox'",
		"SELECT id FROM boxes WHERE low < 1":        "1",
		"SELECT count(*) FROM pragma_notes":         "0",
		"SELECT instr('añob', 'ob'), instr(x'00c3b162', x'62'), instr(123, 3), instr('a', ''), instr('', 'a'), instr('a', NULL)": "3 4 3 1 0 NULL",

		"DELETE FROM t":                           "query_not_allowed",
		"WITH q AS (SELECT 1) DELETE FROM t":      "query_not_allowed",
		"INSERT INTO t SELECT * FROM t":           "query_not_allowed",
		"SELECT 1; DELETE FROM t":                 "query_not_allowed: the SQL holds more than one",
		"SELECT 1; PRAGMA user_version = 1":       "query_not_allowed: the SQL holds more than one",
		"SELECT 1\x00; DELETE FROM t":             "query_not_allowed: the query holds a NUL",
		"PRAGMA data_version":                     "query_not_allowed",
		"ATTACH ':memory:' AS m":                  "query_not_allowed",
		"VACUUM INTO (SELECT 'copy.db')":          "query_not_allowed",
		"BEGIN":                                   "query_not_allowed",
		"EXPLAIN SELECT 1":                        "query_not_allowed",
		"SELECT * FROM pragma_database_list":      "query_not_allowed",
		"SELECT data FROM sqlite_dbpage":          "query_not_allowed",
		"SELECT load_extension('x')":              "query_not_allowed",
		"SELECT ?":                                "query_not_allowed: the query has a parameter",
		"SELECT n FROM dice":                      "nondeterministic: the query calls random()",
		"SELECT id FROM\u00a0t":                   "query_failed: no such column: id; character 15 is U+00A0",
		" -- nothing":                             "query_failed: the query is empty",
		"SELECT nme FROM t":                       "query_failed: no such column: nme",
		"SELECT json_extract('{}', name) FROM t":  "query_failed: bad JSON path while reading rows",
		"SELECT zeroblob(1e9) || 'x'":             "output_limit",
		"SELECT " + strings.Repeat("1+", 200_000): "query_not_allowed: the query is longer",
	} {
		got := ask(t.Context(), image, options, sql)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "secret") != strings.Contains(want, "secret") {
			t.Errorf("%.60s: got %q, want %q", sql, got, want)
		}
	}
}

func TestBudgets(t *testing.T) {
	for _, c := range []struct {
		limits    sandbox.Limits
		sql, want string
	}{
		{sandbox.Limits{Steps: 10_000}, endless + "SELECT count(*) FROM n", "execution_limit: the step budget of 10000"},
		{sandbox.Limits{Time: 20 * time.Millisecond}, endless + "SELECT count(*) FROM n", "execution_limit: the time budget of 20ms"},
		{sandbox.Limits{Rows: 2}, endless + "SELECT i FROM n", "row_limit"},
		{sandbox.Limits{Rows: 2}, endless + "SELECT i FROM n LIMIT 2", "1 2"},
		{sandbox.Limits{Bytes: 1000}, endless + "SELECT i FROM n", "output_limit"},
		{sandbox.Limits{Memory: 4 << 20}, endless + "SELECT group_concat(i) FROM n", "execution_limit: the memory budget"},
		// A sort larger than the memory budget goes through temporary files.
		{sandbox.Limits{Memory: 16 << 20}, endless + "SELECT count(*) FROM (SELECT DISTINCT printf('%0400d', i) FROM (SELECT i FROM n LIMIT 60000))", "60000"},
	} {
		if got := ask(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{Limits: c.limits}, c.sql); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.limits, got, c.want)
		}
	}
}

func TestCancellationStopsAQuery(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := sandbox.Run(ctx, sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*value.Result, error) {
		time.AfterFunc(10*time.Millisecond, cancel)
		return c.Query(endless + "SELECT count(*) FROM n")
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentOverlaysArePrivate(t *testing.T) {
	for _, pageSize := range []int{512, 65536} {
		file := build(t, fmt.Sprintf("PRAGMA page_size = %d;\nCREATE TABLE t (n, pad);\nINSERT INTO t VALUES (0, '')", pageSize))
		before, image := slices.Clone(file), imageOf(file)
		var group sync.WaitGroup
		for n := range int64(4) {
			group.Go(func() {
				sum, err := sandbox.Run(t.Context(), image, sandbox.Options{}, func(c *sandbox.Conn) (*value.Result, error) {
					if err := c.Exec("INSERT INTO t VALUES (?, zeroblob(100000))", value.Integer(n)); err != nil {
						return nil, err
					}
					if err := c.Exec("PRAGMA shrink_memory"); err != nil {
						return nil, err
					}
					return c.Query("SELECT sum(n), count(*), sum(length(hex(pad))) FROM t")
				})
				if want := value.NewRow(value.Integer(n), value.Integer(2), value.Integer(200000)); err != nil || sum.Rows[0] != want {
					t.Errorf("overlay %d: %v, %v", n, sum, err)
				}
			})
		}
		if group.Wait(); !bytes.Equal(file, before) {
			t.Error("the image changed")
		}
	}
}

func TestTriggerMessagesNeverQuoteRows(t *testing.T) {
	image := imageOf(build(t, shop))
	for id, want := range map[int64]string{1: "one is taken", 2: "a trigger refused the change"} {
		_, err := sandbox.Run(t.Context(), image, sandbox.Options{}, func(c *sandbox.Conn) (*value.Result, error) {
			return c.Query("INSERT INTO other VALUES (?)", value.Integer(id))
		})
		if failure := sandbox.AsFailure(err); failure == nil || !failure.Constraint || failure.Message != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDependsOn(t *testing.T) {
	image := imageOf(build(t, shop))
	for sql, want := range map[string]bool{
		"SELECT name FROM t": false, "SELECT count(*) FROM other": true,
		"SELECT name FROM t NATURAL JOIN other": true, "SELECT * FROM docs": true,
	} {
		got, err := sandbox.Run(t.Context(), image, sandbox.Options{}, func(c *sandbox.Conn) (bool, error) {
			stmt, err := c.Compile(sql, sandbox.Allow{})
			return err == nil && stmt.DependsOn([]string{"OTHER"}), err
		})
		if got != want || err != nil {
			t.Errorf("%s: got %v, %v", sql, got, err)
		}
	}
}

func TestValuesSurviveJSONAndSQL(t *testing.T) {
	for text, v := range map[string]value.Value{
		`null`: {}, `-7`: value.Integer(-7), `1.0`: value.Real(1), `1.0e+300`: value.Real(1e300), `0.1`: value.Real(0.1),
		`{"integer":"9007199254740993"}`: value.Integer(1<<53 + 1), `{"real":"-Inf"}`: value.Real(math.Inf(-1)),
		`"it's\n\u001b"`: value.Text("it's\n\x1b"), `{"text":"41ff"}`: value.Text("A\xff"), `{"blob":""}`: value.Blob(nil),
	} {
		var back value.Value
		if got, err := json.Marshal(v); err != nil || string(got) != text || json.Unmarshal(got, &back) != nil || back != v {
			t.Errorf("%s: wrote %s (%v), read %v", text, got, err, back)
		}
		if got := ask(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, "SELECT "+v.SQL()); got != v.SQL() {
			t.Errorf("%s came back as %s", v.SQL(), got)
		}
	}
	for _, text := range []string{`[1]`, `{"blob":"f"}`, `{"date":"x"}`, `{"real":"NaN"}`, `99999999999999999999`} {
		if json.Unmarshal([]byte(text), new(value.Value)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
