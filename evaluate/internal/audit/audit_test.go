package audit_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/audit"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open builds a database from a script.
func open(t *testing.T, script string) search.Setting {
	t.Helper()
	path := filepath.Join(t.TempDir(), "schema.sql")
	must(0, os.WriteFile(path, []byte(script), 0o600))
	store := snapshot.New(snapshot.Config{StateRoot: t.TempDir()})
	db, release, err := store.Inspect(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		release()
		must(0, store.Close())
	})
	return search.Setting{DB: db, Rules: must(snapshot.Options{Writes: true}.Rules()), Now: time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)}
}

func testdata(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func run(t *testing.T, s search.Setting, sql string, effort float64) audit.Report {
	t.Helper()
	options := audit.Options{Limit: 5, Effort: effort, TimeLimit: time.Hour}
	for _, info := range mistake.All() {
		options.Mistakes = append(options.Mistakes, info.Name)
	}
	return must(audit.Run(t.Context(), s, must(syntax.Parse(sql, s.DB.Schema)), options))
}

func summary(report audit.Report) string {
	var names []string
	for _, b := range report.Bets {
		names = append(names, b.Mistake+map[bool]string{true: "!"}[b.Triggered])
	}
	for _, w := range report.Warnings {
		names = append(names, w.Code)
	}
	if report.Unexercised != nil {
		names = append(names, report.Unexercised.Reason)
	}
	return cmp.Or(strings.Join(names, " "), "(none)")
}

func TestFindings(t *testing.T) {
	s := open(t, testdata("shop.sql"))
	for _, block := range strings.Split(testdata("findings.txt"), "\n\n")[1:] {
		sql, want, _ := strings.Cut(strings.TrimSpace(block), "\n")
		report := run(t, s, sql, 1)
		if got := summary(report); got != want || report.CutShort || report.Failure != nil {
			t.Errorf("%s: got %s (cut short: %v, failure: %v), want %s", sql, got, report.CutShort, report.Failure, want)
		}
		if strings.Contains(string(must(json.Marshal(report))), "private-") {
			t.Errorf("%s: the report holds a stored value", sql)
		}
		for _, b := range report.Bets {
			if ruling := must(search.Replay(t.Context(), s, b.Found.Trial, sql, b.SQL)); ruling.Outcome != judge.Different {
				t.Errorf("%s: its witness does not part it from %s", sql, b.SQL)
			}
		}
	}
}

func TestAnAlternativeKeepsTheViewsThatItLeavesAlone(t *testing.T) {
	report := run(t, open(t, testdata("shop.sql")), "SELECT COUNT(note) FROM lines", 1)
	if len(report.Bets) != 1 || report.Bets[0].SQL != "SELECT COUNT(*) FROM lines" {
		t.Errorf("got %s", must(json.Marshal(report.Bets)))
	}
}

func TestAnUndeclaredKeyIsQuestionedOnlyOnceItIsBroken(t *testing.T) {
	const script = `CREATE TABLE stores (store_id INTEGER); CREATE TABLE sales (store_id INTEGER NOT NULL, amount REAL NOT NULL);
		INSERT INTO sales VALUES (1, 5); INSERT INTO stores VALUES (1)`
	const sql = "SELECT store_id, SUM(amount) FROM sales JOIN stores USING (store_id) GROUP BY 1"
	for rows, want := range map[string]bool{";": false, ", (1);": true} {
		if got := summary(run(t, open(t, script+rows), sql, 1)); strings.Contains(got, "join_fanout") != want {
			t.Errorf("%s: got %s", rows, got)
		}
	}
}

func TestAnEmptyAuditSaysWhatItTried(t *testing.T) {
	s := open(t, "CREATE TABLE t (x INTEGER CHECK (x IS NOT NULL));")
	if report := run(t, s, "SELECT COUNT(x) FROM t", 1); len(report.Bets) > 0 || !slices.Equal(report.Tried, []string{"count_nullable"}) {
		t.Errorf("got %+v", report)
	}
}

func TestASchemaAloneMakesNoClaimAboutToday(t *testing.T) {
	report := run(t, open(t, "CREATE TABLE t (x INTEGER, kind TEXT);"), "SELECT SUM(x) FROM t WHERE kind = 'a'", 1)
	if summary(report) != "empty_aggregate" || report.HasRows || report.Bets[0].Untested || report.Bets[0].Broken {
		t.Errorf("got %s", must(json.Marshal(report)))
	}
}

// The query is instant on a witness and would take hours on the thousand stored rows.
func TestWorkEndsAnAuditAtTheSamePointEachTime(t *testing.T) {
	s := open(t, `CREATE TABLE t (x INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) INSERT INTO t SELECT i FROM n;`)
	const sql, effort = "SELECT COUNT(a.x) FROM t a, t b, t c, t d", 0.001
	report := run(t, s, sql, effort)
	if summary(report) != "count_nullable" || !report.CutShort || !report.Bets[0].Untested || report.Bets[0].SettledBy == nil {
		t.Errorf("got %s", must(json.Marshal(report)))
	}
	if first, again := must(json.Marshal(report)), must(json.Marshal(run(t, s, sql, effort))); string(first) != string(again) {
		t.Errorf("got %s and then %s", first, again)
	}
}
