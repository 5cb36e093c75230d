package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/memory/internal/words"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// maxRelated is how many lessons are read for a table that they share with a draft to which they do not apply.
const maxRelated = 64

// retrieval is a request for lessons on one database.
type retrieval struct {
	RetrieveRequest
	query index.Query
	db    database
	team  evaluate.TeamFile
	// found are the ids that tags, words and the draft's shape have found, best first.
	found []string
	// suspended are the ids of the database's lessons that do not act, if all of its lessons are asked for.
	suspended []string
	// acting is what can act on the database. A lesson with several contents is there several times.
	acting []evaluate.Lesson
	// results go with acting. They are nil unless the draft was tested.
	results []evaluate.Recalled
}

// retrieveOn serves a request that names a database or a task.
func (s *Store) retrieveOn(ctx context.Context, request RetrieveRequest, query index.Query, reply *RetrieveReply) (err error) {
	r := retrieval{RetrieveRequest: request, query: query}
	if r.db, err = s.databaseOf(ctx, request.DatabasePath, request.TaskID); err != nil {
		return err
	}
	db, release, err := s.open(ctx, r.db)
	if err != nil {
		return err
	}
	defer release()
	if r.acting, r.team, err = s.gatherAll(ctx, r.db, &reply.Notes); err != nil {
		return err
	}
	if err := s.find(ctx, &r); err != nil {
		return err
	}
	if r.SQL == "" && query.Words == "" && len(query.Tags) == 0 {
		if r.suspended, err = s.suspendedOn(ctx, r.db); err != nil {
			return err
		}
	}
	if err := s.test(ctx, &r, reply); err != nil {
		return err
	}
	ids, more := r.ranked(db.Schema)
	if more {
		reply.Next = "There are more such lessons than limit allows."
	}
	if reply.Lessons, err = s.lessonsOf(ctx, r.team, ids); err != nil {
		return err
	}
	for i := range reply.Lessons {
		r.report(&reply.Lessons[i])
	}
	return s.markStaleOn(ctx, r, reply.Lessons)
}

// find searches by tags, words and shape. What it finds on other databases is tried too, if it is a hazard.
func (s *Store) find(ctx context.Context, r *retrieval) error {
	stored, err := s.search(ctx, r.query)
	if err != nil {
		return err
	}
	for _, l := range r.team.Lessons {
		if !r.query.OnlyMistakes && len(r.found) < r.query.Limit && r.sharesTag(l.Tags) && r.sharesWord(l) {
			r.found = append(r.found, l.ID)
		}
	}
	if len(stored) > 0 {
		err = s.file.Read(ctx, func(tx *sql.Tx) error { return r.add(ctx, tx, stored) })
	}
	if err != nil || len(r.query.Tags) == 0 {
		return err
	}
	// Tags narrow what is tried as well.
	r.acting = slices.DeleteFunc(slices.Clone(r.acting), func(l evaluate.Lesson) bool { return !slices.Contains(r.found, l.ID) })
	return nil
}

func (r *retrieval) add(ctx context.Context, tx *sql.Tx, found []lesson) error {
	for _, l := range found {
		r.found = append(r.found, l.LessonID)
		if l.Suspended || slices.ContainsFunc(r.acting, func(a evaluate.Lesson) bool { return a.ID == l.LessonID }) {
			continue
		}
		contents, err := l.contents(ctx, tx)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(contents, func(c content) bool { return c.hazard != "" }); i >= 0 {
			r.acting = append(slices.Clip(r.acting), l.actingElsewhere(contents[i]))
		}
	}
	return nil
}

func (r *retrieval) sharesTag(tags []string) bool {
	return len(r.query.Tags) == 0 || len(distinctTags(slices.Concat(r.query.Tags, tags))) < len(r.query.Tags)+len(distinctTags(tags))
}

func (r *retrieval) sharesWord(l evaluate.TeamLesson) bool {
	if r.query.Words == "" {
		return true
	}
	own := words.All(strings.Join(append([]string{l.Title, l.Rule}, l.Tags...), "\n"))
	return slices.ContainsFunc(words.Telling(r.query.Words), func(word string) bool { return slices.Contains(own, word) })
}

// test tries the lessons on the draft, if there is one that compiles.
func (s *Store) test(ctx context.Context, r *retrieval, reply *RetrieveReply) error {
	if r.SQL == "" || len(r.acting) == 0 {
		return nil
	}
	request := evaluate.RecallRequest{SQL: r.SQL, Lessons: r.acting, Parameters: r.Parameters, Writes: *cmp.Or(r.Writes, new(true))}
	request.DatabasePath, request.TaskID = r.db.source()
	recalled, err := s.attempts.Recall(ctx, request)
	if codeOf(err) == verb.InvalidInput {
		// A draft is unfinished by nature, and its shape and tables still find lessons.
		refusal := verb.AsError(err)
		reply.Warn("draft_not_tested", "%s", strings.TrimSpace(refusal.Message+". "+refusal.Hint))
		return nil
	}
	r.results = recalled.Results
	reply.CorrectedSQL = recalled.CorrectedSQL
	reply.Warnings = append(reply.Warnings, recalled.Warnings...)
	return err
}

// ranked returns the ids to show: the lessons that apply, those that were searched for, and then those about the draft's tables.
// It reports whether the limit hides one that applies or, with no draft, any of the database's.
func (r *retrieval) ranked(s *schema.Schema) (ids []string, more bool) {
	var applying, repeating []string
	alternatives := map[string]bool{}
	for i, result := range r.results {
		switch {
		case result.Outcome != evaluate.Applies:
		case alternatives[result.AlternativeSQL]:
			repeating = append(repeating, r.acting[i].ID)
		default:
			alternatives[result.AlternativeSQL] = true
			applying = append(applying, r.acting[i].ID)
		}
	}
	for _, id := range slices.Concat(applying, repeating, r.found, r.related(s)) {
		if len(ids) < r.query.Limit && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	wanted := slices.Concat(applying, repeating)
	if r.SQL == "" {
		wanted = r.related(s)
	}
	return ids, slices.ContainsFunc(wanted, func(id string) bool { return !slices.Contains(ids, id) })
}

// related returns the lessons that share a table with the draft, or all of the database's if there is no draft.
// A fix that could not be tried comes first, since only its words can help. Last come those whose tables are gone,
// which may be the draft's under an earlier name.
func (r *retrieval) related(s *schema.Schema) []string {
	if r.query.Words != "" {
		return nil
	}
	isTable := func(name string) bool { return s.Table(name) != nil }
	names, _ := syntax.Words(r.SQL)
	tables := slices.DeleteFunc(names, func(name string) bool { return !isTable(name) })
	var untried, others, lost []string
	for i, l := range r.acting[:min(len(r.acting), maxRelated)] {
		switch {
		case r.SQL != "" && l.Wrong != "" && !l.InTeamFile() && !slices.ContainsFunc(l.Names(), isTable):
			lost = append(lost, l.ID)
		case r.SQL != "" && !namesAny(l, tables):
		case r.results != nil && r.results[i].Outcome != evaluate.DoesNotApply && l.Assumption == nil:
			untried = append(untried, l.ID)
		default:
			others = append(others, l.ID)
		}
	}
	return slices.Concat(untried, others, lost, r.suspended)
}

func namesAny(l evaluate.Lesson, tables []string) bool {
	return slices.ContainsFunc(l.Names(), func(name string) bool { return slices.Contains(tables, name) })
}

// lessonsOf returns the lessons with some ids, in that order, from the store or from the team's file.
func (s *Store) lessonsOf(ctx context.Context, team evaluate.TeamFile, ids []string) ([]Lesson, error) {
	shown := []Lesson{}
	for _, l := range team.Lessons {
		if slices.Contains(ids, l.ID) {
			entry := Lesson{
				LessonID: l.ID, Title: l.Title, Rule: l.Rule, Tags: distinctTags(l.Tags),
				Assumption: l.Assumption, BackedBy: ByChoice, Scope: scope,
			}
			entry.MarkFallible()
			shown = append(shown, entry)
		}
	}
	if len(shown) < len(ids) {
		var stored []lesson
		err := s.file.Read(ctx, func(tx *sql.Tx) (err error) {
			stored, err = lessonsWithIDs(ctx, tx, ids)
			return err
		})
		if err != nil {
			return nil, err
		}
		more, err := s.present(ctx, stored)
		if err != nil {
			return nil, err
		}
		shown = append(shown, more...)
	}
	slices.SortFunc(shown, func(a, b Lesson) int { return slices.Index(ids, a.LessonID) - slices.Index(ids, b.LessonID) })
	return shown, nil
}

// report adds what testing a lesson showed. It does not apply only if each of its fixes was tried and does not.
func (r *retrieval) report(l *Lesson) {
	if r.results == nil {
		return
	}
	tried := false
	for i, result := range r.results {
		switch {
		case r.acting[i].ID != l.LessonID:
		case result.Outcome == evaluate.Applies:
			l.Applies = new(true)
			l.Untested = ""
			l.Edit = result.Edit
			l.Question = result.Question
			l.AlternativeSQL = result.AlternativeSQL
			l.DiffersToday = result.DiffersToday
			l.ConflictsWith = evaluate.LessonIDs(r.acting, result.ConflictsWith)
			l.Witness = result.Witness
			return
		case result.Outcome == evaluate.DoesNotApply:
			tried = true
		default:
			l.Untested = result.Reason
		}
	}
	switch {
	case l.Untested != "":
	case tried:
		l.Applies = new(false)
	case l.Suspended:
		l.Untested = "it is suspended until it is activated again"
	default:
		l.Untested = "it belongs to another database"
	}
}
