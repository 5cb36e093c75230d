package memory

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A lesson stops acting once this many more references have gone against it than have followed it since. One or two may
// be honest exceptions, so they only lower its rank.
const maxObjections = 3

// isSuspended is the same as a condition on the lessons table.
var isSuspended = fmt.Sprintf("(objections >= %d)", maxObjections)

// suspendedOn returns the ids of a database's suspended lessons, which wait for someone to confirm or retire them.
func (s *Store) suspendedOn(ctx context.Context, db database) (ids []string, err error) {
	if s.file.Missing() {
		return nil, nil
	}
	type row struct {
		id   string
		home home
	}
	err = s.file.Read(ctx, func(tx *sql.Tx) error {
		rows, err := state.Select(ctx, tx, func(r *row) []any { return []any{&r.id, &r.home.name, &r.home.location} },
			`SELECT DISTINCT id, database_path, location FROM lessons JOIN contents ON lessons.sequence = lesson
			WHERE status = 'active' AND database_path NOT NULL AND `+isSuspended+` ORDER BY lesson DESC`)
		for _, r := range rows {
			if db.is(r.home) {
				ids = append(ids, r.id)
			}
		}
		return err
	})
	return ids, err
}

// weighReference counts the reference of a task against each lesson that would change it, and for each opposed one that it follows.
func (s *Store) weighReference(ctx context.Context, db database, notes *verb.Notes) error {
	lessons, err := s.gather(ctx, db)
	if err != nil || len(lessons) == 0 {
		return err
	}
	opposed, err := s.applyingToReference(ctx, db.task, lessons)
	if err != nil {
		return err
	}
	reversed, err := s.reverseOpposed(ctx, lessons, opposed)
	if err != nil {
		return err
	}
	followed, err := s.applyingToReference(ctx, db.task, reversed)
	if err != nil || len(opposed)+len(followed) == 0 {
		return err
	}
	return s.file.Write(ctx, func(tx *sql.Tx) error {
		if err := oppose(ctx, tx, opposed, db.task.ID, db.task.ReferenceSQL, notes); err != nil {
			return err
		}
		return support(ctx, tx, followed, db.task.ID, db.task.ReferenceSQL)
	})
}

// applyingToReference returns the ids of the lessons that would change a task's reference.
func (s *Store) applyingToReference(ctx context.Context, task snapshot.Task, lessons []evaluate.Lesson) ([]string, error) {
	if len(lessons) == 0 {
		return nil, nil
	}
	tried, err := s.attempts.Recall(ctx, evaluate.RecallRequest{TaskID: task.ID, SQL: task.ReferenceSQL, Lessons: lessons, Quick: true})
	var applying []int
	for i, result := range tried.Results {
		if result.Outcome == evaluate.Applies {
			applying = append(applying, i)
		}
	}
	return evaluate.LessonIDs(lessons, applying), err
}

// reverseOpposed returns the fixes that have an objection standing, but for some, each turned round.
// A statement follows a fix if the reverse would change it.
func (s *Store) reverseOpposed(ctx context.Context, lessons []evaluate.Lesson, except []string) ([]evaluate.Lesson, error) {
	var standing []string
	err := s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		standing, err = state.Select(ctx, tx, func(id *string) []any { return []any{id} },
			`SELECT id FROM lessons WHERE sequence IN (SELECT lesson FROM weighed) AND objections > 0`)
		return err
	})
	var reversed []evaluate.Lesson
	for _, l := range lessons {
		if l.Wrong != "" && slices.Contains(standing, l.ID) && !slices.Contains(except, l.ID) {
			reversed = append(reversed, evaluate.Lesson{ID: l.ID, Title: l.Title, Wrong: l.Right, Right: l.Wrong})
		}
	}
	return reversed, err
}

// support takes one objection from each of some lessons, so that rare exceptions do not add up against a rule that mostly holds.
func support(ctx context.Context, tx *sql.Tx, ids []string, taskID, reference string) error {
	lessons, err := weigh(ctx, tx, ids, reference)
	if err != nil {
		return err
	}
	for _, l := range lessons {
		if err := l.change(ctx, tx, func() { l.ReferencesAgainst = max(0, l.ReferencesAgainst-1) }); err != nil {
			return err
		}
		if err := l.note(ctx, tx, Event{Kind: eventFollowed, TaskID: taskID}); err != nil {
			return err
		}
	}
	return nil
}

// weigh notes that a reference speaks of some lessons, and returns the active ones for which that is news.
func weigh(ctx context.Context, tx *sql.Tx, ids []string, reference string) ([]lesson, error) {
	lessons, err := lessonsWithIDs(ctx, tx, ids)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(syntax.Normal(reference)))
	var weighed []lesson
	for _, l := range slices.DeleteFunc(lessons, func(l lesson) bool { return l.Status != Active }) {
		added, err := changesRows(ctx, tx, `INSERT INTO weighed VALUES (?, ?) ON CONFLICT DO NOTHING`, l.sequence, digest[:])
		if err != nil {
			return nil, err
		}
		if added {
			weighed = append(weighed, l)
		}
	}
	return weighed, nil
}

// oppose records that a reference goes against some stored lessons. The same reference counts once.
func oppose(ctx context.Context, tx *sql.Tx, ids []string, taskID, reference string, notes *verb.Notes) error {
	lessons, err := weigh(ctx, tx, ids, reference)
	if err != nil {
		return err
	}
	for _, l := range lessons {
		if err := l.object(ctx, tx, taskID, notes); err != nil {
			return err
		}
	}
	return nil
}

func (l *lesson) object(ctx context.Context, tx *sql.Tx, taskID string, notes *verb.Notes) error {
	if err := l.change(ctx, tx, func() { l.ReferencesAgainst++ }); err != nil {
		return err
	}
	if l.ReferencesAgainst >= maxObjections {
		notes.Warn("lesson_suspended", "%d references have now gone against %s (%q), so it is tried on no more drafts; "+
			"activate it again if it still holds, or retire it", l.ReferencesAgainst, l.LessonID, l.Title)
	} else {
		notes.Warn("lesson_opposed", "the trusted statement goes against %s (%q), which now ranks lower", l.LessonID, l.Title)
	}
	return l.note(ctx, tx, Event{Kind: eventOpposed, TaskID: taskID})
}

// reinstate forgets the references that went against a lesson, since its keeper stands by it.
func (l *lesson) reinstate(ctx context.Context, tx *sql.Tx) error {
	if l.ReferencesAgainst == 0 {
		return nil
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM weighed WHERE lesson = ?`, l.sequence); err != nil {
		return err
	}
	if err := l.change(ctx, tx, func() { l.Health = Health{} }); err != nil {
		return err
	}
	return l.note(ctx, tx, Event{Kind: eventConfirmed, Reason: "in spite of the references against it"})
}
