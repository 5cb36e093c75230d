package script

import (
	"regexp"
	"slices"
)

// A step is an entry of a folder with the files that it runs.
type step struct {
	entry
	files []*file
}

// order returns the files of a folder's steps in the order in which a tool runs them on a new database.
func (r *reading) order(t *tool, steps []step) (files []*file) {
	slices.SortFunc(steps, func(a, b step) int { return t.compare(a.entry, b.entry) })
	stages := map[role][]step{}
	for _, s := range steps {
		stage := s.role
		switch {
		case !t.takes(s.entry):
			stage = unused
		case stage == program, stage == unversioned && t != plain:
			stage = versioned
		}
		stages[stage] = append(stages[stage], s)
	}
	migrations := fromLastBaseline(stages[baseline], stages[versioned])
	for i := 1; i < len(migrations); i++ {
		if a, b := migrations[i-1], migrations[i]; a.version != nil && a.version.compare(b.version) == 0 {
			r.notes.warn(duplicateVersion, "%q and %q have the same version, and were run in that order", a.name, b.name)
		}
	}
	for _, s := range slices.Concat(migrations, stages[repeatable]) {
		for _, f := range s.files {
			f.versioned = f.versioned || !s.folder
		}
	}
	switch {
	case t != plain:
		migrations = append(migrations, r.declarations(t, stages[unused], migrations)...)
	case slices.ContainsFunc(migrations, step.createsTable) || slices.ContainsFunc(stages[unversioned], step.isOnlyUp):
		// Beside migrations that make the tables, a file with no version is usually a dump of them, or test data.
		migrations = append(migrations, r.additions(stages[unversioned], migrations)...)
	default:
		tables, rest := byContent(stages[unversioned])
		migrations = slices.Concat(tables, migrations, rest)
	}
	each := func(steps []step) (all []step) {
		for _, s := range steps {
			all = append(append(append(all, stages[beforeEach]...), s), stages[afterEach]...)
		}
		return all
	}
	for _, s := range slices.Concat(stages[beforeAll], each(migrations), stages[afterVersioned], each(stages[repeatable]), stages[afterAll]) {
		files = append(files, s.files...)
	}
	return files
}

var checkpoint = regexp.MustCompile(`\A(?:\s*--.*\n)*?\s*-- atlas:checkpoint\b`)

// fromLastBaseline starts at the last file that stands for all before it: a baseline of Flyway's or a checkpoint of Atlas's.
func fromLastBaseline(baselines, steps []step) []step {
	if len(baselines) > 0 {
		last := baselines[len(baselines)-1]
		return append([]step{last}, slices.DeleteFunc(steps, func(s step) bool { return s.version.compare(last.version) <= 0 })...)
	}
	for i, s := range slices.Backward(steps) {
		if !s.folder && checkpoint.MatchString(s.files[0].text) {
			return steps[i:]
		}
	}
	return steps
}

func (s step) isOnlyUp() bool { return isOnlyUp(s.base()) }

func (s step) has(kind func(statement) bool) bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return f.has(kind) })
}

func (s step) createsTable() bool { return s.has(statement.createsTable) }

// namesIn gathers the words with which some migrations name their tables and views.
func namesIn(migrations []step) map[string]bool {
	names := map[string]bool{}
	for _, m := range migrations {
		for _, f := range m.files {
			for _, s := range f.up().statements {
				if s.shapesTable() || s.is("create", "view") {
					names[s.table()] = true
				}
				if i := slices.Index(s.words, "to"); s.is("alter") && i >= 0 && i+1 < len(s.words) {
					names[s.words[i+1]] = true
				}
			}
		}
	}
	return names
}

// additions picks the files with no version that an application's own code may well run after its migrations: those that are
// marked as one, those of nothing but views, triggers and indexes, and those of other tables than the migrations'.
func (r *reading) additions(steps, migrations []step) []step {
	known := namesIn(migrations)
	createsKnown := func(s statement) bool { return s.createsTable() && known[s.table()] }
	return slices.DeleteFunc(steps, func(s step) bool {
		f := s.files[0]
		onlyDerived := f.has(statement.creates) && !f.has(statement.shapesTable) && !f.has(statement.holdsRows)
		belongs := s.isOnlyUp() || f.up().marked || onlyDerived || s.createsTable() && !s.has(createsKnown)
		if !belongs {
			r.notes.warn(migrationSkipped, "%q was not run, because it has no version number as the migrations beside it do", s.name)
		}
		return !belongs
	})
}

// declarations picks, among the files that a tool does not run, those that are no migration and only define tables and
// views of their own. They say what the application makes by other means, and cannot change what the migrations make.
func (r *reading) declarations(t *tool, steps, migrations []step) []step {
	known := namesIn(migrations)
	isForeign := func(s statement) bool { return s.table() == "" || known[s.table()] }
	return slices.DeleteFunc(steps, func(s step) bool {
		declares := s.role == unversioned && !s.files[0].up().marked && s.has(statement.creates) && !s.has(isForeign)
		if !declares {
			r.notes.warn(migrationSkipped, "%q was not run, because %s does not run it", s.name, t.name)
		}
		return !declares
	})
}

// byContent puts tables first, then other definitions, then rows, because names such as indexes.sql,
// schema.sql and data.sql say nothing of their order. Names that all have a number do.
func byContent(steps []step) (tables, rest []step) {
	if !slices.ContainsFunc(steps, func(s step) bool { return !digits.MatchString(s.base()) }) {
		return steps, nil
	}
	var changes, definitions, rows []step
	for _, s := range steps {
		switch f := s.files[0]; {
		case f.has(statement.createsTable):
			tables = append(tables, s)
		case f.has(statement.shapesTable):
			changes = append(changes, s)
		case f.has(statement.creates):
			definitions = append(definitions, s)
		default:
			rows = append(rows, s)
		}
	}
	return tables, slices.Concat(changes, definitions, rows)
}

// holdsQueries reports whether a file has nothing but sqlc's named queries. It often lies beside the schema.
func holdsQueries(f *file) bool { return f.up().queries && len(f.up().statements) == 0 }
