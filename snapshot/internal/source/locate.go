// Package source finds a user's database and copies it consistently while others may be using it.
// It never writes the database and leaves no file beside it.
//
// The database is read through SQLite wherever SQLite can read it, because closing a descriptor
// of our own would drop every POSIX lock that this process holds on the file.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// The codes of this package's refusals.
const (
	PathNotAllowed  = "path_not_allowed"
	notADatabase    = "not_a_database"
	snapshotLimit   = "snapshot_limit"
	snapshotTimeout = "snapshot_timeout"
)

const (
	maxPathBytes = 4096
	maxLinks     = 40
)

// File is a regular file or a folder that the caller may read.
type File struct {
	// Name is the path as the caller gave it, which is the only one that messages show.
	Name string
	// Path is absolute and holds no link.
	Path   string
	Folder bool
}

// Locate finds the file that name means under root and refuses one outside it.
// If root is empty, name is relative to the working directory and may lead anywhere.
func Locate(root, name string) (File, error) {
	switch {
	case strings.TrimSpace(name) == "":
		return File{}, verb.Errorf(verb.InvalidInput, "database_path is empty")
	case len(name) > maxPathBytes:
		return File{}, verb.Errorf(verb.InvalidInput, "database_path is longer than the limit of %d bytes", maxPathBytes)
	case strings.ContainsRune(name, 0):
		return File{}, verb.Errorf(verb.InvalidInput, "database_path holds a NUL character")
	}
	path, base := name, ""
	if root != "" || !filepath.IsAbs(name) {
		var err error
		if base, err = filepath.Abs(root); err == nil {
			base, err = filepath.EvalSymlinks(base)
		}
		if err != nil {
			return File{}, verb.Errorf(verb.NotFound, "the data root cannot be opened: %v", err).WithHint("Check --data-root or CF_DATA_ROOT.")
		}
	}
	if !filepath.IsAbs(name) {
		path = base + string(filepath.Separator) + name // Join would drop "link/.." without following the link.
	}
	links := maxLinks
	path = follow(path, &links)
	// This comes before any look at the file, so that a reply never tells what exists outside.
	if relative, err := filepath.Rel(base, path); root != "" && (err != nil || !filepath.IsLocal(relative)) {
		return File{}, verb.Errorf(PathNotAllowed, "database_path %q leads outside the data root", name).
			WithHint("Copy the database into the data root, or start with a --data-root that holds it.")
	}
	file := File{Name: name, Path: path}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG):
		if root == "" {
			return File{}, verb.Errorf(verb.NotFound, "database_path %q does not exist", name).WithHint(nearestBeside(name))
		}
		return File{}, verb.Errorf(verb.NotFound, "database_path %q does not exist in the data root", name).WithHint(nearestUnder(base, path))
	case err != nil:
		return File{}, file.unreadable()
	case info.IsDir():
		file.Folder = true
	case !info.Mode().IsRegular():
		return File{}, verb.Errorf(notADatabase, "database_path %q is not a regular file", name)
	case info.Size() == 0 && !HasScriptName(name):
		return File{}, verb.Errorf(notADatabase, "database_path %q is an empty file", name).
			WithHint("SQLite makes an empty file when a name is mistyped; look for the real database.")
	}
	return file, nil
}

// HasScriptName reports whether a path ends in .sql.
func HasScriptName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".sql") }

// IsSchema reports whether the file is a SQL script or a folder, and so has to be run instead of copied.
func (f File) IsSchema() bool {
	return f.Folder || (hasSchemaName(f.Name) || hasSchemaName(f.Path)) && !IsDatabase(f.Path)
}

// hasSchemaName is also true of SQLDelight's files, and of the schemas that Room exports.
func hasSchemaName(path string) bool {
	return slices.Contains([]string{".sql", ".sq", ".sqm", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// NoMigrations refuses a folder that holds none, and names what it does hold.
func (f File) NoMigrations() error {
	return verb.Errorf(notADatabase, "database_path %q is a folder with no migrations or .sql files", f.Name).
		WithHint(offer(f.Name, filesUnder(f.Path)))
}

// Holds reports whether an existing path is a folder or lies under it, however the two are spelled.
func Holds(folder, path string) bool {
	outer, err := os.Stat(folder)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for below := ""; err == nil && path != below; below, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(outer, info) {
			return true
		}
	}
	return false
}

// follow resolves the links in an absolute path, also where its end does not exist.
func follow(path string, links *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	folder, last := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if folder == "" || last == "" {
		return filepath.Clean(path)
	}
	folder = follow(folder, links)
	path = filepath.Join(folder, last)
	target, err := os.Readlink(path)
	if err != nil || *links == 0 {
		return path
	}
	*links--
	if !filepath.IsAbs(target) {
		target = fmt.Sprintf("%s%c%s", folder, filepath.Separator, target)
	}
	return follow(target, links)
}
