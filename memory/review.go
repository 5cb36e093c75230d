package memory

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// How much of a long record Show returns.
const (
	shownEvidence = 3
	shownHistory  = 20
	everything    = -1
)

// List returns lessons in brief, newest first. It works for a task that has been removed.
func (s *Store) List(ctx context.Context, request ListRequest) (ListReply, error) {
	limit, err := verb.Limit(request.Limit, defaultListed, maxListed)
	if err != nil {
		return ListReply{}, err
	}
	where, args, err := selection(request.TaskID, request.Status)
	if err != nil {
		return ListReply{}, err
	}
	if err := s.upgrade(ctx); err != nil {
		return ListReply{}, err
	}
	reply := ListReply{TaskID: request.TaskID}
	var found []lesson
	err = s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		found, err = selectLessons(ctx, tx, where+` ORDER BY sequence DESC LIMIT ?`, append(args, limit)...)
		if err != nil || len(found) < limit {
			return err
		}
		return tx.QueryRowContext(ctx, `SELECT count(*) - ? FROM lessons `+where, append([]any{limit}, args...)...).Scan(&reply.LessonsOmitted)
	})
	if err != nil {
		return ListReply{}, err
	}
	if err := s.refuseUnknownTask(ctx, request.TaskID); err != nil {
		return ListReply{}, err
	}
	maxBytes := int64(anySize)
	if request.TaskID != "" {
		maxBytes = smallSize
	}
	if err := s.markStale(ctx, found, maxBytes); err != nil {
		return ListReply{}, err
	}
	reply.Lessons = outlines(found)
	return reply, nil
}

// refuseUnknownTask keeps a mistyped id from looking like a task with no lessons. A removed task is known by its evidence.
func (s *Store) refuseUnknownTask(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	var known bool
	err := s.file.Read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM evidence WHERE task_id = ?)`, strings.TrimSpace(id)).Scan(&known)
	})
	if err == nil && !known {
		_, err = s.tasks.Task(ctx, id)
	}
	return err
}

// selection returns a WHERE clause for the lessons of a task and a status; either may be empty.
func selection(taskID string, status Status) (where string, args []any, err error) {
	where = `WHERE TRUE`
	if taskID != "" {
		where += ` AND sequence IN (SELECT lesson FROM evidence WHERE task_id = ?)`
		args = append(args, strings.TrimSpace(taskID))
	}
	if status != "" {
		where += ` AND status = ?`
		args = append(args, status)
	}
	return where, args, oneOf("status", status, string(Proposed), string(Active), string(Retired))
}

// Show returns a lesson with its fixes and its latest history and evidence, preferring evidence that passed the gate.
func (s *Store) Show(ctx context.Context, request LessonRequest) (ShowReply, error) {
	if err := s.upgrade(ctx); err != nil {
		return ShowReply{}, err
	}
	var reply ShowReply
	var l lesson
	var contents []content
	err := s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		if l, err = lessonByID(ctx, tx, request.LessonID); err != nil {
			return err
		}
		if contents, err = l.contents(ctx, tx); err != nil {
			return err
		}
		reply.Record, err = l.record(ctx, tx, contents, shownEvidence, shownHistory)
		return err
	})
	if err != nil {
		return ShowReply{}, err
	}
	marked := []lesson{l}
	if err := s.markStale(ctx, marked, anySize); err != nil {
		return ShowReply{}, err
	}
	reply.Health = marked[0].Health
	for i, c := range contents[:min(len(contents), shownEvidence)] {
		derived, ok := s.deriveAtHome(ctx, l, c)
		if !ok {
			continue
		}
		reply.Holds[i].Fix = &derived.Fix
		reply.ConflictsWith = append(reply.ConflictsWith, derived.conflicts...)
	}
	slices.Sort(reply.ConflictsWith)
	reply.ConflictsWith = slices.Compact(reply.ConflictsWith)
	if reply.EvidenceOmitted+reply.HistoryOmitted > 0 {
		reply.Next = "cf-memory export has all the evidence and history."
	}
	return reply, ctx.Err()
}

// deriveAtHome derives a fix on its database as it is now, or else on its task's snapshot, if either can be opened.
func (s *Store) deriveAtHome(ctx context.Context, l lesson, c content) (derivation, bool) {
	if c.assumption != nil {
		return derivation{}, false
	}
	db, err := s.databaseOf(ctx, c.home.path(), "")
	if err != nil {
		db, err = s.databaseOf(ctx, "", c.taskID)
	}
	if err != nil {
		return derivation{}, false
	}
	derived, err := s.derive(ctx, db, l.acting(c), new(verb.Notes))
	return derived, err == nil
}

func (l lesson) record(ctx context.Context, tx *sql.Tx, contents []content, evidence, history int) (r Record, err error) {
	r = Record{Outline: l.Outline, TaskID: l.taskID, Rule: l.rule, Tags: l.tags, Scope: scope, BackedBy: backingOf(contents)}
	for _, c := range contents {
		r.Holds = append(r.Holds, Content{DatabasePath: c.home.name, FailingSQL: c.failing, PassingSQL: c.passing, Assumption: c.assumption})
	}
	r.Evidence, err = state.SelectJSON[Evidence](ctx, tx, `SELECT body FROM evidence WHERE sequence IN
		(SELECT sequence FROM evidence WHERE lesson = ? ORDER BY confirmed DESC, sequence DESC LIMIT ?) ORDER BY sequence`,
		l.sequence, evidence)
	if err != nil {
		return r, err
	}
	r.History, err = state.SelectJSON[Event](ctx, tx, `SELECT body FROM
		(SELECT sequence, body FROM history WHERE lesson = ? ORDER BY sequence DESC LIMIT ?) ORDER BY sequence`, l.sequence, history)
	if err != nil {
		return r, err
	}
	err = tx.QueryRowContext(ctx,
		`SELECT (SELECT count(*) FROM evidence WHERE lesson = ?1) - ?2, (SELECT count(*) FROM history WHERE lesson = ?1) - ?3`,
		l.sequence, len(r.Evidence), len(r.History)).Scan(&r.EvidenceOmitted, &r.HistoryOmitted)
	return r, err
}
