package evaluate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

const notebookSQL = `
CREATE TABLE users (id TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(16)))), email TEXT NOT NULL UNIQUE, name TEXT, changed TEXT);
CREATE TRIGGER touch AFTER UPDATE ON users BEGIN UPDATE users SET changed = CURRENT_TIMESTAMP WHERE id = new.id; END;
CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, author TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
	title TEXT NOT NULL, place INTEGER NOT NULL, UNIQUE (author, place));
CREATE VIRTUAL TABLE titles USING fts5(title, content = notes, content_rowid = id);
CREATE TRIGGER indexed AFTER INSERT ON notes BEGIN INSERT INTO titles (rowid, title) VALUES (new.id, new.title); END;
CREATE TABLE tags (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE tagged (note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE, tag INTEGER NOT NULL REFERENCES tags, PRIMARY KEY (note, tag));
INSERT INTO users (id, email) VALUES ('private-1', 'private-e');
INSERT INTO notes VALUES (1, 'private-1', 'private-t', 1);`

func TestWritesAreComparedByTheirEffect(t *testing.T) {
	const (
		firstTitle = "UPDATE users SET name = (SELECT title FROM notes WHERE author = users.id ORDER BY place LIMIT 1) WHERE id IN (SELECT author FROM notes)"
		anyTitle   = "UPDATE users SET name = title FROM notes WHERE author = users.id"
		tagByName  = " INTO tags (name) VALUES (:t); INSERT INTO tagged SELECT :n, id FROM tags WHERE name = :t"
		tagLastOne = " INTO tags (name) VALUES (:t); INSERT INTO tagged VALUES (:n, last_insert_rowid())"
	)
	d := newDesk(t, notebookSQL, snapshot.Config{})
	for _, c := range []struct {
		name, reference, candidate string
		same                       bool
	}{
		{"random key", "INSERT OR IGNORE INTO users (email) VALUES (:e) RETURNING *",
			"INSERT INTO users (email) SELECT :e WHERE :e NOT IN (SELECT email FROM users) RETURNING *", true},
		{"replace", "INSERT INTO users (email) VALUES (:e) ON CONFLICT DO NOTHING", "REPLACE INTO users (email) VALUES (:e)", false},
		{"trigger", "UPDATE users SET name = :n", "UPDATE users SET name = :n WHERE name IS NOT :n", false},
		{"cascade only with enforcement", "DELETE FROM users", "DELETE FROM tagged; DELETE FROM notes; DELETE FROM users", false},
		{"numbering", "INSERT INTO notes (author, title, place) SELECT id, email, -1 FROM users",
			"INSERT INTO notes (author, title, place) SELECT id, email, -1 FROM users ORDER BY email DESC", true},
		{"row order", "UPDATE notes SET place = place + 1 WHERE place > 0",
			"UPDATE notes SET place = 1 + place WHERE id IN (SELECT id FROM notes WHERE place >= 1)", true},
		{"new rowid", "INSERT" + tagByName, "INSERT" + tagLastOne, true},
		{"stale rowid", "INSERT OR IGNORE" + tagByName, "INSERT OR IGNORE" + tagLastOne, false},
		{"open reference", anyTitle, firstTitle, true},
		{"open candidate", firstTitle, anyTitle, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			reply := d.check(t, c.reference, c.candidate, snapshot.Options{Writes: true})
			text := string(must(json.Marshal(reply)))
			if c.same && reply.Status != evaluate.Pass || !c.same && (reply.Status != evaluate.Fail || reply.Witness == nil) {
				t.Errorf("got %s", text)
			}
			if strings.Contains(text, "private") {
				t.Errorf("the reply quotes a row: %s", text)
			}
		})
	}
}
