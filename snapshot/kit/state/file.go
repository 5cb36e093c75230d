// Package state keeps a module's records in one SQLite file under the state root.
//
// Any number of processes may share a file. Writers queue instead of failing, a write is on
// disk before [File.Write] returns, and a file of a newer format is refused and left as it is.
package state

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// File is one module's state. It is safe for concurrent use.
type File struct {
	root, name string
	migrations []string
	// writer queues this process's writers, so that only other processes are polled for.
	writer chan struct{}

	mu sync.Mutex
	db *sql.DB
}

// New returns the file name.db under root, or under [DefaultRoot] if root is empty. Nothing is
// touched until the first Read or Write.
//
// Migration i is a script that takes the file from format version i to i+1. A released migration
// never changes: a new format appends one.
func New(root, name string, migrations []string) *File {
	return &File{root: root, name: name, migrations: migrations, writer: make(chan struct{}, 1)}
}

// Read runs work on one consistent view of the file. It does not wait for writers.
func (f *File) Read(ctx context.Context, work func(*sql.Tx) error) error {
	return f.explain(f.transact(ctx, true, work))
}

// Write runs work once, as the only writer in any process, and commits unless work fails or ctx
// has ended. Work must not call Write.
func (f *File) Write(ctx context.Context, work func(*sql.Tx) error) error {
	select {
	case f.writer <- struct{}{}:
		defer func() { <-f.writer }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return f.explain(f.transact(ctx, false, work))
}

// Close releases the file. A later Read or Write opens it again.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db == nil {
		return nil
	}
	db := f.db
	f.db = nil
	return db.Close()
}

func (f *File) transact(ctx context.Context, readOnly bool, work func(*sql.Tx) error) error {
	db, err := f.open(ctx)
	if err != nil {
		return err
	}
	tx, version, err := begin(ctx, db, readOnly)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to roll back.
	// A newer program may have migrated the file since this one opened it.
	if err := f.supports(version); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return tx.Commit()
}

// begin starts a transaction and reads the format version in it. From then on the transaction
// holds every lock that it needs.
func begin(ctx context.Context, db *sql.DB, readOnly bool) (tx *sql.Tx, version int, err error) {
	err = patiently(ctx, func() error {
		// Cancellation is checked before the commit instead, so that it cannot race with it.
		if tx, err = db.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: readOnly}); err != nil {
			return err
		}
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return errors.Join(err, tx.Rollback())
		}
		return nil
	})
	return tx, version, err
}
