package snapshot

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/internal/script"
	"github.com/counterfactual-agent/cf/snapshot/internal/source"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// maxDatabasesListed keeps the list short enough for a model to read.
const maxDatabasesListed = 50

// DatabaseKind says what a database path names.
type DatabaseKind string

// The kinds of database.
const (
	SQLiteFile       DatabaseKind = "sqlite"
	SchemaScript     DatabaseKind = "script"
	MigrationsFolder DatabaseKind = "migrations"
)

// DatabaseOutline is something that can be given as a database_path.
type DatabaseOutline struct {
	Path string       `json:"database_path"`
	Kind DatabaseKind `json:"kind" enum:"sqlite,script,migrations"`
}

// DatabasesReply lists databases, those nearest to the top of the data root first.
type DatabasesReply struct {
	Databases        []DatabaseOutline `json:"databases"`
	DatabasesOmitted int               `json:"databases_omitted,omitempty"`
	verb.Notes
}

// Databases lists the SQLite files, schema scripts and folders of migrations under the data root, or under the
// working directory if there is none. It passes over links, hidden folders and the state root, and writes no state.
func (s *Store) Databases(ctx context.Context) (DatabasesReply, error) {
	root, err := source.Locate(s.config.DataRoot, ".")
	if err != nil {
		return DatabasesReply{}, err
	}
	files, complete := source.Walk(root.Path, s.inStateRoot)
	migrations := map[string]bool{}
	for _, file := range files {
		// Numbered queries are no migrations, so one of the files has to define a table.
		if folder, ok := script.MigrationsFolder(file); ok && !migrations[folder] {
			migrations[folder] = script.CreatesTable(filepath.Join(root.Path, file))
		}
	}
	found, listed := []DatabaseOutline{}, map[DatabaseOutline]bool{}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return DatabasesReply{}, err
		}
		o, path := DatabaseOutline{Path: file}, filepath.Join(root.Path, file)
		switch folder, ok := script.MigrationsFolder(file); {
		case ok && migrations[folder]:
			o = DatabaseOutline{folder, MigrationsFolder}
		case !slices.Contains(sourceEndings, filepath.Ext(file)) && source.IsDatabase(path):
			o.Kind = SQLiteFile
		case source.HasScriptName(file) && !script.IsDown(file) && script.CreatesTable(path):
			o.Kind = SchemaScript
		}
		if o.Path = filepath.ToSlash(o.Path); o.Kind != "" && !listed[o] {
			found, listed[o] = append(found, o), true
		}
	}
	shown := min(len(found), maxDatabasesListed)
	reply := DatabasesReply{Databases: found[:shown], DatabasesOmitted: len(found) - shown}
	if !complete {
		reply.Warn("search_cut_short", "the folder is too large or too deep to look through, so there may be more databases")
	}
	return reply, nil
}

// sourceEndings are those of the files that fill a project and need not be opened. A SQLite file can have any other.
var sourceEndings = []string{
	".c", ".css", ".csv", ".go", ".h", ".html", ".java", ".jpg", ".js", ".json",
	".md", ".png", ".py", ".rs", ".svg", ".ts", ".tsx", ".txt", ".yaml", ".yml",
}
