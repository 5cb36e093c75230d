package memory

import (
	"context"
	"database/sql"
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
	reply := ListReply{TaskID: request.TaskID}
	err = s.file.Read(ctx, func(tx *sql.Tx) error {
		found, err := selectLessons(ctx, tx, where+` ORDER BY sequence DESC LIMIT ?`, append(args, limit)...)
		if reply.Lessons = outlines(found); err != nil || len(found) < limit {
			return err
		}
		return tx.QueryRowContext(ctx, `SELECT count(*) - ? FROM lessons `+where, append([]any{limit}, args...)...).Scan(&reply.LessonsOmitted)
	})
	if err != nil {
		return ListReply{}, err
	}
	if len(reply.Lessons) == 0 && request.TaskID != "" {
		// A mistyped id should not look like a task with no lessons.
		if _, err := s.tasks.Task(ctx, request.TaskID); err != nil {
			return ListReply{}, err
		}
	}
	return reply, nil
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

// Show returns a lesson with its latest history and evidence, preferring evidence that passed the gate.
func (s *Store) Show(ctx context.Context, request LessonRequest) (ShowReply, error) {
	var reply ShowReply
	err := s.file.Read(ctx, func(tx *sql.Tx) error {
		l, err := lessonByID(ctx, tx, request.LessonID)
		if err == nil {
			reply.Record, err = l.record(ctx, tx, shownEvidence, shownHistory)
		}
		return err
	})
	if err != nil {
		return ShowReply{}, err
	}
	if reply.EvidenceOmitted+reply.HistoryOmitted > 0 {
		reply.Next = "cf-memory export has all the evidence and history."
	}
	return reply, nil
}

func (l lesson) record(ctx context.Context, tx *sql.Tx, evidence, history int) (r Record, err error) {
	r = Record{Outline: l.Outline, TaskID: l.taskID, Rule: l.rule, Tags: l.tags, Scope: scope}
	r.Evidence, err = state.SelectJSON[Evidence](ctx, tx, `SELECT body FROM evidence WHERE sequence IN
		(SELECT sequence FROM evidence WHERE lesson = ? ORDER BY confirmed DESC, sequence DESC LIMIT ?) ORDER BY sequence`, l.sequence, evidence)
	if err != nil {
		return r, err
	}
	r.History, err = state.SelectJSON[Event](ctx, tx, `SELECT body FROM
		(SELECT sequence, body FROM history WHERE lesson = ? ORDER BY sequence DESC LIMIT ?) ORDER BY sequence`, l.sequence, history)
	if err != nil {
		return r, err
	}
	err = tx.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM evidence WHERE lesson = ?1) - ?2, (SELECT count(*) FROM history WHERE lesson = ?1) - ?3`,
		l.sequence, len(r.Evidence), len(r.History)).Scan(&r.EvidenceOmitted, &r.HistoryOmitted)
	return r, err
}
