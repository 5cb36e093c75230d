package project

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Selection is what the user said of where the SQL is, as paths of a tree.
type Selection struct {
	// Folder is where the search for configurations starts.
	Folder         string
	Config, Schema string
	Queries        []string
}

// Project is the statements of one version.
type Project struct {
	Statements []Statement
	// Unreadable holds, by file, why its statements are missing.
	Unreadable map[string]error
	// Missing lists the paths of queries that name nothing.
	Missing []string
	verb.Notes
}

const explicitly = "Give the schema with --database-path and the queries with --queries."

// Packages reads the configurations, unless the selection leaves nothing to them.
func (t Tree) Packages(ctx context.Context, s Selection) ([]Package, error) {
	if s.Schema != "" && len(s.Queries) > 0 {
		return nil, nil
	}
	names, err := []string{s.Config}, t.fetch(ctx, s.Config)
	if s.Config == "" && err == nil {
		names, err = t.configs(ctx, s.Folder)
	}
	if err != nil {
		return nil, err
	}
	if len(names) == 0 && s.Schema == "" {
		return nil, verb.Errorf(verb.NotFound, "there is no sqlc.yaml, sqlc.yml or sqlc.json here").WithHint(explicitly + " Or name a configuration with --sqlc.")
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
	if len(all) > 0 && !slices.ContainsFunc(all, Package.onSQLite) && s.Schema == "" && len(s.Queries) == 0 {
		return nil, verb.Errorf(verb.InvalidInput, "%s is for the engine %.40q, and only SQLite can be run", all[0].config, all[0].Engine).
			WithHint("SQL that also runs on SQLite can still be checked. " + explicitly)
	}
	return all, nil
}

// Project reads the statements of some packages, or of the selection's own files.
func (t Tree) Project(ctx context.Context, packages []Package, s Selection) (*Project, error) {
	p := &Project{Unreadable: map[string]error{}}
	schemas, err := t.schemasByFile(ctx, p, packages, s)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(schemas)) {
		if len(schemas[file]) == 0 {
			continue
		}
		text, err := t.Read(file)
		if err != nil {
			p.Unreadable[file] = err
			continue
		}
		for _, statement := range split(file, text) {
			for _, statement.Schema = range schemas[file] {
				if statement.Block || !inSchema(file, statement.Schema) {
					p.Statements = append(p.Statements, statement)
				}
			}
		}
	}
	return p, nil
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
		if s.Schema != "" {
			pack.Schema = paths{s.Schema}
		}
		for _, file := range files {
			if !skipped {
				listed[file] = withSchema(listed[file], pack.Schema)
			} else if listed[file] == nil {
				listed[file] = [][]string{}
			}
		}
		if skipped {
			p.Warn("other_engine", "%s: %s is for %s, and was left out; to check SQL that also runs on SQLite, give --database-path and --queries",
				pack.config, strings.Join(pack.Queries, ", "), pack.Engine)
		} else if all = withSchema(all, pack.Schema); len(s.Queries) == 0 {
			p.Missing = append(p.Missing, missing...)
		}
	}
	if len(s.Queries) == 0 && len(packages) > 0 {
		return listed, nil
	}
	if s.Schema != "" {
		all = [][]string{{s.Schema}}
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

// queryFiles lists the .sql files that some paths name. Like sqlc, it does not look into the folders of a folder, unless deep.
func (t Tree) queryFiles(ctx context.Context, patterns []string, deep bool) (files, missing []string, err error) {
	if err := t.fetch(ctx, patterns...); err != nil {
		return nil, nil, err
	}
	for _, pattern := range patterns {
		matches, err := t.expand(ctx, pattern)
		if err != nil {
			return nil, nil, err
		}
		if len(matches) == 0 {
			missing = append(missing, pattern)
		}
		for _, match := range matches {
			found, err := t.walk(match, deep)
			if err != nil {
				return nil, nil, fmt.Errorf("list the queries: %w", err)
			}
			files = append(files, slices.DeleteFunc(found, func(file string) bool { return !isSQL(file) && file != pattern })...)
		}
	}
	return files, missing, nil
}
