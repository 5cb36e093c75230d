package script

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/internal/source"
)

// A reading is the files of a schema in order, on one guess of the tool for the folders that do not show theirs.
type reading struct {
	*reader
	// guess is preferred where it is a candidate. If it is nil, the likeliest tool is taken.
	guess *tool
	// guessed is the tool that was taken for such a folder, and doubted are the other candidates.
	guessed *tool
	doubted []*tool
	files   []*file
	// leftOut are the migrations that a pattern does not match.
	leftOut []*file
	notes   notes
}

func (r *reader) read(parts []part, guess *tool) (*reading, error) {
	whole := &reading{reader: r, guess: guess, guessed: guess}
	for _, p := range parts {
		files, err := whole.part(p)
		if err != nil {
			return nil, err
		}
		whole.files = append(whole.files, files...)
	}
	whole.guessed = cmp.Or(whole.guessed, plain)
	return whole, nil
}

func (r *reading) part(p part) ([]*file, error) {
	if !p.folder {
		return r.single(p.entry)
	}
	if files, err := r.withoutScripts(p); len(files) > 0 || err != nil {
		return files, err
	}
	above, err := r.optionsAbove(p.path)
	if err != nil {
		return nil, err
	}
	r.options = r.given.Or(above)
	if err := r.options.Check(); err != nil {
		return nil, err
	}
	r.tool = toolNamed(r.options.Tool)
	return r.folder(p, 0)
}

// folder returns the files that a folder runs, in order.
func (r *reading) folder(folder part, depth int) ([]*file, error) {
	if depth > maxDepth {
		return nil, tooDeep(folder.entry)
	}
	entries, err := r.list(folder.entry)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.role == unversioned && !folder.wants(e) })
	candidates, err := r.candidates(folder.entry, entries)
	if err != nil {
		return nil, err
	}
	t := r.choose(candidates)
	if entries, err = r.unfold(t, entries); err != nil {
		return nil, err
	}
	var steps []step
	for _, e := range entries {
		s, err := r.step(t, e, entries, depth)
		if err != nil {
			return nil, err
		}
		if len(s.files) > 0 && !e.folder {
			s.files[0].tools = candidates
		}
		if len(s.files) > 0 {
			steps = append(steps, s)
		}
	}
	journal, err := r.journal(folder.entry)
	if err != nil {
		return nil, err
	}
	if journal != nil && t == drizzle {
		return r.byJournal(steps, journal)
	}
	return r.order(t, r.wanted(folder, t, steps)), nil
}

func (r *reading) choose(candidates []*tool) *tool {
	if slices.Contains(candidates, r.guess) {
		return r.guess
	}
	for _, other := range candidates[1:] {
		r.guessed = cmp.Or(r.guessed, candidates[0])
		if !slices.Contains(r.doubted, other) {
			r.doubted = append(r.doubted, other)
		}
	}
	return candidates[0]
}

// unfold replaces subfolders by the files that a tool runs from them.
func (r *reading) unfold(t *tool, entries []entry) (unfolded []entry, err error) {
	for _, e := range entries {
		var inside []entry
		switch {
		case e.folder && t == flyway:
			inside, err = r.nested([]entry{e}, 0)
		case t.upFile != "" && holds(t.upFile)(e):
			inside, err = r.list(e)
			inside = slices.DeleteFunc(inside, func(f entry) bool { return f.base() != t.upFile })
			for i := range inside {
				inside[i].role, inside[i].version = versioned, e.version
			}
		}
		if err != nil {
			return nil, err
		}
		if len(inside) == 0 {
			inside = []entry{e}
		}
		unfolded = append(unfolded, inside...)
	}
	return unfolded, nil
}

// dieselOptOut is how the metadata.toml beside a migration asks for no transaction.
var dieselOptOut = regexp.MustCompile(`(?m)^\s*run_in_transaction\s*=\s*false`)

// step reads an entry. It has no files if it is nothing to run, such as a file of named queries.
func (r *reading) step(t *tool, e entry, beside []entry, depth int) (s step, err error) {
	s.entry = e
	var f *file
	switch {
	case e.folder && t == plain && e.role == versioned:
		e.inner = ""
		s.files, err = r.folder(part{entry: e}, depth+1)
		return s, err
	case e.folder:
		r.warnOfSubfolder(t, e)
		return s, nil
	case e.role == unused, e.role == helper:
		return s, nil
	case e.role == program:
		f, err = r.program(e, beside)
		s.files = []*file{f}
		return s, err
	}
	if f, err = r.file(e); err != nil || e.role == unversioned && holdsQueries(f) {
		return s, err
	}
	if t != plain && t.takes(e) && f.marks != t.marks {
		f.marks, f.split = t.marks, nil
	}
	if t == diesel {
		metadata, _ := r.projectFile(filepath.Join(filepath.Dir(e.path), "metadata.toml"))
		f.ownTransactions = dieselOptOut.MatchString(metadata)
	}
	s.files = []*file{f}
	return s, nil
}

// warnOfSubfolder says that a folder was passed over, if it holds SQL that defines anything.
func (r *reading) warnOfSubfolder(t *tool, folder entry) {
	files, _ := source.Walk(folder.path, nil)
	defines := func(name string) bool {
		return source.HasScriptName(name) && startMatches(filepath.Join(folder.path, name), definition)
	}
	switch {
	case !slices.ContainsFunc(files, defines):
	case t == plain:
		r.notes.warn(migrationSkipped, "the folder %q was not run, because it has no version number", folder.name)
	default:
		r.notes.warn(migrationSkipped, "the folder %q was not run, because %s does not run it", folder.name, t.name)
	}
}

// wanted keeps the steps that a part asks for. A migration that it leaves out still runs in the application,
// unless it is another engine's twin of one that is kept.
func (r *reading) wanted(p part, t *tool, steps []step) []step {
	kept := map[string]bool{}
	for _, s := range steps {
		if p.wants(s.entry) {
			kept[fmt.Sprint(s.version)] = true
		}
	}
	return slices.DeleteFunc(steps, func(s step) bool {
		if s.role == program || p.wants(s.entry) {
			return false
		}
		if t.takes(s.entry) && !kept[fmt.Sprint(s.version)] && !r.options.isHarmless(s.entry) {
			r.notes.warn(migrationSkipped, "%q was not run, because the paths of the schema leave it out", s.name)
			r.leftOut = append(r.leftOut, &file{name: s.name, mayChangeSchema: s.has(statement.defines)})
		}
		return true
	})
}

// unrun names the files that were not run, and may change the schema.
func (r *reading) unrun() (names []string) {
	for _, f := range slices.Concat(r.files, r.leftOut) {
		if f.mayChangeSchema {
			names = append(names, f.name)
		}
	}
	return names
}

func (r *reading) runsSQL() bool {
	return slices.ContainsFunc(r.files, func(f *file) bool { return !f.program })
}

func (r *reading) sameAs(other *reading) bool { return r.firstDifference(other) == "" }

// firstDifference says where two readings part, or is "" if they run the same statements.
func (r *reading) firstDifference(other *reading) string {
	for i := range max(len(r.files), len(other.files)) {
		if i >= len(r.files) {
			return fmt.Sprintf("only %s runs %q", other.guessed.name, other.files[i].name)
		}
		if i >= len(other.files) {
			return other.firstDifference(r)
		}
		switch a, b := r.files[i], other.files[i]; {
		case a.name != b.name:
			return fmt.Sprintf("where one runs %q, the other runs %q", a.name, b.name)
		case a.marks != b.marks:
			return fmt.Sprintf("they run different parts of %q", a.name)
		}
	}
	return ""
}
