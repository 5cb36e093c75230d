package workspace

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// rulesFile returns the rules for a file of queries, reading them once for each folder.
func (w *Workspace) rulesFile(ctx context.Context, file string) (rules *project.ConfigFile, err error) {
	if rules = w.rules[path.Dir(file)]; rules == nil {
		rules, err = w.readConfig(ctx, file)
		w.rules[path.Dir(file)] = rules
	}
	return rules, err
}

// readConfig takes the file that the user named, or else the new version's, or else the one on disk.
func (w *Workspace) readConfig(ctx context.Context, file string) (*project.ConfigFile, error) {
	if w.rulesPath != "" {
		return w.Disk.ReadConfig(w.rulesPath)
	}
	for _, tree := range []project.Tree{w.After, w.Disk} {
		if name, err := tree.NearestConfig(ctx, file); err != nil {
			return nil, err
		} else if name != "" {
			return tree.ReadConfig(name)
		}
	}
	return &project.ConfigFile{}, nil
}

// Setting is what a statement of the new version is run with.
type Setting struct {
	DB     *Database
	Config project.Config
	// ConfigFile is the one above the statement, which is empty if there is none.
	ConfigFile *project.ConfigFile
	// Migrations are the entries of the migrations that make its schema, for [Workspace.Open].
	// They are those of the schema itself, unless the user has named others.
	Migrations []string
}

// Settings opens the schema and gathers the rules of each statement.
func (w *Workspace) Settings(
	ctx context.Context, statements []project.Statement, given project.Config, notes *verb.Notes,
) ([]Setting, error) {
	settings := make([]Setting, len(statements))
	var databases []*Database
	for i, s := range statements {
		file, err := w.noteOptions(ctx, s)
		if err != nil {
			return nil, err
		}
		migrations := w.migrationsOf(s, file)
		settings[i] = Setting{
			DB: w.Open(ctx, w.After, s.Schema), Config: file.With(file.Statements[s.Name]).With(given), ConfigFile: file, Migrations: migrations,
		}
		if !slices.Contains(databases, settings[i].DB) {
			databases = append(databases, settings[i].DB)
		}
	}
	for i := range settings {
		settings[i].dropForeignAssumptions(databases)
	}
	for _, db := range databases {
		if db.Err == nil {
			for _, warning := range db.Warnings() {
				notes.Warn(warning.Code, "%s", warning.Message)
			}
		} else if len(databases) == 1 {
			return nil, db.Err
		}
	}
	w.warnOfUnusedRules(statements, settings, notes)
	return settings, nil
}

// noteOptions returns the rules of a statement, and keeps what they say of how its schema is read.
func (w *Workspace) noteOptions(ctx context.Context, s project.Statement) (*project.ConfigFile, error) {
	file, err := w.rulesFile(ctx, s.File)
	if err != nil {
		return nil, err
	}
	w.options[joined(s.Schema)] = file.MigrationOptions
	w.options[joined(w.migrationsOf(s, file))] = file.MigrationOptions
	return file, nil
}

func (w *Workspace) migrationsOf(s project.Statement, file *project.ConfigFile) []string {
	switch {
	case len(w.migrations) > 0:
		return w.migrations
	case len(file.Migrations) > 0:
		return file.Migrations
	}
	return s.Schema
}

// warnOfUnusedRules finds mistyped names, which would otherwise leave a rule silently without effect.
func (w *Workspace) warnOfUnusedRules(statements []project.Statement, settings []Setting, notes *verb.Notes) {
	names, unused, used := map[string]bool{}, assume.Parameters{}, map[string]bool{}
	for i, s := range statements {
		names[s.Name] = true
		maps.Copy(unused, settings[i].Config.Parameters)
		for _, name := range settings[i].Config.Applying(s.SQL) {
			used[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		if !used[name] {
			notes.Warn("unused_rule", "the rule for the parameter %.80q applies to none of these statements", name)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(w.rules)) {
		for _, name := range slices.Sorted(maps.Keys(w.rules[folder].Statements)) {
			if !names[name] {
				notes.Warn("unused_rule", "%s: none of these statements is called %.80q", w.rules[folder].Path, name)
			}
		}
	}
}

// dropForeignAssumptions leaves out those about a table that only another of the project's schemas has.
func (s *Setting) dropForeignAssumptions(all []*Database) {
	s.Config.Assumptions = slices.DeleteFunc(s.Config.Assumptions, func(a assume.Assumption) bool {
		has := func(db *Database) bool { return db.Err == nil && db.Schema.Table(a.Table) != nil }
		return !has(s.DB) && slices.ContainsFunc(all, has)
	})
}
