package script

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/counterfactual-agent/cf/snapshot/internal/source"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

var update = flag.Bool("update", false, "rewrite the expected outcomes in testdata")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lay writes files into a new data root.
func lay(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// read takes a name with a space or a star in it as a list of paths and patterns.
func read(root, name string) (*Schema, error) {
	locate := func(name string) (source.File, error) { return source.Locate(root, name) }
	if strings.ContainsAny(name, " *") {
		return ReadPaths(root, strings.Fields(name), nil, locate, Options{})
	}
	return Read(must(locate(name)), locate, Options{})
}

func buildPath(root, name string, limits sandbox.Limits) (Built, error) {
	s, err := read(root, name)
	if err != nil {
		return Built{}, err
	}
	return s.Build(context.Background(), limits)
}

func buildText(t testing.TB, text string) (Built, error) {
	return buildPath(lay(t, map[string]string{"s.sql": text}), "s.sql", sandbox.DefaultLimits())
}

// query returns the rows of a query on a built database, one a line.
func query(built Built, sql string) string {
	image := sandbox.NewImage(bytes.NewReader(built.Content), int64(len(built.Content)))
	result, err := sandbox.Run(context.Background(), image, sandbox.Options{Synthetic: true}, func(conn *sandbox.Conn) (*value.Result, error) {
		return conn.Query(sql)
	})
	if err != nil {
		return err.Error() + "\n"
	}
	var out strings.Builder
	for _, row := range result.Rows {
		var cells []string
		for _, v := range row.Values() {
			cells = append(cells, v.SQL())
		}
		fmt.Fprintln(&out, strings.Join(cells, ", "))
	}
	return out.String()
}

// outcome describes what a path leads to: the order of its files, the warnings, and the rows of each query.
func outcome(root, name string, queries []string) string {
	var out strings.Builder
	s, err := read(root, name)
	var built Built
	if err == nil {
		if built, err = s.Build(context.Background(), sandbox.DefaultLimits()); err != nil {
			built.files = s.readings[0].files
		}
	}
	for _, f := range built.files {
		if !f.program && !f.upgrade {
			fmt.Fprintln(&out, "run", f.name)
		}
	}
	for _, name := range built.Unrun {
		fmt.Fprintln(&out, "in doubt", name)
	}
	if refusal := (*verb.Error)(nil); errors.As(err, &refusal) {
		return out.String() + strings.TrimSpace(refusal.Error()+"\n"+refusal.Hint) + "\n"
	} else if err != nil {
		return "unexpected: " + err.Error()
	}
	for _, w := range built.Warnings {
		fmt.Fprintf(&out, "%s: %s\n", w.Code, w.Message)
	}
	for _, sql := range queries {
		fmt.Fprintf(&out, "> %s\n%s", sql, query(built, sql))
	}
	return out.String()
}

// Each archive holds a data root. A file "want PATH" has the outcome of that path, in which
// the lines that begin with "> " are queries to run.
func TestLayouts(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, files := must(txtar.ParseFile(path)), map[string]string{}
			for _, f := range archive.Files {
				if strings.HasPrefix(f.Name, "want ") {
					continue
				}
				// A line that txtar would take for its own is written with a "|" before it.
				files[f.Name] = strings.ReplaceAll(string(f.Data), "\n|-- ", "\n-- ")
			}
			root := lay(t, files)
			for i, f := range archive.Files {
				name, ok := strings.CutPrefix(f.Name, "want ")
				if !ok {
					continue
				}
				var queries []string
				for line := range strings.Lines(string(f.Data)) {
					if sql, ok := strings.CutPrefix(line, "> "); ok {
						queries = append(queries, strings.TrimSpace(sql))
					}
				}
				if got := outcome(root, name, queries); *update {
					archive.Files[i].Data = []byte(got)
				} else if got != string(f.Data) {
					t.Errorf("%s gives\n%s\nwant\n%s", name, got, f.Data)
				}
			}
			if *update {
				must(0, os.WriteFile(path, txtar.Format(archive), 0o600))
			}
		})
	}
}

const seeded = `-- +goose Up
CREATE TABLE t (
  id BLOB DEFAULT (randomblob(16)), -- café
  at TEXT DEFAULT CURRENT_TIMESTAMP, n DEFAULT (random()), body TEXT
);
INSERT INTO t (body) VALUES ('two
lines'), ('naïve');
-- +goose Down
DROP TABLE t;
`

func TestTheSameTextGivesTheSameBytesHoweverItIsSaved(t *testing.T) {
	want := must(buildText(t, seeded))
	if got := query(want, "SELECT count(DISTINCT id), max(at) FROM t"); got != "2, '2025-01-01 12:00:00'\n" {
		t.Fatal(got)
	}
	crlf := strings.ReplaceAll(seeded, "\n", "\r\n")
	for name, text := range map[string]string{
		"again":     seeded,
		"BOM, CRLF": byteOrderMark + crlf,
		"CR":        strings.ReplaceAll(seeded, "\n", "\r"),
		"joined":    strings.Replace(seeded, "INSERT", byteOrderMark+"INSERT", 1),
		"UTF-16LE":  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE":  must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(seeded)),
		"Latin-1":   "-- caf\xe9\n" + seeded,
	} {
		if got, err := buildText(t, text); err != nil || !bytes.Equal(got.Content, want.Content) {
			t.Errorf("%s gives another database: %v", name, err)
		}
	}
}

func refused(t *testing.T, err error, code, part string) {
	t.Helper()
	var refusal *verb.Error
	if !errors.As(err, &refusal) || refusal.Code != code || !strings.Contains(refusal.Message, part) {
		t.Errorf("got %v, want %s with %q", err, code, part)
	}
}

func TestAFailureNamesItsLineAndNoRow(t *testing.T) {
	for text, want := range map[string]string{
		"\nCREATE TABLE u (\n  a,\n  b NOT,\n  c);":                                              `line 4: near ","`,
		"\nINSERT INTO t VALUES ('private' 'private');":                                          "line 2: syntax error",
		"\nINSERT INTO t VALUES ('private);":                                                     "line 2: unrecognized token",
		"\nINSERT INTO t VALUES (private);":                                                      "line 2: no such column",
		"\nINSERT INTO t VALUES (private.example.org);":                                          "line 2: no such column",
		"\nINSERT INTO t VALUES (0xprivate);":                                                    "line 2: unrecognized token",
		"\nINSERT INTO t VALUES ('it' in private);":                                              "line 2: no such table",
		"\nINSERT INTO t VALUES ('x' collate private < 1, 2);":                                   "line 2: table t has 1 columns",
		"\nprivate,row,of,csv":                                                                   "line 2: syntax error",
		"\nCREATE TABLE u (a DEFAULT 'x);\nINSERT INTO t (private);":                             "line 2: unrecognized token",
		"\n\nINSERT INTO t VALUES ('private'), ('private');":                                     "line 3: UNIQUE constraint failed: t.x",
		"\nINSERT INTO t VALUES (json_extract('{}', 'private'));":                                "line 2: bad JSON path",
		"\nINSERT INTO t VALUES (:x);":                                                           "line 2: the statement has a parameter",
		"\nBEGIN;\nINSERT INTO t VALUES ('private');":                                            "line 2: the transaction that begins here",
		"\nCREATE TABLE caf\xe9 (x);":                                                            "line 2: the statement is not UTF-8",
		"\nC\x00R\x00":                                                                           "line 2: the text holds a NUL",
		"\nPRAGMA writable_schema = 1; UPDATE sqlite_schema SET sql = 'CREATE x';":               "line 2: what the script wrote",
		"\nPRAGMA writable_schema = 1; UPDATE sqlite_schema SET rootpage = 2;":                   "line 2: what the script wrote",
		"\nINSERT INTO t VALUES (1);\nALTER TABLE t ADD y NOT NULL;":                             "line 3: Cannot add a NOT NULL column",
		"\nINSERT INTO t VALUES (1);\nCREATE INDEX i ON t (own(x));":                             "line 3: the statement has to call a function",
		"\nCREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1;\nINSERT INTO t VALUES ('private')": "incomplete input",
	} {
		_, err := buildText(t, "CREATE TABLE t (x UNIQUE);"+text)
		if refused(t, err, Invalid, want); err != nil && (strings.Contains(err.Error(), "private") || !strings.Contains(err.Error(), `"s.sql" line`)) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestAScriptTouchesNoFile(t *testing.T) {
	folder := t.TempDir()
	other := filepath.Join(folder, "other")
	for _, format := range []string{
		"ATTACH '%s' AS other", "/**/ attach database '%s' AS other", "VACUUM INTO '%s'", "VACUUM main INTO '%s'",
		".output %s", ".read %s", ".open %s", ".save %s", ".import %s t", ".load %s",
		"UPDATE sqlite_dbpage SET data = '%s'", "CREATE VIRTUAL TABLE p USING sqlite_dbpage; SELECT '%s'",
	} {
		_, err := buildText(t, "CREATE TABLE t (x);\n"+fmt.Sprintf(format, other))
		refused(t, err, Invalid, "line 2: a schema script may not")
	}
	_, err := buildText(t, fmt.Sprintf("SELECT load_extension('%s')", other))
	refused(t, err, Invalid, "not authorized to use function: load_extension")
	built := must(buildText(t, fmt.Sprintf("PRAGMA temp_store_directory = '%s'; PRAGMA hard_heap_limit = 1; CREATE TABLE t (x);", folder)))
	if got := query(built, "PRAGMA temp_store_directory") + query(built, "PRAGMA hard_heap_limit"); got != "0\n" {
		t.Errorf("the process's settings are now %q", got)
	}
	if entries := must(os.ReadDir(folder)); len(entries) > 0 {
		t.Errorf("the scripts made %v", entries)
	}
}

func TestLinksStayInTheDataRoot(t *testing.T) {
	outside := lay(t, map[string]string{"up.sql": "CREATE TABLE secret (x);"})
	for link, target := range map[string]string{"2_x.sql": filepath.Join(outside, "up.sql"), "2_x": outside} {
		root := lay(t, map[string]string{"m/1_a.sql": "CREATE TABLE a (x);", "shared/b.sql": "CREATE TABLE b (x);"})
		if err := os.Symlink("../shared/b.sql", filepath.Join(root, "m/3_b.sql")); err != nil {
			t.Skip(err)
		}
		if got := query(must(buildPath(root, "m", sandbox.DefaultLimits())), "SELECT name FROM sqlite_schema"); got != "'a'\n'b'\n" {
			t.Errorf("a link inside gives %q", got)
		}
		must(0, os.Symlink(target, filepath.Join(root, "m", link)))
		_, err := read(root, "m")
		refused(t, err, source.PathNotAllowed, link)
	}
	root := lay(t, map[string]string{"m/1_a.sql": ""})
	must(0, os.Symlink(".", filepath.Join(root, "m/2_loop")))
	_, err := read(root, "m")
	refused(t, err, Invalid, "nested deeper")
}

func TestBudgetsAreForTheWholeScript(t *testing.T) {
	const count = "\nINSERT INTO t WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) SELECT %s FROM n;"
	for want, c := range map[string]struct {
		text   string
		change func(*sandbox.Limits)
	}{
		"step budget of 200000":       {strings.Repeat(fmt.Sprintf(count, 1000, "max(i)"), 100), func(l *sandbox.Limits) { l.Steps = 200_000 }},
		"time budget of 50ms":         {fmt.Sprintf(count, -1, "max(i)"), func(l *sandbox.Limits) { l.Time = 50 * time.Millisecond }},
		"memory budget":               {fmt.Sprintf(count, -1, "zeroblob(9999)"), func(l *sandbox.Limits) { l.Memory = 4 << 20 }},
		"memory budget of 4194304 by": {"CREATE TEMP TABLE t (x);" + fmt.Sprintf(count, -1, "zeroblob(9999)"), func(l *sandbox.Limits) { l.Memory = 4 << 20 }},
	} {
		limits := sandbox.DefaultLimits()
		c.change(&limits)
		_, err := buildPath(lay(t, map[string]string{"s.sql": "CREATE TABLE t (x);" + c.text}), "s.sql", limits)
		refused(t, err, Invalid, want)
	}
	root := lay(t, map[string]string{"s.sql": ""})
	must(0, os.Truncate(filepath.Join(root, "s.sql"), maxBytes+1))
	_, err := read(root, "s.sql")
	refused(t, err, Invalid, "limit of 64 MiB")
}

func addScripts(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		for _, member := range must(txtar.ParseFile(path)).Files {
			if source.HasScriptName(member.Name) && !strings.HasPrefix(member.Name, "want ") {
				f.Add(string(member.Data))
				f.Add(filepath.Base(member.Name))
			}
		}
	}
}

// FuzzSplit requires that the statements are pieces of the text, in order, and that each splits into itself.
func FuzzSplit(f *testing.F) {
	addScripts(f)
	f.Fuzz(func(t *testing.T, text string) {
		if _, v := classify(text); v.compare(v) != 0 || compareNames(text, text) != 0 {
			t.Errorf("the name %q is not equal to itself", text)
		}
		end := 0
		for _, s := range (&file{text: text, marks: marksOf(text)}).up().statements {
			if s.start < end || s.sql == "" || !strings.HasPrefix(text[s.start:], s.sql) {
				t.Fatalf("%q is not at %d", s.sql, s.start)
			}
			if again := (&file{text: s.sql}).up().statements; len(again) != 1 || again[0].sql != s.sql {
				t.Errorf("%q splits into %v", s.sql, again)
			}
			end = s.start + len(s.sql)
		}
	})
}

// FuzzBuild requires that any text gives a database that opens, or a refusal with its place.
func FuzzBuild(f *testing.F) {
	addScripts(f)
	limits := sandbox.Limits{Time: 5 * time.Second, Steps: 100_000, Memory: 16 << 20}
	f.Fuzz(func(t *testing.T, text string) {
		built, err := buildPath(lay(t, map[string]string{"s.sql": text}), "s.sql", limits)
		if err != nil {
			refused(t, err, Invalid, `"s.sql"`)
		} else if got := query(built, "SELECT count(*) > 0 FROM sqlite_schema"); got != "1\n" {
			t.Errorf("the database gives %s", got)
		}
	})
}

func BenchmarkMigrations(b *testing.B) {
	for _, n := range []int{60, 600} {
		files := map[string]string{}
		for i := range n {
			up := fmt.Sprintf("CREATE TABLE t%d (id INTEGER PRIMARY KEY, parent INT REFERENCES t0, name TEXT NOT NULL);\nCREATE INDEX i%[1]d ON t%[1]d (parent);", i)
			switch i % 10 {
			case 3, 5, 7:
				up = fmt.Sprintf("ALTER TABLE t%d ADD COLUMN note TEXT;\nINSERT INTO t%[1]d (name) VALUES ('seed');", i-1)
			case 9:
				up = fmt.Sprintf("CREATE TABLE new (id INTEGER PRIMARY KEY, name TEXT);\nINSERT INTO new SELECT id, name FROM t%d;\nDROP TABLE t%[1]d;\nALTER TABLE new RENAME TO t%[1]d;", i-1)
			}
			files[fmt.Sprintf("m/%d_step.sql", i)] = "-- +goose Up\n" + up + "\n-- +goose Down\nSELECT 1;\n"
		}
		root := lay(b, files)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				must(buildPath(root, "m", sandbox.DefaultLimits()))
			}
		})
	}
}

func TestMigrationsSayHowTheirToolRunsThem(t *testing.T) {
	root := lay(t, map[string]string{
		"goose/1_a.sql":     "-- +goose Up\n\nCREATE TABLE a (x)\n-- +goose Down\nDROP TABLE a;",
		"goose/2_b.sql":     "-- +goose NO TRANSACTION\n-- +goose Up\nCREATE TABLE b (x);",
		"either/1_a.up.sql": "CREATE TABLE a (x);",
		"script.sql":        "CREATE TABLE a (x);",
	})
	for name, want := range map[string][]Migration{
		"goose": {
			{File: "1_a.sql", SQL: "\n\nCREATE TABLE a (x);", Tool: "goose", Versioned: true, Transaction: on, ForeignKeys: off},
			{File: "2_b.sql", SQL: "\n\nCREATE TABLE b (x);", Tool: "goose", Versioned: true, Transaction: off, ForeignKeys: off},
		},
		"either":     {{File: "1_a.up.sql", SQL: "CREATE TABLE a (x);", Versioned: true, Transaction: on}},
		"script.sql": {{File: "script.sql", SQL: "CREATE TABLE a (x);"}},
	} {
		if got := must(buildPath(root, name, sandbox.DefaultLimits())).Migrations(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s has the migrations %+v, want %+v", name, got, want)
		}
	}
	earlier := must(must(buildPath(root, "goose", sandbox.DefaultLimits())).Before(t.Context(), 1, sandbox.DefaultLimits()))
	if got := query(earlier, "SELECT name FROM sqlite_schema"); got != "'a'\n" {
		t.Errorf("before the second migration there is %q, want only a", got)
	}
}
