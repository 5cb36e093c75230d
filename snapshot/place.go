package snapshot

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/counterfactual-agent/cf/snapshot/internal/source"
)

// Place is where a file is.
type Place struct {
	// Name is for messages. It says nothing of the folders above the data root.
	Name string
	// Path is absolute. Its last link is kept, so that it still leads to a database that is replaced behind one.
	Path string
	// Root is the absolute path of the folder that a relative database_path starts in.
	Root string
}

// Locate returns the place of a database, or the error that opening it would give.
func (s *Store) Locate(databasePath string) (Place, error) {
	file, err := s.locate(databasePath)
	if err != nil {
		return Place{}, err
	}
	root, err := filepath.Abs(s.config.DataRoot)
	if err != nil {
		return Place{}, err
	}
	named := filepath.Clean(databasePath)
	if !filepath.IsAbs(named) {
		named = filepath.Join(root, named)
	}
	// Cleaning the name changes its meaning where ".." follows a link.
	if target, err := filepath.EvalSymlinks(named); err != nil || target != file.Path {
		named = file.Path
	}
	return Place{Name: databasePath, Path: named, Root: root}, nil
}

// Nearest finds the file with one of the names that is nearest to a database: in it, beside it or above it.
// The search ends at the data root, and at the top of a git work tree.
func (s *Store) Nearest(databasePath string, names ...string) (place Place, found bool, err error) {
	database, err := s.Locate(databasePath)
	if err != nil {
		return Place{}, false, err
	}
	root := s.config.DataRoot
	for folder := database.Path; root == "" || source.Holds(root, folder); folder = filepath.Dir(folder) {
		for _, name := range names {
			path := filepath.Join(folder, name)
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() && (root == "" || source.Holds(root, path)) {
				return Place{Name: s.nameOf(path), Path: path, Root: database.Root}, true, nil
			}
		}
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil || folder == filepath.Dir(folder) {
			break
		}
	}
	return Place{}, false, nil
}

// nameOf returns a path as seen from the data root, or else from the working directory.
func (s *Store) nameOf(path string) string {
	root := cmp.Or(s.config.DataRoot, ".")
	name := filepath.Base(path)
	for folder := filepath.Dir(path); source.Holds(root, folder); folder = filepath.Dir(folder) {
		if source.Holds(folder, root) {
			return filepath.ToSlash(name)
		}
		name = filepath.Join(filepath.Base(folder), name)
	}
	if s.config.DataRoot == "" {
		return path
	}
	return filepath.Base(path)
}
