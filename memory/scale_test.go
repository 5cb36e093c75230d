package memory

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
)

// fill stores n active lessons one by one, as use would, without their evidence. Each has the word
// "query" and the tag "sql", and the word and tag "left" or "right", so that those never meet. Its
// 25 other words (w0, w1, ...) and 2 other tags (t0, ...) are common or rare as in real text.
func (s *site) fill(n int) {
	random := rand.New(rand.NewPCG(1, 2))
	word, tag := rand.NewZipf(random, 1.1, 2, 20000), rand.NewZipf(random, 1.1, 2, 500)
	ok(0, s.file.Write(s.ctx, func(tx *sql.Tx) error {
		for i := range n {
			text := make([]string, 25)
			for j := range text {
				text[j] = fmt.Sprint("w", word.Uint64())
			}
			side := []string{"left", "right"}[random.IntN(2)]
			l := lesson{
				Outline: Outline{LessonID: state.NewID("lesson"), Title: strings.Join(text[:5], " "), Status: Active, Confirmations: 1 + i%97/96},
				rule:    fmt.Sprint("query ", side, " ", strings.Join(text[5:], " "), " n", i),
				tags:    distinctTags([]string{"sql", side, fmt.Sprint("t", tag.Uint64()), fmt.Sprint("t", tag.Uint64())}),
			}
			if err := l.insert(s.ctx, tx); err != nil {
				return err
			}
		}
		return nil
	}))
}

func TestAnOldLessonIsFoundAmongManyNewer(t *testing.T) {
	s := newSite(t)
	base := s.proven(s.task(), wrong, right)
	s.learn(base.saying("Old", "A query with left and right, and a zebra.", "left", "right"))
	s.fill(2200)
	for _, request := range []RetrieveRequest{
		{Tags: []string{"left", "right"}}, {Query: "left right query"}, {Query: "w0 zebra"}, {Query: "right", Tags: []string{"left"}},
	} {
		request.Limit = new(1)
		s.finds(request, "Old")
	}
	if got := ok(s.Propose(s.ctx, base.saying("Old too", "A query with left and right, and zebras."))).Similar; len(got) != 1 || got[0].Title != "Old" {
		t.Errorf("similar is %+v", got)
	}
}

func BenchmarkAmong100000Lessons(b *testing.B) {
	s := newSite(b)
	s.fill(100_000)
	for _, c := range []struct {
		name    string
		request RetrieveRequest
	}{
		{"nothing", RetrieveRequest{}},
		{"rare tag", RetrieveRequest{Tags: []string{"t400"}}},
		{"tag of all", RetrieveRequest{Tags: []string{"sql"}, Limit: new(50)}},
		{"common tags", RetrieveRequest{Tags: []string{"sql", "t0", "t1", "t2"}}},
		{"tags that never meet", RetrieveRequest{Tags: []string{"left", "right"}}},
		{"rare word", RetrieveRequest{Query: "w9000"}},
		{"word of all", RetrieveRequest{Query: "query", Limit: new(50)}},
		{"common words", RetrieveRequest{Query: "query w0 w1 w2"}},
		{"words that never meet", RetrieveRequest{Query: "left right"}},
		{"ten words", RetrieveRequest{Query: "query left w0 w3 w10 w30 w100 w300 w1000 w3000"}},
		{"common words and tag", RetrieveRequest{Query: "w0 w1 w20", Tags: []string{"t3"}}},
	} {
		b.Run("retrieve "+c.name, func(b *testing.B) {
			for b.Loop() {
				if len(ok(s.Retrieve(s.ctx, c.request)).Lessons) == 0 {
					b.Fatal("nothing was found")
				}
			}
		})
	}
	base := s.proposal(s.task(), wrong, right)
	b.Run("propose", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			ok(s.Propose(s.ctx, base.saying(fmt.Sprint("w0 w1 w2 p", i), "query left w3 w4 w5 w10 w20 w30 w50 w100 w200 w300 w1000 w3000", "sql")))
		}
	})
}

// keep stores active lessons on shop.db without their evidence, since the gate would take minutes.
func (s *site) keep(lessons []evaluate.TeamLesson) {
	home := ok(s.databaseOf(s.ctx, "shop.db", "")).home()
	ok(0, s.file.Write(s.ctx, func(tx *sql.Tx) error {
		for _, kept := range lessons {
			l := lesson{Outline: Outline{LessonID: state.NewID("lesson"), Title: kept.Title, Status: Active, Confirmations: 1}, rule: kept.Rule}
			ok(0, l.insert(s.ctx, tx))
			ok(l.hold(s.ctx, tx, content{home: home, backedBy: ByChoice, failing: kept.Wrong, passing: kept.Right, assumption: kept.Assumption}))
		}
		_, err := tx.Exec(`UPDATE contents SET confirmed = TRUE`)
		return err
	}))
}

// manyLessons returns one lesson that applies to the benchmark's draft, and then others of each kind.
// Two thirds are about the draft's own table, and the rest about twenty others.
func manyLessons(n int) []evaluate.TeamLesson {
	lessons := []evaluate.TeamLesson{{Lesson: evaluate.Lesson{Title: "Paid", Wrong: allAmounts, Right: paidAmounts}}}
	for i := 1; i < n; i++ {
		l := evaluate.Lesson{Title: fmt.Sprint("Lesson ", i), Rule: "A rule of about the usual length, with the exception that it allows."}
		other := fmt.Sprint("log_", i/9%20)
		switch i % 9 {
		case 0:
			l.Wrong = fmt.Sprintf("SELECT id FROM orders WHERE customer = %d", 5000+i)
			l.Right = fmt.Sprintf("SELECT id FROM orders WHERE customer = %d", 9000+i)
		case 1:
			l.Wrong = fmt.Sprintf("SELECT amount * %d FROM orders", i+1)
			l.Right = fmt.Sprintf("SELECT round(amount * %d, 2) FROM orders", i+1)
		case 2:
			l.Assumption = &assume.Assumption{Kind: assume.Check, Table: "orders", SQL: fmt.Sprint("amount < ", 100000+i)}
		case 3:
			l.Wrong = "SELECT sum(size) FROM " + other
			l.Right = fmt.Sprintf("%s WHERE kind <> 'test %d'", l.Wrong, i)
		case 4:
			l.Wrong = fmt.Sprintf("SELECT id FROM %s WHERE kind = 'k%d'", other, i)
			l.Right = fmt.Sprintf("SELECT id FROM %s WHERE kind = 'kind %d'", other, i)
		case 5:
			l.Wrong = fmt.Sprintf("SELECT size / %d FROM %s", i, other)
			l.Right = fmt.Sprintf("SELECT size * 1.0 / %d FROM %s", i, other)
		case 6:
			l.Wrong = fmt.Sprint("SELECT count(customer) FROM orders WHERE id > ", i)
			l.Right = fmt.Sprint("SELECT count(*) FROM orders WHERE id > ", i)
		case 7:
			l.Wrong = fmt.Sprintf("SELECT o.id, size FROM orders o JOIN %s l ON l.id = o.id WHERE o.id > %d", other, i)
			l.Right = strings.Replace(l.Wrong, "JOIN", "LEFT JOIN", 1)
		case 8:
			l.Wrong = fmt.Sprint(allAmounts, " WHERE id > ", i)
			l.Right = fmt.Sprint(paidAmounts, " AND id > ", i)
		}
		lessons = append(lessons, evaluate.TeamLesson{Lesson: l})
	}
	return lessons
}

// BenchmarkDraft times what a server does for one draft, among few and many lessons of its database. Its first draft also loads them.
func BenchmarkDraft(b *testing.B) {
	const draft = "SELECT c.name, sum(o.amount) FROM customers c JOIN orders o ON o.customer = c.id GROUP BY c.id"
	for _, source := range []string{"stored", "file"} {
		for _, n := range []int{10, 1000} {
			s := newSite(b)
			for i := range 20 {
				s.database("shop.db", fmt.Sprintf("CREATE TABLE log_%d (id INTEGER PRIMARY KEY, kind TEXT, size INTEGER)", i))
			}
			if source == "stored" {
				s.keep(manyLessons(n))
			} else {
				s.writeTeamFile("lessons:\n" + string(ok(evaluate.FormatTeamLessons(manyLessons(n)))))
				ok(0, os.Chtimes(filepath.Join(s.data, "cf-eval.yaml"), time.Time{}, time.Now().Add(-time.Hour)))
			}
			measure := func(call string, first func() string) {
				b.Run(fmt.Sprintf("%s/%s/%d", call, source, n), func(b *testing.B) {
					if sql := first(); !strings.Contains(sql, "amount > 0") {
						b.Fatalf("the first lesson gives %q, want the filter on amount", sql)
					}
					for b.Loop() {
						first()
					}
				})
			}
			audit := func(s *site) string {
				lessons := ok(s.Gather(s.ctx, GatherRequest{DatabasePath: "shop.db"})).Lessons
				return ok(s.evaluator.Audit(s.ctx, evaluate.AuditRequest{DatabasePath: "shop.db", SQL: draft, Lessons: lessons})).Lessons[0].AlternativeSQL
			}
			measure("first audit", func() string { return audit(s.at(s.data)) })
			measure("audit", func() string { return audit(s) })
			measure("retrieve", func() string {
				return ok(s.Retrieve(s.ctx, RetrieveRequest{DatabasePath: "shop.db", SQL: draft})).Lessons[0].AlternativeSQL
			})
		}
	}
}
