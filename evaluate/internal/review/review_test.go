package review

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
)

// files are those of one version, over a sqlc project with the tables below.
type files map[string]string

const tables = `
CREATE TABLE shelf (id INTEGER PRIMARY KEY, jars INT NOT NULL DEFAULT 0);
CREATE TABLE jar (id INTEGER PRIMARY KEY, shelf INT REFERENCES shelf, label TEXT, filled DATE NOT NULL);
`

func query(sql string) files { return files{"q.sql": "-- name: Q :many\n" + sql} }

func (f files) with(name, text string) files {
	more := files{name: text}
	maps.Copy(more, f)
	return more
}

func lay(t *testing.T, folder string, f files) string {
	for name, text := range f.with("schema.sql", tables).with("sqlc.yaml", "sql: [{engine: sqlite, schema: schema.sql, queries: q.sql}]") {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// outline gives a line for each change and for each of the report's own warnings.
func outline(t *testing.T, request Request) string {
	report, err := Diff(t.Context(), snapshot.Config{StateRoot: t.TempDir()}, request)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, c := range report.Changes {
		line := strings.Replace(fmt.Sprint(c.Name, " ", c.Outcome()), string(Proved), "pass", 1)
		line = strings.Replace(line, string(Searched), "pass", 1)
		if c.Verdict != nil && c.Tried == nil {
			line += ": " + c.Checks[0].Message
		}
		for _, w := range c.Warnings {
			line += ", " + w.Code
		}
		lines = append(lines, line)
	}
	for _, w := range report.Warnings {
		lines = append(lines, w.Code+": "+w.Message)
	}
	return strings.Join(lines, "\n")
}

func TestDiff(t *testing.T) {
	const (
		insert  = "INSERT INTO jar (filled) VALUES (?)"
		counter = tables + "CREATE TRIGGER counted AFTER INSERT ON jar BEGIN UPDATE shelf SET jars = jars + 1; END;"
		twoPart = "sql: [{engine: sqlite, schema: [schema.sql, more], queries: q.sql}]"
		mixed   = "sql: [{engine: sqlite, schema: q.sql, queries: q.sql}]"
	)
	for _, c := range []struct {
		name          string
		before, after files
		want          string
	}{
		{"layout", query("SELECT id FROM jar"), query("select id -- All.\r\nfrom JAR;"), ""},
		{"the case of a text", query("SELECT id FROM jar WHERE label = 'a'"), query("SELECT id FROM jar WHERE label = 'A'"), "Q fail"},
		{"a dropped sort", query("SELECT id FROM jar ORDER BY filled"), query("SELECT id FROM jar"), "Q fail"},
		{"an added sort", query("SELECT id FROM jar"), query("SELECT id FROM jar ORDER BY filled"), "Q pass, order_settled"},
		{"a tie-breaker", query("SELECT id FROM jar ORDER BY filled LIMIT 1"), query("SELECT id FROM jar ORDER BY filled, id LIMIT 1"), "Q pass, order_settled"},
		{"the same sort", query("SELECT id FROM jar ORDER BY filled"), query("SELECT id FROM jar ORDER BY jar.filled ASC"), "Q pass"},
		{
			"marks that moved", query("SELECT id FROM jar WHERE shelf = ? AND label = ?"), query("SELECT id FROM jar WHERE label = ? AND shelf = ?"),
			"Q pass, parameters_paired",
		},
		{"names that moved", query("SELECT id FROM jar WHERE id = @a AND shelf = @b"), query("SELECT id FROM jar WHERE id = @b AND shelf = @a"), "Q fail"},
		{
			"no evidence", query("SELECT id FROM jar ORDER BY random()"), query("SELECT id FROM jar"),
			"Q inconclusive: the old statement cannot be checked: the query calls random(), so its result is no evidence",
		},
		{
			"a column that an insert must now fill", query(insert), query(insert).with("schema.sql", tables+"ALTER TABLE jar ADD lid TEXT NOT NULL;"),
			"Q inconclusive: the new schema needs a value for jar.lid, which the statement does not give",
		},
		{"a column with a default", query(insert), query(insert).with("schema.sql", tables+"ALTER TABLE jar ADD lid TEXT NOT NULL DEFAULT '';"), ""},
		{
			"a trigger", query(insert).with("schema.sql", counter), query(insert).with("schema.sql", strings.Replace(counter, "+ 1", "+ 2", 1)),
			"trigger_changed: the triggers of jar changed; writes are compared with the new ones, so read that change yourself",
		},
		{
			"one row for many", query("SELECT id FROM jar"), files{"q.sql": "-- name: Q :one\nSELECT id FROM jar"},
			"command_changed: Q was :many and is now :one; only its SQL is compared",
		},
		{
			"tables among the queries",
			query("SELECT count(*) FROM jar;"+tables).with("sqlc.yaml", mixed), query("SELECT count(label) FROM jar;"+tables).with("sqlc.yaml", mixed),
			"Q fail",
		},
		{
			"a fault in one part of a schema", query(insert), query(insert).with("sqlc.yaml", twoPart).with("more/7_lids.sql", "\nALTER TABLE lid ADD size;"),
			`invalid_schema: the schema schema.sql, more: "more/7_lids.sql" line 2: no such table: lid`,
		},
		{
			"an old schema that does not run", query("SELECT id FROM jar").with("schema.sql", "CREATE"), query("SELECT shelf AS id FROM jar"),
			"Q fail\n" + `old_schema_unreadable: changed views cannot be found, because in the old version the schema schema.sql: "schema.sql" line 1: incomplete input`,
		},
		{"a file that is no text", query(insert), query("\x00"), "q.sql error"},
	} {
		if got := outline(t, Request{Before: lay(t, t.TempDir(), c.before), After: lay(t, t.TempDir(), c.after)}); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAnAcceptanceIsTiedToBothTextsAndTheirViews(t *testing.T) {
	version := func(sql, condition string) files {
		return query(sql).with("schema.sql", tables+"CREATE VIEW kept AS SELECT * FROM jar WHERE "+condition)
	}
	old, now := version("SELECT id FROM kept", "shelf = 1"), version("SELECT DISTINCT id FROM kept", "shelf = 2")
	before, after := t.TempDir(), t.TempDir()
	for _, step := range []struct {
		before, after files
		accept        bool
		want          string
	}{
		{old, now, false, "Q fail"},
		{old, now, true, "Q accepted"},
		{old, version("select distinct id from kept; -- Why.", "shelf = 2"), false, "Q accepted"},
		{old, version("SELECT DISTINCT id FROM kept", "shelf = 3"), false, "Q fail"},
		{old, version("SELECT id FROM kept WHERE label = ''", "shelf = 2"), false, "Q fail"},
		{version("SELECT id FROM kept WHERE label = ''", "shelf = 1"), now, false, "Q fail"},
		{old, version("SELECT lid FROM kept", "shelf = 2"), true, "Q inconclusive: the new statement does not compile: no such column: lid"},
	} {
		if got := outline(t, Request{Before: lay(t, before, step.before), After: lay(t, after, step.after), Accept: step.accept}); got != step.want {
			t.Errorf("%v: got %s, want %s", step.after, got, step.want)
		}
	}
}
