package memory

import (
	"context"
	"database/sql"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// content is a row of the contents table: a fix or an assumption, and the database where it was learned.
// A lesson that was proposed several times has several.
type content struct {
	sequence int64
	taskID   string
	home     home
	backedBy Backing
	// hazard is set if the fix holds on any database.
	hazard           string
	assumption       *assume.Assumption
	failing, passing string
}

const contentColumns = `contents.sequence, contents.task_id, coalesce(database_path, ''), location,
	backed_by, hazard, assumption, failing_sql, passing_sql`

func (c *content) fields() []any {
	return []any{
		&c.sequence, &c.taskID, &c.home.name, &c.home.location,
		&c.backedBy, &c.hazard, state.JSON(&c.assumption), &c.failing, &c.passing,
	}
}

// selectContents returns the contents that the SQL after "FROM contents" picks.
func selectContents(ctx context.Context, tx *sql.Tx, clauses string, args ...any) ([]content, error) {
	return state.Select(ctx, tx, (*content).fields, `SELECT `+contentColumns+` FROM contents `+clauses, args...)
}

// contents returns the distinct ones that have passed the gate or, until any has, those that wait for it. The newest is first.
func (l lesson) contents(ctx context.Context, tx *sql.Tx) ([]content, error) {
	return selectContents(ctx, tx, `WHERE sequence IN (
		SELECT max(sequence) FROM contents WHERE lesson = ?1 AND confirmed = (SELECT max(confirmed) FROM contents WHERE lesson = ?1)
		GROUP BY database_path, location, backed_by, assumption, failing_sql, passing_sql) ORDER BY sequence DESC`, l.sequence)
}

// hold stores a content that waits for the gate, and reports whether the lesson lacked it.
func (l lesson) hold(ctx context.Context, tx *sql.Tx, c content) (bool, error) {
	assumption, err := verb.Marshal(c.assumption)
	if err != nil {
		return false, err
	}
	return changesRows(ctx, tx, `INSERT INTO contents
		(lesson, task_id, location, assumption, failing_sql, passing_sql, database_path, backed_by, hazard, confirmed)
		SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, FALSE WHERE NOT EXISTS (SELECT 1 FROM contents
			WHERE lesson = ?1 AND task_id = ?2 AND (task_id <> '' OR location = ?3) AND assumption = ?4 AND failing_sql = ?5 AND passing_sql = ?6)`,
		l.sequence, c.taskID, c.home.location, string(assumption), c.failing, c.passing, c.home.name, c.backedBy, c.hazard)
}

// actsBy reports whether the lesson has been activated with the same content on the same database.
func (l lesson) actsBy(ctx context.Context, tx *sql.Tx, c content) (acts bool, err error) {
	assumption, err := verb.Marshal(c.assumption)
	if err != nil {
		return false, err
	}
	err = tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM contents
		WHERE lesson = ? AND confirmed AND location = ? AND assumption = ? AND failing_sql = ? AND passing_sql = ?)`,
		l.sequence, c.home.location, string(assumption), c.failing, c.passing).Scan(&acts)
	return acts, err
}

// backing returns the best that any of the lesson's contents has, or any of those that have passed the gate.
func (l lesson) backing(ctx context.Context, tx *sql.Tx, onlyConfirmed bool) (Backing, error) {
	var attempted bool
	err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM contents WHERE lesson = ? AND confirmed >= ? AND backed_by = ?)`,
		l.sequence, onlyConfirmed, ByAttempts).Scan(&attempted)
	if attempted {
		return ByAttempts, err
	}
	return ByChoice, err
}

// acting returns a content as package evaluate takes it on its own database.
func (l lesson) acting(c content) evaluate.Lesson {
	return evaluate.Lesson{
		ID: l.LessonID, Title: l.Title, Rule: l.rule, Wrong: c.failing, Right: c.passing, Hazard: c.hazard, Assumption: c.assumption,
	}
}

// actingElsewhere returns what is left of a content on any other database.
func (l lesson) actingElsewhere(c content) evaluate.Lesson {
	return evaluate.Lesson{ID: l.LessonID, Title: l.Title, Rule: l.rule, Hazard: c.hazard}
}

// backingOf returns the best that any of some contents has.
func backingOf(contents []content) Backing {
	if slices.ContainsFunc(contents, func(c content) bool { return c.backedBy == ByAttempts }) {
		return ByAttempts
	}
	return ByChoice
}

func changesRows(ctx context.Context, tx *sql.Tx, statement string, args ...any) (bool, error) {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
