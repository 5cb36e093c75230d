package trace_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

const fleet = `
CREATE TABLE port (id INTEGER PRIMARY KEY);
CREATE TABLE boat (id INTEGER PRIMARY KEY, name TEXT, port INTEGER REFERENCES port);
CREATE TABLE trip (id INTEGER PRIMARY KEY, boat INTEGER REFERENCES boat ON DELETE CASCADE);
CREATE TABLE haul (trip INTEGER REFERENCES trip);
CREATE TABLE tide (height REAL);
CREATE INDEX tide_height ON tide (height);`

func load(t *testing.T, sql string) (*snapshot.Database, migration.Script) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fleet.sql")
	if err := os.WriteFile(path, []byte(fleet), 0o600); err != nil {
		t.Fatal(err)
	}
	store := snapshot.New(snapshot.Config{StateRoot: t.TempDir(), DataRoot: filepath.Dir(path)})
	t.Cleanup(func() { store.Close() })
	db, _, err := store.Inspect(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	script, err := migration.Parse("up.sql", sql)
	if err != nil {
		t.Fatal(err)
	}
	return db, script
}

func TestAColumnIsFollowedToItsSuccessor(t *testing.T) {
	for sql, want := range map[string]string{
		"ALTER TABLE boat RENAME TO ship; ALTER TABLE ship RENAME name TO title":                                                      "ship.title",
		"ALTER TABLE boat ADD title TEXT; UPDATE boat SET title = name; ALTER TABLE boat DROP name":                                   "boat.title",
		"ALTER TABLE boat RENAME name TO was; ALTER TABLE boat ADD name; UPDATE boat SET name = trim(was); ALTER TABLE boat DROP was": "boat.name",
		"CREATE TABLE b (id, title); INSERT INTO b SELECT id, name FROM boat; DROP TABLE boat; ALTER TABLE b RENAME TO boat":          "boat.title",
		"CREATE TEMP TABLE b AS SELECT * FROM boat; DROP TABLE boat; CREATE TABLE ship (id, n, p); INSERT INTO ship SELECT * FROM b":  "ship.n",
		"ALTER TABLE boat RENAME TO b; CREATE TABLE boat (id, name); INSERT INTO boat SELECT id, name FROM b":                         "boat.name",
		"ALTER TABLE boat DROP name": "",
	} {
		db, script := load(t, sql)
		followed, err := trace.Follow(t.Context(), db, script, migration.Mode{})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if c := followed.Column(db.Schema.Table("boat").Column("name")).New; c != nil {
			got = c.String()
		}
		if got != want {
			t.Errorf("%s: boat.name becomes %q, want %q", sql, got, want)
		}
	}
}

func TestStepsAreRestatedOnTheOldSchema(t *testing.T) {
	db, script := load(t, `ALTER TABLE boat RENAME TO ship; ALTER TABLE ship ADD code TEXT;
		UPDATE ship SET code = upper(name) WHERE port > 3;
		CREATE TABLE code (text TEXT); WITH used AS (SELECT code FROM ship s) INSERT INTO code SELECT * FROM used;
		UPDATE code SET text = s.name FROM ship s WHERE s.code = text; DELETE FROM code WHERE text = ''`)
	followed, err := trace.Follow(t.Context(), db, script, migration.Mode{})
	if err != nil {
		t.Fatal(err)
	}
	if len(followed.Restated) != 4 {
		t.Errorf("restated %q, want the four data steps", followed.Restated)
	}
	for _, sql := range followed.Restated {
		_, err := sandbox.Run(t.Context(), db.Image, sandbox.Options{}, func(conn *sandbox.Conn) (bool, error) { return true, conn.Exec(sql) })
		if err != nil {
			t.Errorf("%s does not run on the old schema: %v", sql, err)
		}
	}
}

func TestReachLeavesOutWhatAMigrationCannotTouch(t *testing.T) {
	names := func(tables []*schema.Table) string {
		return strings.Join((&schema.Schema{Tables: tables}).TableNames(), " ")
	}
	for sql, want := range map[string][]string{
		"ALTER TABLE boat ADD crew INTEGER": {"", "boat", "port boat"},
		"UPDATE boat SET name = ''":         {"boat", "boat", "port boat"},
		"DELETE FROM boat":                  {"boat trip haul", "boat trip haul", "port boat trip haul"},
		"DROP TABLE port":                   {"port boat", "port boat", "port boat"},
		"DROP INDEX tide_height":            {"", "", "tide"},
	} {
		db, script := load(t, sql)
		r := trace.ReachOf(db.Schema, script, nil)
		if got := []string{names(r.Changed), names(r.Used), names(r.Needed)}; !slices.Equal(got, want) {
			t.Errorf("%s changes, uses and needs %q, want %q", sql, got, want)
		}
	}
}
