package index

import (
	"database/sql"
	"slices"
	"testing"

	_ "modernc.org/sqlite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// indexOf returns a transaction on an index of some entries, which it numbers from 1.
func indexOf(t *testing.T, entries []Entry) *sql.Tx {
	db := must(sql.Open("sqlite", ":memory:"))
	t.Cleanup(func() { db.Close() })
	tx := must(db.BeginTx(t.Context(), nil))
	must(tx.Exec(Schema))
	for i := range entries {
		entries[i].Sequence = int64(i + 1)
		must(0, Add(t.Context(), tx, entries[i]))
	}
	return tx
}

func found(t *testing.T, tx *sql.Tx, q Query) (sequences []int64) {
	for _, hit := range must(Search(t.Context(), tx, q)) {
		sequences = append(sequences, hit.Sequence)
	}
	return sequences
}

func lessons() []Entry {
	return []Entry{
		{Active: true, Confirmations: 2, Title: "Count rows", Rule: "A column skips missing values.", Tags: []string{"nulls", "c++"}, Mistake: "count_nullable"},
		{Active: true, Confirmations: 1, Title: "Joins repeat", Rule: "Count before joining.", Tags: []string{"Anti-Joins"}, Mistake: "join_fanout"},
		{Active: true, Confirmations: 1, Title: "Subqueries", Rule: "Missing values empty the result.", Tags: []string{"null", "anti_join"}},
		{Confirmations: 9, Title: "Count rows", Rule: "A column skips missing values, always.", Tags: []string{"nulls"}, Mistake: "limit_ties"},
	}
}

func TestSearchRanksActiveLessons(t *testing.T) {
	tx := indexOf(t, lessons())
	for name, c := range map[string]struct {
		query Query
		want  []int64
	}{
		"most confirmed, then newest": {Query{}, []int64{1, 3, 2}},
		"spellings of a tag":          {Query{Tags: []string{"ANTI JOIN"}}, []int64{3, 2}},
		"more shared tags first":      {Query{Tags: []string{"null", "anti-join"}}, []int64{3, 1, 2}},
		"signs in a tag count":        {Query{Tags: []string{"c"}}, nil},
		"a rare word weighs more":     {Query{Words: "missing repeat"}, []int64{2, 1, 3}},
		"tags narrow words":           {Query{Words: "counting", Tags: []string{"anti-join"}}, []int64{2}},
		"a mistake adds lessons":      {Query{Words: "subqueries", Mistakes: []string{"join_fanout"}}, []int64{3, 2}},
		"only mistakes":               {Query{Mistakes: []string{"join_fanout", "limit_ties"}, OnlyMistakes: true}, []int64{2}},
		"words are never syntax":      {Query{Words: `"subqueries* NEAR( terms:`}, []int64{3}},
	} {
		c.query.Limit = 5
		if got := found(t, tx, c.query); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestARemovedLessonIsGoneAndCanReturnChanged(t *testing.T) {
	entries := lessons()
	tx := indexOf(t, entries)
	must(0, Remove(t.Context(), tx, entries[1]))
	if got := found(t, tx, Query{Limit: 5}); !slices.Equal(got, []int64{1, 3}) {
		t.Errorf("got %v", got)
	}
	entries[1].Confirmations = 2 * maxConfirmations
	must(0, Add(t.Context(), tx, entries[1]))
	if got := found(t, tx, Query{Limit: 5}); !slices.Equal(got, []int64{2, 1, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestSimilarFindsOthersOfAnyStatus(t *testing.T) {
	entries := lessons()
	tx := indexOf(t, entries)
	if got := must(Similar(t.Context(), tx, entries[0], 5)); len(got) == 0 || got[0] != 4 || slices.Contains(got, 1) || slices.Contains(got, 2) {
		t.Errorf("got %v", got)
	}
	distant := Entry{Title: "Totals repeat", Rule: "Aggregate detail lines before anything else happens."}
	without := must(Similar(t.Context(), tx, distant, 5))
	distant.Mistake = "join_fanout"
	if with := must(Similar(t.Context(), tx, distant, 5)); without != nil || !slices.Equal(with, []int64{2}) {
		t.Errorf("got %v, and with the same mistake %v", without, with)
	}
}

func TestAnOldLessonWithEveryWordIsFoundPastTheWindows(t *testing.T) {
	entries := []Entry{{Active: true, Rule: "alpha beta"}}
	for range maxWindow + 1 {
		entries = append(entries, Entry{Active: true, Rule: "alpha"}, Entry{Active: true, Rule: "beta"})
	}
	if got := found(t, indexOf(t, entries), Query{Words: "alpha beta", Limit: 1}); got[0] != 1 {
		t.Errorf("got %v first", got[0])
	}
}
