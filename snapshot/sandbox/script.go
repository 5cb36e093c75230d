package sandbox

import (
	"errors"
	"slices"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Script runs the statements of a user's schema script on a connection. They may define and fill
// the database, but reach no file and change no setting of the process.
type Script struct {
	conn      *Conn
	offset    int
	synthetic bool
}

// ErrNeedsApplication means that a statement has to call a function that only its application has.
var ErrNeedsApplication = errors.New("the statement has to call a function that only the application has")

// Script gives the connection over to a schema script, until that is closed.
func (c *Conn) Script() (*Script, error) {
	// Temporary tables then count against the memory budget.
	if err := c.Exec("PRAGMA temp_store = MEMORY"); err != nil {
		return nil, err
	}
	lib.Xsqlite3_set_authorizer(c.tls, c.db, callback(authorizeScript), 0)
	lib.Xsqlite3_collation_needed(c.tls, c.db, 0, callback(standInCollation))
	return &Script{conn: c, synthetic: c.synthetic}, nil
}

// Close gives the connection back, with foreign keys off.
func (s *Script) Close() error {
	c := s.conn
	c.synthetic = s.synthetic
	lib.Xsqlite3_set_authorizer(c.tls, c.db, callback(authorizeAll), 0)
	return c.EnforceKeys(false)
}

// Exec runs one statement. A function, collation or module that SQLite lacks gets a stand-in, so that
// a definition which names it is stored as written. If readsRows is set, an error that is raised
// while the statement runs is cut down to its class.
func (s *Script) Exec(sql string, readsRows bool) error {
	c := s.conn
	c.synthetic = !readsRows
	for supplied := []string{}; ; {
		err := s.exec(sql)
		failure := AsFailure(err)
		if failure == nil {
			return err
		}
		if slices.Contains(supplied, failure.Message) || !s.standIn(failure.Message) {
			return err
		}
		supplied = append(supplied, failure.Message)
	}
}

// ErrorOffset returns where in the last statement SQLite found fault, or 0 if it does not say.
func (s *Script) ErrorOffset() int { return s.offset }

func (s *Script) exec(sql string) error {
	c := s.conn
	stmt, rest, err := c.prepare(sql)
	if s.offset = 0; err != nil {
		s.offset = min(max(0, int(lib.Xsqlite3_error_offset(c.tls, c.db))), len(sql))
		if lib.Xsqlite3_errcode(c.tls, c.db) == lib.SQLITE_AUTH {
			return refusal(QueryNotAllowed, "a schema script may not reach another file, or the pages of its own")
		}
		return err
	}
	if stmt == nil {
		return nil
	}
	defer stmt.Close()
	switch {
	case strings.TrimSpace(rest) != "":
		return refusal(QueryFailed, "more SQL follows the end of the statement")
	case lib.Xsqlite3_bind_parameter_count(c.tls, stmt.handle) > 0:
		return refusal(QueryNotAllowed, "the statement has a parameter or a placeholder, which nothing fills in")
	}
	if err = stmt.Exec(); err != nil && lib.Xsqlite3_errcode(c.tls, c.db) == standInCalled {
		return ErrNeedsApplication
	}
	return err
}

// scriptPragmas take effect when they are given a value. They change what later statements do, or only
// describe a table. Any other is about the file, the connection or the process, and is passed over.
var scriptPragmas = []string{
	"application_id", "case_sensitive_like", "defer_foreign_keys", "encoding", "foreign_keys", "ignore_check_constraints",
	"legacy_alter_table", "recursive_triggers", "schema_version", "user_version", "writable_schema",
	"foreign_key_list", "index_info", "index_list", "index_xinfo", "quick_check", "table_info", "table_list", "table_xinfo",
}

func authorizeScript(_ *libc.TLS, _ uintptr, action int32, first, second, _, _ uintptr) int32 {
	lower := func(text uintptr) string { return strings.ToLower(libc.GoString(text)) }
	refused := false
	switch action {
	case lib.SQLITE_ATTACH, lib.SQLITE_DETACH:
		refused = true
	case lib.SQLITE_PRAGMA:
		if second != 0 && !slices.Contains(scriptPragmas, lower(first)) {
			return lib.SQLITE_IGNORE
		}
	case lib.SQLITE_FUNCTION:
		refused = lower(second) == "load_extension"
	case lib.SQLITE_CREATE_VTABLE:
		refused = lower(second) == "sqlite_dbpage"
	case lib.SQLITE_READ, lib.SQLITE_INSERT, lib.SQLITE_UPDATE, lib.SQLITE_DELETE:
		refused = lower(first) == "sqlite_dbpage"
	}
	if refused {
		return lib.SQLITE_DENY
	}
	return lib.SQLITE_OK
}
