package accepted

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
)

// Add records entries in the file on disk, and drops those for which outdated is true. What people wrote there stays.
// If the disk lacks the file, that of the version under review is its start. Any number of processes may add at once.
func Add(ctx context.Context, disk, reviewed project.Tree, entries List, outdated func(Entry) bool) error {
	path := disk.Path(File)
	unlock, err := lock(ctx, filepath.Join(filepath.Dir(path), "."+File+".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	text, err := readText(ctx, disk)
	if err == nil && text == "" {
		text, err = readText(ctx, reviewed)
	}
	if err != nil {
		return err
	}
	edited, err := edit(text, entries, outdated)
	if err != nil || edited == text {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return replaceFile(path, []byte(edited))
}

// lock waits for its turn at a lock file, which unlock removes so that it does not litter the project.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	const retry = 5 * time.Millisecond
	for {
		held := flock.New(path)
		if _, err := held.TryLockContext(ctx, retry); err != nil {
			return nil, err
		}
		// The last holder may have removed the file that was locked, and a newcomer may have made another.
		locked, errLocked := held.Stat()
		named, errNamed := os.Stat(path)
		if errLocked == nil && errNamed == nil && os.SameFile(locked, named) {
			return func() {
				removed := os.Remove(path) == nil
				held.Close()
				if !removed {
					os.Remove(path) // Windows removes only a file that nobody has open.
				}
			}, nil
		}
		held.Close()
	}
}

// replaceFile leaves the old content or the new, whatever happens on the way.
func replaceFile(path string, content []byte) error {
	const readable = 0o644
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(readable), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
