package project

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
)

// besideMigrations are the files in a folder of migrations, other than SQL, that say how it is run.
var besideMigrations = []string{"_journal.json", "atlas.sum", "metadata.toml", "migration_lock.toml"}

// numbered matches the name of a file that may be a migration, in any language.
var numbered = regexp.MustCompile(`^(?:[vV]?\d|R__)`)

// FetchSchema puts on disk all that bears on a schema: its files, the rest of each folder of which
// it names a part, and the manifests above them.
func (t Tree) FetchSchema(ctx context.Context, entries []string) error {
	if t.Fetch == nil {
		return nil
	}
	patterns := slices.Clone(entries)
	for _, entry := range entries {
		folder := path.Dir(entry)
		if base := path.Base(entry); base == "up.sql" || base == "migration.sql" {
			folder = path.Dir(folder)
		}
		if len(entries) > 1 || strings.ContainsAny(entry, "*?[") {
			patterns = append(patterns, folder)
		}
		for _, above := range ancestors(entry) {
			for _, name := range snapshot.ProjectFiles() {
				patterns = append(patterns, path.Join(above, name))
			}
		}
	}
	var besidePrograms []string
	wanted := func(file string) bool {
		isProgram := numbered.MatchString(path.Base(file)) && !isSQL(file)
		if beside := path.Dir(file) + "/*" + path.Ext(file); isProgram && !slices.Contains(besidePrograms, beside) {
			besidePrograms = append(besidePrograms, beside)
		}
		return isProgram || isSQL(file) || isSQLDelight(file) || slices.Contains(besideMigrations, path.Base(file))
	}
	if err := t.Fetch(ctx, wanted, patterns...); err != nil {
		return err
	}
	return t.fetch(ctx, besidePrograms...)
}
