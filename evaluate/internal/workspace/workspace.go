// Package workspace opens the two versions of a project: their files, their statements, and the
// schema and the rules that each statement is run with.
package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/counterfactual-agent/cf/evaluate/internal/git"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Builder opens the schema that a project names.
type Builder interface {
	Build(ctx context.Context, from snapshot.Sources) (db *snapshot.Database, release func(), err error)
}

// Workspace holds the versions of a project, and the private copies that reading them takes.
type Workspace struct {
	// Disk is the version that the user edits. It is also the new one, unless that is a revision.
	Before, After, Disk project.Tree

	// repository is nil if folders are compared. Base and head are its revisions; head is empty for the files on disk.
	repository *git.Repository
	base, head string

	store   Builder
	scratch string
	// here is the absolute path of the caller's folder, and folder its place in the trees. Typed paths start at start.
	here, folder, start string
	selection           project.Selection
	// wasQueries are the files whose statements the old version has.
	wasQueries map[string]bool
	rulesPath  string
	migrations []string
	rules      map[string]*project.ConfigFile
	schemas    map[schemaKey]*Database
	// options are by the entries of a schema, and opened by [Database.Path].
	options  map[string]snapshot.MigrationOptions
	opened   sync.Map
	releases []func()
}

// New returns a workspace for a caller in a folder, or in the working directory if that is empty. It must be closed.
func New(store Builder, folder string) (*Workspace, error) {
	here, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "cf-eval-")
	if err != nil {
		return nil, err
	}
	return &Workspace{
		store: store, scratch: scratch, here: here, folder: ".",
		rules: map[string]*project.ConfigFile{}, schemas: map[schemaKey]*Database{}, options: map[string]snapshot.MigrationOptions{},
	}, nil
}

// Close removes the private copies.
func (w *Workspace) Close() error {
	for _, release := range w.releases {
		release()
	}
	return os.RemoveAll(w.scratch)
}

// absolute returns what a path means in the caller's folder.
func (w *Workspace) absolute(typed string) string {
	if filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(w.here, typed)
}

// Tidy takes the paths of private copies out of an error.
func (w *Workspace) Tidy(err error) *verb.Error {
	refusal := *verb.AsError(err)
	for _, folder := range []string{w.Before.Root, w.After.Root, w.scratch} {
		if len(folder) > 1 {
			refusal.Message = strings.ReplaceAll(refusal.Message, folder+string(filepath.Separator), "")
		}
	}
	return &refusal
}
