package operation_test

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/variants/operation"
)

const staff = `
CREATE TABLE teams (id INTEGER PRIMARY KEY, lead INT NOT NULL REFERENCES people, name TEXT)
CREATE TABLE people (id INTEGER PRIMARY KEY, team INT REFERENCES teams, boss INT REFERENCES people ON DELETE CASCADE, seen INT)
CREATE TABLE words (word TEXT)
CREATE TABLE mismatched (word REFERENCES words (word))
CREATE TABLE dangling (x REFERENCES nowhere)
CREATE TABLE counts (person REFERENCES people ON DELETE CASCADE)
CREATE TRIGGER counting AFTER DELETE ON people BEGIN INSERT INTO counts SELECT NULL FROM people; END
INSERT INTO people VALUES (8, NULL, NULL, 0), (9, NULL, 8, 0)`

func TestScriptRunsWithForeignKeysOn(t *testing.T) {
	db := build(staff)
	for text, want := range map[string]string{
		`insert people {"id": 1}; insert teams {"id": 1, "lead": 1}; insert people {"id": 2, "team": 1, "boss": 2}; insert people {"id": 3, "boss": 1}`: "INSERT INSERT INSERT INSERT",

		`insert teams {"id": 1, "lead": 1}; insert people {"id": 1, "team": 1}`: "BEGIN; PRAGMA INSERT INSERT COMMIT;",
		`insert people {"id": 1, "boss": 2}; insert people {"id": 2}`:           "BEGIN; PRAGMA INSERT INSERT COMMIT;",
		`insert people {"boss": 8}; update people {"seen": 1} {"id": 8}`:        "INSERT UPDATE",
		`insert words {"word": "a"}; insert mismatched {"word": "a"}`:           "PRAGMA INSERT INSERT PRAGMA",
		`insert dangling {}; delete people {"id": 8}`:                           "PRAGMA INSERT PRAGMA DELETE",
	} {
		operations := parse(text)
		lines := strings.Split(operation.Script(db.schema, operations, nil), "\n")
		var verbs []string
		for _, line := range lines {
			verbs = append(verbs, strings.Fields(line)[0])
		}
		applied := db.apply(t, operations)
		if rows, valid := db.bySQLite(lines...); strings.Join(verbs, " ") != want || applied.err != nil || !valid || rows != applied.rows {
			t.Errorf("%s\nshould have the lines %s, and gives (valid: %v)\n%swant (%v)\n%s", strings.Join(lines, "\n"), want, valid, rows, applied.err, applied.rows)
		}
	}
}
