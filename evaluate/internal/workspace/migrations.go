package workspace

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot"
)

// NamesMigrations reports whether the user has named migrations.
func (w *Workspace) NamesMigrations() bool { return len(w.migrations) > 0 }

// OnlyMigrations reports whether an error of [Workspace.ReadBoth] only says that there are no statements, where
// the user has named migrations and nothing else. Those can be reviewed by themselves.
func (w *Workspace) OnlyMigrations(err error) bool {
	none := errors.Is(err, errNoStatement) || errors.Is(err, project.ErrNoConfig)
	return none && w.NamesMigrations() && len(w.selection.Queries) == 0 && w.selection.Config == ""
}

// MigrationSetting is the setting of the migrations that the user has named, by the rules nearest to them.
func (w *Workspace) MigrationSetting(ctx context.Context, given project.Config) (Setting, error) {
	file, err := w.rulesFile(ctx, path.Join(w.migrations[0], "file"))
	if err != nil {
		return Setting{}, err
	}
	w.options[joined(w.migrations)] = file.MigrationOptions
	return Setting{Config: file.With(given), ConfigFile: file, Migrations: w.migrations}, nil
}

// OldMigrations lists those that the old version has under any of some lists of entries.
// Known is false if one of the lists cannot be read there.
func (w *Workspace) OldMigrations(ctx context.Context, lists [][]string) (migrations []snapshot.Migration, known bool) {
	known = true
	var seen []*Database
	for _, entries := range lists {
		db := w.Open(ctx, w.Before, entries)
		switch {
		case slices.Contains(seen, db):
		case slices.ContainsFunc(entries, filepath.IsAbs) && db.Err == nil:
			migrations = append(migrations, db.Migrations()...) // They lie outside the project, and have no versions.
		case db == w.schemas[schemaKey{w.Disk.Root, joined(entries)}]:
			// The old version lacks them, so Open has taken those on disk.
		case db.Err != nil:
			known = false
		default:
			migrations = append(migrations, db.Migrations()...)
		}
		seen = append(seen, db)
	}
	return migrations, known
}

// Predecessor finds a migration among those of the old version: under its path, or else by the version that its tool
// knows it by, if it has only moved or been given another title.
func (w *Workspace) Predecessor(old []snapshot.Migration, now snapshot.Migration) (snapshot.Migration, bool) {
	i := slices.IndexFunc(old, func(was snapshot.Migration) bool { return was.File == now.File })
	if i < 0 {
		i = slices.IndexFunc(old, func(was snapshot.Migration) bool { return w.isRenamed(was, now) })
	}
	if i < 0 {
		return snapshot.Migration{}, false
	}
	return old[i], true
}

func (w *Workspace) isRenamed(was, now snapshot.Migration) bool {
	if versionOf(was) != versionOf(now) {
		return false
	}
	return was.SQL == now.SQL || path.Dir(was.File) == path.Dir(now.File) && !holds(w.After, was.File)
}

// leadingVersion matches the version that a migration's name begins with.
var leadingVersion = regexp.MustCompile(`^[Vv]?\d+(?:[-._]\d+)*`)

// versionOf returns the part of a migration's path by which its tool knows it. Some tools go by the whole name.
func versionOf(m snapshot.Migration) string {
	name := path.Base(m.File)
	if name == "up.sql" || name == "migration.sql" {
		name = path.Base(path.Dir(m.File))
	}
	if slices.Contains([]string{"d1", "prisma", "sql-migrate"}, m.Tool) {
		return name
	}
	return cmp.Or(leadingVersion.FindString(name), name)
}
