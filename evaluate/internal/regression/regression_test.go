package regression_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/regression"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const tables = `
CREATE TABLE owner (id INTEGER PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE);
CREATE TABLE "my note" (id INTEGER PRIMARY KEY, owner INT REFERENCES owner ON DELETE CASCADE, size REAL, at TEXT DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE log (what TEXT);
CREATE TRIGGER logged AFTER INSERT ON owner BEGIN INSERT INTO log VALUES ('added'); END;
CREATE VIEW large AS SELECT * FROM "my note" WHERE size > 1;
CREATE VIRTUAL TABLE vectors USING vec0(v float[3]);`

// TestScripts holds that the shell fails a script of the candidate, and passes it if the difference is intended.
func TestScripts(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("needs the sqlite3 shell")
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "schema.sql"), []byte(tables), 0o600); err != nil {
		t.Fatal(err)
	}
	store := snapshot.New(snapshot.Config{DataRoot: folder})
	defer store.Close()
	db, release, err := store.Inspect(t.Context(), "schema.sql")
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	for _, pair := range [][2]string{
		{`SELECT count(*) FROM large`, "SELECT count(owner) FROM large -- why"},
		{`SELECT id, id FROM owner ORDER BY id`, `SELECT id, id FROM owner ORDER BY id DESC;`},
		{`SELECT DISTINCT size / 3 FROM "my note" WHERE id IN (sqlc.slice(ids))`, `SELECT size / 3 FROM "my note" WHERE id IN (sqlc.slice(ids))`},
		{`SELECT id FROM owner WHERE id = ?`, `SELECT id, name FROM owner WHERE id = :id`},
		{`SELECT datetime('now', '-1 day'), strftime('%s'), unixepoch()`, `SELECT datetime('now'), strftime('%s'), unixepoch()`},
		{`DELETE FROM owner WHERE id = ? AND id NOT IN (SELECT owner FROM large)`, `DELETE FROM owner WHERE id = ?`},
		{`INSERT INTO "my note" (size) VALUES (?)`, `INSERT INTO "my note" (size) VALUES (? + 1)`},
		{`UPDATE owner SET name = 'a'`, `UPDATE owner SET name = 'A'`},
		{`UPDATE owner SET name = name WHERE id = ? RETURNING id`, `UPDATE owner SET name = name RETURNING id`},
		{`SELECT date('now')`, `SELECT date('now', '-5 hours')`},
		{`SELECT date(at) FROM "my note"`, `SELECT date(at, 'localtime') FROM "my note"`},
		{`SELECT julianday(at) FROM "my note"`, `SELECT julianday(at, '+1 second') FROM "my note"`},
		{`DELETE FROM "my note" WHERE owner = 1; DELETE FROM owner WHERE id = 1`, `DELETE FROM owner WHERE id = 1`},
		{"BEGIN;\nDELETE FROM log;\nUPDATE owner SET name = NULL;\nCOMMIT", "DELETE FROM log;\nUPDATE owner SET name = NULL;\nDELETE FROM owner WHERE 0"},
		{`INSERT INTO log VALUES ('a')`, `INSERT INTO log VALUES ('a'); INSERT INTO log VALUES ('a')`},
	} {
		request := evaluate.CheckRequest{DatabasePath: "schema.sql", ReferenceSQL: pair[0], CandidateSQL: pair[1]}
		request.Writes = true
		reply, err := evaluate.New(folder, store, nil).Check(t.Context(), request)
		if reply.Witness == nil {
			t.Fatalf("%s: no witness: %v", pair[1], err)
		}
		for _, intended := range []bool{false, true} {
			script := regression.Of("it's\n.x", request, reply.Verdict, intended).Script(db.Schema)
			shell := exec.CommandContext(t.Context(), "sqlite3")
			shell.Stdin = strings.NewReader(script)
			output, err := shell.CombinedOutput()
			passed := strings.Contains(string(output), "passed") && (err == nil || strings.Contains(script, ".bail off"))
			if passed != intended || strings.Contains(string(output), "does not do what is expected") == intended {
				t.Errorf("intended %v: %v\n%s\n%s", intended, err, output, script)
			}
		}
	}
}

func TestAScriptThatNeedsAZoneAsksForIt(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("needs the sqlite3 shell")
	}
	const sql = "SELECT datetime('2030-07-01', 'utc')"
	witness := &evaluate.Witness{
		Environment:      value.Environment{TimeZone: "EST5EDT,M3.2.0,M11.1.0"},
		CandidateColumns: []string{"at"}, CandidateResult: [][]value.Value{{value.Text("2030-07-01 04:00:00")}},
	}
	script := regression.Of("it", evaluate.CheckRequest{ReferenceSQL: sql, CandidateSQL: sql}, evaluate.Verdict{Witness: witness}, true).Script(&schema.Schema{})
	for zone, want := range map[string]string{witness.TimeZone: "passed", "UTC": "set TZ"} {
		shell := exec.CommandContext(t.Context(), "sqlite3")
		shell.Env, shell.Stdin = append(os.Environ(), "TZ="+zone), strings.NewReader(script)
		if output, _ := shell.CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("in %s: want %q in\n%s", zone, want, output)
		}
	}
}
