package memory

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// home is the database where something was learned.
type home struct {
	// name is the database_path as it was typed, and location the absolute path that it meant then.
	// A lesson of format 1 has no location, and no name either if its task had been removed.
	name, location string
}

// path returns what to open: the location, or else the name, which still holds if the whole data root was moved.
func (h home) path() string {
	if _, err := os.Stat(h.location); err == nil {
		return h.location
	}
	return h.name
}

// database is the one that a request is about.
type database struct {
	// path is the request's own, or that of its task.
	path string
	// task has no ID unless the request named one.
	task snapshot.Task
	// place is empty for a task whose file is gone.
	place snapshot.Place
}

// databaseOf finds the database that exactly one of a path and a task's id names.
func (s *Store) databaseOf(ctx context.Context, path, taskID string) (database, error) {
	switch {
	case path != "" && taskID != "":
		return database{}, verb.Errorf(verb.InvalidInput, "give database_path or task_id, not both")
	case taskID != "":
		task, err := s.tasks.Task(ctx, taskID)
		if err != nil {
			return database{}, err
		}
		return s.databaseOfTask(task), nil
	case path == "":
		return database{}, verb.Errorf(verb.InvalidInput, "database_path or task_id is required")
	}
	place, err := s.tasks.Locate(path)
	return database{path: path, place: place}, err
}

func (s *Store) databaseOfTask(task snapshot.Task) database {
	place, _ := s.tasks.Locate(task.DatabasePath) // A task has its snapshot, and outlives its file.
	return database{path: task.DatabasePath, task: task, place: place}
}

// source returns the database_path and the task_id of a request about the database. One of them is empty.
func (d database) source() (path, taskID string) {
	if d.task.ID != "" {
		return "", d.task.ID
	}
	return d.path, ""
}

func (d database) onDisk() bool { return d.place.Path != "" }

func (d database) home() home { return home{name: d.path, location: d.place.Path} }

// is reports whether the database is a home, however the two were spelled.
// What has no known home is tried wherever its names resolve.
func (d database) is(h home) bool {
	if h.name == "" {
		return true
	}
	own, err := os.Stat(d.place.Path)
	if err != nil {
		return filepath.Clean(h.name) == filepath.Clean(d.path)
	}
	named := h.name
	if !filepath.IsAbs(named) {
		named = filepath.Join(d.place.Root, named)
	}
	for _, path := range []string{h.location, named} {
		if other, err := os.Stat(path); err == nil {
			return os.SameFile(own, other)
		}
	}
	// The name was typed in a data root that this process does not know.
	return h.location == "" && strings.HasSuffix(d.place.Path, string(filepath.Separator)+filepath.Clean(h.name))
}

// hasHome reports whether anything was learned on a database of that name.
func (s *Store) hasHome(ctx context.Context, name string) (found bool) {
	err := s.file.Read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM contents WHERE database_path = ?)`, name).Scan(&found)
	})
	return found && err == nil
}

// sizeOf returns the size of a home's file, or 0 if that is not known.
func (s *Store) sizeOf(h home) int64 {
	place, _ := s.tasks.Locate(h.path())
	info, err := os.Stat(place.Path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// open returns the task's snapshot, or else the database as it is now.
func (s *Store) open(ctx context.Context, d database) (*snapshot.Database, func(), error) {
	if d.task.ID != "" {
		return s.tasks.Open(ctx, d.task)
	}
	return s.tasks.Inspect(ctx, d.path)
}
