package review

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
func (w *Workspace) rulesFile(ctx context.Context, file string) (rules *project.RulesFile, err error) {
	if rules = w.rules[path.Dir(file)]; rules == nil {
		rules, err = w.readRules(ctx, file)
		w.rules[path.Dir(file)] = rules
	}
	return rules, err
}

// readRules takes the file that the user named, or else the new version's, or else the one on disk.
func (w *Workspace) readRules(ctx context.Context, file string) (*project.RulesFile, error) {
	if w.rulesPath != "" {
		return w.disk.ReadRules(w.rulesPath)
	}
	for _, tree := range []project.Tree{w.after, w.disk} {
		if name, err := tree.NearestRules(ctx, file); err != nil {
			return nil, err
		} else if name != "" {
			return tree.ReadRules(name)
		}
	}
	return &project.RulesFile{}, nil
}

// setting is what a statement of the new version is run with.
type setting struct {
	db    *database
	rules project.Rules
}

// settings opens the schema and gathers the rules of each statement.
func (w *Workspace) settings(ctx context.Context, statements []project.Statement, given project.Rules, notes *verb.Notes) ([]setting, error) {
	settings := make([]setting, len(statements))
	var databases []*database
	for i, s := range statements {
		file, err := w.rulesFile(ctx, s.File)
		if err != nil {
			return nil, err
		}
		settings[i] = setting{w.open(ctx, w.after, s.Schema), file.With(file.Statements[s.Name]).With(given)}
		if !slices.Contains(databases, settings[i].db) {
			databases = append(databases, settings[i].db)
		}
	}
	for i := range settings {
		settings[i].dropForeignAssumptions(databases)
	}
	for _, db := range databases {
		if db.err == nil {
			for _, warning := range db.Warnings() {
				notes.Warn(warning.Code, "%s", db.files.Original(warning.Message))
			}
		} else if len(databases) == 1 {
			return nil, db.err
		}
	}
	w.warnOfUnusedRules(statements, settings, notes)
	return settings, nil
}

// warnOfUnusedRules finds mistyped names, which would otherwise leave a rule silently without effect.
func (w *Workspace) warnOfUnusedRules(statements []project.Statement, settings []setting, notes *verb.Notes) {
	names, unused, used := map[string]bool{}, assume.Parameters{}, map[string]bool{}
	for i, s := range statements {
		names[s.Name] = true
		maps.Copy(unused, settings[i].rules.Parameters)
		for _, name := range settings[i].rules.Applying(s.SQL) {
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
func (s *setting) dropForeignAssumptions(all []*database) {
	s.rules.Assumptions = slices.DeleteFunc(s.rules.Assumptions, func(a assume.Assumption) bool {
		has := func(db *database) bool { return db.err == nil && db.Schema.Table(a.Table) != nil }
		return !has(s.db) && slices.ContainsFunc(all, has)
	})
}
