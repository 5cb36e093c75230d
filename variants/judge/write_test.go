package judge_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants/judge"
)

const office = `CREATE TABLE src (id INTEGER PRIMARY KEY, k INT, v TEXT, pos INT UNIQUE, price REAL);
CREATE TABLE dst (id INTEGER PRIMARY KEY, k INT UNIQUE, v TEXT);
CREATE TABLE parent (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE);
CREATE TABLE child (id INTEGER PRIMARY KEY, parent REFERENCES parent ON DELETE CASCADE, name TEXT);
CREATE TABLE log (note TEXT);
CREATE TRIGGER logged AFTER INSERT ON parent BEGIN INSERT INTO log VALUES (json_object('id', new.id, 'name', new.name)); END;
CREATE TABLE inbox (v TEXT);
CREATE TRIGGER queued AFTER INSERT ON inbox BEGIN INSERT INTO dst (v) VALUES (new.v); END;
CREATE TABLE account (id TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(16)))), name TEXT UNIQUE, bucket INT DEFAULT (abs(random()) % 2));
CREATE TABLE login (account REFERENCES account, place TEXT);
CREATE TABLE tree (id INTEGER PRIMARY KEY, up REFERENCES tree);
CREATE TRIGGER felled AFTER DELETE ON tree BEGIN SELECT 1; END;
INSERT INTO src VALUES (1, 1, 'b', 1, 0.1), (2, 1, 'c', 2, 0.2), (3, 1, 'a', 3, 0.3), (4, 2, 'd', 4, NULL);
INSERT INTO dst VALUES (10, 2, 'old');
INSERT INTO parent VALUES (20, 'p');
INSERT INTO child VALUES (30, 20, 'c');
INSERT INTO account VALUES ('u1', 'ann', 0);
INSERT INTO tree VALUES (1, NULL), (2, 1)`

const (
	numberedNotes = "; INSERT INTO dst (k, v) SELECT 100 + rowid, note FROM log"
	addParent     = "INSERT INTO parent (name) VALUES "
	addChild      = "INSERT INTO child (parent, name) VALUES "
	copyTo        = "INSERT INTO dst (v) SELECT v FROM "
	addLogin      = "INSERT INTO login SELECT id, 'home' FROM account WHERE name = "
)

// A difference of "" stands for a match.
var writeCases = []struct {
	reference, candidate string
	want                 judge.Difference
}{
	{"DELETE FROM src WHERE k = 1", "DELETE FROM src WHERE id = 3; DELETE FROM src WHERE id < 3", ""},
	{"DELETE FROM src WHERE k = 1", "DELETE FROM src", judge.Effect},
	{"UPDATE src SET v = v", "DELETE FROM src WHERE 0", ""},
	{"UPDATE src SET price = price * 3", "UPDATE src SET price = price * 0.1 * 30", ""},
	{"UPDATE src SET price = price * 3", "UPDATE src SET price = price * 3.001", judge.Effect},
	{"UPDATE dst SET v = 'new'", "REPLACE INTO dst VALUES (10, 2, 'new')", ""},
	{"UPDATE dst SET v = 'new'", "REPLACE INTO dst (k, v) VALUES (2, 'new')", judge.Effect},
	{"DELETE FROM parent", "DELETE FROM child; DELETE FROM parent", ""},
	{"DELETE FROM parent", "DELETE FROM child", judge.Effect},
	{"INSERT INTO dst (k) VALUES (2)", "INSERT INTO child (parent) VALUES (99)", ""},
	{"INSERT OR IGNORE INTO dst (k) VALUES (2)", "INSERT INTO dst (k) VALUES (2)", judge.Refusal},
	{"DELETE FROM tree", "DELETE FROM tree WHERE id = 1", judge.Refusal},
	{"DELETE FROM src RETURNING v", "DELETE FROM src WHERE id > 2 RETURNING v; DELETE FROM src RETURNING v", ""},
	{"DELETE FROM src RETURNING v", "DELETE FROM src RETURNING upper(v)", judge.Values},
	{"DELETE FROM src RETURNING v", "DELETE FROM src", judge.Columns},
	{"DELETE FROM src RETURNING v", "SELECT v FROM src", judge.Effect},
	{"DELETE FROM dst; SELECT v FROM src ORDER BY v", "DELETE FROM dst; SELECT v FROM src ORDER BY v DESC", judge.Order},
	{"DELETE FROM dst; SELECT v FROM src ORDER BY k", "DELETE FROM dst; SELECT v FROM src ORDER BY k, id DESC", ""},
	{"DELETE FROM dst RETURNING v; SELECT v FROM src ORDER BY v", "DELETE FROM dst RETURNING v; SELECT v FROM src ORDER BY v DESC", judge.Order},
	{"UPDATE src SET k = 0; SELECT v FROM src ORDER BY v", "UPDATE src SET k = 0 RETURNING v", judge.Order},
	{"DELETE FROM src RETURNING v; SELECT 1", "DELETE FROM src WHERE id > 2 RETURNING v; DELETE FROM src RETURNING v; SELECT 1", ""},

	// The numbering of new rows.
	{"INSERT INTO dst (v) SELECT v FROM src RETURNING id, v", "INSERT INTO dst (v) SELECT v FROM src ORDER BY v RETURNING id, v", ""},
	{"REPLACE INTO dst (k, v) VALUES (2, 'old')", "DELETE FROM dst; INSERT INTO dst (k, v) VALUES (2, 'old')", ""},
	{"INSERT OR IGNORE INTO parent (name) VALUES ('p'), ('q') RETURNING id", addParent + "('q') RETURNING id", ""},
	{"INSERT INTO dst (v) VALUES ('x'), ('y')", "INSERT INTO dst (id, v) VALUES (12, 'x'), (11, 'y')", ""},
	{"INSERT INTO dst (v) VALUES ('x')", "INSERT INTO dst (id, v) VALUES (50, 'x')", judge.Effect},
	{"INSERT INTO dst (id, v) VALUES (11, 'x'), (12, 'y')", "INSERT INTO dst (id, v) VALUES (12, 'x'), (11, 'y')", judge.Effect},
	{"REPLACE INTO dst VALUES ((SELECT id FROM dst WHERE k = 2), 2, 'x')", "REPLACE INTO dst VALUES (NULL, 2, 'x')", judge.Effect},
	{"INSERT INTO dst (id) SELECT id + 50 FROM src", "INSERT INTO dst (id) SELECT id + 60 FROM src", judge.Effect},
	{addParent + "('x'), ('y');" + addChild + "(last_insert_rowid(), 'c')", addParent + "('y');" + addChild + "(last_insert_rowid(), 'c');" + addParent + "('x')", ""},
	{addParent + "('x'), ('y');" + addChild + "(last_insert_rowid(), 'c')", addParent + "('y'), ('x');" + addChild + "(last_insert_rowid(), 'c')", judge.Effect},
	{addParent + "('x'), ('y'); INSERT INTO log VALUES (last_insert_rowid())", addParent + "('x'), ('y'); INSERT INTO log VALUES (last_insert_rowid() - 1)", judge.Effect},
	{"INSERT INTO dst (id, v) VALUES (12, 'x'), (11, 'y')", "INSERT INTO dst (v) VALUES ('x'), ('y')", judge.Effect},
	{"INSERT INTO dst (id, v) VALUES (NULL, 'x'), (50, 'y')", "INSERT INTO dst (id, v) VALUES (NULL, 'x'), (60, 'y')", judge.Effect},
	{"INSERT INTO dst (id, v) SELECT k + 50, v FROM src WHERE id = 4", "INSERT INTO dst (v) SELECT v FROM src WHERE id = 4", judge.Effect},
	{"INSERT INTO dst (v) SELECT v FROM src WHERE id = 4", "INSERT INTO dst (id, v) SELECT k + 50, v FROM src WHERE id = 4", judge.Effect},
	{"INSERT INTO dst (id, v) SELECT id + 10, v FROM src", "INSERT INTO dst (v) SELECT v FROM src", judge.Effect},
	{"INSERT INTO dst (id, v) SELECT id + 10, v FROM src", "INSERT INTO dst (v) SELECT v FROM src ORDER BY id", ""},
	{"INSERT INTO dst (k, v) VALUES (11, 'x'), (12, 'y')", "INSERT INTO dst (k, v) VALUES (11, 'y'), (12, 'x')", judge.Effect},
	{addParent + "('x'), ('y'); INSERT INTO dst (k) VALUES (last_insert_rowid())", addParent + "('y'), ('x'); INSERT INTO dst (k) VALUES (last_insert_rowid())", judge.Effect},

	// The keys that a sorted INSERT gives out.
	{copyTo + "src ORDER BY v", copyTo + "src ORDER BY v DESC", judge.Effect},
	{copyTo + "src ORDER BY k", copyTo + "src ORDER BY k DESC", judge.Effect},
	{copyTo + "src ORDER BY id", copyTo + "src", judge.Effect},
	{copyTo + "(SELECT * FROM src ORDER BY v)", copyTo + "(SELECT * FROM src ORDER BY v DESC)", judge.Effect},
	{copyTo + "(SELECT * FROM src ORDER BY v) UNION ALL SELECT 'x'", copyTo + "(SELECT * FROM src ORDER BY v DESC) UNION ALL SELECT 'x'", judge.Effect},
	{"INSERT INTO inbox SELECT v FROM src ORDER BY v", "INSERT INTO inbox SELECT v FROM src ORDER BY v DESC", judge.Effect},
	{"INSERT INTO inbox SELECT v FROM src ORDER BY k", "INSERT INTO inbox SELECT v FROM src ORDER BY k, v", ""},
	{"INSERT INTO inbox SELECT v FROM src", "INSERT INTO inbox SELECT v FROM src ORDER BY v DESC", ""},
	{"INSERT INTO log SELECT v FROM src ORDER BY v" + numberedNotes, "INSERT INTO log SELECT v FROM src ORDER BY v DESC" + numberedNotes, judge.Effect},
	{"INSERT INTO dst (v) SELECT value FROM json_each('[1, 2]')", "INSERT INTO dst (v) VALUES (2), (1)", judge.Effect},
	{copyTo + "src ORDER BY k", copyTo + "src ORDER BY k, v", ""},
	{copyTo + "src ORDER BY v", copyTo + "(SELECT * FROM src ORDER BY v)", ""},
	{"INSERT INTO dst (v) SELECT 'x' UNION ALL SELECT v FROM src", copyTo + "src UNION ALL SELECT 'x'", ""},
	{
		"INSERT INTO dst (k, v) SELECT 5, 'x' UNION ALL SELECT 5, v FROM src WHERE 1 ON CONFLICT DO NOTHING",
		"INSERT INTO dst (k, v) SELECT 5, v FROM src UNION ALL SELECT 5, 'x' ON CONFLICT DO NOTHING", judge.Effect,
	},

	// Random values.
	{"INSERT INTO account (name) VALUES ('x'), ('y'), ('z') RETURNING *", "INSERT INTO account (name) VALUES ('z'), ('x'), ('y') RETURNING *", ""},
	{"INSERT INTO account (name) VALUES ('x')", "INSERT OR IGNORE INTO account (name) VALUES ('ann'), ('x')", ""},
	{"INSERT INTO account (name) VALUES ('x')", "INSERT INTO account (bucket, id, name) VALUES (abs(random()) % 2, lower(hex(randomblob(16))), 'x')", ""},
	{"INSERT INTO account (name) VALUES ('x')", "INSERT INTO account (id, name) VALUES (lower(hex(randomblob(4))), 'x')", judge.Effect},
	{"INSERT INTO account (name) VALUES ('x')", "INSERT INTO account (id, name) VALUES ('k', 'x')", judge.Effect},
	{"INSERT INTO account (name) VALUES ('x'), ('y')", "INSERT INTO account (name) VALUES ('x'), ('z')", judge.Effect},
	{"INSERT INTO account (name) VALUES ('x'), ('y');" + addLogin + "'x'", "INSERT INTO account (name) VALUES ('y'), ('x');" + addLogin + "'x'", ""},
	{"INSERT INTO account (name) VALUES ('x'), ('y');" + addLogin + "'x'", "INSERT INTO account (name) VALUES ('y'), ('x');" + addLogin + "'y'", judge.Effect},
	{"UPDATE account SET name = 'x'", "REPLACE INTO account (name) VALUES ('x')", judge.Effect},

	// The reference is open.
	{"DELETE FROM src WHERE id IN (SELECT id FROM src ORDER BY k LIMIT 1)", "DELETE FROM src WHERE id = 2", ""},
	{"DELETE FROM src WHERE id IN (SELECT id FROM src ORDER BY k LIMIT 1)", "DELETE FROM src WHERE id = 4", judge.Effect},
	{"UPDATE dst SET v = src.v FROM src WHERE src.k < dst.k", "UPDATE dst SET v = 'b'", ""},
	{"UPDATE dst AS d SET v = s.v FROM src s JOIN tree ON up = s.k WHERE s.k < d.k RETURNING v", "UPDATE dst SET v = 'c' RETURNING v", ""},
	{"UPDATE dst SET v = src.v FROM src WHERE src.k < dst.k", "UPDATE dst SET v = 'd'", judge.Effect},
	{"INSERT OR IGNORE INTO dst (k, v) SELECT k, v FROM src", "INSERT INTO dst (k, v) VALUES (1, 'c')", ""},
	{"REPLACE INTO dst SELECT k, k, v FROM src WHERE k = 1", "INSERT INTO dst VALUES (1, 1, 'b')", ""},
	{"INSERT OR IGNORE INTO dst (k, v) SELECT k, v FROM src", "INSERT INTO dst (k, v) VALUES (1, 'd')", judge.Effect},
	{"UPDATE src SET pos = pos + 1", "UPDATE src SET pos = -pos; UPDATE src SET pos = 1 - pos", ""},
	{"UPDATE src SET pos = pos + 1", "UPDATE src SET pos = pos + 10", judge.Refusal},
	{"WITH n AS (SELECT 9) UPDATE OR IGNORE src SET pos = (SELECT * FROM n) WHERE k = 1", "UPDATE src SET pos = 9 WHERE id = 2", ""},
	{"UPDATE OR IGNORE src SET pos = 9 WHERE k = 1", "UPDATE src SET pos = 9 WHERE id = 4", judge.Effect},

	// The reference has one effect, and the candidate can have another.
	{"UPDATE src SET pos = -pos; UPDATE src SET pos = 1 - pos", "UPDATE src SET pos = pos + 1", judge.Refusal},
	{"DELETE FROM src WHERE id = 1", "DELETE FROM src WHERE id IN (SELECT id FROM src ORDER BY k LIMIT 1)", judge.Effect},
	{"UPDATE dst SET v = 'a'", "UPDATE dst SET v = src.v FROM src WHERE src.k < dst.k", judge.Effect},
}

func TestWrites(t *testing.T) {
	rules := judge.Equality{Comparison: snapshot.Ordered, Tolerance: 1e-9}
	for _, c := range writeCases {
		ruling, err := rule(t, office, rules.Comparison, c.reference, c.candidate)
		var got judge.Difference
		if ruling.Outcome == different {
			got = rules.Describe(ruling.Reference, ruling.Candidate)
		}
		if err != nil || ruling.Outcome == judge.Unfinished || got != c.want {
			t.Errorf("%s\n%s\ngot %q (%v, %v), want %q", c.reference, c.candidate, got, ruling.Failure, err, c.want)
		}
	}
}

func TestTheColumnsInWhichWritesDifferAreNamed(t *testing.T) {
	ruling, err := rule(t, office, snapshot.Multiset, "INSERT INTO dst (v) VALUES ('x'), ('y'); UPDATE src SET v = 'x'", "INSERT INTO dst (v) VALUES ('y'), ('x')")
	if err != nil {
		t.Fatal(err)
	}
	if got := (judge.Equality{Comparison: snapshot.Multiset}).DifferingColumns(ruling.Reference, ruling.Candidate); !slices.Equal(got, []string{"src.v"}) {
		t.Errorf("got %q", got)
	}
}

// Here the choices are too many to list, and must be steered.
func TestOpenWritesOnALargeState(t *testing.T) {
	const large = office + `;
WITH RECURSIVE n (i) AS (SELECT 5 UNION ALL SELECT i + 1 FROM n LIMIT 500) INSERT INTO src SELECT i, i % 50, i * 37 % 101, i, i FROM n;
INSERT INTO dst (k) SELECT DISTINCT k FROM src WHERE k <> 2`
	for _, pair := range [][2]string{
		{"UPDATE dst SET v = price FROM src WHERE src.k = dst.k AND pos > 4", "UPDATE dst SET v = (SELECT price FROM src WHERE k = dst.k AND pos > 4 ORDER BY v || id LIMIT 1)"},
		{"UPDATE src SET pos = pos + 1", "UPDATE src SET pos = -pos; UPDATE src SET pos = 1 - pos"},
		{"REPLACE INTO dst SELECT k, k, v FROM src", "REPLACE INTO dst SELECT k, k, v FROM src ORDER BY price DESC, id"},
		{"INSERT INTO account (name) SELECT id FROM src", "INSERT INTO account (name) SELECT id FROM src ORDER BY v"},
	} {
		if ruling, err := rule(t, large, snapshot.Multiset, pair[0], pair[1]); err != nil || ruling.Outcome != match {
			t.Errorf("%s: got %v (%v, %v)", pair[0], ruling.Outcome, ruling.Failure, err)
		}
	}
}

// The keys of many new rows are followed as exactly as those of a few.
func TestManyNewRowsKeepTheirParents(t *testing.T) {
	const (
		numbers  = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 250) "
		named    = numbers + "INSERT INTO parent (name) SELECT %s FROM n; "
		nameless = numbers + "INSERT INTO tree (up) SELECT NULL FROM n; "
		children = "INSERT INTO child (parent, name) SELECT %s, name FROM parent"
	)
	for _, c := range []struct {
		name, reference, candidate string
		want                       judge.Outcome
	}{
		{"numbered in reverse", fmt.Sprintf(named+children, "i", "id"), fmt.Sprintf(named+children, "251 - i", "id"), match},
		{"one parent for all", fmt.Sprintf(named+children, "i", "id"), fmt.Sprintf(named+children, "i", "21"), different},
		{"two parents swapped", fmt.Sprintf(named+children, "i", "id"), fmt.Sprintf(named+children, "i", "iif(id IN (150, 151), 301 - id, id)"), different},
		{"parents alike, each with a child", nameless + "INSERT INTO tree (up) SELECT id FROM tree WHERE id > 2", nameless + "INSERT INTO tree (up) SELECT 255 - id FROM tree WHERE id > 2", match},
		{"parents alike, one with two", nameless + "INSERT INTO tree (up) SELECT id FROM tree WHERE id > 2", nameless + "INSERT INTO tree (up) SELECT max(id, 4) FROM tree WHERE id > 2", different},
	} {
		if ruling, err := rule(t, office, snapshot.Multiset, c.reference, c.candidate); err != nil || ruling.Outcome != c.want {
			t.Errorf("%s: got outcome %v (%v, %v), want %v", c.name, ruling.Outcome, ruling.Failure, err, c.want)
		}
	}
}
