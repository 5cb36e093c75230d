// Package script builds a database from SQL scripts and folders of migrations.
//
// [Read] finds the files. It tells which tool runs a folder from the names of its files, their comments and the
// project's manifests, and puts them in that tool's order. Where several tools may be the one, it keeps a reading for each.
// [Schema.Build] runs their up sections in the sandbox, and gives the same bytes every time.
// It refuses if two readings both work and lead to different schemas.
package script

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/internal/source"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Invalid is the code of a script that cannot be read or run.
const Invalid = "invalid_schema"

// Limits on all the files of one schema together.
const (
	maxBytes   = 64 << 20
	maxEntries = 20_000
	maxDepth   = 32
)

// Locate finds the file of a name, and refuses one that may not be read.
type Locate func(name string) (source.File, error)

// Schema is the text of some scripts and migrations, in each order in which they may be meant to run.
type Schema struct {
	// subject is what messages call it.
	subject  string
	readings []*reading
}

// reader reads the files of one schema, each once and within the limits.
type reader struct {
	subject string
	// base is the path from which the names of entries start, and top the folder above which there is no project.
	base, top string
	locate    Locate
	given     Options
	// embedded holds, by name, the SQL of the files that are programs.
	embedded map[string][]string
	// options and tool are those of the folder at hand. The tool is nil unless the options name one.
	options Options
	tool    *tool

	texts       map[string]string
	folders     map[string][]fs.DirEntry
	bytesLeft   int64
	entriesLeft int
}

func newReader(subject, base string, locate Locate, given Options) *reader {
	return &reader{
		subject: subject, base: base, locate: locate, given: given,
		texts: map[string]string{}, folders: map[string][]fs.DirEntry{}, bytesLeft: maxBytes, entriesLeft: maxEntries,
	}
}

// typed returns the name by which an entry is located.
func (r *reader) typed(name string) string {
	if name == "" {
		return r.base
	}
	if path.IsAbs(name) {
		return name
	}
	return r.base + "/" + name
}

// Read reads a script or a folder. A link is followed only if locate accepts its name.
func Read(from source.File, locate Locate, options Options) (*Schema, error) {
	r := newReader(fmt.Sprintf("database_path %q", from.Name), from.Name, locate, options)
	whole := part{entry: entry{path: from.Path, folder: from.Folder}}
	if !from.Folder {
		whole.name = from.Name
	}
	return r.schema([]part{whole}, from.NoMigrations)
}

// schema reads the parts as each tool would that may be theirs.
func (r *reader) schema(parts []part, nothingThere func() error) (*Schema, error) {
	first, err := r.read(parts, nil)
	if err != nil {
		return nil, err
	}
	s := &Schema{subject: r.subject}
	for _, guess := range append([]*tool{nil}, first.doubted...) {
		next := first
		if guess != nil {
			if next, err = r.read(parts, guess); err != nil {
				continue // That tool cannot be the one.
			}
		}
		if next.runsSQL() && !slices.ContainsFunc(s.readings, next.sameAs) {
			s.readings = append(s.readings, next)
		}
	}
	if len(s.readings) > 0 {
		return s, nil
	}
	if hint := first.notes.hint(); hint != "" {
		return nil, verb.Errorf(Invalid, "%s holds no migration in SQL", r.subject).WithHint(hint)
	}
	return nil, nothingThere()
}

// Version is the same for two schemas only if they build the same database, with the same warnings.
func (s *Schema) Version() string {
	hash := sha256.New()
	for _, r := range s.readings {
		fmt.Fprintf(hash, "%q %q", r.notes.Warnings, r.unrun())
		for _, f := range r.files {
			fmt.Fprintf(hash, "%q %p %p %d %s", f.name, f.marks, f.transaction(), len(f.text), f.text)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Built is the database that a schema leads to.
type Built struct {
	// Content is that of a database file.
	Content  []byte
	Warnings []verb.Warning
	// Unrun names the files that could not be run, and may change the schema.
	Unrun []string

	files  []*file
	tables map[string]string
}

// Build runs the schema on a new database. A reading that fails cannot be the application's, so it counts only if all do.
func (s *Schema) Build(ctx context.Context, limits sandbox.Limits) (Built, error) {
	var chosen *reading
	var best Built
	var firstErr error
	for _, r := range s.readings {
		built, err := s.build(ctx, r, limits)
		switch {
		case ctx.Err() != nil:
			return Built{}, ctx.Err()
		case err != nil:
			if firstErr == nil {
				firstErr = err
			}
		case chosen != nil && best.covers(built):
		case chosen == nil || built.covers(best):
			chosen, best = r, built
		default:
			return Built{}, s.ambiguous(chosen, r, best.firstDifference(built))
		}
	}
	if chosen == nil {
		return Built{}, firstErr
	}
	return best, nil
}

func (s *Schema) build(ctx context.Context, r *reading, limits sandbox.Limits) (Built, error) {
	built, err := build(ctx, r.files, r.notes, limits)
	if err != nil || len(built.tables) > 0 {
		built.Unrun = r.unrun()
		return built, err
	}
	hint := r.notes.hint()
	if slices.ContainsFunc(r.files, holdsQueries) {
		hint = "This is a file of queries; give the schema that they run on."
	}
	return built, verb.Errorf(Invalid, "%s leaves no table in the database", s.subject).WithHint(hint)
}

// covers reports whether a database has all the tables and views of another, just as they are there.
// Those that it has besides can only matter to a statement that shows them to exist.
func (b Built) covers(other Built) bool { return b.firstDifference(other) == "" }

func (b Built) firstDifference(other Built) (table string) {
	for _, name := range slices.Sorted(maps.Keys(other.tables)) {
		if b.tables[name] != other.tables[name] {
			return name
		}
	}
	return ""
}

func (s *Schema) ambiguous(a, b *reading, table string) error {
	return verb.Errorf(Invalid, "%s does not show which tool runs it, and %q is not the same with %s as with %s: %s",
		s.subject, table, a.guessed.name, b.guessed.name, a.firstDifference(b)).
		WithHint(fmt.Sprintf("Name the tool in cf-eval.yaml, as in \"migration_tool: %s\", or with --migration-tool. "+
			"The tool %s is an application's own code, which runs all that has a version, by number.", b.guessed.name, plain.name))
}
