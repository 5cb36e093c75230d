package memory

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Kinds of [Event].
const (
	eventProposed      = "proposed"
	eventEvidenceAdded = "evidence_added"
	eventActivated     = "activated"
	eventConfirmed     = "confirmed"
	eventOpposed       = "opposed"
	eventFollowed      = "followed"
	eventRetired       = "retired"
)

// note appends an event to the lesson's history.
func (l lesson) note(ctx context.Context, tx *sql.Tx, event Event) error {
	event.At = time.Now().UTC().Truncate(time.Second)
	body, err := verb.Marshal(event)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO history (lesson, body) VALUES (?, ?)`, l.sequence, string(body))
	return err
}

// attach stores evidence that waits for the gate, and reports whether the lesson lacked it.
func (l lesson) attach(ctx context.Context, tx *sql.Tx, e Evidence) (bool, error) {
	e.HoldoutAttemptID, e.HoldoutDiscriminates = "", nil
	return changesEvidence(ctx, tx, `INSERT INTO evidence (lesson, failing_attempt_id, passing_attempt_id, body, task_id, confirmed)
		VALUES (?1, ?2, ?3, ?4, ?5, FALSE) ON CONFLICT DO NOTHING`, l, e)
}

// confirm records that attached evidence has passed the gate, which makes the lesson active, but no new fix act.
// The lesson must have been read in this transaction, and not be retired.
func (l *lesson) confirm(ctx context.Context, tx *sql.Tx, e Evidence) error {
	var taskCounted bool
	err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM evidence WHERE lesson = ? AND confirmed = TRUE AND task_id = ?)`,
		l.sequence, e.TaskID).Scan(&taskCounted)
	if err != nil {
		return err
	}
	changed, err := changesEvidence(ctx, tx, `UPDATE evidence SET confirmed = TRUE, body = ?4
		WHERE lesson = ?1 AND failing_attempt_id = ?2 AND passing_attempt_id = ?3 AND task_id = ?5 AND NOT confirmed`, *l, e)
	if err != nil || !changed {
		return err
	}
	// The mistake comes from the first evidence that passes the gate and names one.
	mistake := e.Mistake
	if l.Status == Active {
		mistake = cmp.Or(l.Mistake, e.Mistake)
	}
	if err := l.change(ctx, tx, func() { l.Mistake = mistake }); err != nil || taskCounted {
		return err
	}
	return l.countConfirmation(ctx, tx, e.TaskID)
}

// countConfirmation makes the lesson active, or adds to the standing of one that is.
func (l *lesson) countConfirmation(ctx context.Context, tx *sql.Tx, taskID string) error {
	event := Event{Kind: eventConfirmed, TaskID: taskID}
	if l.Status == Proposed {
		event.Kind = eventActivated
	}
	err := l.change(ctx, tx, func() {
		l.Status = Active
		l.Confirmations++
	})
	if err != nil {
		return err
	}
	return l.note(ctx, tx, event)
}

// backing says whether a statement other than the reference has passed.
func (e Evidence) backing() Backing {
	passing := syntax.Paired(e.ReferenceSQL, e.PassingSQL)
	reference := syntax.Paired(e.ReferenceSQL, e.ReferenceSQL)
	if syntax.Normal(passing) == syntax.Normal(reference) {
		return ByChoice
	}
	return ByAttempts
}

// warnIfCopied warns where attempts were offered as evidence, and show no more than a choice does.
func (e Evidence) warnIfCopied(backing Backing, notes *verb.Notes) {
	if backing == ByChoice && !e.Given {
		notes.Warn("pass_is_reference", "the lesson's only pass is the reference's own text, which cannot fail; "+
			"a fix of the failing SQL that passes would show that the rule mends it")
	}
}

// changesEvidence runs a statement over the key, body and task of e, and reports whether it changed a row.
func changesEvidence(ctx context.Context, tx *sql.Tx, statement string, l lesson, e Evidence) (bool, error) {
	body, err := verb.Marshal(e)
	if err != nil {
		return false, err
	}
	return changesRows(ctx, tx, statement, l.sequence, e.FailingAttemptID, e.PassingAttemptID, string(body), e.TaskID)
}
