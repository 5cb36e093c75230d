package lesson

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/fix"
	"github.com/counterfactual-agent/cf/variants/search"
)

// fixCases holds pairs and drafts, each with what the fix made of it.
const fixCases = "../../../variants/mistake/fix/testdata"

func openDatabase(t *testing.T) *snapshot.Database {
	t.Helper()
	store := snapshot.New(snapshot.Config{StateRoot: t.TempDir()})
	t.Cleanup(func() { store.Close() })
	db, release, err := store.Inspect(t.Context(), filepath.Join(fixCases, "schema.sql"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(release)
	return db
}

// meets reports whether a pair would be derived for a draft.
func meets(t *testing.T, db *snapshot.Database, wrong, right, draft string) bool {
	t.Helper()
	q, err := syntax.Parse(draft, db.Schema)
	if err != nil {
		t.Fatalf("%s: %v", draft, err)
	}
	b, err := Open(t.Context(), search.Setting{DB: db}, []Lesson{{Wrong: wrong, Right: right}})
	if err != nil {
		t.Fatal(err)
	}
	return wordsOf(q).meet(b.pairs[0].cues) || b.examined()[0] && b.suspectedHazard(0, fix.NewStatement(q)) != ""
}

func TestCuesLetThroughEveryDraftThatAFixRewrites(t *testing.T) {
	db := openDatabase(t)
	files, err := filepath.Glob(filepath.Join(fixCases, "*.txt"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		last := map[string]string{}
		for line := range strings.Lines(string(text)) {
			key, sql, _ := strings.Cut(strings.TrimSpace(line), ": ")
			last[key] = sql
			if key == "right" && !meets(t, db, last["wrong"], sql, last["wrong"]) {
				t.Errorf("%s is kept from its own fix", last["wrong"])
			}
			if key == "as" && !meets(t, db, last["wrong"], last["right"], last["draft"]) {
				t.Errorf("%s is kept from the fix of %s", last["draft"], last["wrong"])
			}
		}
	}
}

func TestCuesKeepOutALessonThatOnlySharesATable(t *testing.T) {
	db := openDatabase(t)
	const wrong = "SELECT c.title, max(e.grade) FROM courses c JOIN enrolments AS e USING (course_id) WHERE e.term = 'a b' GROUP BY 1"
	for _, c := range []struct{ old, now, draft string }{
		{" GROUP", " AND e.status <> 'void' GROUP", "SELECT title FROM courses"},
		{"JOIN", "LEFT JOIN", "SELECT title FROM courses"},
		{"e.grade", "nullif(e.grade, 0)", "SELECT max(paid) FROM enrolments"},
		{"'a b'", "'a c'", "SELECT id FROM enrolments WHERE term = 'b'"},
	} {
		if meets(t, db, wrong, strings.Replace(wrong, c.old, c.now, 1), c.draft) {
			t.Errorf("the fix to %s is derived for %s, want it kept out", c.now, c.draft)
		}
	}
}
