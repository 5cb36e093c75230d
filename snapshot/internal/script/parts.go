package script

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A part of a schema is a script, a folder, or those files of a folder that some patterns match.
type part struct {
	entry
	// only holds the names that were matched. It is nil for a whole folder.
	only map[string]bool
}

func (p part) wants(e entry) bool {
	isFolderOfMatch := e.folder && (p.only[e.name+"/"+diesel.upFile] || p.only[e.name+"/"+prisma.upFile])
	return p.only == nil || p.only[e.name] || p.only[path.Dir(e.name)] || isFolderOfMatch
}

// ReadPaths reads files, folders and patterns, which start at root unless they are absolute, in the order given.
// The migrations of one folder run in their tool's order, however they were named.
// Embedded holds the SQL of those that are programs. The error is not_found if a path is not there, or if nothing is.
func ReadPaths(root string, paths []string, embedded map[string][]string, locate Locate, options Options) (*Schema, error) {
	subject := "the schema " + strings.Join(paths, ", ")
	r := newReader(subject, root, locate, options)
	top, err := locate(root)
	if err != nil {
		return nil, err
	}
	r.top, r.embedded = top.Path, embedded
	var parts []part
	for _, pattern := range paths {
		names, exact, err := r.expand(pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if parts, err = r.withPart(parts, name, exact, paths); err != nil {
				return nil, err
			}
		}
	}
	if len(parts) == 0 {
		return nil, verb.Errorf(verb.NotFound, "%s is not there", subject)
	}
	return r.schema(parts, func() error { return verb.Errorf(verb.NotFound, "%s holds no migration or .sql file", subject) })
}

// expand returns what a path or a pattern names. A pattern may match nothing.
func (r *reader) expand(pattern string) (names []string, exact bool, err error) {
	if _, err := os.Stat(r.typed(pattern)); err == nil {
		return []string{pattern}, true, nil
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return nil, false, verb.Errorf(verb.NotFound, "the schema %q is not there", pattern)
	}
	if filepath.IsAbs(pattern) {
		names, err = filepath.Glob(pattern)
	} else {
		names, err = fs.Glob(os.DirFS(r.base), pattern)
	}
	if err != nil {
		return nil, false, verb.Errorf(verb.InvalidInput, "the schema %q is not a valid pattern", pattern)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(path.Base(name), ".") }), false, nil
}

// withPart adds a file or a folder to the parts, or to the one among them that is its folder of migrations.
func (r *reader) withPart(parts []part, name string, exact bool, paths []string) ([]part, error) {
	found, err := r.locate(r.typed(name))
	if err != nil {
		return nil, err
	}
	own := entry{name: name, path: found.Path, folder: found.Folder}
	home, isMigration := homeOf(own)
	hasSibling := slices.ContainsFunc(paths, func(other string) bool { return other != name && path.Dir(other) == path.Dir(name) })
	_, isProgram := r.embedded[name]
	switch {
	case isProgram:
		return append(parts, part{entry: own}), nil
	case exact && !own.folder && len(paths) > 1 && IsDown(name):
		return parts, nil
	case own.folder && !isMigration, exact && (!isMigration || !hasSibling && !isOnlyUp(own.base()) || len(paths) == 1):
		return append(parts, part{entry: own}), nil
	}
	i := slices.IndexFunc(parts, func(p part) bool { return p.name == home && p.folder })
	if i < 0 {
		folder, err := r.locate(r.typed(home))
		if err != nil {
			return nil, fmt.Errorf("find the folder of %q: %w", name, err)
		}
		i = len(parts)
		parts = append(parts, part{entry: entry{name: home, path: folder.Path, folder: true}, only: map[string]bool{}})
	}
	if parts[i].only != nil {
		parts[i].only[name] = true
	}
	return parts, nil
}

// homeOf returns the folder that is read for the sake of an entry, and whether the entry is a migration.
func homeOf(e entry) (folder string, isMigration bool) {
	switch {
	case e.folder:
		return path.Dir(e.name), holds(diesel.upFile)(e) || holds(prisma.upFile)(e)
	case isOnlyUp(e.base()), e.base() == "down.sql":
		return path.Dir(path.Dir(e.name)), true
	}
	_, isMigration = MigrationsFolder(e.name)
	return path.Dir(e.name), isMigration
}
