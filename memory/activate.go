package memory

import (
	"context"
	"database/sql"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Activate checks a lesson's evidence again and, if the latest holdout attempt of the corrected
// SQL passed, makes the lesson retrievable. On an active lesson it counts the evidence that has
// been added since. A refusal changes nothing.
func (s *Store) Activate(ctx context.Context, request LessonRequest) (ActivateReply, error) {
	var l lesson
	var candidates []Evidence
	err := s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		if l, err = unretired(ctx, tx, request.LessonID); err != nil {
			return err
		}
		// All that waits for the gate, and the last that passed it; newest first.
		candidates, err = state.SelectJSON[Evidence](ctx, tx, `SELECT body FROM evidence WHERE lesson = ?1 AND (NOT confirmed OR
			sequence = (SELECT max(sequence) FROM evidence WHERE lesson = ?1 AND confirmed = TRUE)) ORDER BY sequence DESC`, l.sequence)
		return err
	})
	if err != nil {
		return ActivateReply{}, err
	}
	reply := ActivateReply{LessonID: l.LessonID, Status: Active, Scope: scope}
	passed, err := s.sift(ctx, candidates, &reply.Notes)
	if err != nil {
		return ActivateReply{}, err
	}
	err = s.file.Write(ctx, func(tx *sql.Tx) (err error) {
		// Another process may have retired or confirmed the lesson meanwhile.
		if l, err = unretired(ctx, tx, l.LessonID); err != nil {
			return err
		}
		for _, e := range slices.Backward(passed) {
			if err := l.confirm(ctx, tx, e); err != nil {
				return err
			}
		}
		return l.warnIfCopied(ctx, tx, true, &reply.Notes)
	})
	if err != nil {
		return ActivateReply{}, err
	}
	newest := passed[0]
	reply.TaskID, reply.HoldoutAttemptID, reply.HoldoutDiscriminates = newest.TaskID, newest.HoldoutAttemptID, *newest.HoldoutDiscriminates
	reply.Confirmations = l.Confirmations
	if !reply.HoldoutDiscriminates {
		reply.Warn("holdout_does_not_discriminate", "the failing SQL does not fail the holdout, so the holdout says nothing about this lesson")
	}
	return reply, nil
}

func unretired(ctx context.Context, tx *sql.Tx, id string) (lesson, error) {
	l, err := lessonByID(ctx, tx, id)
	if err == nil && l.Status == Retired {
		err = verb.Errorf(retiredLesson, "lesson %s was retired, which is final", l.LessonID).
			WithHint("If a narrower rule still holds, propose that as a new lesson.")
	}
	return l, err
}

// sift returns the evidence that passes the whole gate now. If none does, it returns the
// refusal of the first.
func (s *Store) sift(ctx context.Context, candidates []Evidence, notes *verb.Notes) ([]Evidence, error) {
	var passed []Evidence
	var refusal error
	for i, e := range candidates {
		switch err := s.recheck(ctx, &e); codeOf(err) {
		case invalidEvidence, holdoutRequired:
			if i == 0 {
				refusal = err
				notes.Warn("evidence_not_counted", "the newest evidence does not pass the gate: %s", verb.AsError(err).Message)
			}
		default:
			if err != nil {
				return nil, err
			}
			passed = append(passed, e)
		}
	}
	if len(passed) == 0 {
		return nil, refusal
	}
	return passed, nil
}

// recheck takes stored evidence through both halves of the gate.
func (s *Store) recheck(ctx context.Context, e *Evidence) error {
	c, err := s.practiceGate(ctx, e.TaskID, e.FailingAttemptID, e.PassingAttemptID)
	if err == nil {
		err = s.holdoutGate(ctx, c, e)
	}
	switch code := codeOf(err); {
	case code == verb.NotFound && e.HoldoutAttemptID != "":
		return nil // It passed while its task was there, and the lesson's copy stands.
	case code == verb.NotFound:
		return verb.Errorf(invalidEvidence, "task %s was removed before its evidence passed the gate", e.TaskID).
			WithHint("Propose the lesson again with attempts of another task.")
	case code == sandbox.SnapshotChanged:
		return verb.Errorf(invalidEvidence, "the evidence of task %s cannot be checked: %v", e.TaskID, err).WithHint(verb.AsError(err).Hint)
	}
	return err
}
