package memory

import (
	"context"
	"database/sql"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Activate checks a lesson's evidence again and makes the lesson act: a fix if the latest holdout attempt of its
// corrected SQL passed, and an assumption if today's rows still keep it. On an active lesson it counts the evidence that
// has been added since, and forgets the references that went against it. A refusal changes nothing.
func (s *Store) Activate(ctx context.Context, request LessonRequest) (ActivateReply, error) {
	if err := s.upgrade(ctx); err != nil {
		return ActivateReply{}, err
	}
	var l lesson
	var waiting candidates
	err := s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		if l, err = unretired(ctx, tx, request.LessonID); err != nil {
			return err
		}
		waiting, err = l.candidates(ctx, tx)
		return err
	})
	if err != nil {
		return ActivateReply{}, err
	}
	reply := ActivateReply{LessonID: l.LessonID, Status: Active, Scope: scope}
	passed, err := s.sift(ctx, waiting, &reply.Notes)
	if err != nil {
		return ActivateReply{}, err
	}
	var conflicts []string
	if len(passed.evidence) > 0 {
		if conflicts, err = s.conflictsOf(ctx, l, passed.evidence[0], &reply.Notes); err != nil {
			return ActivateReply{}, err
		}
	}
	err = s.file.Write(ctx, func(tx *sql.Tx) (err error) {
		// Another process may have retired or confirmed the lesson meanwhile.
		if l, err = unretired(ctx, tx, l.LessonID); err != nil {
			return err
		}
		if err := l.accept(ctx, tx, passed, conflicts, &reply.Notes); err != nil {
			return err
		}
		reply.BackedBy, err = l.backing(ctx, tx, true)
		return err
	})
	if err != nil {
		return ActivateReply{}, err
	}
	reply.Confirmations = l.Confirmations
	if len(passed.evidence) > 0 {
		reply.cite(passed.evidence[0])
	}
	return reply, nil
}

// candidates are what an activation takes through the gate, newest first.
type candidates struct {
	evidence    []Evidence
	assumptions []content
}

// candidates returns the lesson's assumptions, all the evidence that waits for the gate, and the last that passed it.
func (l lesson) candidates(ctx context.Context, tx *sql.Tx) (c candidates, err error) {
	c.evidence, err = state.SelectJSON[Evidence](ctx, tx, `SELECT body FROM evidence WHERE lesson = ?1 AND (NOT confirmed OR
		sequence = (SELECT max(sequence) FROM evidence WHERE lesson = ?1 AND confirmed = TRUE)) ORDER BY sequence DESC`, l.sequence)
	if err != nil {
		return c, err
	}
	c.assumptions, err = selectContents(ctx, tx, `WHERE lesson = ? AND task_id = '' ORDER BY sequence DESC`, l.sequence)
	return c, err
}

// accept makes what has passed the gate act, and counts the newest fix against the lessons that it conflicts with.
func (l *lesson) accept(ctx context.Context, tx *sql.Tx, passed candidates, conflicts []string, notes *verb.Notes) error {
	for _, e := range slices.Backward(passed.evidence) {
		if err := l.confirm(ctx, tx, e); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx,
		`UPDATE contents SET confirmed = TRUE WHERE lesson = ?1 AND NOT confirmed AND (task_id, failing_sql, passing_sql) IN
		(SELECT task_id, body ->> 'failing_sql', body ->> 'passing_sql' FROM evidence WHERE lesson = ?1 AND confirmed = TRUE)`, l.sequence)
	if err != nil {
		return err
	}
	for _, c := range passed.assumptions {
		if err := l.confirmAssumption(ctx, tx, c); err != nil {
			return err
		}
	}
	if len(conflicts) > 0 {
		if err := oppose(ctx, tx, conflicts, passed.evidence[0].TaskID, passed.evidence[0].ReferenceSQL, notes); err != nil {
			return err
		}
	}
	return l.reinstate(ctx, tx)
}

// conflictsOf returns the ids of the other lessons that some evidence goes against. They may have been activated since its proposal.
func (s *Store) conflictsOf(ctx context.Context, l lesson, e Evidence, notes *verb.Notes) ([]string, error) {
	db, err := s.databaseOf(ctx, "", e.TaskID)
	if codeOf(err) == verb.NotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	derived, err := s.derive(ctx, db, l.acting(content{failing: e.FailingSQL, passing: e.PassingSQL}), notes)
	return slices.DeleteFunc(derived.conflicts, func(id string) bool { return id == l.LessonID }), err
}

// cite names the newest evidence that passed the gate.
func (r *ActivateReply) cite(e Evidence) {
	r.TaskID = e.TaskID
	r.HoldoutAttemptID = e.HoldoutAttemptID
	r.HoldoutDiscriminates = *e.HoldoutDiscriminates
	e.warnIfCopied(r.BackedBy, &r.Notes)
	if !r.HoldoutDiscriminates {
		r.Warn("holdout_does_not_discriminate", "the failing SQL does not fail the holdout, so the holdout says nothing about this lesson")
	}
}

func unretired(ctx context.Context, tx *sql.Tx, id string) (lesson, error) {
	l, err := lessonByID(ctx, tx, id)
	if err == nil && l.Status == Retired {
		err = verb.Errorf(retiredLesson, "lesson %s was retired, which is final", l.LessonID).
			WithHint("If a narrower rule still holds, propose that as a new lesson.")
	}
	return l, err
}

// sift returns the candidates that pass the whole gate now. If none does, it returns the refusal of the first.
func (s *Store) sift(ctx context.Context, waiting candidates, notes *verb.Notes) (passed candidates, err error) {
	var refusal error
	for i, e := range waiting.evidence {
		err := s.recheck(ctx, &e)
		switch code := codeOf(err); {
		case err == nil:
			passed.evidence = append(passed.evidence, e)
		case code != invalidEvidence && code != holdoutRequired:
			return passed, err
		case i == 0:
			refusal = err
		}
	}
	for _, c := range waiting.assumptions {
		err := s.assumptionGate(ctx, c.home.path(), *c.assumption)
		switch {
		case err == nil:
			passed.assumptions = append(passed.assumptions, c)
		case codeOf(err) == "":
			return passed, err
		case refusal == nil:
			refusal = err
		}
	}
	if len(passed.evidence)+len(passed.assumptions) == 0 {
		return passed, refusal
	}
	if refusal != nil {
		notes.Warn("evidence_not_counted", "the newest evidence does not pass the gate: %s", verb.AsError(refusal).Message)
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
