package memory

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/memory/internal/words"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// lesson is a row of the lessons table.
type lesson struct {
	Outline
	sequence int64
	taskID   string
	rule     string
	tags     []string
}

// fingerprint is the same for lessons that differ only in case and spacing, so that a
// retired lesson cannot return in capitals.
func (l lesson) fingerprint() []byte {
	sum := sha256.Sum256([]byte(words.Fold(l.Title) + "\n" + words.Fold(l.rule)))
	return sum[:]
}

func (l lesson) entry() index.Entry {
	return index.Entry{
		Sequence: l.sequence, Active: l.Status == Active, Confirmations: max(0, l.Confirmations-l.ReferencesAgainst),
		Title: l.Title, Rule: l.rule, Tags: l.tags, Mistake: l.Mistake,
	}
}

// selectLessons returns the lessons that the SQL after "FROM lessons" picks.
func selectLessons(ctx context.Context, tx *sql.Tx, clauses string, args ...any) ([]lesson, error) {
	fields := func(l *lesson) []any {
		return []any{
			&l.sequence, &l.LessonID, &l.taskID, &l.Title, &l.rule, state.JSON(&l.tags), &l.Mistake,
			&l.Status, &l.Confirmations, &l.ReferencesAgainst, &l.Suspended,
		}
	}
	return state.Select(ctx, tx, fields, `SELECT sequence, lessons.id, task_id, title, rule, tags, mistake,
		status, confirmations, objections, `+isSuspended+` FROM lessons `+clauses, args...)
}

// lessonsAt returns the lessons with the given sequence numbers, in that order.
func lessonsAt(ctx context.Context, tx *sql.Tx, sequences []int64) ([]lesson, error) {
	list, err := verb.Marshal(sequences)
	if err != nil {
		return nil, err
	}
	return selectLessons(ctx, tx, `JOIN json_each(?) AS wanted ON sequence = wanted.value ORDER BY wanted.key`, string(list))
}

func lessonByID(ctx context.Context, tx *sql.Tx, id string) (lesson, error) {
	if id = strings.TrimSpace(id); id == "" {
		return lesson{}, verb.Errorf(verb.InvalidInput, "lesson_id is required")
	}
	found, err := selectLessons(ctx, tx, `WHERE id = ?`, id)
	if err != nil {
		return lesson{}, err
	}
	if len(found) == 0 && (evaluate.Lesson{ID: id}).InTeamFile() {
		return lesson{}, verb.Errorf(verb.NotFound, "lesson_id %.200q names a line of a file, not a stored lesson", id).
			WithHint("Edit or remove the entry there.")
	}
	if len(found) == 0 {
		return lesson{}, verb.Errorf(verb.NotFound, "lesson_id %.64q names no lesson", id).
			WithHint("get_task lists the lessons of a task, and cf-memory list all of them.")
	}
	return found[0], nil
}

// insert stores a new lesson and gives it its sequence number.
func (l *lesson) insert(ctx context.Context, tx *sql.Tx) error {
	tags, err := verb.Marshal(l.tags)
	if err != nil {
		return err
	}
	err = tx.QueryRowContext(ctx, `INSERT INTO lessons (id, fingerprint, task_id, title, rule, tags, mistake, status, confirmations)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING sequence`,
		l.LessonID, l.fingerprint(), l.taskID, l.Title, l.rule, string(tags), l.Mistake, l.Status, l.Confirmations).Scan(&l.sequence)
	if err != nil {
		return err
	}
	return index.Add(ctx, tx, l.entry())
}

// change edits a lesson that was read in this transaction, and keeps the index in step.
func (l *lesson) change(ctx context.Context, tx *sql.Tx, edit func()) error {
	if err := index.Remove(ctx, tx, l.entry()); err != nil {
		return err
	}
	edit()
	tags, err := verb.Marshal(l.tags)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE lessons SET tags = ?, mistake = ?, status = ?, confirmations = ?, objections = ? WHERE sequence = ?`,
		string(tags), l.Mistake, l.Status, l.Confirmations, l.ReferencesAgainst, l.sequence)
	if err != nil {
		return err
	}
	return index.Add(ctx, tx, l.entry())
}

func outlines(lessons []lesson) []Outline {
	brief := make([]Outline, len(lessons))
	for i, l := range lessons {
		brief[i] = l.Outline
	}
	return brief
}

// lessonsWithIDs returns those of the lessons that are stored, in no order.
func lessonsWithIDs(ctx context.Context, tx *sql.Tx, ids []string) ([]lesson, error) {
	list, err := verb.Marshal(ids)
	if err != nil {
		return nil, err
	}
	return selectLessons(ctx, tx, `WHERE id IN (SELECT value FROM json_each(?))`, string(list))
}
