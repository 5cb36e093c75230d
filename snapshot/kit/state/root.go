package state

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/counterfactual-agent/cf/snapshot/internal/disk"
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
		return "", fmt.Errorf("no default state root, so give --state-root: %w", err)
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
		return "", fmt.Errorf("create the state root: %w", err)
	}
	return path, nil
}
