package memory

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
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
