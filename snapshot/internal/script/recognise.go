package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// datedLength is the number of digits from which a version is a date, and no counter.
const datedLength = 8

// candidates returns the tools that may be the one to run a folder, the likeliest first.
func (r *reader) candidates(folder entry, entries []entry) ([]*tool, error) {
	if r.tool != nil {
		return []*tool{r.tool}, nil
	}
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder.path, name))
		return err == nil
	}
	if has(journalName) {
		return []*tool{drizzle}, nil
	}
	files := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.folder || e.role == program || e.role == helper })
	marked, err := r.toolOfMarks(files)
	if err != nil {
		return nil, err
	}
	var likely, possible []*tool
	switch {
	case marked != nil && marked != plain:
		return []*tool{marked}, nil
	case slices.ContainsFunc(files, isFlyway):
		likely = []*tool{flyway}
	case has("migration_lock.toml"):
		return []*tool{prisma}, nil
	case slices.ContainsFunc(entries, holds(diesel.upFile)):
		likely = []*tool{diesel, plain}
	case slices.ContainsFunc(entries, holds(prisma.upFile)):
		likely = []*tool{prisma, drizzle, plain}
	case slices.ContainsFunc(files, golangMigrate.takes):
		likely = []*tool{golangMigrate, sqlx}
	case has("atlas.sum"):
		return []*tool{atlas}, nil
	case marked == plain:
		return []*tool{plain}, nil
	case slices.ContainsFunc(files, sqlx.takes):
		likely, possible = []*tool{plain, sqlx}, []*tool{d1, atlas}
		if !slices.ContainsFunc(files, isCounted) {
			likely = append(likely, atlas) // Dates of different lengths sort differently as text.
		}
	case len(files) == 0:
		nested, err := r.nested(entries, 0)
		if len(nested) > 0 || err != nil {
			return []*tool{flyway}, err
		}
		fallthrough
	default:
		return []*tool{plain}, nil
	}
	if named := r.namedByProject(folder, slices.Concat(likely, possible)); len(named) > 0 {
		return named, nil
	}
	// A migration that none of them would run speaks for the application's own code.
	isForeign := func(e entry) bool {
		return e.role == versioned && !slices.ContainsFunc(likely, func(t *tool) bool { return t.takes(e) })
	}
	if slices.ContainsFunc(files, isForeign) {
		likely = slices.Insert(likely, 0, plain)
	}
	return likely, nil
}

// isCounted reports whether a file's version is a counter, as opposed to a date.
func isCounted(e entry) bool { return e.version != nil && len(e.version[0]) < datedLength }

// holds tests whether an entry is a folder with a file of some name.
func holds(name string) func(entry) bool {
	return func(e entry) bool {
		if !e.folder {
			return false
		}
		_, err := os.Lstat(filepath.Join(e.path, name))
		return err == nil
	}
}

// toolOfMarks returns the tool whose marks the migrations have, or nil if they have none.
// It is plain if the marks are those of no known tool or of several, or if that tool would not run the files.
func (r *reader) toolOfMarks(files []entry) (*tool, error) {
	var found *tool
	for _, e := range files {
		f, err := r.file(e)
		if err != nil {
			return nil, err
		}
		if f.marks == nil || f.marks == bareMarks && found != nil {
			continue
		}
		own := plain
		if i := slices.IndexFunc(tools, func(t *tool) bool { return t.marks == f.marks }); i >= 0 {
			own = tools[i]
		}
		if found != nil && found != plain && found != own {
			return plain, nil
		}
		found = own
	}
	if found != nil && !slices.ContainsFunc(files, found.takes) {
		return plain, nil
	}
	return found, nil
}

// namedByProject returns those of some tools that the nearest manifest above a folder shows the project to use.
func (r *reader) namedByProject(folder entry, among []*tool) (named []*tool) {
	for _, above := range r.ancestors(folder.path) {
		for _, t := range among {
			for name, piece := range t.manifests {
				text, found := r.projectFile(filepath.Join(above, name))
				if found && strings.Contains(text, piece) && !slices.Contains(named, t) {
					named = append(named, t)
				}
			}
		}
		if len(named) > 0 {
			break
		}
	}
	return named
}

// ProjectFiles lists the names of the files, in a folder of migrations or above, that bear on how it is read.
func ProjectFiles() []string {
	names := slices.Clone(settingsNames)
	for _, t := range tools {
		for name := range t.manifests {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ancestors lists a folder and those above it, as far as the top of its project.
func (r *reader) ancestors(folder string) (all []string) {
	for {
		all = append(all, folder)
		_, noRepository := os.Lstat(filepath.Join(folder, ".git"))
		if noRepository == nil || folder == r.top || folder == filepath.Dir(folder) {
			return all
		}
		folder = filepath.Dir(folder)
	}
}

// projectFile returns the text of a file, if it is there and may be read.
func (r *reader) projectFile(path string) (text string, found bool) {
	if info, err := os.Lstat(path); err != nil || info.Size() == 0 {
		return "", err == nil
	}
	allowed, err := r.locate(path)
	if err != nil || allowed.Folder {
		return "", false
	}
	text, err = r.text(entry{name: filepath.Base(path), path: allowed.Path})
	return text, err == nil
}
