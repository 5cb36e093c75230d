package snapshot

import (
	"cmp"
	"path/filepath"
	"sync"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/internal/lease"
	"github.com/counterfactual-agent/cf/snapshot/internal/source"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// The defaults of a [Config].
const (
	DefaultMaxDatabaseBytes = 4 << 30
	DefaultCopyTimeout      = 10 * time.Minute
)

// Open databases are kept for the next call, within these bounds.
const (
	maxOpenDatabases = 64
	maxIdle          = 10 * time.Minute
	maxBuiltBytes    = 256 << 20 // Those built from scripts are held in memory.
)

// Config says where a [Store] works and within which limits. A zero field means its default.
type Config struct {
	// StateRoot holds the tasks and their snapshots. The default is [state.DefaultRoot].
	StateRoot string
	// DataRoot confines every database path. By default any path is allowed.
	DataRoot string
	// Limits are the budgets of each query.
	Limits sandbox.Limits
	// MaxDatabaseBytes is the size of the largest database that is copied.
	MaxDatabaseBytes int64
	// CopyTimeout is how long copying and checking a database may take.
	CopyTimeout time.Duration
	// Migrations say how folders of migrations are read.
	Migrations MigrationOptions
}

// Store keeps tasks and their snapshots. It is safe for concurrent use,
// and any number of processes may share its state root.
type Store struct {
	config  Config
	records *state.File

	snapshots lease.Cache[*Database] // By digest.
	inspected lease.Cache[*Database] // By path.
	built     lease.Cache[*built]    // By path.
	turns     lease.Turns            // By any of these.

	sweptState, sweptTemp sync.Once
}

// New returns a store. It touches no file until a verb needs one.
func New(config Config) *Store {
	config.Limits.Time = cmp.Or(config.Limits.Time, sandbox.DefaultLimits().Time)
	config.MaxDatabaseBytes = cmp.Or(config.MaxDatabaseBytes, DefaultMaxDatabaseBytes)
	config.CopyTimeout = cmp.Or(config.CopyTimeout, DefaultCopyTimeout)
	return &Store{
		config:    config,
		records:   state.New(config.StateRoot, "snapshot", migrations),
		snapshots: lease.Cache[*Database]{MaxEntries: maxOpenDatabases, MaxIdle: maxIdle},
		inspected: lease.Cache[*Database]{MaxEntries: maxOpenDatabases, MaxIdle: maxIdle, MaxBytes: config.MaxDatabaseBytes},
		built:     lease.Cache[*built]{MaxEntries: maxOpenDatabases, MaxIdle: maxIdle, MaxBytes: maxBuiltBytes},
	}
}

// Close releases the store's files. A database that is still in use closes when it is released.
func (s *Store) Close() error {
	s.snapshots.Clear()
	s.inspected.Clear()
	s.built.Clear()
	return s.records.Close()
}

// folder returns the folder of the snapshots, which may not exist yet.
func (s *Store) folder() (string, error) {
	root := s.config.StateRoot
	if root == "" {
		var err error
		if root, err = state.DefaultRoot(); err != nil {
			return "", err
		}
	}
	return filepath.Abs(filepath.Join(root, "snapshots"))
}

const snapshotEnding = ".sqlite"

// path returns where the snapshot with a digest is kept.
func (s *Store) path(digest string) (string, error) {
	folder, err := s.folder()
	return filepath.Join(folder, digest+snapshotEnding), err
}

// locate finds a database in the data root. A state root inside that is off limits:
// it holds the holdout cases, and snapshots that were taken under other data roots.
func (s *Store) locate(name string) (source.File, error) {
	file, err := source.Locate(s.config.DataRoot, name)
	if err == nil && s.config.DataRoot != "" && s.inStateRoot(file.Path) {
		return source.File{}, verb.Errorf(source.PathNotAllowed, "database_path %q is in the state root", name)
	}
	return file, err
}

// inStateRoot reports whether a path is in a state root that does not itself hold the data root.
func (s *Store) inStateRoot(path string) bool {
	folder, err := s.folder()
	root := filepath.Dir(folder)
	return err == nil && source.Holds(root, path) && !source.Holds(root, cmp.Or(s.config.DataRoot, "."))
}

func (s *Store) copyLimits() source.Limits {
	return source.Limits{Bytes: s.config.MaxDatabaseBytes, Time: s.config.CopyTimeout}
}
