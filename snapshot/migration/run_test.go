package migration_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

const nests = `CREATE TABLE nest (id INTEGER PRIMARY KEY, site TEXT);
CREATE TABLE egg (nest INTEGER REFERENCES nest ON DELETE CASCADE);
CREATE VIRTUAL TABLE note USING fts5(words)`

var synthetic = sandbox.Options{Synthetic: true}

func parse(t *testing.T, text string) migration.Script {
	t.Helper()
	script, err := migration.Parse("up.sql", text)
	if err != nil {
		t.Fatal(err)
	}
	return script
}

// state copies rows that are not committed, as those of a trial are not.
func state(t *testing.T) *sandbox.Image {
	t.Helper()
	image, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), synthetic, func(conn *sandbox.Conn) (*sandbox.Image, error) {
		if err := parse(t, nests).Run(conn, migration.Mode{}, nil); err != nil {
			return nil, err
		}
		for _, sql := range []string{"BEGIN", "INSERT INTO nest VALUES (1, 'secret')", "INSERT INTO egg VALUES (1)", "INSERT INTO note VALUES ('blue')"} {
			if err := conn.Exec(sql); err != nil {
				return nil, err
			}
		}
		return conn.Copy()
	})
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func count(t *testing.T, image *sandbox.Image, from string) int64 {
	t.Helper()
	n, err := sandbox.Run(t.Context(), image, synthetic, func(conn *sandbox.Conn) (int64, error) {
		result, err := conn.Query("SELECT count(*) FROM " + from)
		if err != nil {
			return 0, err
		}
		return result.Rows[0].Values()[0].Int(), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestACopyHasTheFullTextEntriesOfAnOpenTransaction(t *testing.T) {
	if got := count(t, state(t), "note('blue')"); got != 1 {
		t.Errorf("the copy finds %d notes, want 1", got)
	}
}

func TestTheModeDecidesWhetherADropCascades(t *testing.T) {
	script := parse(t, "-- +goose Up\nPRAGMA foreign_keys = OFF;\nDROP TABLE nest;\n-- +goose Down\nDROP TABLE egg;")
	for mode, want := range map[migration.Mode]int64{{}: 1, {Transaction: true}: 1, {ForeignKeys: true}: 1, {Transaction: true, ForeignKeys: true}: 0} {
		after, err := script.Apply(t.Context(), state(t), synthetic, mode)
		if err != nil {
			t.Fatal(err)
		}
		if got := count(t, after, "egg"); got != want {
			t.Errorf("%+v leaves %d eggs, want %d", mode, got, want)
		}
	}
}

func TestAnErrorHasItsLineAndSaysWhoRaisedIt(t *testing.T) {
	for _, c := range []struct {
		sql, message string
		line         int
		raised       bool
	}{
		{"SELECT 1;\r\n\r\nUPDATE nest\r\nSET site = place", "no such column", 4, true},
		{"SELECT 1;\nALTER TABLE nest ADD size INTEGER NOT NULL", "NOT NULL", 2, true},
		{"PRAGMA defer_foreign_keys = ON;\nINSERT INTO egg VALUES (7);", "FOREIGN KEY", 2, true},
		{"VACUUM", "within a transaction", 1, true},
		{"ATTACH ':memory:' AS other", "another file", 1, false},
		{"UPDATE nest SET site = slug(site)", "only the application", 1, false},
		{"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n", "budget of 50000", 1, false},
	} {
		options := sandbox.Options{Synthetic: true, Limits: sandbox.Limits{Steps: 50_000}}
		_, err := parse(t, c.sql).Apply(t.Context(), state(t), options, migration.Mode{Transaction: true, ForeignKeys: true})
		stop, ok := errors.AsType[*migration.Error](err)
		if !ok || stop.Line != c.line || stop.Raised() != c.raised || !strings.Contains(stop.Error(), c.message) {
			t.Errorf("%q gives %v, want %q at line %d with Raised %v", c.sql, err, c.message, c.line, c.raised)
		}
	}
}

func TestAnErrorOnTheUsersRowsQuotesNone(t *testing.T) {
	_, err := parse(t, "UPDATE nest SET site = json_extract('{}', site)").Apply(t.Context(), state(t), sandbox.Options{}, migration.Mode{})
	if err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v, want an error without the value", err)
	}
}
