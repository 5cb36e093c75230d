package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Database is the schema of some statements in one version, or why it cannot be had.
type Database struct {
	*snapshot.Database
	// Path stands for it as the database_path of a request.
	Path string
	Err  error
}

type schemaKey struct{ root, entries string }

// Open builds a schema once. One that the tree lacks, such as a file that git ignores, is taken from disk.
func (w *Workspace) Open(ctx context.Context, tree project.Tree, entries []string) *Database {
	key := schemaKey{tree.Root, joined(entries)}
	if slices.ContainsFunc(entries, filepath.IsAbs) {
		key.root = ""
	}
	if known := w.schemas[key]; known != nil {
		return known
	}
	d := w.build(ctx, tree, entries)
	if d.Err != nil && verb.AsError(d.Err).Code == verb.NotFound && tree.Root != w.Disk.Root && key.root != "" {
		d = w.Open(ctx, w.Disk, entries)
	}
	w.schemas[key] = d
	return d
}

func joined(entries []string) string { return strings.Join(entries, "\x00") }

func (w *Workspace) build(ctx context.Context, tree project.Tree, entries []string) *Database {
	if err := tree.FetchSchema(ctx, entries); err != nil {
		return &Database{Err: err}
	}
	embedded, err := tree.Definitions(ctx, entries)
	if err != nil {
		return &Database{Err: w.Tidy(err)}
	}
	sources := snapshot.Sources{Root: tree.Root, Paths: entries, Embedded: embedded, MigrationOptions: w.options[joined(entries)]}
	db, release, err := w.store.Build(ctx, sources)
	if err != nil {
		cause := w.Tidy(err)
		if cause.Code == verb.NotFound && cause.Hint == "" && tree.Sources != nil {
			cause.Hint = "If a program holds the definitions, name its files, as in 'db/*.py'."
		}
		return &Database{Err: cause}
	}
	w.releases = append(w.releases, release)
	return w.Adopt(db, tree.Path(strings.Join(entries, ", ")))
}

// Adopt lets requests name a database by a path, which need not exist.
func (w *Workspace) Adopt(db *snapshot.Database, path string) *Database {
	w.opened.Store(path, db)
	return &Database{Database: db, Path: path}
}

// Opened returns the database that a [Database.Path] stands for, or nil.
func (w *Workspace) Opened(path string) *snapshot.Database {
	found, _ := w.opened.Load(path)
	db, _ := found.(*snapshot.Database)
	return db
}

// SameSchema reports whether two databases have the same definitions.
func (d *Database) SameSchema(other *Database) bool {
	return d == other || d.Err == nil && other.Err == nil && slices.Equal(d.Schema.Definitions, other.Schema.Definitions)
}
