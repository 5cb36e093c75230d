package project

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Selection is what the user said of where the SQL is, as paths of a tree.
type Selection struct {
	// Folder is where the search for configurations starts.
	Folder          string
	Config          string
	Schema, Queries []string
}

// Project is the statements of one version.
type Project struct {
	Statements []Statement
	// Unchecked is the SQL that is no statement to compare, each with its reason.
	Unchecked []Statement
	// Files are those that were read, and OtherEngine names the engine of each that was left out.
	Files       map[string]bool
	OtherEngine map[string]string
	// Unreadable holds, by file, why its statements are missing.
	Unreadable map[string]error
	// Missing lists the paths of queries that name nothing.
	Missing []string
	verb.Notes
}

const explicitly = "Give the schema with --database-path and the queries with --queries."

// ErrNoConfig says that nothing names the statements of a project.
var ErrNoConfig = verb.Errorf(verb.NotFound, "there is no sqlc.yaml, sqlc.yml or sqlc.json here").
	WithHint(explicitly + " Or name a configuration with --sqlc.")

// Packages reads the configurations, unless the selection leaves nothing to them.
func (t Tree) Packages(ctx context.Context, s Selection) ([]Package, error) {
	if len(s.Schema) > 0 && len(s.Queries) > 0 {
		return nil, nil
	}
	names, err := []string{s.Config}, t.fetch(ctx, s.Config)
	if s.Config == "" && err == nil {
		names, err = t.configs(ctx, s.Folder)
	}
	if err != nil {
		return nil, err
	}
	if len(names) == 0 && len(s.Schema) == 0 {
		return nil, ErrNoConfig
	}
	var all []Package
	for _, name := range names {
		content, err := t.readJSON(name)
		if err != nil {
			return nil, err
		}
		packages, err := parseConfig(name, content)
		if err != nil {
			return nil, err
		}
		all = append(all, packages...)
	}
	if len(all) > 0 && !slices.ContainsFunc(all, Package.onSQLite) && len(s.Schema) == 0 && len(s.Queries) == 0 {
		return nil, verb.Errorf(verb.InvalidInput, "%s is for the engine %.40q, and only SQLite can be run", all[0].config, all[0].Engine).
			WithHint("SQL that also runs on SQLite can still be checked. " + explicitly)
	}
	return all, nil
}

// Project reads the statements of some packages, or of the selection's own files.
func (t Tree) Project(ctx context.Context, packages []Package, s Selection) (*Project, error) {
	p := &Project{Files: map[string]bool{}, OtherEngine: map[string]string{}, Unreadable: map[string]error{}}
	schemas, err := t.schemasByFile(ctx, p, packages, s)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(schemas, func(file string, own [][]string) bool {
		// A migration that is a program is written for the schema of its day.
		isMigration := t.IsSource(file) && numbered.MatchString(path.Base(file))
		return len(own) == 0 || isMigration && inSchema(file, own[0])
	})
	files := slices.Sorted(maps.Keys(schemas))
	t.programs = sync.OnceValue(func() map[string]string { return t.readPrograms(files) })
	for i, c := range t.readAll(ctx, files) {
		if c.err != nil {
			p.Unreadable[files[i]] = c.err
			continue
		}
		for _, statement := range c.statements {
			for _, statement.Schema = range schemas[files[i]] {
				p.add(statement)
			}
		}
		// A file of definitions is read only if it is a part of the schema.
		p.Files[files[i]] = !slices.ContainsFunc(c.statements, Statement.Defines)
	}
	return p, ctx.Err()
}

func (p *Project) add(s Statement) {
	isSchema := inSchema(s.File, s.Schema)
	switch {
	case s.Unchecked == "":
		if s.Block || !isSchema {
			p.Statements = append(p.Statements, s)
		}
	case s.Unchecked != definitionReason, !isSchema && !s.MayBeStep:
		p.Unchecked = append(p.Unchecked, s)
	case !isSchema, changesRows(s.SQL):
		s.Unchecked = MigrationReason
		p.Unchecked = append(p.Unchecked, s)
	}
}

func inSchema(file string, schema []string) bool {
	return slices.ContainsFunc(schema, func(entry string) bool {
		matched, _ := path.Match(entry, file)
		// A folder that holds everything cannot tell the schema from the queries.
		return matched || entry != "." && within(file, entry)
	})
}

// schemasByFile gives each file of queries the schemas that it runs on. One for another engine has none.
func (t Tree) schemasByFile(ctx context.Context, p *Project, packages []Package, s Selection) (map[string][][]string, error) {
	listed := map[string][][]string{}
	var all [][]string
	for _, pack := range packages {
		skipped := !pack.onSQLite() && slices.ContainsFunc(packages, Package.onSQLite)
		files, missing, err := t.queryFiles(ctx, pack.Queries, false)
		if err != nil {
			return nil, err
		}
		if len(s.Schema) > 0 {
			pack.Schema = s.Schema
		}
		for _, file := range files {
			if !skipped {
				listed[file] = withSchema(listed[file], pack.Schema)
			} else if listed[file] == nil {
				listed[file], p.OtherEngine[file] = [][]string{}, pack.Engine
			}
		}
		if skipped {
			p.Warn("other_engine",
				"%s: %s is for %s, and was left out; to check SQL that also runs on SQLite, give --database-path and --queries",
				pack.config, strings.Join(pack.Queries, ", "), pack.Engine)
		} else if all = withSchema(all, pack.Schema); len(s.Queries) == 0 {
			p.Missing = append(p.Missing, missing...)
		}
	}
	if len(s.Queries) == 0 && len(packages) > 0 {
		return listed, nil
	}
	if len(s.Schema) > 0 {
		all = [][]string{s.Schema}
	}
	if len(s.Queries) == 0 {
		s.Queries = []string{s.Folder}
	}
	files, missing, err := t.queryFiles(ctx, s.Queries, true)
	p.Missing = missing
	chosen := map[string][][]string{}
	for _, file := range files {
		schemas, known := listed[file]
		switch {
		case known:
			chosen[file] = schemas
		case slices.ContainsFunc(packages, func(pack Package) bool { return inSchema(file, pack.Schema) }):
		case len(all) == 1:
			chosen[file] = all
		default:
			p.Unreadable[file] = verb.Errorf(verb.InvalidInput, "no package lists %q, and there are several schemas", file).WithHint(explicitly)
		}
	}
	return chosen, err
}

func withSchema(schemas [][]string, schema []string) [][]string {
	if slices.ContainsFunc(schemas, func(other []string) bool { return slices.Equal(other, schema) }) {
		return schemas
	}
	return append(schemas, schema)
}
