package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"unicode/utf8"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/internal/disk"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// explain words a failure to read or copy the file. SQLite's own words on a damaged file can
// quote its content, so they are never passed on.
func (f File) explain(err error) error {
	var refusal *verb.Error
	switch code := disk.Code(err); {
	case errors.As(err, &refusal):
		return refusal
	case code == sqlite3.SQLITE_BUSY:
		return verb.Errorf(snapshotTimeout, "database_path %q is locked by another connection, which did not let go in time", f.Name).
			WithHint("Commit or close the program that is writing it, and try again.")
	case disk.Full(err), errors.Is(err, result(sqlite3.SQLITE_IOERR_WRITE)):
		return verb.Errorf(verb.StorageError,
			"cannot copy database_path %q: the disk is full, or the copy is past a limit on file size", f.Name).
			WithHint("Free as much space as the database takes, in the state root for a task and in the temporary folder otherwise.")
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return verb.Errorf(notADatabase, "database_path %q is a damaged SQLite file: truncated or corrupt", f.Name).
			WithHint("Copy or download it again; PRAGMA integrity_check lists the damage.")
	case code == sqlite3.SQLITE_CANTOPEN, errors.Is(err, fs.ErrPermission):
		return f.unreadable()
	case code != 0:
		return verb.Errorf(verb.StorageError, "copy database_path %q: %v", f.Name, result(code))
	}
	return fmt.Errorf("copy database_path %q: %w", f.Name, err)
}

func (f File) unreadable() error {
	return verb.Errorf(PathNotAllowed, "database_path %q cannot be opened for reading", f.Name).
		WithHint("Check the permissions of the file, of its -wal or -journal file, and of its folders.")
}

// TooLarge refuses a database that is past the limit on size.
func (f File) TooLarge(size, limit int64) error {
	return verb.Errorf(snapshotLimit, "database_path %q holds %d bytes, more than the limit of %d", f.Name, size, limit).
		WithHint("Raise --max-database-bytes, or use a smaller extract.")
}

// foreign refuses a file that is no SQLite database, and says what it seems to be.
func (f File) foreign(header []byte) error {
	starts := func(magic string) bool { return bytes.HasPrefix(header, []byte(magic)) }
	hint := "If it is encrypted, decrypt it first."
	switch text := bytes.TrimRight(header, "\x00"); {
	case starts("version https://git-lfs"):
		hint = "It is a Git LFS pointer; fetch the real file with git lfs pull."
	case starts("\x1f\x8b"), starts("PK\x03\x04"), starts("\x28\xb5\x2f\xfd"), starts("\xfd7zXZ"):
		hint = "It is compressed; unpack it first."
	case starts("\x37\x7f\x06"):
		hint = "It is a write-ahead log; give the database beside it."
	case !bytes.Contains(text, []byte{0}) && utf8.Valid(text):
		hint = "It is text. If it is a SQL script, end its name in .sql; load a CSV file into a database first, for example with the sqlite3 shell."
	}
	return verb.Errorf(notADatabase, "database_path %q is not a SQLite database", f.Name).WithHint(hint)
}
