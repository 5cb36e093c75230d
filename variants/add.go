package variants

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
)

const (
	maxName     = 500
	maxVariants = 10_000
)

// Add stores a variant after applying it to a private overlay, on which the schema, the task's
// assumptions and its reference must all hold up. It is refused once the suite is frozen.
func (s *Store) Add(ctx context.Context, request AddRequest) (AddReply, error) {
	c, err := request.variant()
	if err != nil {
		return AddReply{}, err
	}
	task, record, err := s.task(ctx, request.TaskID)
	if err != nil {
		return AddReply{}, err
	}
	db, release, err := s.tasks.Open(ctx, task)
	if err != nil {
		return AddReply{}, err
	}
	defer release()
	if record.frozen {
		return AddReply{}, errFrozen
	}
	v, err := vet(ctx, db, task, c)
	if err != nil {
		return AddReply{}, err
	}
	// The freeze is a write too, so a variant is either before it or refused.
	if err := s.records.Write(ctx, func(tx *sql.Tx) error { return addVariant(tx, task.ID, v) }); err != nil {
		return AddReply{}, err
	}
	return AddReply{
		TaskID: task.ID, VariantID: v.ID, Partition: v.Partition, BusinessConstraintsRequireReview: true,
		RowsChanged: v.rows, Notes: v.notes,
	}, nil
}

const duplicateVariant = "duplicate_variant"

var errFrozen = verb.Errorf("suite_frozen", "the task's cases were frozen by its first evaluation").
	WithHint("Register a new task with based_on set to this one: its variants are carried over, and more can be added.")

// variant checks everything that needs no database.
func (r AddRequest) variant() (c Case, err error) {
	c = Case{ID: state.NewID("variant"), Name: r.Name, Base: r.Base, Operations: r.Operations, Parameters: r.Parameters}
	if c.Partition, err = r.Partition.Check(); err != nil {
		return c, err
	}
	if c.Base == "" {
		c.Base = operation.Snapshot
	}
	const somethingToChange = `Give at least one insert, update or delete; for a database with no rows at all, set base to "empty".`
	switch isToday := len(c.Operations)+len(c.Parameters) == 0 && c.Base == operation.Snapshot; {
	case strings.TrimSpace(c.Name) == "":
		return c, verb.Errorf(verb.InvalidInput, "name is empty")
	case utf8.RuneCountInString(c.Name) > maxName:
		return c, verb.Errorf(verb.InvalidInput, "name is longer than the limit of %d characters", maxName)
	case c.Base != operation.Snapshot && c.Base != operation.Empty:
		return c, verb.Errorf(verb.InvalidInput, "base must be snapshot or empty").
			WithHint(verb.Suggest(string(c.Base), []string{"snapshot", "empty"}))
	case isToday && c.Operations == nil:
		return c, verb.Errorf(verb.InvalidInput, "operations is required, unless the variant gives parameters").WithHint(somethingToChange)
	case isToday:
		return c, verb.Errorf(operation.InvalidMutation, "operations is empty").WithHint(somethingToChange)
	case len(c.Operations) > operation.MaxOperations:
		return c, verb.Errorf(operation.InvalidMutation,
			"operations has %d entries, more than the limit of %d", len(c.Operations), operation.MaxOperations)
	}
	return c, nil
}

func addVariant(tx *sql.Tx, taskID string, v vetted) error {
	record, err := readSuite(tx, taskID)
	if err == nil && !record.stored {
		err = writeSuite(tx, taskID, record)
	}
	if err != nil {
		return err
	}
	if record.frozen {
		return errFrozen
	}
	var twin Outline
	err = tx.QueryRow("SELECT id, name, partition FROM cases WHERE task_id = ? AND generated = 0 AND partition IN (?, ?) AND fingerprint = ?",
		taskID, Practice, Holdout, v.fingerprint).Scan(&twin.VariantID, &twin.Name, &twin.Partition)
	if err == nil {
		same := "the operations lead to the same rows"
		if len(v.Parameters) > 0 {
			same = "the variant has the same rows and parameters"
		}
		return verb.Errorf(duplicateVariant, "%s as %s variant %q (%s)", same, twin.Partition, twin.Name, twin.VariantID).
			WithHint("A case that repeats another tests nothing new; change other rows or use other values.")
	}
	if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if record.counts.total() >= maxVariants {
		return verb.Errorf(verb.InvalidInput, "the task has reached the limit of %d variants", maxVariants)
	}
	return insertCase(tx, taskID, v)
}
