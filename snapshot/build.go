package snapshot

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/internal/script"
	"github.com/counterfactual-agent/cf/snapshot/internal/source"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A whole script has the budgets of one query, but no less than these: a tight budget for queries
// must not make a schema unreadable.
const (
	minScriptTime   = 2 * time.Second
	minScriptSteps  = 10_000_000
	minScriptMemory = 32 << 20
)

// MigrationOptions say what a folder of migrations does not show by itself: its tool, and which of
// the files that cannot be run leave the schema alone. The nearest cf-eval.yaml above the folder adds to them.
type MigrationOptions = script.Options

// Migration is one file of a schema, as its tool runs it.
type Migration = script.Migration

// ProjectFiles lists the names of the files, in a folder of migrations or above, that bear on how it is read.
func ProjectFiles() []string { return script.ProjectFiles() }

// IsDownMigration reports whether the name of a .sql file says that it undoes a migration, or is for another engine.
func IsDownMigration(file string) bool { return script.IsDown(file) }

// Sources name a schema as a project's configuration does.
type Sources struct {
	// Root is the top of the project. Relative paths, and the names in messages, start there.
	Root string
	// Paths are scripts, folders of migrations and patterns, in the order in which they run.
	Paths []string
	// Embedded holds, for each path that is a program, the definitions among its strings: a script for each function or constant.
	Embedded map[string][]string
	MigrationOptions
}

// built is the database that a script or a folder of migrations leads to. It lives in memory.
type built struct {
	script.Built
	db    *Database
	store *Store
}

// Warnings says what was left out when the database was built from scripts or migrations.
func (d *Database) Warnings() []verb.Warning {
	if d.built == nil {
		return nil
	}
	return slices.Clone(d.built.Warnings)
}

// FromScripts reports whether scripts built the database, so that its rows are only those that they seed.
func (d *Database) FromScripts() bool { return d.built != nil }

// Unrun names the migrations that could not be run and may change the schema. While there is one, nothing is a pass.
func (d *Database) Unrun() []string {
	if d.built == nil {
		return nil
	}
	return slices.Clone(d.built.Unrun)
}

// Migrations lists the files that the database was built from, in order. A database file has none.
func (d *Database) Migrations() []Migration {
	if d.built == nil {
		return nil
	}
	return d.built.Migrations()
}

// Before returns the database as it is before the file at a place in [Database.Migrations]. It may have no table.
func (d *Database) Before(ctx context.Context, place int) (*Database, error) {
	s := d.built.store
	earlier, err := d.built.Before(ctx, place, s.scriptLimits())
	if err != nil {
		return nil, err
	}
	b, err := s.open(ctx, earlier, source.File{Name: "the migrations"})
	if err != nil {
		return nil, err
	}
	return b.db, nil
}

// Build is [Store.Inspect] for a schema that a project names. The error is not_found if it is not there.
func (s *Store) Build(ctx context.Context, from Sources) (db *Database, release func(), err error) {
	if len(from.Paths) == 0 {
		return nil, nil, verb.Errorf(verb.NotFound, "the configuration names no schema").WithHint("Give it with --database-path.")
	}
	first := from.Paths[0]
	if !filepath.IsAbs(first) {
		first = filepath.Join(from.Root, first)
	}
	isOneFile := len(from.Paths) == 1 && len(from.Embedded) == 0
	if info, err := os.Stat(first); err == nil && isOneFile && !(source.File{Path: first, Folder: info.IsDir()}).IsSchema() {
		return s.Inspect(ctx, first)
	}
	files, err := script.ReadPaths(from.Root, from.Paths, from.Embedded, s.locate, s.config.Migrations.Or(from.MigrationOptions))
	if err != nil {
		return nil, nil, err
	}
	b, err := s.run(ctx, files, source.File{Name: from.Paths[0], Path: first})
	if err != nil {
		return nil, nil, err
	}
	return b.db, func() {}, nil
}

// build runs a script or a folder of migrations.
func (s *Store) build(ctx context.Context, file source.File) (*built, error) {
	files, err := script.Read(file, s.locate, s.config.Migrations)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, files, file)
}

// run builds a schema, unless this store has just run the same text.
func (s *Store) run(ctx context.Context, files *script.Schema, file source.File) (*built, error) {
	version := files.Version()
	end, err := s.turns.Take(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	defer end()
	if b, release, ok := s.built.Get(file.Path, version); ok {
		release()
		return b, nil
	}
	content, err := files.Build(ctx, s.scriptLimits())
	if err != nil {
		return nil, err
	}
	b, err := s.open(ctx, content, file)
	if err == nil {
		s.built.Put(file.Path, version, b, int64(len(b.Content)), func() {})()
	}
	return b, err
}

func (s *Store) open(ctx context.Context, content script.Built, file source.File) (*built, error) {
	size, digest := int64(len(content.Content)), sha256.Sum256(content.Content)
	if size > s.config.MaxDatabaseBytes {
		return nil, file.TooLarge(size, s.config.MaxDatabaseBytes)
	}
	db, err := newDatabase(ctx, sandbox.NewImage(bytes.NewReader(content.Content), size), hex.EncodeToString(digest[:]), s.config.Limits)
	if failure := sandbox.AsFailure(err); failure != nil {
		return nil, verb.Errorf(script.Invalid, "the schema that database_path %q leads to cannot be read: %s", file.Name, failure.Message)
	} else if err != nil {
		return nil, err
	}
	db.built = &built{Built: content, db: db, store: s}
	return db.built, nil
}

func (s *Store) scriptLimits() sandbox.Limits {
	given, limits := s.config.Limits, sandbox.DefaultLimits()
	limits.Time = max(given.Time, minScriptTime)
	if given.Steps > 0 {
		limits.Steps = max(given.Steps, minScriptSteps)
	}
	if given.Memory > 0 {
		limits.Memory = max(given.Memory, minScriptMemory)
	}
	return limits
}
