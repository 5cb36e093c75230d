package fix_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/mistake/fix"
	"github.com/counterfactual-agent/cf/variants/search"
)

var update = flag.Bool("update", false, "rewrite the indented lines of the files under testdata")

// Each file under testdata has paragraphs of a wrong and a right statement on schema.sql, and then drafts.
// The indented lines are what came of them: the edits, and each draft's rewrite if that changes what it does.
func TestFixesAreMadeInOtherStatements(t *testing.T) {
	db := fixture.Open(t, read(t, "testdata/schema.sql"))
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			want := read(t, file)
			got := learner{t, db}.transcript(want)
			if !*update {
				compareLines(t, got, want)
			} else if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
				t.Error(err)
			}
		})
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func compareLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d:\n got %s\nwant %s\nIf that is meant, run with -update.", i+1, gotLines[i], wantLines[i])
		}
	}
}

type learner struct {
	*testing.T
	db *snapshot.Database
}

// transcript returns a file with its indented lines written anew.
func (l learner) transcript(input string) string {
	var out strings.Builder
	var wrong string
	var learned *fix.Fix
	for line := range strings.Lines(input) {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		out.WriteString(line)
		switch key, sql, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "wrong":
			wrong = sql
		case "right":
			learned = l.learn(wrong, sql)
			for _, d := range learned.Describe() {
				fmt.Fprintln(&out, "  edit:", d.Words)
			}
		case "draft":
			fmt.Fprintln(&out, " ", l.outcome(learned, sql))
		}
	}
	return out.String()
}

// learn also checks that the fix has a direction.
func (l learner) learn(wrong, right string) *fix.Fix {
	f, err := fix.Derive(l.parse(wrong), l.parse(right)).Verified(l.agree)
	if err != nil {
		l.Fatal(err)
	}
	if f.Rewrite(fix.NewStatement(l.parse(wrong))) == nil || f.Rewrite(fix.NewStatement(l.parse(right))) != nil {
		l.Errorf("%s: the fix must apply to its failing statement, and not to its corrected one", wrong)
	}
	return f
}

// outcome also checks that a rewrite runs, and that it leaves nothing to be made a second time.
func (l learner) outcome(f *fix.Fix, draft string) string {
	q := l.parse(draft)
	r := f.Rewrite(fix.NewStatement(q))
	if r == nil {
		return "left alone"
	}
	agree, known, err := l.agree(r.SQL, q.SQL)
	if err != nil || !known {
		l.Errorf("%s could not be tested: %v", r.SQL, err)
	}
	if again := f.Rewrite(fix.NewStatement(l.parse(r.SQL))); again != nil {
		l.Errorf("%s is rewritten again, as %s", r.SQL, again.SQL)
	}
	if agree {
		return "left alone, in effect"
	}
	return "as: " + r.SQL
}

func (l learner) parse(sql string) *syntax.Query {
	q, err := syntax.Parse(sql, l.db.Schema)
	if err != nil {
		l.Fatalf("%s: %v", sql, err)
	}
	return q
}

func (l learner) agree(a, b string) (agree, known bool, err error) {
	rules := fixture.Rules(l, snapshot.Options{Writes: true}).For(l.db.Schema, a)
	setting := search.Setting{DB: l.db, Now: fixture.Now, Rules: rules}
	finding, err := search.Find(l.Context(), setting, a, b, search.Options{Effort: 0.25, Depth: search.Quick})
	return finding.Found == nil, finding.Failure == nil, err
}

func TestEveryOneOfManyPlacesIsReached(t *testing.T) {
	l := learner{t, fixture.Open(t, read(t, "testdata/schema.sql"))}
	const arm, filter, arms = "SELECT email FROM students", " WHERE archived_at IS NULL", 200
	draft := strings.Repeat(arm+" UNION ALL ", arms-1) + arm
	r := l.learn(arm, arm+filter).Rewrite(fix.NewStatement(l.parse(draft)))
	if r == nil || strings.Count(r.SQL, filter) != arms {
		t.Errorf("got %.200v, want the filter in each of %d arms", r, arms)
	}
}
