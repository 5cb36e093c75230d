package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/internal/disk"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// settings make commits durable and keep the write-ahead log near 1 MB.
const settings = "mode=rw&_txlock=immediate&_pragma=busy_timeout(50)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)" +
	"&_pragma=foreign_keys(1)&_pragma=wal_autocheckpoint(256)&_pragma=journal_size_limit(2097152)"

func (f *File) open(ctx context.Context) (*sql.DB, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db != nil {
		return f.db, nil
	}
	root, err := makeRoot(f.root)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(root, f.name+".db")
	if err := create(path); err != nil {
		return nil, err
	}
	// Closing a writable connection folds a leftover log into the file, so a file that
	// has one must prove its format through a connection that cannot write.
	if _, err := os.Stat(path + "-wal"); err == nil {
		if err := f.vet(ctx, path); err != nil {
			return nil, err
		}
	}
	db, err := sql.Open("sqlite", disk.URI(path, settings))
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(8)
	if err := f.migrate(ctx, db); err != nil {
		db.Close()
		return nil, err
	}
	f.db = db
	return db, nil
}

// creating keeps connections from opening a file before its creator has closed it: closing any
// descriptor drops all of a process's POSIX locks on the file.
var creating sync.Mutex

// create makes the file private before SQLite sees it; SQLite gives its logs the same mode.
func create(path string) error {
	creating.Lock()
	defer creating.Unlock()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), disk.SyncFolder(filepath.Dir(path)))
}

func (f *File) vet(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite", disk.URI(path, "mode=ro&_pragma=busy_timeout(50)"))
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = f.version(ctx, db)
	return err
}

// version returns the file's format version, or an error if it is too new.
func (f *File) version(ctx context.Context, db *sql.DB) (version int, err error) {
	if err := patiently(ctx, func() error { return db.QueryRow("PRAGMA user_version").Scan(&version) }); err != nil {
		return 0, err
	}
	return version, f.supports(version)
}

func (f *File) supports(version int) error {
	if version >= 0 && version <= len(f.migrations) {
		return nil
	}
	return verb.Errorf(verb.StorageError,
		"%s.db in the state root has format version %d, newer than the version %d that this program knows; it was left untouched",
		f.name, version, len(f.migrations)).WithHint("Upgrade this program, or give it another --state-root.")
}

// migrate brings the file to the newest format in one transaction.
func (f *File) migrate(ctx context.Context, db *sql.DB) error {
	version, err := f.version(ctx, db)
	if err != nil {
		return err
	}
	err = patiently(ctx, func() error {
		_, err := db.Exec("PRAGMA journal_mode = WAL")
		return err
	})
	if err != nil || version == len(f.migrations) {
		return err
	}
	tx, version, err := begin(ctx, db, false)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to roll back.
	if err := f.supports(version); err != nil {
		return err
	}
	for ; version < len(f.migrations); version++ {
		if _, err := tx.Exec(fmt.Sprintf("%s\n;PRAGMA user_version = %d", f.migrations[version], version+1)); err != nil {
			return fmt.Errorf("migrate to format version %d: %w", version+1, err)
		}
	}
	return tx.Commit()
}
