package state

import (
	"context"
	"errors"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/internal/disk"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// patience is how long another process may hold the file. Writes take milliseconds, so only a
// process that was suspended in the middle of one exhausts it.
const patience = time.Minute

// patiently repeats try for as long as another process is in its way.
func patiently(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := try()
		if code := disk.Code(err); code != sqlite3.SQLITE_BUSY && code != sqlite3.SQLITE_PROTOCOL || time.Now().After(deadline) {
			return err
		}
	}
}

// explain words the faults of storage that a user can mend. Errors of the caller's own pass unchanged.
func (f *File) explain(err error) error {
	var refusal *verb.Error
	if err == nil || errors.As(err, &refusal) {
		return err
	}
	switch code := disk.Code(err); {
	case disk.Full(err):
		return verb.Errorf(verb.StorageError, "cannot write %s.db: the disk that holds the state root is full; nothing was stored", f.name).
			WithHint("Free some space and try again.")
	case code == sqlite3.SQLITE_IOERR:
		return verb.Errorf(verb.StorageError, "cannot use %s.db: the disk that holds the state root is full or failing (%v)", f.name, err).
			WithHint("Free some space and try again.")
	case code == sqlite3.SQLITE_BUSY:
		return verb.Errorf(verb.StorageError, "another process has been writing %s.db in the state root for over %v", f.name, patience).
			WithHint("Resume or end the suspended process that shares this state root.")
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return verb.Errorf(verb.StorageError, "%s.db in the state root is damaged", f.name).
			WithHint("Restore the state root from a backup, or give another --state-root.")
	case code != 0:
		return verb.Errorf(verb.StorageError, "%s.db in the state root: %v", f.name, err)
	}
	return err
}
