package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/counterfactual-agent/cf/snapshot/internal/disk"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// DefaultRoot returns the product's folder in the user's state folder: under $XDG_STATE_HOME if
// that is set, else ~/.local/state, ~/Library/Application Support or %LocalAppData%.
func DefaultRoot() (string, error) {
	folder, err := os.Getenv("XDG_STATE_HOME"), error(nil)
	switch {
	case filepath.IsAbs(folder):
	case runtime.GOOS == "windows":
		folder, err = os.UserCacheDir()
	case runtime.GOOS == "darwin":
		folder, err = os.UserConfigDir()
	default:
		folder, err = os.UserHomeDir()
		folder = filepath.Join(folder, ".local", "state")
	}
	if err != nil {
		return "", verb.Errorf(verb.StorageError, "there is no default state root: %v", err).WithHint("Give --state-root.")
	}
	return filepath.Join(folder, "counterfactual-agent"), nil
}

// makeRoot returns the absolute path of a state root, or of the default one if root is empty,
// and creates it as a private folder if need be.
func makeRoot(root string) (path string, err error) {
	if root == "" {
		if root, err = DefaultRoot(); err != nil {
			return "", err
		}
	}
	if path, err = filepath.Abs(root); err == nil {
		err = disk.MakeFolder(path)
	}
	if err != nil {
		return "", verb.Errorf(verb.StorageError, "create the state root: %v", err)
	}
	return path, nil
}

// Missing reports whether the file has never been opened, by any process. It creates nothing.
func (f *File) Missing() bool {
	root := f.root
	if root == "" {
		var err error
		if root, err = DefaultRoot(); err != nil {
			return true
		}
	}
	_, err := os.Stat(filepath.Join(root, f.name+".db"))
	return errors.Is(err, fs.ErrNotExist)
}
