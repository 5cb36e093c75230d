package script

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// An entry is a file or a folder that may be a migration.
type entry struct {
	// name is the one that messages show, and inner the path within the folder of migrations. Both have forward slashes.
	name, inner string
	// path is absolute and holds no link.
	path    string
	folder  bool
	role    role
	version version
}

func (e entry) base() string { return path.Base(e.name) }

// top is the name of the entry of the folder of migrations that this one is, or lies in.
func (e entry) top() string {
	top, _, _ := strings.Cut(e.inner, "/")
	return top
}

// list returns the entries of a folder that can bear on the schema, by name.
func (r *reader) list(folder entry) ([]entry, error) {
	found, err := r.readDir(folder)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, f := range found {
		e := entry{
			name: path.Join(folder.name, f.Name()), inner: path.Join(folder.inner, f.Name()),
			path: filepath.Join(folder.path, f.Name()), folder: f.IsDir(),
		}
		e.role, e.version = classify(f.Name())
		isLink := !e.folder && !f.Type().IsRegular()
		mayBeMigration := e.folder || e.role != unused && e.role != helper || isLink && versionOf(f.Name()) != nil
		if strings.HasPrefix(f.Name(), ".") || !mayBeMigration && (isLink || e.role == unused) {
			continue
		}
		if isLink {
			target, err := r.locate(r.typed(e.name))
			if err != nil {
				return nil, err
			}
			e.path, e.folder = target.Path, target.Folder
		}
		if e.folder {
			e.role, e.version = unused, versionOf(f.Name())
			if e.version != nil {
				e.role = versioned
			}
		}
		entries = append(entries, e)
	}
	return withoutDowns(entries), nil
}

// readDir lists a folder once, within the limit on entries.
func (r *reader) readDir(folder entry) ([]fs.DirEntry, error) {
	if found, known := r.folders[folder.path]; known {
		return found, nil
	}
	opened, err := os.Open(folder.path)
	if err != nil {
		return nil, unreadable(r.typed(folder.name))
	}
	defer opened.Close()
	found, err := opened.ReadDir(r.entriesLeft + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, unreadable(r.typed(folder.name))
	}
	r.entriesLeft -= len(found)
	if r.entriesLeft < 0 {
		return nil, verb.Errorf(Invalid, "%s holds more than the limit of %d files and folders", r.subject, maxEntries).
			WithHint("Give the folder that holds just the migrations.")
	}
	slices.SortFunc(found, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	r.folders[folder.path] = found
	return found, nil
}

// withoutDowns drops x_down.sql where there is an x_up.sql. Alone, it may be a migration that scales something down.
func withoutDowns(entries []entry) []entry {
	downs := map[string]bool{}
	for _, e := range entries {
		if stem, ok := strings.CutSuffix(e.name, "up.sql"); ok {
			downs[stem+"down.sql"] = true
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return downs[e.name] })
}

// nested returns Flyway's files from all the folders among the entries, since it looks through them to any depth.
func (r *reader) nested(entries []entry, depth int) (found []entry, err error) {
	for _, folder := range entries {
		if !folder.folder {
			continue
		}
		if depth >= maxDepth {
			return nil, tooDeep(folder)
		}
		inside, err := r.list(folder)
		if err != nil {
			return nil, err
		}
		deeper, err := r.nested(inside, depth+1)
		if err != nil {
			return nil, err
		}
		found = slices.Concat(found, deeper, slices.DeleteFunc(inside, func(e entry) bool { return !isFlyway(e) }))
	}
	return found, nil
}

func tooDeep(folder entry) error {
	return verb.Errorf(Invalid, "%.200q is nested deeper than the limit of %d folders", folder.name, maxDepth)
}

func isFlyway(e entry) bool {
	return !e.folder && (flywayName.MatchString(e.base()) || callbackName.MatchString(e.base()))
}
