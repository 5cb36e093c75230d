package evaluate_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

// projectVersion is the files of one version, over a sqlc project with the tables below.
type projectVersion map[string]string

const pantrySQL = `
CREATE TABLE shelf (id INTEGER PRIMARY KEY, jars INT NOT NULL DEFAULT 0);
CREATE TABLE jar (id INTEGER PRIMARY KEY, shelf INT REFERENCES shelf, label TEXT, filled DATE NOT NULL);
`

func withQuery(sql string) projectVersion { return projectVersion{"q.sql": "-- name: Q :many\n" + sql} }

func (f projectVersion) with(name, text string) projectVersion {
	more := projectVersion{name: text}
	maps.Copy(more, f)
	return more
}

func lay(t *testing.T, folder string, f projectVersion) string {
	for name, text := range f.with("schema.sql", pantrySQL).with("sqlc.yaml", "sql: [{engine: sqlite, schema: schema.sql, queries: q.sql}]") {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// outline gives a line for each change and for each of the report's own warnings.
func outline(t *testing.T, request evaluate.DiffRequest) string {
	store := snapshot.New(snapshot.Config{StateRoot: t.TempDir()})
	defer store.Close()
	report, err := evaluate.New(t.TempDir(), store, nil).Diff(t.Context(), request)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, c := range report.Changes {
		line := strings.Replace(fmt.Sprint(c.Name, " ", c.Outcome()), string(evaluate.ChangeProved), "pass", 1)
		line = strings.Replace(line, string(evaluate.ChangeSearched), "pass", 1)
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
		twoPart = "sql: [{engine: sqlite, schema: [schema.sql, more], queries: q.sql}]"
		mixed   = "sql: [{engine: sqlite, schema: q.sql, queries: q.sql}]"
	)
	for _, c := range []struct {
		name          string
		before, after projectVersion
		want          string
	}{
		{"layout", withQuery("SELECT id FROM jar"), withQuery("select id -- All.\r\nfrom JAR;"), ""},
		{"the case of a text", withQuery("SELECT id FROM jar WHERE label = 'a'"), withQuery("SELECT id FROM jar WHERE label = 'A'"), "Q fail"},
		{"a dropped sort", withQuery("SELECT id FROM jar ORDER BY filled"), withQuery("SELECT id FROM jar"), "Q fail"},
		{"an added sort", withQuery("SELECT id FROM jar"), withQuery("SELECT id FROM jar ORDER BY filled"), "Q pass, order_settled"},
		{"a tie-breaker", withQuery("SELECT id FROM jar ORDER BY filled LIMIT 1"), withQuery("SELECT id FROM jar ORDER BY filled, id LIMIT 1"), "Q pass, order_settled"},
		{"the same sort", withQuery("SELECT id FROM jar ORDER BY filled"), withQuery("SELECT id FROM jar ORDER BY jar.filled ASC"), "Q pass"},
		{
			"marks that moved", withQuery("SELECT id FROM jar WHERE shelf = ? AND label = ?"), withQuery("SELECT id FROM jar WHERE label = ? AND shelf = ?"),
			"Q pass, parameters_paired",
		},
		{"names that moved", withQuery("SELECT id FROM jar WHERE id = @a AND shelf = @b"), withQuery("SELECT id FROM jar WHERE id = @b AND shelf = @a"), "Q fail"},
		{
			"no evidence", withQuery("SELECT id FROM jar ORDER BY random()"), withQuery("SELECT id FROM jar"),
			"Q inconclusive: the old statement cannot be checked: the query calls random(), so its result is no evidence",
		},
		{
			"tables among the queries",
			withQuery("SELECT count(*) FROM jar;"+pantrySQL).with("sqlc.yaml", mixed), withQuery("SELECT count(label) FROM jar;"+pantrySQL).with("sqlc.yaml", mixed),
			"Q fail",
		},
		{
			"a fault in one part of a schema", withQuery(insert), withQuery(insert).with("sqlc.yaml", twoPart).with("more/7_lids.sql", "\nALTER TABLE lid ADD size;"),
			`invalid_schema: "more/7_lids.sql" line 2: no such table: lid`,
		},
		{
			"an old schema that does not run", withQuery("SELECT id FROM jar").with("schema.sql", "CREATE"), withQuery("SELECT shelf AS id FROM jar"),
			"Q fail\n" + `old_schema_unreadable: both versions run on the new schema, because in the old version "schema.sql" line 1: incomplete input`,
		},
		{"a file that is no text", withQuery(insert), withQuery("\x00"), "q.sql error"},
	} {
		if got := outline(t, evaluate.DiffRequest{Before: lay(t, t.TempDir(), c.before), After: lay(t, t.TempDir(), c.after)}); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAnAcceptanceIsTiedToBothTextsAndTheirViews(t *testing.T) {
	version := func(sql, condition string) projectVersion {
		return withQuery(sql).with("schema.sql", pantrySQL+"CREATE VIEW kept AS SELECT * FROM jar WHERE "+condition)
	}
	old, now := version("SELECT id FROM kept", "shelf = 1"), version("SELECT DISTINCT id FROM kept", "shelf = 2")
	before, after := t.TempDir(), t.TempDir()
	for _, step := range []struct {
		before, after projectVersion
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
		if got := outline(t, evaluate.DiffRequest{Before: lay(t, before, step.before), After: lay(t, after, step.after), Accept: step.accept}); got != step.want {
			t.Errorf("%v: got %s, want %s", step.after, got, step.want)
		}
	}
}
