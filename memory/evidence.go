package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Kinds of [Event].
const (
	eventProposed      = "proposed"
	eventEvidenceAdded = "evidence_added"
	eventActivated     = "activated"
	eventConfirmed     = "confirmed"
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

// attach stores evidence and notes it as an event of the given kind, unless the lesson already has it.
func (l lesson) attach(ctx context.Context, tx *sql.Tx, e Evidence, kind string) error {
	e.HoldoutAttemptID, e.HoldoutDiscriminates = "", nil
	added, err := changesEvidence(ctx, tx, `INSERT INTO evidence (lesson, failing_attempt_id, passing_attempt_id, body, task_id, confirmed)
		VALUES (?1, ?2, ?3, ?4, ?5, FALSE) ON CONFLICT DO NOTHING`, l, e)
	if err != nil || !added {
		return err
	}
	return l.note(ctx, tx, Event{Kind: kind, TaskID: e.TaskID})
}

// confirm records that attached evidence has passed the gate, which makes the lesson active.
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
	event := Event{Kind: eventConfirmed, TaskID: e.TaskID}
	err = l.change(ctx, tx, func() {
		// The mistake comes from the first evidence that passes the gate and names one.
		if l.Status == Proposed {
			l.Status, l.Mistake, event.Kind = Active, "", eventActivated
		}
		l.Mistake = cmp.Or(l.Mistake, e.Mistake)
		if !taskCounted {
			l.Confirmations++
		}
	})
	if err != nil || taskCounted {
		return err
	}
	return l.note(ctx, tx, event)
}

// warnIfCopied warns if the corrected SQL of all the lesson's evidence, or of all that has passed
// the gate, is the reference itself. That passes whatever the reference says.
func (l lesson) warnIfCopied(ctx context.Context, tx *sql.Tx, onlyConfirmed bool, notes *verb.Notes) error {
	const newest = 50
	type texts struct{ reference, passing string }
	evidence, err := state.Select(ctx, tx, func(t *texts) []any { return []any{&t.reference, &t.passing} },
		`SELECT body ->> 'reference_sql', body ->> 'passing_sql' FROM evidence WHERE lesson = ? AND confirmed >= ? ORDER BY sequence DESC LIMIT ?`,
		l.sequence, onlyConfirmed, newest)
	independent := func(t texts) bool {
		return syntax.Normal(syntax.Paired(t.reference, t.passing)) != syntax.Normal(syntax.Paired(t.reference, t.reference))
	}
	if err == nil && !slices.ContainsFunc(evidence, independent) {
		notes.Warn("pass_is_reference", "the lesson's only pass is the reference's own text, which cannot fail; "+
			"a fix of the failing SQL that passes would show that the rule mends it")
	}
	return err
}

// changesEvidence runs a statement over the key, body and task of e, and reports whether it changed a row.
func changesEvidence(ctx context.Context, tx *sql.Tx, statement string, l lesson, e Evidence) (bool, error) {
	body, err := verb.Marshal(e)
	if err != nil {
		return false, err
	}
	result, err := tx.ExecContext(ctx, statement, l.sequence, e.FailingAttemptID, e.PassingAttemptID, string(body), e.TaskID)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
