package evaluate_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

const harbourSQL = `
CREATE TABLE berth (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE boat (
  id INTEGER PRIMARY KEY,
  berth INTEGER REFERENCES berth,
  name TEXT NOT NULL,
  fee INTEGER NOT NULL DEFAULT 0,
  kind TEXT CHECK (kind IN ('sail', 'motor'))
);
CREATE TABLE log (entry TEXT);
`

// rebuilt is a migration that makes boat anew with one piece of its definition replaced.
func rebuilt(from, to, selected string) string {
	start, end := strings.Index(harbourSQL, "CREATE TABLE boat"), strings.Index(harbourSQL, "CREATE TABLE log")
	definition := strings.NewReplacer("TABLE boat", "TABLE next", from, to).Replace(harbourSQL[start:end])
	return definition + "INSERT INTO next SELECT " + selected + " FROM boat; DROP TABLE boat; ALTER TABLE next RENAME TO boat;"
}

// edit is a change to one statement of a sqlc project, and to its schema.
type edit struct {
	name string
	// more is added to both schemas. The new one gets a migration, or else is the old script with one text replaced by another.
	more, migration string
	replace         [2]string
	// The new statement is the old one unless it is given. Each may start with its command, which is otherwise :many.
	old, now string
	rules    string
	// want is "unchanged", or the outcome and then any pieces of the reply's words, each after a bar.
	want string
}

func (e edit) review(t *testing.T) *evaluate.Change {
	t.Helper()
	version := func(statement string) projectVersion {
		if !strings.HasPrefix(statement, ":") {
			statement = ":many " + statement
		}
		command, text, _ := strings.Cut(statement, " ")
		return projectVersion{
			"sqlc.yaml": "sql: [{engine: sqlite, schema: db, queries: q.sql}]", "db/1_start.sql": harbourSQL + e.more,
			"q.sql": "-- name: Q " + command + "\n" + text + ";\n", "cf-eval.yaml": cmp.Or(e.rules, "{}"),
		}
	}
	before, after := version(e.old), version(cmp.Or(e.now, e.old))
	if e.migration != "" {
		after["db/2_next.sql"] = e.migration
	}
	after["db/1_start.sql"] = strings.Replace(after["db/1_start.sql"], e.replace[0], e.replace[1], 1)
	store := snapshot.New(snapshot.Config{StateRoot: t.TempDir()})
	defer store.Close()
	request := evaluate.DiffRequest{Before: lay(t, t.TempDir(), before), After: lay(t, t.TempDir(), after), Audit: new(strings.Contains(e.want, "bets"))}
	report, err := evaluate.New(t.TempDir(), store, nil).Diff(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if i := slices.IndexFunc(report.Changes, func(c *evaluate.Change) bool { return c.Name == "Q" }); i >= 0 {
		return report.Changes[i]
	}
	return nil
}

// describe gives the outcome of a change, which may be nil, and then what the reply says of it.
func describe(c *evaluate.Change) string {
	if c == nil {
		return "unchanged"
	}
	parts := slices.Concat([]string{string(c.Outcome())}, c.Extends, c.SchemaChanges)
	if c.Error != nil {
		return strings.Join(append(parts, c.Error.Message), "|")
	}
	for _, k := range c.Checks {
		parts = append(parts, k.Message)
	}
	if c.Diagnosis != nil {
		parts = append(parts, c.Diagnosis.Summary, c.Diagnosis.Mistake)
	}
	for _, w := range c.Warnings {
		parts = append(parts, w.Code)
	}
	if c.Audit != nil {
		var bets []string
		for _, f := range c.Audit.Findings {
			bets = append(bets, f.Mistake)
		}
		parts = append(parts, fmt.Sprint("bets ", bets))
	}
	return strings.Join(parts, "|")
}

func testEdits(t *testing.T, edits []edit) {
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			c := e.review(t)
			got, wanted := describe(c), strings.Split(e.want, "|")
			outcome, _, _ := strings.Cut(strings.Replace(got, "searched", "pass", 1), "|")
			if outcome != wanted[0] && (wanted[0] != "pass" || outcome != "proved") {
				t.Fatalf("got %s\nwant %s", got, e.want)
			}
			for _, piece := range wanted[1:] {
				if !strings.Contains(got, piece) {
					t.Errorf("got %s\nwant %q in it", got, piece)
				}
			}
			if c != nil && c.Migrated && c.Witness != nil && e.migration != "" {
				e.confirm(t, c)
			}
		})
	}
}

// confirm holds the witness of a query against plain SQLite, which runs the real migration.
func (e edit) confirm(t *testing.T, c *evaluate.Change) {
	w := c.Witness
	if w.ReferenceEffect != nil || w.CandidateEffect != nil || w.Note != "" {
		return
	}
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	count := func(setUp, query string) (n int) {
		if _, err := db.Exec(setUp); err != nil {
			t.Fatal(err)
		}
		query = "SELECT count(*) FROM (" + strings.TrimSuffix(syntax.WithValues(query, w.Parameters), ";") + ")"
		if err := db.QueryRow(query).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}
	if got := count(harbourSQL+e.more+w.SQL, c.Compared.ReferenceSQL); got != len(w.ReferenceResult) {
		t.Errorf("the old statement returns %d rows on plain SQLite, want %d", got, len(w.ReferenceResult))
	}
	if got := count(e.migration, c.Compared.CandidateSQL); got != len(w.CandidateResult) {
		t.Errorf("the new statement returns %d rows on plain SQLite, want %d", got, len(w.CandidateResult))
	}
}

const (
	addBoat   = ":exec INSERT INTO boat (berth, name) VALUES (?, ?)"
	boatNamed = "SELECT id FROM boat WHERE name = ?"
	dropBoat  = ":exec DELETE FROM boat WHERE id = ?"
	everyCell = "id, berth, name, fee, kind"
)

func TestRenamesAreFollowed(t *testing.T) {
	const renamed, moved = "ALTER TABLE boat RENAME name TO title;", "ALTER TABLE boat RENAME TO vessel;"
	testEdits(t, []edit{
		{name: "a column", migration: renamed, old: boatNamed, now: "SELECT id FROM boat WHERE title = ?", want: "pass"},
		{name: "a column and a bug", migration: renamed, old: boatNamed, now: "SELECT id FROM boat WHERE title >= ?", want: "fail"},
		{name: "a column that is left behind", migration: renamed, old: boatNamed, want: "inconclusive|no such column: name"},
		{name: "a column under a star", migration: renamed, old: "SELECT * FROM boat", want: "pass|columns_changed"},
		{name: "a column that is not used", migration: renamed, old: dropBoat, want: "unchanged"},
		{
			name: "parameters in another order", migration: renamed,
			old: addBoat, now: ":exec INSERT INTO boat (title, berth) VALUES (?, ?)", want: "pass|parameters_paired",
		},
		{
			name: "through a subquery", migration: renamed,
			old: "SELECT b.name FROM (SELECT * FROM boat) b WHERE name > 'm'", now: "SELECT b.title FROM (SELECT * FROM boat) b WHERE title > 'm'", want: "pass",
		},
		{
			name: "a table", migration: moved,
			old: ":exec UPDATE boat SET fee = fee + 1 WHERE boat.id = ?", now: ":exec UPDATE vessel SET fee = fee + 1 WHERE vessel.id = ?", want: "pass",
		},
		{name: "a table and a bug", migration: moved, old: dropBoat, now: ":exec DELETE FROM vessel WHERE id <> ?", want: "fail|vessel"},
		{name: "a child table", migration: moved, old: ":exec DELETE FROM berth WHERE id = ?", want: "unchanged"},
		{name: "in a rebuild", migration: rebuilt("name TEXT", "title TEXT", everyCell), old: boatNamed, now: "SELECT id FROM boat WHERE title = ?", want: "pass"},
		{name: "in a script", replace: [2]string{"fee INT", "dues INT"}, old: "SELECT id FROM boat WHERE fee > 3", now: "SELECT id FROM boat WHERE dues > 3", want: "pass"},
		{name: "a table in a script", replace: [2]string{"TABLE log", "TABLE diary"}, old: "SELECT entry FROM log", now: "SELECT entry FROM diary", want: "pass"},
		{
			name: "another definition is no rename", replace: [2]string{"fee INTEGER", "dues TEXT"},
			old: "SELECT id FROM boat WHERE fee > 3", now: "SELECT id FROM boat WHERE dues > 3", want: "fail",
		},
		{
			name: "names that change places", migration: "ALTER TABLE boat RENAME name TO x; ALTER TABLE boat RENAME kind TO name; ALTER TABLE boat RENAME x TO kind;",
			old: boatNamed, want: "fail",
		},
		{
			name: "an assumption under the new name", migration: "ALTER TABLE boat RENAME kind TO drive;", rules: "assumptions: [{kind: not_null, table: boat, columns: [drive]}]",
			old: "SELECT count(*) AS n FROM boat", now: "SELECT count(drive) AS n FROM boat", want: "pass",
		},
	})
}

func TestADefinitionShowsInTheStatementsThatItReaches(t *testing.T) {
	const logged = "CREATE TRIGGER logged AFTER DELETE ON boat WHEN old.fee > 100 BEGIN INSERT INTO log VALUES (old.name); END;"
	costlier := rebuilt("DEFAULT 0", "DEFAULT 5", everyCell)
	testEdits(t, []edit{
		{name: "a default", migration: costlier, old: addBoat, want: "fail|the column boat.fee"},
		{name: "a default that is not used", migration: costlier, old: ":exec INSERT INTO boat (name, fee) VALUES (?, ?)", want: "unchanged"},
		{name: "a default under a query", migration: costlier, old: "SELECT fee FROM boat", want: "unchanged"},
		{name: "a default in a script", replace: [2]string{"DEFAULT 0", "DEFAULT 5"}, old: addBoat, want: "fail"},
		{name: "a default that the statement makes up for", migration: costlier, old: addBoat, now: ":exec INSERT INTO boat (berth, name, fee) VALUES (?, ?, 0)", want: "pass"},
		{name: "a collation in a filter", migration: rebuilt("name TEXT", "name TEXT COLLATE NOCASE", everyCell), old: boatNamed, want: "fail|boat.name"},
		{name: "a collation in a sort", replace: [2]string{"  name TEXT", "  name TEXT COLLATE NOCASE"}, old: "SELECT id FROM boat ORDER BY name, id", want: "fail"},
		{name: "a collation in DISTINCT", replace: [2]string{"  name TEXT", "  name TEXT COLLATE NOCASE"}, old: "SELECT DISTINCT name FROM boat", want: "fail"},
		{name: "a collation that goes", more: "CREATE TABLE tag (word TEXT COLLATE NOCASE);", replace: [2]string{" COLLATE NOCASE", ""}, old: "SELECT count(*) FROM tag WHERE word = ?", want: "fail"},
		{name: "a collation that is not used", replace: [2]string{"  name TEXT", "  name TEXT COLLATE NOCASE"}, old: "SELECT name FROM boat", want: "unchanged"},
		{name: "a type", replace: [2]string{"fee INTEGER", "fee REAL"}, old: "SELECT fee / 2 FROM boat", want: "fail"},
		{name: "a type that converts alike", replace: [2]string{"fee INTEGER", "fee TEXT"}, old: ":exec UPDATE boat SET fee = 7 WHERE id = ?", want: "unchanged"},
		{name: "a trigger's body", more: logged, replace: [2]string{"old.name", "old.kind"}, old: dropBoat, want: "fail|the triggers of boat"},
		{name: "a trigger's threshold", more: logged, replace: [2]string{"> 100", "> 100 OR old.name = 'Petrel'"}, old: dropBoat, want: "fail"},
		{
			name: "a key that could not be enforced", more: "CREATE TABLE oar (boat INTEGER REFERENCES gone (id));",
			migration: "CREATE TABLE next (boat INTEGER REFERENCES boat (id)); INSERT INTO next SELECT * FROM oar; DROP TABLE oar; ALTER TABLE next RENAME TO oar;",
			old:       ":exec INSERT INTO oar VALUES (?)", want: "unchanged",
		},
		{name: "a trigger that goes", more: logged, migration: "DROP TRIGGER logged;", old: dropBoat, want: "fail"},
		{name: "a trigger that comes", migration: logged, old: dropBoat, want: "fail"},
		{name: "a trigger for another event", migration: logged, old: addBoat, want: "unchanged"},
		{name: "a trigger that is reworded", more: logged, replace: [2]string{"old.fee > 100", "100 < old.fee"}, old: dropBoat, want: "unchanged"},
		{
			name: "a trigger that refuses", migration: "CREATE TRIGGER guard BEFORE UPDATE ON boat WHEN new.fee > 7777 BEGIN SELECT RAISE(ABORT, 'no'); END;",
			old: ":exec UPDATE boat SET fee = ? WHERE id = ?", want: "fail|refused",
		},
		{name: "a cascade", replace: [2]string{"REFERENCES berth", "REFERENCES berth ON DELETE CASCADE"}, old: ":exec DELETE FROM berth WHERE id = ?", want: "fail|foreign keys"},
		{name: "a new key", migration: "CREATE UNIQUE INDEX named ON boat (name);", old: addBoat, want: "fail|refused"},
		{name: "a new key under a query", migration: "CREATE UNIQUE INDEX named ON boat (name);", old: boatNamed, want: "unchanged"},
		{
			name: "a query that relies on a new key", migration: "CREATE UNIQUE INDEX named ON boat (name);",
			old: "SELECT DISTINCT name FROM boat", now: "SELECT name FROM boat", want: "pass",
		},
		{name: "a wider check", migration: rebuilt("'motor'", "'motor', 'oar'", everyCell), old: ":exec INSERT INTO boat (name, kind) VALUES (?, ?)", want: "unchanged"},
		{name: "a narrower check", replace: [2]string{", 'motor'", ""}, old: ":exec INSERT INTO boat (name, kind) VALUES (?, ?)", want: "fail"},
		{
			name: "a check that few invented rows keep", migration: rebuilt("name TEXT", "name TEXT CHECK (name LIKE 'MV %')", everyCell),
			old: ":exec UPDATE boat SET fee = fee + 1 WHERE id = ?", now: ":exec UPDATE boat SET fee = fee + 2 WHERE id = ?", want: "fail|boat.fee",
		},
		{name: "a new check", replace: [2]string{"DEFAULT 0", "DEFAULT 0 CHECK (fee <> 4321)"}, old: ":exec UPDATE boat SET fee = ?", want: "fail"},
		{name: "a required column that is not filled", replace: [2]string{"  fee", "  flag TEXT NOT NULL,\n  fee"}, old: addBoat, want: "fail|refused"},
		{name: "a column with a default", migration: "ALTER TABLE boat ADD flag TEXT NOT NULL DEFAULT '';", old: addBoat, want: "unchanged"},
		{
			name: "a new column that captures a name", migration: "ALTER TABLE log ADD name TEXT;",
			old: "SELECT id FROM boat WHERE EXISTS (SELECT 1 FROM log WHERE entry = name)", want: "fail",
		},
		{name: "a new column in a natural join", migration: "ALTER TABLE log ADD name TEXT;", old: "SELECT entry FROM log NATURAL JOIN berth", want: "fail"},
		{
			name: "a generated column", more: "CREATE TABLE box (side INT NOT NULL, area INT AS (side * side));", replace: [2]string{"side * side", "side * 2"},
			old: "SELECT area FROM box", want: "fail",
		},
		{name: "a view", more: "CREATE VIEW dear AS SELECT id FROM boat WHERE fee > 9;", replace: [2]string{"> 9", ">= 9"}, old: "SELECT id FROM dear", want: "fail"},
		{name: "a view that is reworded", more: "CREATE VIEW dear AS SELECT id FROM boat WHERE fee > 9;", replace: [2]string{"fee > 9", "9 < fee"}, old: "SELECT id FROM dear", want: "proved"},
		{
			name: "a tokenizer", more: "CREATE VIRTUAL TABLE note USING fts5(words);", replace: [2]string{"(words)", "(words, tokenize = porter)"},
			old: "SELECT rowid FROM note WHERE note MATCH 'sailing'", want: "fail",
		},
		{name: "a proof out of reach", migration: "ALTER TABLE boat ADD flag TEXT;", old: "SELECT count(*) FROM boat", now: "SELECT count(id) FROM boat", want: "proved"},
	})
}

func TestTheMigrationIsRunForWhatItComputes(t *testing.T) {
	const (
		cents  = "ALTER TABLE boat ADD cents INTEGER; UPDATE boat SET cents = fee * 100; ALTER TABLE boat DROP fee;"
		sorted = "ALTER TABLE boat ADD plain TEXT; UPDATE boat SET plain = lower(name);"
		split  = "CREATE TABLE rig (boat INTEGER PRIMARY KEY, kind TEXT); INSERT INTO rig SELECT id, kind FROM boat WHERE kind NOT NULL; ALTER TABLE boat DROP kind;"
		dear   = "SELECT id FROM boat WHERE fee > 5"
		coded  = "ALTER TABLE boat ADD plan TEXT DEFAULT 'free'; UPDATE boat SET plan = 'paid' WHERE fee <> 0; ALTER TABLE boat DROP fee;"
		raise  = ":exec UPDATE boat SET fee = 7 WHERE id = ?"
	)
	testEdits(t, []edit{
		{name: "another unit", migration: cents, old: dear, now: "SELECT id FROM boat WHERE cents > 500", want: "pass"},
		{name: "the wrong unit", migration: cents, old: dear, now: "SELECT id FROM boat WHERE cents > 50", want: "fail"},
		{name: "a write in another unit", migration: cents, old: raise, now: ":exec UPDATE boat SET cents = 700 WHERE id = ?", want: "pass"},
		{name: "a write in the wrong unit", migration: cents, old: raise, now: ":exec UPDATE boat SET cents = 70 WHERE id = ?", want: "fail|boat.cents"},
		{name: "another code", migration: coded, old: "SELECT id FROM boat WHERE fee = 0", now: "SELECT id FROM boat WHERE plan = 'free'", want: "pass"},
		{name: "the wrong code", migration: coded, old: "SELECT id FROM boat WHERE fee > 0", now: "SELECT id FROM boat WHERE plan = 'paid'", want: "fail"},
		{name: "a backfill", migration: sorted, old: "SELECT id FROM boat WHERE lower(name) = ?", now: "SELECT id FROM boat WHERE plain = ?", want: "extends"},
		{name: "a backfill that is misread", migration: sorted, old: boatNamed, now: "SELECT id FROM boat WHERE plain = ?", want: "fail"},
		{name: "a backfill beside a write", migration: sorted, old: addBoat, want: "unchanged"},
		{name: "a table that is split", migration: split, old: "SELECT id, kind FROM boat", now: "SELECT id, kind FROM boat LEFT JOIN rig ON rig.boat = id", want: "pass"},
		{name: "a split and an inner join", migration: split, old: "SELECT id, kind FROM boat", now: "SELECT id, kind FROM boat JOIN rig ON rig.boat = id", want: "fail"},
		{name: "only the data", migration: "UPDATE boat SET fee = fee * 2;", old: "SELECT fee FROM boat WHERE fee > ?", want: "unchanged"},
		{
			name: "rows that are deleted", migration: "DELETE FROM boat WHERE kind IS NULL;",
			old: dear, now: "SELECT id FROM boat WHERE 5 < fee", want: "fail|data_migrated",
		},
		{
			name: "a NULL that is seeded and filled", more: "INSERT INTO boat (name) VALUES ('Tern');",
			migration: "UPDATE boat SET kind = 'sail' WHERE kind IS NULL;", old: "SELECT id FROM boat WHERE kind = 'sail'", want: "unchanged",
		},
		{name: "a constant in the old unit", migration: "UPDATE boat SET fee = fee * 2;", old: dear, want: "fail|the values of boat.fee"},
		{name: "a constant that holds in either unit", migration: "UPDATE boat SET fee = fee * 2;", old: "SELECT id FROM boat WHERE fee > 0", want: "unchanged"},
		{
			name: "a constant beside NULLs that are filled", migration: "UPDATE boat SET kind = 'sail' WHERE kind IS NULL;",
			old: "SELECT id FROM boat WHERE kind = 'sail'", want: "unchanged",
		},
		{name: "the data and the statement", migration: "UPDATE boat SET fee = fee * 2;", old: dear, now: "SELECT id FROM boat WHERE fee > 10", want: "pass"},
		{
			name: "NULLs that are filled", migration: rebuilt("kind TEXT", "kind TEXT NOT NULL", "id, berth, name, fee, coalesce(kind, 'sail')"),
			old: "SELECT coalesce(kind, 'sail') AS kind FROM boat", now: "SELECT kind FROM boat", want: "pass",
		},
		{
			name: "a dropped column in a write", migration: "ALTER TABLE boat DROP name;",
			old: addBoat, now: ":exec INSERT INTO boat (berth) VALUES (?)", want: "pass",
		},
		{
			name: "a dropped column that was set", migration: "ALTER TABLE boat DROP fee;",
			old: ":exec UPDATE boat SET name = ?, fee = ? WHERE id = ?", now: ":exec UPDATE boat SET name = ? WHERE id = ?", want: "pass",
		},
		{
			name: "a dropped column that was computed", migration: "ALTER TABLE boat DROP fee;",
			old: ":exec UPDATE boat SET fee = fee + 1, name = ? WHERE id = ?", now: ":exec UPDATE boat SET name = ? WHERE id = ?", want: "pass",
		},
		{name: "a dropped column in a result", migration: "ALTER TABLE boat DROP fee;", old: "SELECT * FROM boat", want: "fail|no longer returns fee"},
		{name: "a dropped column after a write", migration: "ALTER TABLE boat DROP fee;", old: ":one DELETE FROM boat RETURNING *", want: "fail|no longer returns fee"},
	})
}
