package variants

import (
	"context"
	"database/sql"
	"errors"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const (
	variantDropped  = "variant_dropped"
	maxDroppedNamed = 5
)

// suite returns the record of a task's suite. The first time that a task with based_on is
// touched, that task's variants are carried over; the snapshot module cannot do it at registration,
// because it knows nothing of variants.
func (s *Store) suite(ctx context.Context, task snapshot.Task) (record suite, err error) {
	err = s.records.Read(ctx, func(tx *sql.Tx) error {
		record, err = readSuite(tx, task.ID)
		return err
	})
	if err != nil || record.stored || task.BasedOn == "" {
		return record, err
	}
	carried, notes, err := s.carry(ctx, task)
	if err != nil {
		return record, err
	}
	err = s.records.Write(ctx, func(tx *sql.Tx) error {
		if record, err = readSuite(tx, task.ID); err != nil || record.stored {
			return err
		}
		record = suite{stored: true, warnings: notes.Warnings}
		if err := writeSuite(tx, task.ID, record); err != nil {
			return err
		}
		for _, v := range carried {
			if err := insertCase(tx, task.ID, v); err != nil {
				return err
			}
		}
		return nil
	})
	return record, err
}

// carry vets the earlier task's variants against this task's snapshot, assumptions and reference.
func (s *Store) carry(ctx context.Context, task snapshot.Task) (carried []vetted, notes verb.Notes, err error) {
	// The earlier task may itself be waiting for its first touch. If it was removed, or its
	// snapshot is lost, the variants that it had by then are still on record.
	var refusal *verb.Error
	if _, _, err := s.task(ctx, task.BasedOn); err != nil {
		if !errors.As(err, &refusal) || refusal.Code != verb.NotFound && refusal.Code != snapshot.Changed {
			return nil, notes, err
		}
	}
	var earlier []Case
	err = s.records.Read(ctx, func(tx *sql.Tx) error {
		earlier, err = readCases(tx, "task_id = ? AND generated = 0", task.BasedOn)
		return err
	})
	if err != nil || len(earlier) == 0 {
		return nil, notes, err
	}
	db, release, err := s.tasks.Open(ctx, task)
	if err != nil {
		return nil, notes, err
	}
	defer release()
	seen, dropped := map[string]bool{}, 0
	for i, c := range earlier {
		c.ID, c.CarriedFrom = state.NewID("variant"), append(c.CarriedFrom, task.BasedOn)
		v, err := vet(ctx, db, task, c)
		if err == nil && seen[v.fingerprint] {
			err = verb.Errorf(duplicateVariant, "it now leads to the same rows as another")
		}
		switch {
		case err == nil:
			carried, seen[v.fingerprint] = append(carried, v), true
		case !errors.As(err, &refusal) || refusal.Code == verb.StorageError:
			return nil, notes, err
		default:
			if dropped++; dropped <= maxDroppedNamed {
				notes.Warn(variantDropped, "%s variant %q of %s was not carried over: %s", c.Partition, c.Name, task.BasedOn, refusal.Message)
			}
		}
		verb.Progress(ctx, "carrying variants over", i+1, len(earlier))
	}
	if dropped > maxDroppedNamed {
		notes.Warn(variantDropped, "%d more variants of %s were not carried over", dropped-maxDroppedNamed, task.BasedOn)
	}
	return carried, notes, nil
}
