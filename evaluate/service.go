package evaluate

import (
	"context"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Snapshots is what this module needs of the snapshot module. [snapshot.Store] satisfies it.
type Snapshots interface {
	Task(ctx context.Context, id string) (snapshot.Task, error)
	Open(ctx context.Context, task snapshot.Task) (db *snapshot.Database, release func(), err error)
	Inspect(ctx context.Context, path string) (db *snapshot.Database, release func(), err error)
	Nearest(databasePath string, names ...string) (place snapshot.Place, found bool, err error)
	Build(ctx context.Context, from snapshot.Sources) (db *snapshot.Database, release func(), err error)
}

// Suites is what this module needs of the variants module. [variants.Store] satisfies it.
type Suites interface {
	Freeze(ctx context.Context, task snapshot.Task, partition variants.Partition) (variants.Suite, error)
}

// Service compares queries and keeps the attempts at tasks. It is safe for concurrent use,
// and any number of processes may share its state root.
type Service struct {
	snapshots Snapshots
	suites    Suites
	records   *state.File
	results   resultCache
	teamFiles teamCache
	roles     judge.Roles
}

// New returns a service under a state root, or under the default one if that is empty.
// It touches no file until a verb needs one.
func New(stateRoot string, snapshots Snapshots, suites Suites) *Service {
	return &Service{snapshots: snapshots, suites: suites, records: state.New(stateRoot, "evaluate", migrations)}
}

// Close releases the service's file.
func (s *Service) Close() error { return s.records.Close() }

func (s *Service) taskSetting(ctx context.Context, id string) (snapshot.Task, search.Setting, func(), error) {
	task, err := s.snapshots.Task(ctx, id)
	if err != nil {
		return task, search.Setting{}, nil, err
	}
	db, release, err := s.snapshots.Open(ctx, task)
	return task, search.Setting{DB: db, Rules: task.Rules, Now: task.Now, Memo: s.memo(task.Digest)}, release, err
}

// fileSetting opens a file. The caller settles the comparison, with [snapshot.Rules.For].
func (s *Service) fileSetting(ctx context.Context, path string, options snapshot.Options) (search.Setting, func(), error) {
	rules, err := options.Rules()
	if err != nil {
		return search.Setting{}, nil, err
	}
	db, release, err := s.snapshots.Inspect(ctx, path)
	if err != nil {
		return search.Setting{}, nil, err
	}
	rules.Unrun = db.Unrun()
	// With no task, the clock starts from noon, so that the runs of one day repeat exactly.
	setting := search.Setting{DB: db, Rules: rules, Roles: s.roles, Now: time.Now().UTC().Truncate(24 * time.Hour).Add(12 * time.Hour)}
	if err := db.CheckAssumptions(ctx, rules.Assumptions, setting.Environment()); err != nil {
		release()
		return search.Setting{}, nil, err
	}
	return setting, release, nil
}

// within returns a service for the statements of a project, whose paths are those of the workspace's databases.
func (s *Service) within(w *workspace.Workspace) *Service {
	return &Service{snapshots: openedSnapshots{s.snapshots, w}, suites: s.suites, records: s.records, roles: judge.Versions}
}

// openedSnapshots gives out what a workspace has opened, so that no schema is read twice.
type openedSnapshots struct {
	Snapshots
	workspace *workspace.Workspace
}

func (o openedSnapshots) Inspect(ctx context.Context, path string) (*snapshot.Database, func(), error) {
	if db := o.workspace.Opened(path); db != nil {
		return db, func() {}, nil
	}
	return o.Snapshots.Inspect(ctx, path)
}

// Nearest finds nothing, because a project's lessons are those above its queries.
func (openedSnapshots) Nearest(string, ...string) (snapshot.Place, bool, error) {
	return snapshot.Place{}, false, nil
}
