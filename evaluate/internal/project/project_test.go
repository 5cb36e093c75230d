package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"sqlc", "-- Notes.\n\n-- name: A :one\n-- Why.\nSELECT 1;\n\n-- About B.\n/* name: B :exec */\nDELETE FROM t; -- Gone.\n", `A:3:5 "SELECT 1;" B:8:9 "DELETE FROM t;"`},
		{"tight", "--name:A :one\nSELECT 1; -- name: B :many\nSELECT 2", `A:1:2 "SELECT 1;" B:2:3 "SELECT 2"`},
		{"yesql and aiosql", "-- name: get-a\nSELECT 1\n-- name: add_b(x, y)<!\nSELECT 2", `get-a:1:2 "SELECT 1" add_b:3:4 "SELECT 2"`},
		{"a whole file", "-- name: the owner's\n\nSELECT 1 -- name: x\n", `q:1:3 "SELECT 1"`},
		{"only comments", "-- Nothing.\n", ""},
		{"in a string", "-- name: A :one\nSELECT '\n-- name: B :one\n'", `A:1:2 "SELECT '\n-- name: B :one\n'"`},
		{"commented out", "/*\n-- name: A :one\nSELECT 1;\n*/\n-- name: B :one\nSELECT 2", `B:5:6 "SELECT 2"`},
		{"a remark on a column", "-- name: A :one\nSELECT\n-- name: required\nname", `A:1:2 "SELECT\n-- name: required\nname"`},
		{"a stray quote", "-- name: A :one\nSELECT 'a;\n-- name: B :one\nSELECT 'b';", `A:1:2 "SELECT 'a;\n" B:3:4 "SELECT 'b';"`},
		{"among tables", "CREATE TABLE a (x);\n-- name: A :exec\nDELETE FROM a; DELETE FROM b;\nCREATE TABLE b (x);", `:1:1 "CREATE TABLE a (x);" A:2:3 "DELETE FROM a; DELETE FROM b;"`},
		{"an empty block", "-- name: A :one\n-- name: B :one\nSELECT 2", `A:1:1 "" B:2:3 "SELECT 2"`},
	} {
		var got []string
		for _, s := range split("sql/q.sql", c.text) {
			got = append(got, fmt.Sprintf("%s:%d:%d %q", s.Name, s.Line, s.SQLLine, s.SQL))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, strings.Join(got, " "), c.want)
		}
	}
}

func TestProject(t *testing.T) {
	const block = "\ufeff-- name: A :one\r\nSELECT 1;\r\n"
	for _, c := range []struct {
		name, config, content string
		selection             Selection
		want                  string
	}{
		{"version 2", "db/sqlc.yaml", "version: 2\nsql:\n- {engine: sqlite, schema: [../s.sql, ./m/], queries: q}", Selection{}, "db/q/a.sql [s.sql db/m]"},
		{"version 1 in JSON", "db/sqlc.json", `{"version": "1", "packages": [{"engine": "sqlite", "schema": "m", "queries": ["q/*/*.sql"]}]}`, Selection{}, "db/q/deep/b.sql [db/m]"},
		{"from below", "db/sqlc.yml", "sql: [{engine: sqlite, schema: m, queries: q/a.sql}]", Selection{Folder: "db/q"}, "db/q/a.sql [db/m]"},
		{"from beside it", "db/sqlc.yml", "sql: [{engine: sqlite, schema: m, queries: q/a.sql}]", Selection{Folder: "cmd"}, "db/q/a.sql [db/m]"},
		{"anchors, and one file for two generators", "sqlc.yaml", "sql:\n- &p {engine: sqlite, schema: s.sql, queries: db/q}\n- {<<: *p, gen: {}}", Selection{}, "db/q/a.sql [s.sql]"},
		{"two engines", "sqlc.yaml", "sql: [{engine: mysql, schema: x, queries: db/q}, {engine: sqlite, schema: s.sql, queries: db/q/deep}]", Selection{Queries: []string{"db"}}, "db/q/deep/b.sql [s.sql]"},
		{"another engine", "sqlc.yaml", "packages: [{schema: s.sql, queries: db/q}]", Selection{}, `invalid_input: sqlc.yaml is for the engine "postgresql", and only SQLite can be run`},
		{"another engine and a flag", "sqlc.yaml", "packages: [{schema: x, queries: db/q}]", Selection{Schema: []string{"s.sql"}}, "db/q/a.sql [s.sql]"},
		{"any folder", "notes.txt", "", Selection{Schema: []string{"s.sql"}}, "db/q/a.sql [s.sql]; db/q/deep/b.sql [s.sql]"},
		{"another project's", "vendor/x/sqlc.yaml", "sql: []", Selection{}, "not_found: there is no sqlc.yaml, sqlc.yml or sqlc.json here"},
		{"broken", "sqlc.yaml", "sql:\n\t- a", Selection{}, "invalid_input: sqlc.yaml: yaml: line 2: found character that cannot start any token"},
	} {
		tree := Tree{Root: t.TempDir()}
		for name, text := range map[string]string{c.config: c.content, "s.sql": "CREATE TABLE t (x)", "db/q/a.sql": block, "db/q/.a.sql": block, "db/q/deep/b.sql": block} {
			if err := os.MkdirAll(filepath.Dir(tree.Path(name)), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(tree.Path(name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if c.selection.Folder == "" {
			c.selection.Folder = "."
		}
		var got []string
		packages, err := tree.Packages(t.Context(), c.selection)
		if err != nil {
			got = []string{err.Error()}
		} else if p, err := tree.Project(t.Context(), packages, c.selection); err == nil {
			for _, s := range p.Statements {
				got = append(got, fmt.Sprint(s.File, " ", s.Schema))
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, strings.Join(got, "; "), c.want)
		}
	}
}

func TestYAMLKeepsKeysAndDatesAsText(t *testing.T) {
	got, err := yamlToJSON("n: {values: [2024-01-31, 9007199254740993, null]}\n1: on")
	if want := `{"1":"on","n":{"values":["2024-01-31",9007199254740993,null]}}`; string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

// FuzzSplit holds that each statement is on the line that it claims.
func FuzzSplit(f *testing.F) {
	f.Add("-- name: A :one\nSELECT 'a';\n/* name: B :exec */ DELETE FROM t;\n-- name: c!\nx")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.SplitAfter(text, "\n")
		for _, s := range split("q.sql", text) {
			at := strings.Index(strings.Join(lines[s.SQLLine-1:], ""), s.SQL)
			if at < 0 || at > len(lines[s.SQLLine-1]) || s.Line > s.SQLLine {
				t.Errorf("%+v", s)
			}
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add("sql:\n- &p {engine: sqlite, schema: [a, b], queries: q}\n- {<<: *p}")
	f.Fuzz(func(t *testing.T, text string) {
		content, err := yamlToJSON(text)
		if err != nil {
			return
		}
		if packages, err := parseConfig("sqlc.yaml", content); (err == nil) == (len(packages) == 0) {
			t.Errorf("got %v, %v", packages, err)
		}
	})
}
