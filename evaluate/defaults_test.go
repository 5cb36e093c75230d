package evaluate_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

const albumSQL = `
CREATE TABLE album (id INTEGER PRIMARY KEY, plays INTEGER CHECK (plays <= 100), share REAL, at TEXT);
CREATE TABLE photo (id INTEGER PRIMARY KEY, album INTEGER NOT NULL REFERENCES album ON DELETE CASCADE);
CREATE TABLE tag (album INTEGER REFERENCES album DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE visit (id INTEGER PRIMARY KEY, n INTEGER, at TEXT);
CREATE TRIGGER stamp AFTER INSERT ON visit BEGIN UPDATE visit SET at = CURRENT_TIMESTAMP WHERE id = new.id; END;
CREATE VIEW best AS SELECT id FROM album ORDER BY plays DESC, id;`

// needs names the parts of a witness's environment.
func needs(w *evaluate.Witness) string {
	var parts []string
	if w != nil && !w.Now.IsZero() {
		parts = append(parts, "now")
	}
	if w != nil && w.TimeZone != "" {
		parts = append(parts, "zone")
	}
	if w != nil && !w.EnforcesKeys() {
		parts = append(parts, "keys")
	}
	return strings.Join(parts, " ")
}

func TestDefaults(t *testing.T) {
	const (
		deleteAlbum = "DELETE FROM album WHERE id = :id"
		deleteBoth  = "DELETE FROM photo WHERE album = :id; " + deleteAlbum
		take, give  = "UPDATE album SET plays = plays - 9 WHERE id = 1; ", "UPDATE album SET plays = plays + 9 WHERE id = 2; "
		tagFirst    = "INSERT INTO tag VALUES (7); INSERT OR IGNORE INTO album (id) VALUES (7); "
	)
	d := newDesk(t, albumSQL, snapshot.Config{})
	for _, c := range []struct {
		name, reference, candidate string
		// options is JSON, and want is the status and then what the witness needs.
		options, want string
	}{
		{"reversed sort", "SELECT id FROM album ORDER BY plays DESC, id", "SELECT id FROM album ORDER BY plays, id", "", "fail"},
		{"dropped sort", "SELECT id FROM album ORDER BY id", "SELECT id FROM album", "", "fail"},
		{"added sort", "SELECT id FROM album", "SELECT id FROM album ORDER BY plays", "", "pass"},
		{"order turned off", "SELECT id FROM album ORDER BY plays DESC", "SELECT id FROM album ORDER BY plays", `"ordered":false`, "pass"},
		{"sorted view", "SELECT * FROM best", "SELECT id FROM album ORDER BY plays, id", "", "fail"},
		{"sorted arm", "SELECT * FROM best UNION ALL SELECT 0", "SELECT * FROM (SELECT id FROM album ORDER BY id) UNION ALL SELECT 0", "", "fail"},
		{"reads swapped in a script", "SELECT 1; " + give + "SELECT 2", "SELECT 2; " + give + "SELECT 1", "", "fail"},
		{"read sorted in a script", "SELECT 0; " + give + "SELECT id FROM album", "SELECT 0; " + give + "SELECT id FROM best", "", "pass"},

		{"unreached edit", "SELECT id FROM album", "SELECT id FROM album WHERE sin(id) <> 0.5", "", "inconclusive"},
		{"strict turned off", "SELECT id FROM album", "SELECT id FROM album WHERE sin(id) <> 0.5", `"strict":false`, "pass"},
		{"beyond any state", "SELECT count(*) FROM album", "SELECT min(count(*), 100000) FROM album", "", "inconclusive"},
		{"arguments that both reject", "SELECT abs(-9223372036854775807 - (:n > 0)), 2 * :n", "SELECT abs(-9223372036854775807 - (:n > 0)), :n + :n", `"parameters":{"n":{"values":[1,0,-1,-2,-3]}}`, "pass"},
		{"proved to have no rows", "SELECT id FROM album WHERE id IS NULL", "SELECT id FROM album WHERE 0", "", "pass"},

		{"a second of julianday", "SELECT julianday(at) FROM album", "SELECT julianday(at, '+1 second') FROM album", "", "fail"},
		{"a millisecond", "SELECT 1.7e12 + plays FROM album", "SELECT 1.7e12 + plays + 1 FROM album", "", "fail"},
		{"half a second", "SELECT unixepoch(at, 'subsec') FROM album", "SELECT unixepoch(at, 'subsec') + 0.5 FROM album", "", "fail"},
		{"a tiny constant", "SELECT coalesce(share, 1e-9) FROM album", "SELECT coalesce(share, 0) FROM album", "", "fail"},
		{"terms that cancel", "SELECT share FROM album", "SELECT share + 10000.1 - 10000.1 FROM album WHERE id = id", `"assumptions":[{"kind":"check","table":"album","sql":"share >= 0.01"}]`, "pass"},

		{"early morning", "SELECT date('now')", "SELECT date('now', '-5 hours')", "", "fail now"},
		{"pinned clock", "SELECT date('now')", "SELECT date('now', '-5 hours')", `"now":"2031-05-05T12:00:00Z"`, "pass"},
		{"pinned early", "SELECT date('now')", "SELECT date('now', '-5 hours')", `"now":"2031-05-05 03:00"`, "fail now"},
		{"one day a year", "SELECT id FROM album", "SELECT id FROM album WHERE strftime('%m-%d', 'now') <> '08-17'", "", "fail now"},
		{"one hour a week", "SELECT id FROM album", "SELECT id FROM album WHERE NOT (strftime('%w', 'now') = '3' AND strftime('%H', 'now') = '04')", "", "fail now"},
		{"a far date", "SELECT id FROM album", "SELECT id FROM album WHERE date('now') <> '2199-02-03'", "", "fail now"},
		{"a past date", "SELECT id FROM album", "SELECT id FROM album WHERE date('now') > '2020-01-01'", "", "fail now"},
		{"one Unix time", "SELECT id FROM album", "SELECT id FROM album WHERE unixepoch() <> 2000000000", "", "fail now"},
		{"unreached clock", "SELECT id FROM album", "SELECT id FROM album WHERE sin(unixepoch()) <> 0.5", "", "inconclusive"},
		{"pinned beyond reach", "SELECT id FROM album", "SELECT id FROM album WHERE sin(unixepoch()) <> 0.5", `"now":"2031-05-05"`, "pass"},
		{"through an alias", "SELECT id FROM album", "WITH p AS (SELECT date('now') AS d) SELECT id FROM album, p WHERE strftime('%d', d) <> '17'", "", "fail now"},
		{"end of a month", "SELECT id FROM album WHERE at >= date('now', 'start of month', '-1 month')", "SELECT id FROM album WHERE at >= date('now', '-1 month', 'start of month')", "", "fail now"},
		{"respelled clock", "SELECT id FROM album WHERE date(at) < date('now', '-7 days')", "SELECT id FROM album WHERE date(at, '+7 days') < date('now')", "", "pass"},
		{"stamped but unread", "SELECT n FROM visit", "SELECT n + 1 FROM visit", "", "fail"},

		{"dropped localtime", "SELECT date(at, 'localtime') FROM album", "SELECT date(at) FROM album", "", "fail zone"},
		{"pinned zone", "SELECT date(at, 'localtime') FROM album", "SELECT date(at) FROM album", `"time_zone":"UTC"`, "pass"},
		{"pinned offset", "SELECT time(at, 'localtime') FROM album", "SELECT time(at, '+330 minutes') FROM album", `"time_zone":"IST-5:30"`, "pass"},
		{"summer in a pinned zone", "SELECT time(at, 'localtime') FROM album", "SELECT time(at, '+1 hour') FROM album", `"time_zone":"Europe/Paris"`, "fail zone"},
		{"a day across a change of offset", "SELECT datetime(at, 'localtime', '+1 day') FROM album", "SELECT datetime(at, '+1 day', 'localtime') FROM album", "", "fail zone"},
		{"local yesterday after a change of offset", "SELECT date('now', 'localtime', '-1 day')", "SELECT date('now', '-1 day', 'localtime')", "", "fail now zone"},
		{"local today", "SELECT date('now', 'localtime')", "SELECT date('now')", "", "fail now zone"},

		{"relies on a cascade", deleteBoth, deleteAlbum, "", "fail keys"},
		{"pinned enforcement", deleteBoth, deleteAlbum, `"foreign_keys":true`, "pass"},
		{"differs either way", deleteAlbum, deleteAlbum + " + 1", "", "fail"},

		{"dropped BEGIN", "BEGIN; " + take + give + "COMMIT", take + give, `"prove":false`, "fail"},
		{"moved out of the transaction", "BEGIN; " + take + give + "COMMIT", take + "BEGIN; " + give + "COMMIT", `"prove":false`, "fail"},
		{"neither has BEGIN", take + give, give + take, "", "pass"},
		{"one statement needs none", "BEGIN; " + give + "COMMIT", give, `"prove":false`, "pass"},
		{"deferred key", "BEGIN; " + tagFirst + "COMMIT", tagFirst, `"prove":false,"foreign_keys":true`, "fail"},
		{"dropped COMMIT", "BEGIN; " + give + "COMMIT", "BEGIN; " + give, "", "inconclusive"},
		{"OR FAIL", "UPDATE album SET plays = plays + 9", "UPDATE OR FAIL album SET plays = plays + 9", "", "fail"},
		{"OR FAIL rolled back", "BEGIN; UPDATE album SET plays = plays + 9; COMMIT", "BEGIN; UPDATE OR FAIL album SET plays = plays + 9; COMMIT", "", "pass"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			options := snapshot.Options{Writes: true}
			must(0, json.Unmarshal([]byte("{"+c.options+"}"), &options))
			reply := d.check(t, c.reference, c.candidate, options)
			if got := strings.TrimSpace(string(reply.Status) + " " + needs(reply.Witness)); got != c.want {
				t.Errorf("got %q, want %q: %s", got, c.want, must(json.Marshal(reply)))
			}
		})
	}
}

func TestTheClockOfAWitnessShrinks(t *testing.T) {
	d := newDesk(t, albumSQL, snapshot.Config{})
	w := d.check(t, "SELECT 1", "SELECT strftime('%m-%d', 'now') <> '08-17'", snapshot.Options{}).Witness
	if got, want := w.Now.Format("01-02 "+time.TimeOnly), "08-17 12:00:00"; got != want {
		t.Errorf("the clock is at %s, want %s", got, want)
	}
}

func TestBadPinsAreRefused(t *testing.T) {
	for _, options := range []snapshot.Options{{Now: "tomorrow"}, {Now: "0001-01-01"}, {TimeZone: "Mars/Olympus"}, {TimeZone: "Local"}, {TimeZone: "../zoneinfo/UTC"}} {
		if _, err := options.Rules(); err == nil {
			t.Errorf("now %q and time_zone %q were taken, want an error", options.Now, options.TimeZone)
		}
	}
}

func TestDraftsAreComparedInOrderOnlyIfBothSort(t *testing.T) {
	const up, down, unsorted = "SELECT id FROM album ORDER BY id", "SELECT id FROM album ORDER BY id DESC", "SELECT id FROM album"
	d := newDesk(t, albumSQL, snapshot.Config{})
	for want, drafts := range map[string][]string{
		"pass [0 1]":     {up, unsorted},
		"fail [0] [1]":   {up, down},
		"fail [0 1] [2]": {unsorted, up, down},
	} {
		reply := d.compare(t, snapshot.Options{}, drafts...)
		if got := outcome(reply); got != want {
			t.Errorf("%q: got %s, want %s", drafts, got, want)
		}
	}
}

func TestDraftsPartAtAnotherClock(t *testing.T) {
	d := newDesk(t, albumSQL, snapshot.Config{})
	reply := d.compare(t, snapshot.Options{}, "SELECT date('now')", "SELECT date()", "SELECT date('now', '-5 hours')")
	if got, want := outcome(reply), "fail [0 1] [2]"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if got := needs(reply.Splits[0].Witness); got != "now" {
		t.Errorf("the witness needs %q, want the clock", got)
	}
}

func TestCasesAloneAreRunInOtherEnvironments(t *testing.T) {
	d := newDesk(t, albumSQL+"INSERT INTO album (id) VALUES (1); INSERT INTO photo VALUES (1, 1);", snapshot.Config{})
	for want, pair := range map[string][2]string{
		"with the clock at":              {"SELECT date('now')", "SELECT date('now', '-5 hours')"},
		"with foreign keys not enforced": {"DELETE FROM photo; DELETE FROM album", "DELETE FROM album"},
	} {
		reply := d.check(t, pair[0], pair[1], snapshot.Options{Writes: true, Generate: new(false)})
		if got := reply.Checks[0]; got.Status != evaluate.Different || !strings.HasPrefix(got.Message, want) {
			t.Errorf("%s: got %+v, want a difference %s", pair[1], got, want)
		}
	}
}

func TestAKeptWitnessKeepsItsEnvironment(t *testing.T) {
	d := newDesk(t, albumSQL, snapshot.Config{})
	task := must(d.snapshots.Register(t.Context(), snapshot.RegisterRequest{Name: "n", Question: "q", DatabasePath: d.path, ReferenceSQL: "SELECT date(at) FROM album"}))
	attempt := evaluate.RunRequest{TaskID: task.TaskID, CandidateSQL: "SELECT date(at, 'localtime') FROM album"}
	first, second := must(d.Run(t.Context(), attempt)), must(d.Run(t.Context(), attempt))
	for _, check := range second.Checks {
		if check.CaseID == first.AttemptID && needs(second.Witness) == "zone" {
			return
		}
	}
	t.Errorf("want the first witness to differ again, in its zone: %s", must(json.Marshal(second)))
}

func TestAnAuditThatTestedNothingIsInconclusive(t *testing.T) {
	const unreached = "SELECT count(plays) FROM album WHERE sin(id) = 0.5"
	d := newDesk(t, albumSQL, snapshot.Config{})
	for _, c := range []struct {
		request evaluate.AuditRequest
		want    bool
	}{
		{evaluate.AuditRequest{SQL: unreached}, true},
		{evaluate.AuditRequest{SQL: unreached, Strict: new(false)}, false},
		{evaluate.AuditRequest{SQL: "SELECT count(plays) FROM album"}, false},
		{evaluate.AuditRequest{SQL: "SELECT count(id) FROM album"}, false},
	} {
		c.request.DatabasePath = d.path
		if reply := must(d.Audit(t.Context(), c.request)); reply.Inconclusive != c.want {
			t.Errorf("%s: inconclusive is %v, want %v; warnings: %v", c.request.SQL, reply.Inconclusive, c.want, reply.Warnings)
		}
	}
}
