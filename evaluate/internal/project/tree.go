// Package project finds the statements of an application, with the schema and the rules of each:
// from a sqlc configuration, or in any folder of .sql files.
package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const maxFileBytes = 16 << 20

// Tree is one version of a project's files. Its paths have slashes and start at Root, unless they are absolute.
type Tree struct {
	Root string
	// Files lists the files, among which configurations are looked for. If it is nil, Root is walked.
	Files func(context.Context) ([]string, error)
	// Fetch, unless nil, must be asked to put files under Root before they are read.
	Fetch func(ctx context.Context, wanted func(string) bool, patterns ...string) error
	// Sources reads programs, unless it is nil. Known keeps what it has found, for all the versions of a project.
	Sources SourceReader
	Known   *sync.Map

	// programs, unless nil, gives the text of those among the queries.
	programs func() map[string]string
}

// Around returns the tree of the project that holds an absolute path: its git work tree, or else the
// folder of the nearest sqlc configuration, or else the working directory.
func Around(absolute string) (Tree, error) {
	for _, marks := range [][]string{{".git"}, configNames} {
		for _, folder := range ancestors(filepath.ToSlash(absolute)) {
			for _, mark := range marks {
				if _, err := os.Stat(filepath.Join(folder, mark)); err == nil {
					return Tree{Root: filepath.FromSlash(folder)}, nil
				}
			}
		}
	}
	folder, err := os.Getwd()
	return Tree{Root: folder}, err
}

// Path returns where a file of the tree is on disk.
func (t Tree) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(t.Root, filepath.FromSlash(name))
}

// Name returns the tree's name for an absolute path, which stays absolute if it is outside.
func (t Tree) Name(absolute string) string {
	root, err := os.Stat(t.Root)
	// The root and the path may be reached through different links.
	for _, folder := range slices.Backward(ancestors(filepath.ToSlash(absolute))) {
		if info, missing := os.Stat(folder); err == nil && missing == nil && os.SameFile(info, root) {
			name, _ := filepath.Rel(filepath.FromSlash(folder), absolute) // One leads to the other.
			return filepath.ToSlash(name)
		}
	}
	return absolute
}

// ancestors lists a path and the folders above it, nearest first.
func ancestors(name string) []string {
	all := []string{name}
	for parent := path.Dir(name); parent != name; name, parent = parent, path.Dir(parent) {
		all = append(all, parent)
	}
	return all
}

func (t Tree) fetch(ctx context.Context, patterns ...string) error {
	if t.Fetch == nil {
		return nil
	}
	return t.Fetch(ctx, isSQL, patterns...)
}

// Has reports whether the tree has a file or a folder.
func (t Tree) Has(ctx context.Context, name string) (bool, error) {
	if err := t.fetch(ctx, name); err != nil {
		return false, err
	}
	_, err := os.Stat(t.Path(name))
	return err == nil, nil
}

// Read returns the text of a file that has been fetched. A change under review must not get a
// file from elsewhere into the report, so a link cannot lead out of the tree.
func (t Tree) Read(name string) (string, error) {
	if target, err := filepath.EvalSymlinks(t.Path(name)); err == nil && filepath.IsLocal(name) && filepath.IsAbs(t.Name(target)) {
		return "", verb.Errorf(verb.InvalidInput, "%q is a link that leads out of the project", name)
	}
	return cli.ReadFile(t.Path(name), maxFileBytes)
}

// expand returns the files and folders that a path or a pattern names, in the order of their names.
func (t Tree) expand(ctx context.Context, pattern string) ([]string, error) {
	if found, err := t.Has(ctx, pattern); found || err != nil {
		return []string{pattern}, err
	}
	matches, _ := fs.Glob(os.DirFS(t.Root), pattern) // What is no pattern matches nothing.
	return slices.DeleteFunc(matches, func(name string) bool { return strings.HasPrefix(path.Base(name), ".") }), nil
}

// Walk lists the project's own files on disk.
func (t Tree) Walk() ([]string, error) { return t.walk(".", true) }

// walk lists a file, or the files in a folder and, if deep, in the project's own folders below it.
func (t Tree) walk(top string, deep bool) (files []string, err error) {
	if info, err := os.Stat(t.Path(top)); err != nil || !info.IsDir() {
		return []string{top}, nil // Whoever reads it says what is wrong.
	}
	err = fs.WalkDir(os.DirFS(t.Path(top)), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case e.IsDir() && (!deep || isForeign(e.Name())):
			return fs.SkipDir
		case !e.IsDir() && !isForeign(e.Name()):
			files = append(files, path.Join(filepath.ToSlash(top), name))
		}
		return nil
	})
	return files, err
}

// isForeign is true of the names of hidden files, and of folders that hold other projects.
func isForeign(name string) bool {
	return strings.HasPrefix(name, ".") || name == "vendor" || name == "node_modules" || name == "testdata"
}

func isSQL(name string) bool { return strings.EqualFold(path.Ext(name), ".sql") }

// within reports whether a path is a folder itself, or lies in it.
func within(name, folder string) bool {
	return folder == "." && !filepath.IsAbs(name) || name == folder || strings.HasPrefix(name, folder+"/")
}
