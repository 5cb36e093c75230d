package evaluate_test

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// plainDatabase is SQLite without the sandbox, holding a valid state.
type plainDatabase struct{ *sql.DB }

func openPlain(definitions, rows string) (plainDatabase, error) {
	db := plainDatabase{must(sql.Open("sqlite", ":memory:"))}
	db.SetMaxOpenConns(1)
	_, err := db.Exec(definitions + ";\nPRAGMA foreign_keys = ON;\n" + rows)
	if err != nil {
		db.Close()
	}
	return db, err
}

var wayDown = regexp.MustCompile(`(?s)-- \+goose Down.*`)

func (db plainDatabase) migrate(migration string, mode evaluate.MigrationMode) error {
	migration = wayDown.ReplaceAllString(migration, "")
	if mode.Transaction {
		migration = "BEGIN;\n" + migration + "\n;COMMIT"
	}
	_, err := db.Exec(fmt.Sprintf("PRAGMA foreign_keys = %t;\n%s", mode.ForeignKeys, migration))
	return err
}

// holds is false of a condition that cannot be run.
func (db plainDatabase) holds(condition string) (holds bool) {
	return db.QueryRow("SELECT "+condition).Scan(&holds) == nil && holds
}

// has reports whether a table has so many rows, and each of those that are given.
func (db plainDatabase) has(table evaluate.TableRows) bool {
	from := " FROM " + schema.Quote(table.Table)
	conditions := []string{fmt.Sprintf("(SELECT count(*)%s) = %d", from, len(table.Rows))}
	for _, row := range table.Rows {
		var terms []string
		for i, v := range row {
			terms = append(terms, schema.Quote(table.Columns[i])+" IS "+v.SQL())
		}
		conditions = append(conditions, "EXISTS (SELECT 1"+from+" WHERE "+strings.Join(terms, " AND ")+")")
	}
	return db.holds(strings.Join(conditions, " AND "))
}

// varies matches what gives other values on every run.
var varies = regexp.MustCompile(`(?i)random|datetime\(\)|current_timestamp|unixepoch\(\)`)

// replayHarm builds a harm's witness on plain SQLite and migrates it. It returns an error unless all goes as the harm says.
func replayHarm(definitions, migration string, h evaluate.Harm) error {
	w := h.Witness
	if w == nil {
		return nil
	}
	db, err := openPlain(definitions, w.SQL)
	if err != nil {
		return fmt.Errorf("the witness does not load: %w", err)
	}
	defer db.Close()
	if !db.holds("NOT EXISTS (SELECT 1 FROM pragma_foreign_key_check)") {
		return errors.New("the witness breaks a foreign key")
	}
	switch err := db.migrate(migration, evaluate.MigrationMode{Transaction: w.Transaction, ForeignKeys: w.ForeignKeys}); {
	case err == nil && h.Kind == evaluate.HarmFails:
		return errors.New("the migration does not fail")
	case h.Kind == evaluate.HarmFails:
		return nil
	case err != nil:
		return fmt.Errorf("the migration fails: %w", err)
	}
	for _, table := range w.After {
		if !db.has(table) && !varies.MatchString(definitions+migration) {
			return fmt.Errorf("%s does not end up with the rows %v", table.Table, table.Rows)
		}
	}
	if _, err := db.Exec(strings.Join(h.Probes, ";\n")); err == nil && db.holds(cmp.Or(h.Intact, "1")) {
		return fmt.Errorf("the harm does not show, since %q runs and %q holds", h.Probes, h.Intact)
	}
	return nil
}

// drawMigration returns two tables, and a rebuild of the parent with some of the usual slips.
func drawMigration(t *rapid.T) (c migrationCase) {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	column := func(name string) string {
		return name + " TEXT " + pick(name, "", "", "", "NOT NULL", "UNIQUE", "UNIQUE COLLATE NOCASE", "CHECK ("+name+" <> '')")
	}
	c.schema = fmt.Sprintf(`CREATE TABLE crate (id INTEGER PRIMARY KEY, %s, %s);
CREATE TABLE bottle (id INTEGER PRIMARY KEY, crate INTEGER REFERENCES crate ON DELETE %s)`,
		column("label"), column("origin"), pick("action", "CASCADE", "SET NULL", "NO ACTION"))
	c.request.MigrationSQL = fmt.Sprintf(`%s
CREATE TABLE fresh (id INTEGER PRIMARY KEY, %s, %s);
INSERT %s INTO fresh SELECT %s, %s FROM crate %s;
DROP TABLE crate;
ALTER TABLE fresh RENAME TO crate;`,
		pick("first", "", "", "PRAGMA foreign_keys = OFF;", "UPDATE crate SET origin = 'x' WHERE origin IS NULL;", "DELETE FROM crate WHERE label IS NULL;"),
		column("label"), column("origin"), pick("conflict", "", "", "OR IGNORE", "OR REPLACE"), pick("key", "id", "id", "id", "NULL"),
		pick("values", "label, origin", "label, origin", "coalesce(label, 'x'), origin", "origin, label", "lower(label), origin", "label, NULL"),
		pick("filter", "", "", "", "WHERE label <> 'x'", "WHERE origin IS NULL OR origin = origin", "GROUP BY label"))
	c.request.ForeignKeys = new(pick("keys", "off", "off", "on") == "on")
	return c
}

// drawRows returns inserts that pass over the rows which are not valid.
func drawRows(t *rapid.T) (rows string) {
	text := rapid.SampledFrom([]string{"NULL", "'x'", "'X'", "'y'", "''"})
	for id := range 4 {
		rows += fmt.Sprintf("INSERT OR IGNORE INTO crate VALUES (%d, %s, %s);\n", 2*id+2, text.Draw(t, "label"), text.Draw(t, "origin"))
	}
	return rows + `INSERT INTO bottle SELECT id, id FROM crate;
CREATE TEMP TABLE was AS SELECT * FROM crate;`
}

const nothingIsLost = `NOT EXISTS (
	SELECT 1 FROM was LEFT JOIN crate USING (id) LEFT JOIN bottle USING (id)
	WHERE crate.id IS NULL OR bottle.crate IS NOT was.id
		OR was.label NOTNULL AND crate.label IS NOT was.label COLLATE BINARY
		OR was.origin NOTNULL AND crate.origin IS NOT was.origin COLLATE BINARY)`

// Each witness of a random migration shows its harm on plain SQLite, and one that passes harms no random state there.
func TestVerdictsOnRandomMigrationsHoldOnPlainSQLite(t *testing.T) {
	const migrations, statesEach = 24, 20
	for seed := range migrations {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			c := rapid.Custom(drawMigration).Example(seed)
			reply := newDesk(t, c.schema, snapshot.Config{}).migrate(t, c.request)
			t.Logf("%s\n%s", c.schema, c.request.MigrationSQL)
			if reply.Unfinished != nil {
				t.Fatalf("there is no verdict: %v", reply.Unfinished)
			}
			for _, h := range reply.Harms {
				if err := replayHarm(c.schema, c.request.MigrationSQL, h); err != nil {
					t.Errorf("%s\n%s%v", h.Message, h.Witness.SQL, err)
				}
			}
			for i := 0; i < statesEach && reply.Status == evaluate.Pass; i++ {
				rows := rapid.Custom(drawRows).Example(i)
				db := must(openPlain(c.schema, rows))
				defer db.Close()
				if err := db.migrate(c.request.MigrationSQL, reply.Modes[i%len(reply.Modes)]); err != nil || !db.holds(nothingIsLost) {
					t.Fatalf("it passes, but harms\n%s\n%v", rows, err)
				}
			}
		})
	}
}
