package variants

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
)

// Tasks is what this module needs of the one before it. [snapshot.Store] satisfies it.
type Tasks interface {
	Task(ctx context.Context, id string) (snapshot.Task, error)
	Open(ctx context.Context, task snapshot.Task) (db *snapshot.Database, release func(), err error)
}

// Store keeps the cases of tasks. It is safe for concurrent use,
// and any number of processes may share its state root.
type Store struct {
	tasks   Tasks
	records *state.File
}

// New returns a store under a state root, or under the default one if that is empty.
// It touches no file until a verb needs one.
func New(stateRoot string, tasks Tasks) *Store {
	return &Store{tasks: tasks, records: state.New(stateRoot, "variants", migrations)}
}

// Close releases the store's file.
func (s *Store) Close() error { return s.records.Close() }

// task returns a task once its suite holds whatever it carries over from another.
func (s *Store) task(ctx context.Context, id string) (snapshot.Task, suite, error) {
	task, err := s.tasks.Task(ctx, id)
	if err != nil {
		return task, suite{}, err
	}
	record, err := s.suite(ctx, task)
	return task, record, err
}
