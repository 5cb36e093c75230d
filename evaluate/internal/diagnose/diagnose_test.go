package diagnose_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/diagnose"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants/search"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func blog(t testing.TB) search.Setting {
	t.Helper()
	store := snapshot.New(snapshot.Config{StateRoot: t.TempDir()})
	db, release, err := store.Inspect(t.Context(), "testdata/blog.sql")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		release()
		must(0, store.Close())
	})
	return search.Setting{DB: db, Rules: must(snapshot.Options{Writes: true}.Rules()), Now: time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)}
}

func witness(t testing.TB, s search.Setting, reference, candidate string) *search.Found {
	t.Helper()
	report := must(search.Find(t.Context(), s, reference, candidate, search.Options{Depth: search.Quick}))
	if report.Found == nil {
		t.Fatalf("no difference between %s and %s (%v)", reference, candidate, report.Failure)
	}
	return report.Found
}

func explain(t testing.TB, s search.Setting, reference, candidate string) diagnose.Explanation {
	t.Helper()
	return must(diagnose.Explain(t.Context(), s, reference, candidate, witness(t, s, reference, candidate)))
}

func TestNamesHoldInBothDirections(t *testing.T) {
	s := blog(t)
	for _, block := range strings.Split(string(must(os.ReadFile("testdata/pairs.txt"))), "\n\n")[1:] {
		lines := strings.Split(strings.TrimSpace(block), "\n")
		names := strings.Fields(lines[2])
		t.Run(names[0], func(t *testing.T) {
			for i, want := range []string{names[0], names[len(names)-1]} {
				reference, candidate := lines[i], lines[1-i]
				e := explain(t, s, reference, candidate)
				if len(e.Mistakes) == 0 || e.Mistakes[0] != want || !strings.HasSuffix(e.Question, "?") {
					t.Errorf("%s: got %v and %q, want %s", candidate, e.Mistakes, e.Question, want)
				}
				if e.RewrittenSQL != "" && must(search.Find(t.Context(), s, reference, e.RewrittenSQL, search.Options{Effort: 0.3, Depth: search.Quick})).Found != nil {
					t.Errorf("%s still differs from %s", e.RewrittenSQL, reference)
				}
			}
		})
	}
}

func TestYesPicksTheSameStatementEitherWayRound(t *testing.T) {
	s := blog(t)
	for _, c := range []struct{ question, yes, no string }{
		{
			"Should a user with no post be listed?",
			"SELECT u.id, p.id FROM users u LEFT JOIN posts p ON p.user_id = u.id", "SELECT u.id, p.id FROM users u JOIN posts p ON p.user_id = u.id",
		},
		{
			"Should a user with no post be listed?",
			"SELECT u.id, coalesce(sum(p.score), 0) FROM users u LEFT JOIN posts p ON p.user_id = u.id GROUP BY u.id",
			"SELECT u.id, sum(p.score) FROM users u JOIN posts p ON p.user_id = u.id GROUP BY u.id",
		},
		{
			"Should a user with no post be listed?",
			"SELECT u.id, count(p.id) FROM users u LEFT JOIN posts p ON p.user_id = u.id GROUP BY u.id",
			"SELECT u.id, count(*) FROM users u JOIN posts p ON p.user_id = u.id GROUP BY u.id",
		},
		{"Should a comment with no author be counted?", "SELECT COUNT(*) FROM comments", "SELECT COUNT(author) FROM comments"},
		{"Should a post count when the score is exactly 5?", "SELECT id FROM posts WHERE score >= 5", "SELECT id FROM posts WHERE score > 5"},
		{"Should a post be included only if the score is more than 5?", "SELECT id FROM posts WHERE score > 5", "SELECT id FROM posts"},
		{"Should users with the same city be listed only once?", "SELECT DISTINCT city FROM users", "SELECT city FROM users"},
		{
			"Should two users with the same name count as one?",
			"SELECT name, COUNT(*) FROM users u JOIN posts p ON p.user_id = u.id GROUP BY name", "SELECT name, COUNT(*) FROM users u JOIN posts p ON p.user_id = u.id GROUP BY u.id",
		},
	} {
		if e := explain(t, s, c.yes, c.no); e.Question != c.question || !e.YesPicksReference {
			t.Errorf("got %+v, want %q to pick the reference", e, c.question)
		}
		if e := explain(t, s, c.no, c.yes); e.Question != c.question || e.YesPicksReference {
			t.Errorf("got %+v, want %q to pick the candidate", e, c.question)
		}
	}
}

// longPair is a chain of CTEs, each with several places for a rewrite, that differ in one constant.
func longPair(length int) (reference, candidate string) {
	sql := "WITH c0 AS (SELECT id, score FROM posts WHERE score <> 77)"
	for i := range length {
		sql += fmt.Sprintf(", c%d AS (SELECT DISTINCT id, score FROM c%d WHERE score >= 0 AND id > 0 AND score < 1000)", i+1, i)
	}
	sql += fmt.Sprintf(" SELECT id FROM c%d", length)
	return sql, strings.Replace(sql, "77", "78", 1)
}

func TestALongQueryDoesNotUseUpTheBudget(t *testing.T) {
	reference, candidate := longPair(20)
	if e := explain(t, blog(t), reference, candidate); !slices.Equal(e.Mistakes, []string{"wrong_literal"}) || e.RewrittenSQL != reference {
		t.Errorf("got %+v", e)
	}
}

func BenchmarkLongQuery(b *testing.B) {
	s := blog(b)
	reference, candidate := longPair(20)
	found := witness(b, s, reference, candidate)
	for b.Loop() {
		must(diagnose.Explain(b.Context(), s, reference, candidate, found))
	}
}

// Each pair would seem to agree after the same rewrite on both sides.
func TestWhatBothStatementsHaveIsNeverTheMistake(t *testing.T) {
	const busy = " FROM users u JOIN posts p ON p.user_id = u.id GROUP BY u.id HAVING COUNT(*) > 3"
	s := blog(t)
	for wrong, pair := range map[string][2]string{
		"join_fanout":    {"SELECT u.name" + busy, "SELECT (SELECT MAX(author) FROM comments)" + busy + " AND u.id > 0 AND u.city > 'a'"},
		"text_as_number": {"SELECT MIN(city), MAX(city) FROM users", "SELECT MAX(city), MAX(city) || '' FROM users"},
	} {
		if e := explain(t, s, pair[0], pair[1]); slices.Contains(e.Mistakes, wrong) {
			t.Errorf("%s: got %+v", pair[1], e)
		}
	}
}

func TestADetourNamesNoMistake(t *testing.T) {
	e := explain(t, blog(t), "SELECT count(nullif(city, '')) FROM users", "SELECT count(city) FROM users")
	if slices.Contains(e.Mistakes, "missing_distinct") {
		t.Errorf("got %v, want no mistake about DISTINCT, which neither query has", e.Mistakes)
	}
}
