package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/memory/internal/words"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/mistake"
)

// Retrieve returns active lessons: those that apply to the draft first, then by match, standing and age.
// Tags narrow the search; words, a draft and a database each find lessons. With none of these it returns
// the best confirmed and newest.
func (s *Store) Retrieve(ctx context.Context, request RetrieveRequest) (RetrieveReply, error) {
	reply := RetrieveReply{TaskID: request.TaskID, Lessons: []Lesson{}}
	request.SQL = cleanSQL(request.SQL)
	query, err := request.query(&reply.Notes)
	if err != nil {
		return RetrieveReply{}, err
	}
	if request.DatabasePath != "" || request.TaskID != "" {
		err = s.retrieveOn(ctx, request, query, &reply)
		return reply, err
	}
	found, err := s.search(ctx, query)
	if err != nil {
		return RetrieveReply{}, err
	}
	if err := s.markStale(ctx, found, smallSize); err != nil {
		return RetrieveReply{}, err
	}
	if reply.Lessons, err = s.present(ctx, found); err != nil {
		return RetrieveReply{}, err
	}
	if request.SQL != "" {
		reply.Next = "Add database_path or task_id to try that database's lessons on the draft."
	}
	return reply, nil
}

func (r RetrieveRequest) query(notes *verb.Notes) (q index.Query, err error) {
	if q.Limit, err = verb.Limit(r.Limit, defaultRetrieved, maxRetrieved); err != nil {
		return q, err
	}
	if q.Tags, err = cleanTags(r.Tags); err != nil {
		return q, err
	}
	if q.Words, err = cleanText("query", r.Query, maxQuery); err != nil {
		return q, err
	}
	if len(r.SQL) > value.MaxSQLBytes {
		return q, verb.Errorf(verb.InvalidInput, "sql is longer than the limit of %d KiB", value.MaxSQLBytes>>10)
	}
	wordless := q.Words != "" && len(words.Telling(q.Words)) == 0
	if wordless {
		notes.Warn("no_words", "query holds no word to look for")
	}
	narrowed := r.SQL != "" || r.DatabasePath != "" || r.TaskID != ""
	q.OnlyMistakes = wordless || narrowed && q.Words == "" && len(q.Tags) == 0
	if r.SQL == "" {
		return q, nil
	}
	if _, err := syntax.Parse(r.SQL, nil); err != nil {
		notes.Warn("draft_not_understood", "no lesson can be found by the shape of sql: %.300s", err)
	}
	q.Mistakes = mistake.Hazards(r.SQL)
	return q, nil
}

// search returns the best stored lessons for some tags and words, and for the shape of a draft.
func (s *Store) search(ctx context.Context, query index.Query) (found []lesson, err error) {
	if s.file.Missing() {
		return nil, nil
	}
	if err := s.upgrade(ctx); err != nil {
		return nil, err
	}
	err = s.file.Read(ctx, func(tx *sql.Tx) error {
		hits, err := index.Search(ctx, tx, query)
		if err != nil {
			return err
		}
		found, err = lessonsAt(ctx, tx, best(hits, query))
		return err
	})
	return found, err
}

// best returns the sequence numbers of the best hits, which arrive in order of match, standing and age.
// Those with the draft's shape come first.
func best(hits []index.Hit, query index.Query) []int64 {
	type ranked struct {
		index.Hit
		shaped bool
		// turn puts the second lesson on one of the draft's mistakes after the first on every other,
		// so that one well-known mistake cannot crowd the rest out.
		turn int
	}
	all := make([]ranked, len(hits))
	earlier := map[string]int{}
	for i, hit := range hits {
		all[i] = ranked{Hit: hit, shaped: slices.Contains(query.Mistakes, hit.Mistake)}
		if all[i].shaped {
			all[i].turn = earlier[hit.Mistake]
			earlier[hit.Mistake]++
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(trueFirst(a.shaped, b.shaped), cmp.Compare(b.Match, a.Match), cmp.Compare(a.turn, b.turn))
	})
	sequences := make([]int64, min(query.Limit, len(all)))
	for i := range sequences {
		sequences[i] = all[i].Sequence
	}
	return sequences
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// present returns stored lessons as a caller sees them.
func (s *Store) present(ctx context.Context, lessons []lesson) ([]Lesson, error) {
	shown := make([]Lesson, len(lessons))
	if len(lessons) == 0 {
		return shown, nil
	}
	err := s.file.Read(ctx, func(tx *sql.Tx) error {
		for i, l := range lessons {
			contents, err := l.contents(ctx, tx)
			if err != nil {
				return err
			}
			shown[i] = l.shown(contents)
		}
		return nil
	})
	return shown, err
}

func (l lesson) shown(contents []content) Lesson {
	shown := Lesson{
		LessonID: l.LessonID, TaskID: l.taskID, Title: l.Title, Rule: l.rule, Tags: l.tags, Mistake: l.Mistake,
		BackedBy: backingOf(contents), Confirmations: l.Confirmations, Health: l.Health, Scope: scope,
	}
	shown.MarkFallible()
	for _, c := range contents {
		shown.Assumption = cmp.Or(shown.Assumption, c.assumption)
	}
	return shown
}
