package memory

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/mistake"
)

// upgradeBatch contents are completed in one write, so that a process that is stopped loses little.
const upgradeBatch = 50

type pendingContent struct {
	content  content
	evidence Evidence
}

// upgrade gives the lessons of format 1 what a migration script cannot know: their database, which is in
// another module's file, and what backs them and whether their fix is a hazard, which take a parser.
func (s *Store) upgrade(ctx context.Context) error {
	if s.upgraded.Load() {
		return nil
	}
	var all []pendingContent
	err := s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		// The migration gave each content the sequence number of its evidence.
		all, err = state.Select(ctx, tx, func(p *pendingContent) []any { return []any{&p.content.sequence, state.JSON(&p.evidence)} },
			`SELECT sequence, body FROM contents JOIN evidence USING (sequence) WHERE database_path IS NULL`)
		return err
	})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(all, upgradeBatch) {
		if err := s.complete(ctx, batch); err != nil {
			return err
		}
	}
	s.upgraded.Store(true)
	return nil
}

// complete works out what some contents lack, and stores it.
func (s *Store) complete(ctx context.Context, batch []pendingContent) error {
	for i := range batch {
		c, e := &batch[i].content, batch[i].evidence
		task, err := s.tasks.Task(ctx, e.TaskID)
		if err != nil && codeOf(err) != verb.NotFound {
			return err
		}
		c.home.name = task.DatabasePath
		c.backedBy = e.backing()
		if c.hazard, err = s.hazardOf(ctx, e); err != nil {
			return err
		}
	}
	return s.file.Write(ctx, func(tx *sql.Tx) error {
		for _, p := range batch {
			_, err := tx.ExecContext(ctx, `UPDATE contents SET database_path = ?, backed_by = ?, hazard = ? WHERE sequence = ?`,
				p.content.home.name, p.content.backedBy, p.content.hazard, p.content.sequence)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// hazardOf derives the hazard of some evidence on its task's snapshot. If that is gone, the
// hazard is the reading of its verified mistake that the correction has fewer places for.
func (s *Store) hazardOf(ctx context.Context, e Evidence) (string, error) {
	if info, _ := mistake.Lookup(e.Mistake); !info.Hazard {
		return "", nil
	}
	derived, err := s.attempts.Derive(ctx,
		evaluate.DeriveRequest{TaskID: e.TaskID, Lesson: evaluate.Lesson{Wrong: e.FailingSQL, Right: e.PassingSQL}})
	if codeOf(err) == "" {
		return derived.Hazard, err
	}
	before, after := placesOf(e.Mistake, e.FailingSQL), placesOf(e.Mistake, e.PassingSQL)
	for _, direction := range slices.Sorted(maps.Keys(before)) {
		if after[direction] < before[direction] {
			return direction, nil
		}
	}
	return "", nil
}

// placesOf counts the readings of one mistake that a statement's text allows, by their direction.
func placesOf(name, sql string) map[string]int {
	places := map[string]int{}
	q, err := syntax.Parse(sql, nil)
	if err != nil {
		return places
	}
	for _, r := range mistake.Rewrites(q, nil) {
		if r.Mistake == name && r.Reading != nil {
			direction, _ := r.Direction()
			places[direction]++
		}
	}
	return places
}
