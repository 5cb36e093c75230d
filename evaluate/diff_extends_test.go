package evaluate_test

import (
	"strings"
	"testing"
)

const (
	flagged   = "ALTER TABLE boat ADD flag TEXT;"
	berthed   = "SELECT id FROM boat WHERE berth = @berth"
	renameOne = ":exec UPDATE boat SET name = @name WHERE id = @id"
)

func TestAnEditThatOnlyExtendsPasses(t *testing.T) {
	const addFlagged = ":exec INSERT INTO boat (berth, flag, name) VALUES (?, ?, ?)"
	required := func(definition string) [2]string { return [2]string{"  fee", "  flag " + definition + ",\n  fee"} }
	testEdits(t, []edit{
		{name: "fills a column", migration: flagged, old: addBoat, now: addFlagged, want: "extends|fills the new column boat.flag"},
		{name: "fills a required column", replace: required("TEXT NOT NULL CHECK (flag IN ('NO', 'SE'))"), old: addBoat, now: addFlagged, want: "extends"},
		{name: "fills a unique column", replace: required("BLOB NOT NULL UNIQUE CHECK (length(flag) = 16)"), old: addBoat, now: addFlagged, want: "extends"},
		{name: "fills a required reference", replace: required("INTEGER NOT NULL REFERENCES berth"), old: addBoat, now: addFlagged, want: "extends"},
		{name: "fills a column with a check", migration: "ALTER TABLE boat ADD flag TEXT NOT NULL DEFAULT 'NO' CHECK (length(flag) = 2);", old: addBoat, now: addFlagged, want: "extends"},
		{name: "fills a column with a constant", migration: flagged, old: renameOne, now: ":exec UPDATE boat SET flag = 'NO', name = @name WHERE id = @id", want: "extends"},
		{
			name: "an upsert", migration: flagged,
			old:  ":exec INSERT INTO boat (id, name) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name",
			now:  ":exec INSERT INTO boat (id, name, flag) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name, flag = excluded.flag",
			want: "extends",
		},
		{
			name: "a copy", migration: flagged, old: ":exec INSERT INTO boat (name) SELECT name FROM boat WHERE id = ?",
			now: ":exec INSERT INTO boat (name, flag) SELECT name, flag FROM boat WHERE id = ?", want: "extends",
		},
		{name: "returns a new column", migration: flagged, old: berthed, now: "SELECT flag, id FROM boat WHERE berth = @berth", want: "extends|returns flag"},
		{name: "returns an old column", old: berthed, now: "SELECT id, fee FROM boat WHERE berth = @berth", want: "extends|returns fee"},
		{name: "a star", migration: flagged, old: "SELECT * FROM boat", want: "extends|returns flag"},
		{name: "a distinct star", migration: flagged, old: "SELECT DISTINCT b.* FROM boat b, log ORDER BY b.id", want: "extends"},
		{name: "filters by a new column", migration: flagged, old: berthed, now: berthed + " AND flag IS NULL", want: "extends|reads the new column"},
		{name: "filters by a default", migration: "ALTER TABLE boat ADD port TEXT NOT NULL DEFAULT 'home';", old: berthed, now: berthed + " AND port = @port", want: "extends|'home'"},
		{
			name: "joins a new table", migration: "CREATE TABLE crew (boat INTEGER, sailor TEXT);",
			old: berthed, now: "SELECT id, sailor FROM boat LEFT JOIN crew ON crew.boat = id WHERE berth = @berth", want: "extends|reads the new table crew",
		},
		{
			name: "a trigger on a new table", migration: "CREATE TABLE gone (id); CREATE TRIGGER noted AFTER DELETE ON boat BEGIN INSERT INTO gone VALUES (old.id); END;",
			old: dropBoat, want: "extends|writes the new table gone",
		},
		{
			name: "follows a required reference", replace: [2]string{"CREATE TABLE boat (", "CREATE TABLE club (id INTEGER PRIMARY KEY, title TEXT NOT NULL);\nCREATE TABLE boat (club INT NOT NULL REFERENCES club,"},
			old: "SELECT boat.id FROM boat", now: "SELECT boat.id, title FROM boat JOIN club ON club.id = boat.club", want: "extends|returns title",
		},
		{name: "picks by a required column", replace: required("INTEGER NOT NULL"), old: berthed, now: berthed + " AND flag = @flag", want: "extends|old rows hold in boat.flag"},
		{
			name: "leaves out what a new table lists", migration: "CREATE TABLE banned (name TEXT NOT NULL);", old: "SELECT berth, count(*) FROM boat GROUP BY berth",
			now: "SELECT berth, count(*) FROM boat LEFT JOIN banned b ON b.name = boat.name WHERE b.name IS NULL GROUP BY berth", want: "extends",
		},
		{name: "a star after a write", migration: flagged, old: ":one DELETE FROM boat WHERE id = ? RETURNING *", want: "extends|returns flag"},
		{name: "a star at the end of a script", migration: flagged, old: "UPDATE boat SET fee = 1 WHERE id = @id; SELECT * FROM boat", want: "extends|returns flag"},
		{name: "a script that gains a query", old: "DELETE FROM log", now: "DELETE FROM log; SELECT count(*) AS n FROM boat", want: "extends|returns n"},
		{name: "a page that counts from one", old: berthed + " ORDER BY id LIMIT 9", now: berthed + " ORDER BY id LIMIT 9 OFFSET (@page - 1) * 9", want: "extends|is 1"},
		{name: "a value to leave out", old: berthed + " AND kind NOT NULL", now: berthed + " AND kind <> @kind", want: "extends|''"},
		{
			name: "a number in a text", old: "SELECT entry FROM log WHERE entry < date('now', '-30 days')",
			now: "SELECT entry FROM log WHERE entry < date('now', '-' || @days || ' days')", want: "extends|is 30",
		},
		{name: "a parameter that is split", old: berthed + " OR fee = @berth", now: berthed + " OR fee = @fee", want: "extends|is @berth"},
		{name: "an optional filter", old: berthed, now: berthed + " AND (sqlc.narg(kind) IS NULL OR kind = sqlc.narg(kind))", want: "extends|:kind|NULL"},
		{name: "an empty text for none", old: berthed, now: berthed + " AND (@name = '' OR name = @name)", want: "extends|''"},
		{name: "two switches", old: berthed, now: berthed + " AND (@every OR fee > 0) AND (NOT @named OR name <> '')", want: "extends"},
		{name: "a constant that becomes a parameter", old: berthed + " AND kind = 'sail' LIMIT 20", now: berthed + " AND kind = @kind LIMIT @n", want: "extends|'sail'|20"},
		{name: "pages", old: berthed + " ORDER BY id", now: berthed + " ORDER BY id LIMIT @n OFFSET @skip", want: "extends|-1"},
		{name: "a search", old: berthed, now: berthed + " AND name LIKE '%' || @part || '%'", want: "extends"},
		{name: "an old column with its default", old: addBoat, now: ":exec INSERT INTO boat (berth, name, fee) VALUES (?, ?, ?)", want: "extends|is 0"},
		{name: "a step", old: ":exec UPDATE boat SET fee = fee + 1", now: ":exec UPDATE boat SET fee = fee + @step", want: "extends|is 1"},
		{name: "the clock", old: ":exec INSERT INTO log VALUES (CURRENT_TIMESTAMP)", now: ":exec INSERT INTO log VALUES (?)", want: "extends|CURRENT_TIMESTAMP"},
		{
			name: "a partial update", old: renameOne,
			now: ":exec UPDATE boat SET name = coalesce(sqlc.narg(name), name), fee = coalesce(sqlc.narg(fee), fee) WHERE id = @id", want: "extends|takes NULL for :name",
		},
	})
}

func TestAnEditThatAlsoChangesOldBehaviourFails(t *testing.T) {
	testEdits(t, []edit{
		{name: "more rows are updated", migration: flagged, old: renameOne, now: ":exec UPDATE boat SET name = @name, flag = @flag WHERE id >= @id", want: "fail|boat.name"},
		{name: "an old column is not filled", migration: flagged, old: addBoat, now: ":exec INSERT INTO boat (flag, name) VALUES (?, ?)", want: "fail"},
		{name: "a filter hides the old rows", migration: "ALTER TABLE boat ADD afloat INTEGER DEFAULT 0;", old: berthed, now: berthed + " AND afloat", want: "fail"},
		{name: "a filter trips on NULL", migration: flagged, old: berthed, now: berthed + " AND flag <> 'NO'", want: "fail"},
		{
			name: "two values change places", migration: flagged, old: ":exec INSERT INTO boat (name) VALUES (@name)",
			now: ":exec INSERT INTO boat (flag, name) VALUES (@name, @flag)", want: "fail|boat.name",
		},
		{
			name: "a backfill hides some rows", migration: flagged + "UPDATE boat SET flag = 'gone' WHERE name LIKE 'Wreck of %';",
			old: berthed, now: berthed + " AND flag IS NULL", want: "fail",
		},
		{
			name: "a key goes as a required one comes", replace: [2]string{"berth INTEGER REFERENCES berth,", "berth INTEGER, home INTEGER NOT NULL REFERENCES berth,"},
			old: addBoat, now: ":exec INSERT INTO boat (berth, name, home) VALUES (?, ?, ?)", want: "fail|refuses",
		},
		{name: "a required filter", old: berthed, now: berthed + " AND kind = @kind", want: "fail"},
		{name: "an optional filter that loses NULLs", old: berthed, now: berthed + " AND kind = coalesce(sqlc.narg(kind), kind)", want: "fail"},
		{name: "an old column is overwritten", old: renameOne, now: ":exec UPDATE boat SET name = @name, fee = @fee WHERE id = @id", want: "fail"},
		{name: "an inner join with a new table", migration: "CREATE TABLE crew (boat INTEGER);", old: berthed, now: "SELECT id FROM boat JOIN crew ON crew.boat = id WHERE berth = @berth", want: "fail"},
		{name: "a soft delete", migration: flagged, old: dropBoat, now: ":exec UPDATE boat SET flag = 'gone' WHERE id = ?", want: "fail"},
		{name: "a rule forbids the value", rules: "parameters: {n: {check: n > 0}}", old: berthed + " ORDER BY id", now: berthed + " ORDER BY id LIMIT @n", want: "fail"},
		{
			name: "a mistake beside a new column", migration: flagged,
			old: "SELECT id FROM berth WHERE NOT EXISTS (SELECT 1 FROM boat WHERE berth = berth.id)",
			now: "SELECT id FROM berth WHERE id NOT IN (SELECT berth FROM boat WHERE flag IS NULL)", want: "fail|lacks rows",
		},
	})
}

func TestTheWitnessShowsTheOldBehaviourThatChanged(t *testing.T) {
	for filter, want := range map[string]string{"(sqlc.narg(p) IS NULL OR kind = sqlc.narg(p))": "NULL", "(@p = '' OR name = @p)": "''"} {
		c := edit{old: berthed, now: "SELECT id FROM boat WHERE berth >= @berth AND " + filter}.review(t)
		if c.Witness == nil {
			t.Fatalf("%s: got %s, want a witness", filter, describe(c))
		}
		if got, given := c.Witness.Parameters["p"]; !given || got.SQL() != want {
			t.Errorf("%s: the witness has the parameters %v, want p = %s, which switches the filter off", filter, c.Witness.Parameters, want)
		}
		if !strings.Contains(c.Diagnosis.Difference, "extra") {
			t.Errorf("%s: got %s, want the extra rows of the wider comparison", filter, c.Diagnosis.Difference)
		}
	}
}

func TestAnEditedStatementHasOnlyItsNewBets(t *testing.T) {
	const counted = "SELECT count(kind) AS n FROM boat"
	testEdits(t, []edit{
		{name: "a bet in a new column", old: "SELECT max(id) FROM boat", now: "SELECT max(id), count(kind) FROM boat", want: "extends|bets [count_nullable]"},
		{name: "an old bet", old: counted, now: "SELECT count(b.kind) AS n FROM boat b", want: "pass|bets []"},
		{name: "an old bet on a renamed column", migration: "ALTER TABLE boat RENAME kind TO drive;", old: counted, now: "SELECT count(drive) AS n FROM boat", want: "pass|bets []"},
		{name: "a new bet of the same kind", old: counted, now: "SELECT count(kind) AS n, count(berth) AS moored FROM boat", want: "extends|bets [count_nullable]"},
	})
}
