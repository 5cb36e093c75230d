package sandbox_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

const club = `CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT UNIQUE, loud AS (upper(name)), rate REAL);
CREATE TABLE member (team REFERENCES team ON DELETE CASCADE ON UPDATE CASCADE, who TEXT, PRIMARY KEY (who, team)) WITHOUT ROWID;
CREATE TABLE fee (team REFERENCES team DEFERRABLE INITIALLY DEFERRED, cents CHECK (cents > 0));
CREATE TABLE strict_one (n NOT NULL ON CONFLICT ROLLBACK);
CREATE TRIGGER seven AFTER INSERT ON strict_one WHEN new.n = 7 BEGIN SELECT RAISE(ROLLBACK, 'not ' || (SELECT max(name) FROM team)); END;
CREATE TABLE token (id DEFAULT (hex(randomblob(2))));
CREATE TABLE loose (name REFERENCES token (id));
CREATE VIRTUAL TABLE docs USING fts5(body);
CREATE VIRTUAL TABLE names USING fts5(name, content = team, content_rowid = id);
CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
CREATE TABLE pages_content (body);
CREATE VIRTUAL TABLE pages USING fts5(body, content = pages_content);
CREATE VIEW teams AS SELECT name FROM team;
CREATE TRIGGER through INSTEAD OF INSERT ON teams BEGIN INSERT INTO team (name) VALUES (new.name); END;
INSERT INTO docs VALUES ('red fox');
INSERT INTO boxes VALUES (1, 0, 1)`

var writes = sandbox.Allow{Writes: true}

// inClub calls test inside an open transaction that holds some rows.
func inClub(t *testing.T, options sandbox.Options, test func(*sandbox.Conn)) {
	t.Helper()
	_, err := sandbox.Run(t.Context(), imageOf(build(t, club)), options, func(c *sandbox.Conn) (bool, error) {
		for _, sql := range []string{"BEGIN", "INSERT INTO team VALUES (1, 'a', 1), (2, 'b', NULL)", "INSERT INTO member VALUES (1, 'x')"} {
			if err := c.Exec(sql); err != nil {
				return false, err
			}
		}
		test(c)
		return true, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// write runs a user's write and returns what it did, in short.
func write(c *sandbox.Conn, sql string) string {
	stmt, err := c.Compile(sql, writes)
	if err != nil {
		return sandbox.AsFailure(err).Reason + ": " + err.Error()
	}
	defer stmt.Close()
	result, err := stmt.Query()
	if err != nil {
		return sandbox.AsFailure(err).Reason + ": " + err.Error()
	}
	var parts []string
	for _, row := range result.Rows {
		parts = append(parts, fmt.Sprint(row.Values()))
	}
	if result.Effect == nil {
		return strings.Join(parts, " ")
	}
	for _, table := range result.Effect.Tables {
		parts = append(parts, fmt.Sprint(table.Table, " +", table.Added, " ~", table.Changed, " -", table.Removed))
	}
	return strings.NewReplacer(" +[]", "", " ~[]", "", " -[]", "").Replace(strings.Join(parts, " ")) + result.Effect.Refusal
}

func TestWritesReportTheirEffectAndAreUndone(t *testing.T) {
	inClub(t, sandbox.Options{}, func(c *sandbox.Conn) {
		for _, test := range [][2]string{
			{"DELETE FROM team WHERE id = 1 RETURNING loud", "[A] member -[[1 x]] team -[[1 a 1.0]]"},
			{"DELETE FROM member", "member -[[1 x]]"},
			{"UPDATE team SET id = 5, rate = '2' WHERE id = 1", "member ~[{[1 x] [5 x]}] team ~[{[1 a 1.0] [5 a 2.0]}]"},
			{"UPDATE team SET name = name", ""},
			{"REPLACE INTO team VALUES (2, 'b', NULL)", ""},
			{"REPLACE INTO team VALUES (1, 'c', 1)", "member -[[1 x]] team ~[{[1 a 1.0] [1 c 1.0]}]"},
			{"INSERT INTO teams VALUES ('c')", "team +[[3 c ]]"},
			{"INSERT INTO fee VALUES (1, 1); DELETE FROM fee", ""},
			{"BEGIN; INSERT INTO fee VALUES (3, 1); INSERT INTO team (name) VALUES ('c') RETURNING id; SELECT changes(), last_insert_rowid(); END;",
				"[3 ] [1 3] fee +[[3 1]] team +[[3 c ]]"},
			{"INSERT INTO fee VALUES (3, 1)", "FOREIGN KEY constraint failed"},
			{"INSERT INTO member VALUES (3, 'y')", "FOREIGN KEY constraint failed"},
			{"DELETE FROM member; INSERT OR FAIL INTO fee VALUES (1, 1), (1, 0)", "fee +[[1 1]] member -[[1 x]]CHECK constraint failed: cents > 0"},
			{"UPDATE OR ROLLBACK team SET name = 'a'", "UNIQUE constraint failed: team.name"},
			{"INSERT INTO strict_one VALUES (NULL)", "NOT NULL constraint failed: strict_one.n"},
			{"INSERT INTO strict_one VALUES (7)", "a trigger refused the change"},
			{"INSERT OR ROLLBACK INTO docs (rowid) VALUES (1)", "constraint failed"},
			{"UPDATE docs SET body = 'blue fox' WHERE docs MATCH 'red'; INSERT INTO docs VALUES ('hen')", "docs +[[2 hen]] ~[{[1 red fox] [1 blue fox]}]"},
			{"INSERT INTO docs (docs) VALUES ('optimize')", ""},
			{"INSERT INTO names (rowid, name) VALUES (2, 'stale')", "names +[[2 stale]]"},
			{"INSERT INTO names (names) VALUES ('rebuild')", "names +[[1 a] [2 b]]"},
			{"INSERT INTO pages_content VALUES ('a'); INSERT INTO pages (rowid, body) VALUES (1, 'a')", "pages +[[1 a]] pages_content +[[a]]"},
			{"UPDATE boxes SET high = 2", "boxes ~[{[1 1 0.0 1.0] [1 1 0.0 2.0]}]"},
			{"SELECT count(*), (SELECT count(*) FROM docs WHERE docs MATCH 'red') FROM team JOIN member", "[2 1]"},
		} {
			if got := write(c, test[0]); got != test[1] || !c.InTransaction() {
				t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
			}
		}
		if err := c.Exec("INSERT INTO member VALUES (9, 'orphan')"); err != nil {
			t.Errorf("the product's own statement was refused: %v", err)
		}
	})
}

func TestWritesAdmitNothingElse(t *testing.T) {
	inClub(t, sandbox.Options{}, func(c *sandbox.Conn) {
		for _, sql := range []string{
			"DROP TABLE fee", "CREATE TABLE n (x)", "CREATE TEMP TABLE n (x)", "PRAGMA page_size", "PRAGMA foreign_keys = OFF", "ATTACH ':memory:' AS m",
			"VACUUM", "ANALYZE", "REINDEX", "ROLLBACK", "SAVEPOINT s", "RELEASE cf_write", "EXPLAIN DELETE FROM fee",
			"DELETE FROM docs_data", "DELETE FROM docs; DELETE FROM docs_content", "DELETE FROM sqlite_schema", "UPDATE sqlite_dbpage SET data = NULL", "SELECT random()", "SELECT total_changes()",
		} {
			for _, script := range []string{sql, "DELETE FROM fee; " + sql} {
				if _, err := c.Compile(script, writes); err == nil {
					t.Errorf("%s was admitted", script)
				}
			}
		}
		for _, sql := range []string{"BEGIN", "BEGIN; COMMIT", "SELECT 1; SELECT 2", "INSERT INTO fee VALUES (last_insert_rowid(), 1)"} {
			if _, err := c.Compile(sql, writes); err == nil {
				t.Errorf("%s was admitted", sql)
			}
		}
		if _, err := c.Compile("DELETE FROM fee", sandbox.Allow{}); err == nil || !strings.Contains(err.Error(), "writes is not set") {
			t.Errorf("without writes: got %v, want an error that names that option", err)
		}
	})
}

func TestWritesKnowTheirReach(t *testing.T) {
	inClub(t, sandbox.Options{}, func(c *sandbox.Conn) {
		stmt, err := c.Compile("INSERT INTO teams VALUES ('c'); UPDATE team SET id = 7; DELETE FROM boxes", writes)
		if err != nil {
			t.Error(err)
			return
		}
		want := []sandbox.Write{
			{Verb: "INSERT", Table: "teams"}, {Verb: "INSERT", Table: "team", Trigger: "through"},
			{Verb: "UPDATE", Table: "team", Column: "id"}, {Verb: "UPDATE", Table: "member", Column: "team"}, {Verb: "DELETE", Table: "boxes"},
		}
		if !slices.Equal(stmt.Writes(), want) || !slices.Contains(stmt.Reads(), sandbox.Read{Table: "fee", Column: "team"}) {
			t.Errorf("writes %v and reads %v", stmt.Writes(), stmt.Reads())
		}
	})
}

func TestABadlyDeclaredKeyTurnsEnforcementOff(t *testing.T) {
	inClub(t, sandbox.Options{}, func(c *sandbox.Conn) {
		orphan, _ := c.Compile("INSERT INTO member VALUES (3, 'y')", writes)
		if write(c, "DELETE FROM nowhere"); !c.EnforcesKeys() {
			t.Error("a misspelled table turned enforcement off")
		}
		first, again := write(c, "INSERT INTO token DEFAULT VALUES"), write(c, "INSERT INTO token DEFAULT VALUES")
		if got := write(c, "INSERT INTO loose VALUES (1)"); got != "loose +[[1]]" || first != again {
			t.Errorf("got %s, %s and %s", got, first, again)
		}
		if result, err := orphan.Query(); err != nil || result.Effect.Changes() != 1 || c.EnforcesKeys() {
			t.Errorf("an earlier write is still enforced: %v, %v", result, err)
		}
	})
}

func TestWritesKeepToTheLimits(t *testing.T) {
	const counting = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) INSERT INTO strict_one SELECT -i FROM n"
	inClub(t, sandbox.Options{Limits: sandbox.Limits{Rows: 10, Steps: 100_000}}, func(c *sandbox.Conn) {
		for _, test := range [][2]string{
			{fmt.Sprintf(counting, 11), "row_limit"},
			{"SELECT count(*) FROM team", "[2]"},
			{fmt.Sprintf(counting, -1), "execution_limit"},
			{"SELECT count(*) FROM team", "execution_limit: another write"},
		} {
			if got := write(c, test[0]); !strings.HasPrefix(got, test[1]) {
				t.Errorf("%s: got %s, want %s", test[0], got, test[1])
			}
		}
		if err := c.Exec("BEGIN"); err != nil || write(c, "SELECT count(*) FROM team") != "[0]" {
			t.Errorf("the next state is not usable: %v", err)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	_, err := sandbox.Run(b.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (bool, error) {
		for _, sql := range append(strings.Split(club, ";\n")[:3], "BEGIN", "INSERT INTO team VALUES (1, 'a', 1)", "INSERT INTO member VALUES (1, 'x')") {
			if err := c.Exec(sql); err != nil {
				return false, err
			}
		}
		stmt, err := c.Compile("DELETE FROM team WHERE id = 1", writes)
		for err == nil && b.Loop() {
			_, err = stmt.Query()
		}
		return true, err
	})
	if err != nil {
		b.Fatal(err)
	}
}
