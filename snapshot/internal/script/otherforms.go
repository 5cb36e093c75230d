package script

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/internal/source"
)

// single reads a schema that is one file: a script, one of Room's or SQLDelight's, or one whose SQL the caller has taken out.
func (r *reader) single(e entry) ([]*file, error) {
	if scripts, given := r.embedded[e.name]; given {
		return embeddedFiles(e.name, scripts), nil
	}
	read := r.file
	switch strings.ToLower(path.Ext(e.name)) {
	case ".sq", ".sqm":
		return r.delight([]entry{e})
	case ".json":
		read = r.room
	}
	f, err := read(e)
	return []*file{f}, err
}

// withoutScripts reads a folder that has no .sql file at its top as SQLDelight's or Room's. It returns nothing if it is neither.
func (r *reader) withoutScripts(folder part) ([]*file, error) {
	top, err := r.readDir(folder.entry)
	if err != nil {
		return nil, err
	}
	for _, f := range top {
		if source.HasScriptName(f.Name()) {
			return nil, nil
		}
	}
	entries, err := r.below(folder.entry)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return !folder.wants(e) })
	if files, err := r.delight(entries); len(files) > 0 || err != nil {
		return files, err
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return source.HasScriptName(e.name) }) {
		return nil, nil
	}
	return r.latestRoom(entries)
}

// below lists the regular files in a folder at any depth, but for hidden ones and what a build has made.
func (r *reader) below(folder entry) (entries []entry, err error) {
	found, err := r.readDir(folder)
	for _, f := range found {
		e := entry{name: path.Join(folder.name, f.Name()), path: filepath.Join(folder.path, f.Name()), version: versionOf(f.Name())}
		switch {
		case strings.HasPrefix(f.Name(), "."), f.Name() == "build", f.Name() == "node_modules":
		case f.IsDir():
			inner, err := r.below(e)
			if err != nil {
				return nil, err
			}
			entries = append(entries, inner...)
		case f.Type().IsRegular():
			entries = append(entries, e)
		}
	}
	return entries, err
}
