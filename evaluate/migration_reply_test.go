package evaluate_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const apiary = `CREATE TABLE hive (id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT NOT NULL, site TEXT, notes TEXT);
CREATE INDEX hive_site ON hive (site);
CREATE TABLE frame (id INTEGER PRIMARY KEY, hive INTEGER NOT NULL REFERENCES hive ON DELETE CASCADE, cells INTEGER);`

const apiaryRows = `INSERT INTO hive VALUES (1, 'secret 1', 'secret', '{}'), (2, 'secret 2', 'secret', 'secret'), (3, 'secret 2', NULL, NULL), (5, 'secret 2', NULL, '{}');
INSERT INTO frame VALUES (1, 1, 10), (2, 1, 20), (3, 2, 30), (4, 5, NULL), (5, 5, 50);`

func rebuildOfHive(columns, insert string) string {
	return "CREATE TABLE fresh (" + columns + ");\n" + insert + ";\nDROP TABLE hive;\nALTER TABLE fresh RENAME TO hive;"
}

func TestTodaysRowsAreCountedAndNeverShown(t *testing.T) {
	const required = "id INTEGER PRIMARY KEY, label TEXT, site TEXT NOT NULL, notes TEXT"
	d := newDesk(t, apiary+apiaryRows, snapshot.Config{})
	source := must(os.ReadFile(d.path))
	for name, c := range map[string]struct {
		sql  string
		keys bool
		want evaluate.MigrationToday
	}{
		"sound":          {sql: "ALTER TABLE hive RENAME site TO place"},
		"duplicates":     {sql: "CREATE UNIQUE INDEX one ON hive (label)", want: evaluate.MigrationToday{Fails: true, RowsRefused: new(2)}},
		"no default":     {sql: "ALTER TABLE frame ADD age INTEGER NOT NULL", want: evaluate.MigrationToday{Fails: true, RowsRefused: new(5)}},
		"nulls":          {sql: rebuildOfHive(required, "INSERT INTO fresh SELECT * FROM hive"), want: evaluate.MigrationToday{Fails: true, RowsRefused: new(2)}},
		"malformed":      {sql: "UPDATE hive SET site = notes ->> 'site' WHERE site NOTNULL", want: evaluate.MigrationToday{Fails: true, RowsRefused: new(1)}},
		"skipped":        {sql: rebuildOfHive(required, "INSERT OR IGNORE INTO fresh SELECT * FROM hive"), want: evaluate.MigrationToday{RowsLost: 2, Orphans: 2}},
		"cascade":        {sql: "DELETE FROM hive WHERE id = 1", keys: true, want: evaluate.MigrationToday{RowsLost: 3}},
		"dropped column": {sql: "ALTER TABLE frame DROP cells", want: evaluate.MigrationToday{ValuesChanged: 4}},
		"overwritten":    {sql: "UPDATE frame SET cells = min(cells, 20)", want: evaluate.MigrationToday{ValuesChanged: 2}},
		"converted":      {sql: "UPDATE frame SET cells = cells * 2"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := d.migrate(t, evaluate.MigrationRequest{MigrationSQL: c.sql, ForeignKeys: &c.keys})
			if got, want := must(json.Marshal(reply.Today)), must(json.Marshal(c.want)); !bytes.Equal(got, want) {
				t.Errorf("today is %s, want %s", got, want)
			}
			if text := string(must(json.Marshal(reply))); strings.Contains(text, "secret") {
				t.Errorf("the reply shows a value: %s", text)
			}
		})
	}
	if !bytes.Equal(must(os.ReadFile(d.path)), source) {
		t.Error("the database was changed")
	}
}

func TestEachErrorOfAStepCountsItsOwnRows(t *testing.T) {
	const columns = "id INTEGER PRIMARY KEY CHECK (id <> 1), label TEXT CHECK (label <> 'x'), site TEXT NOT NULL, notes TEXT"
	request := evaluate.MigrationRequest{MigrationSQL: rebuildOfHive(columns, "INSERT INTO fresh SELECT * FROM hive"), ForeignKeys: new(false)}
	reply := newDesk(t, apiary+apiaryRows, snapshot.Config{}).migrate(t, request)
	for ending, want := range map[string]int{"id <> 1": 1, "label <> 'x'": 0, "fresh.site": 2} {
		i := slices.IndexFunc(reply.Harms, func(h evaluate.Harm) bool { return strings.HasSuffix(h.Message, ending) })
		if i < 0 || reply.Harms[i].RowsToday == nil || *reply.Harms[i].RowsToday != want {
			t.Errorf("got %s, want %d rows today for %s", must(json.Marshal(reply.Harms)), want, ending)
		}
	}
}

func TestATableIsReadOnlyIfItsRowsAreDisturbed(t *testing.T) {
	const many = `WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 300) INSERT INTO frame SELECT i, 1, i FROM n`
	d := newDesk(t, apiary+apiaryRows+many, snapshot.Config{Limits: sandbox.Limits{Rows: 100}})
	for sql, want := range map[string]evaluate.Status{
		"ALTER TABLE frame RENAME cells TO size":                          evaluate.Pass,
		"ALTER TABLE frame ADD sides INT; UPDATE frame SET sides = cells": evaluate.Pass,
		"UPDATE frame SET cells = 0 WHERE cells IS NULL":                  evaluate.Pass,
		"UPDATE frame SET cells = -cells":                                 evaluate.Inconclusive,
	} {
		if reply := d.migrate(t, evaluate.MigrationRequest{MigrationSQL: sql}); reply.Status != want {
			t.Errorf("%s: got %s, want %s", sql, must(json.Marshal(reply)), want)
		}
	}
}

func TestALowEffortStillTriesStates(t *testing.T) {
	request := evaluate.MigrationRequest{MigrationSQL: "CREATE UNIQUE INDEX one ON hive (label)", Effort: new(0.001)}
	if reply := newDesk(t, apiary, snapshot.Config{}).migrate(t, request); reply.Status != evaluate.Fail {
		t.Errorf("got %s", reply.Status)
	}
}

func TestAnErrorOnTodaysRowsQuotesNoValue(t *testing.T) {
	d := newDesk(t, apiary+apiaryRows, snapshot.Config{})
	reply := d.migrate(t, evaluate.MigrationRequest{MigrationSQL: "UPDATE hive SET notes = json_extract('{}', site) WHERE notes = site"})
	if text := string(must(json.Marshal(reply))); !reply.Today.Fails || strings.Contains(text, "secret") {
		t.Errorf("got %s, want a failure today that shows no value", text)
	}
}

func TestTheAssumptionOfAHarmRulesItOut(t *testing.T) {
	d := newDesk(t, apiary, snapshot.Config{})
	for sql, want := range map[string]string{
		"CREATE UNIQUE INDEX one ON hive (label)":                                                                   assume.Unique,
		"CREATE UNIQUE INDEX one ON hive (lower(label))":                                                            assume.NoRows,
		"ALTER TABLE hive ALTER site SET NOT NULL":                                                                  assume.NotNull,
		"ALTER TABLE hive ADD queen TEXT; UPDATE hive SET queen = notes ->> 'queen'":                                assume.Check,
		"INSERT INTO hive (id, label) VALUES (1, 'first')":                                                          assume.NoRows,
		"ALTER TABLE frame ADD age INTEGER NOT NULL":                                                                assume.NoRows,
		"CREATE TABLE used (site TEXT NOT NULL); INSERT INTO used SELECT site FROM hive h, frame WHERE hive = h.id": assume.NotNull,
	} {
		request := evaluate.MigrationRequest{MigrationSQL: sql}
		harms := d.migrate(t, request).Harms
		if len(harms) != 1 || harms[0].Assumption == nil || harms[0].Assumption.Kind != want {
			t.Errorf("%s has %s, want one harm with an assumption of the kind %s", sql, must(json.Marshal(harms)), want)
			continue
		}
		request.Assumptions = []assume.Assumption{*harms[0].Assumption}
		if reply := d.migrate(t, request); len(reply.Harms) > 0 {
			t.Errorf("%s still has a harm, given %+v: %s", sql, request.Assumptions, reply.Harms[0].Witness.SQL)
		}
	}
}

func TestAHarmThatNeedsASeededRowToBeGoneSaysSo(t *testing.T) {
	d := newDesk(t, `CREATE TABLE breed (id INTEGER PRIMARY KEY, name TEXT UNIQUE); CREATE TABLE queen (id INTEGER PRIMARY KEY);
		INSERT INTO breed VALUES (1, 'buckfast'), (2, 'carniolan')`, snapshot.Config{})
	for _, sql := range []string{
		"ALTER TABLE queen ADD breed INT REFERENCES breed DEFAULT 1",
		"ALTER TABLE queen ADD breed INT REFERENCES breed; UPDATE queen SET breed = 1",
		"ALTER TABLE queen ADD breed INT NOT NULL DEFAULT 0; UPDATE queen SET breed = (SELECT id FROM breed WHERE name = 'buckfast')",
		"CREATE TABLE hybrid (a INT REFERENCES breed, b INT REFERENCES breed); INSERT INTO hybrid VALUES (1, 2)",
	} {
		request := evaluate.MigrationRequest{MigrationSQL: sql, ForeignKeys: new(false)}
		a := d.migrate(t, request).Harms[0].Assumption
		if a == nil || !strings.Contains(a.SQL, "NOT EXISTS (SELECT 1 FROM breed") {
			t.Errorf("%s: got %+v, want the assumption that a breed is there", sql, a)
			continue
		}
		request.Assumptions = []assume.Assumption{*a}
		if reply := d.migrate(t, request); reply.Status != evaluate.Pass {
			t.Errorf("%s, given %s: %s", sql, a.SQL, must(json.Marshal(reply)))
		}
	}
}

func TestNoAssumptionIsOfferedThatTodaysRowsBreak(t *testing.T) {
	d := newDesk(t, apiary+apiaryRows, snapshot.Config{})
	if h := d.migrate(t, evaluate.MigrationRequest{MigrationSQL: "CREATE UNIQUE INDEX one ON hive (label)"}).Harms[0]; h.Assumption != nil {
		t.Errorf("got %+v", h.Assumption)
	}
}

func TestAHarmNamesTheStepThatCausesIt(t *testing.T) {
	d := newDesk(t, `CREATE TABLE hive (id INTEGER PRIMARY KEY, site TEXT);
		CREATE TABLE swarm (hive INTEGER REFERENCES hive ON DELETE SET NULL, size INTEGER)`, snapshot.Config{})
	sql := `UPDATE swarm SET size = 0 WHERE size IS NULL;
		CREATE TABLE stand (hive INTEGER REFERENCES hive ON DELETE CASCADE, site TEXT); INSERT INTO stand SELECT * FROM hive;
		` + rebuildOfHive("id INTEGER PRIMARY KEY", "INSERT INTO fresh SELECT id FROM hive")
	harms := d.migrate(t, evaluate.MigrationRequest{MigrationSQL: sql, ForeignKeys: new(true)}).Harms
	if got, want := harmNames(harms), []string{"values_changed:hive.site", "values_changed:swarm.hive"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, h := range harms {
		if h.Statement != "DROP TABLE hive" || !strings.Contains(h.Message, "DROP TABLE") {
			t.Errorf("%q is put down to %q", h.Message, h.Statement)
		}
	}
}

func TestWhatARebuildLosesWithoutHarmIsNoted(t *testing.T) {
	sql := rebuildOfHive("id TEXT PRIMARY KEY, label TEXT, site TEXT, notes TEXT", "INSERT INTO fresh SELECT * FROM hive")
	reply := newDesk(t, apiary, snapshot.Config{}).migrate(t, evaluate.MigrationRequest{MigrationSQL: sql, ForeignKeys: new(false)})
	notes := string(must(json.Marshal(reply.Warnings)))
	for _, want := range []string{"index_lost", "counter_rewound", "constraint_relaxed", "NOT NULL on label", "INTEGER PRIMARY KEY on id"} {
		if reply.Status != evaluate.Pass || !strings.Contains(notes, want) {
			t.Errorf("got %s with %s, want a pass that notes %q", reply.Status, notes, want)
		}
	}
}

func TestAMigrationThatCannotBeTestedIsInconclusive(t *testing.T) {
	const sealed = `CREATE TABLE sealed (digest TEXT NOT NULL CHECK (digest <> digest), body TEXT); CREATE TABLE open (n INTEGER);`
	d := newDesk(t, sealed, snapshot.Config{Limits: sandbox.Limits{Steps: 200_000}})
	for name, sql := range map[string]string{
		"a table gets no row":   "ALTER TABLE sealed DROP body",
		"it never ends on rows": "WITH RECURSIVE r (n) AS (SELECT n FROM open UNION ALL SELECT n FROM r) UPDATE open SET n = (SELECT count(*) FROM r)",
		"it needs the program":  "UPDATE open SET n = checksum(n)",
		"it edits the schema":   "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, 'INTEGER', 'TEXT') WHERE name = 'open'",
	} {
		if reply := d.migrate(t, evaluate.MigrationRequest{MigrationSQL: sql}); reply.Status != evaluate.Inconclusive || reply.Unfinished == nil {
			t.Errorf("%s: got %s", name, must(json.Marshal(reply)))
		}
	}
}

func TestAMigrationThatDoesNotRunIsAnErrorWithItsLine(t *testing.T) {
	d := newDesk(t, apiary, snapshot.Config{})
	other := filepath.Join(t.TempDir(), "other.db")
	for _, second := range []string{"1", "UPDATE hives SET site = 1", "ALTER TABLE hive ADD site", "ATTACH '" + other + "' AS other", "VACUUM INTO '" + other + "'"} {
		_, err := d.Migration(t.Context(), evaluate.MigrationRequest{DatabasePath: d.path, MigrationSQL: "SELECT 1;\n" + second})
		if refusal, ok := errors.AsType[*verb.Error](err); !ok || refusal.Code != "invalid_migration" || !strings.Contains(refusal.Message, "line 2") {
			t.Errorf("%s: got %v, want invalid_migration at line 2", second, err)
		}
	}
	if _, err := os.Stat(other); err == nil {
		t.Error("another file was made")
	}
}

func TestAStepThatNoStateReachesIsNoPass(t *testing.T) {
	const (
		ledger = "CREATE TABLE entry (id INTEGER PRIMARY KEY, n INTEGER NOT NULL, kind TEXT NOT NULL CHECK (kind IN ('in', 'out')));"
		copied = "CREATE TABLE fresh (id INTEGER PRIMARY KEY, n INTEGER, kind TEXT%s); INSERT INTO fresh SELECT * FROM entry %s;" +
			"DROP TABLE entry; ALTER TABLE fresh RENAME TO entry"
	)
	d := newDesk(t, ledger, snapshot.Config{})
	for _, c := range []struct {
		name, sql, assumed string
		want               evaluate.Status
	}{
		{"a delete", "DELETE FROM entry WHERE hex(n * n) = '31333639'", "", evaluate.Inconclusive},
		{"an update", "UPDATE entry SET kind = 'in' WHERE hex(n * n) = '31333639'", "", evaluate.Inconclusive},
		{"a filter of a copy", fmt.Sprintf(copied, "", "WHERE hex(n * n) <> '31333639'"), "", evaluate.Inconclusive},
		{"a limit of a copy", fmt.Sprintf(copied, "", "LIMIT 1000000"), "", evaluate.Inconclusive},
		{"a new check", fmt.Sprintf(copied, " CHECK (hex(n * n) <> '31333639')", ""), "", evaluate.Inconclusive},
		{"proved idle", "DELETE FROM entry WHERE n IS NULL", "", evaluate.Pass},
		{"ruled out by a check", "DELETE FROM entry WHERE kind = 'void'", "", evaluate.Pass},
		{"a wider check", fmt.Sprintf(copied, " CHECK (kind IN ('in', 'out', 'void'))", ""), "", evaluate.Pass},
		{"ruled out by a type", "DELETE FROM entry WHERE typeof(n) = 'blob'", "", evaluate.Pass},
		{"ruled out by an assumption", "DELETE FROM entry WHERE n = id + 3", "SELECT 1 FROM entry WHERE n - 3 = id", evaluate.Pass},
		{"assumed away unseen", "DELETE FROM entry WHERE hex(n * n) = '31333639'", "SELECT 1 FROM entry WHERE hex(n * n) = '31333639'", evaluate.Pass},
	} {
		request := evaluate.MigrationRequest{MigrationSQL: c.sql}
		if c.assumed != "" {
			request.Assumptions = []assume.Assumption{{Kind: assume.NoRows, SQL: c.assumed}}
		}
		if reply := d.migrate(t, request); reply.Status != c.want {
			t.Errorf("%s: got %s (%v), want %s", c.name, reply.Status, reply.Unfinished, c.want)
		}
	}
}
