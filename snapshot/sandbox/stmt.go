package sandbox

import (
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Stmt is a prepared statement. It is closed with its connection at the latest.
type Stmt struct {
	conn    *Conn
	handle  uintptr
	sql     string
	columns []string
	// guard is set for users' SQL.
	guard *guard
	// parameters names the parameters of users' SQL, in SQLite's order.
	parameters []string
	// script is set for a user's write, and holds its statements. Such a Stmt has no handle.
	script *script
}

// Prepare prepares one statement of the product's own, which may write and take parameters.
func (c *Conn) Prepare(sql string) (*Stmt, error) {
	s, _, err := c.prepare(sql)
	if err == nil && s == nil {
		return nil, &Failure{Reason: QueryFailed, Message: "the SQL holds no statement", Compile: true}
	}
	return s, err
}

// prepare returns the first statement of sql, or nil if there is none, and the text after it.
func (c *Conn) prepare(sql string) (*Stmt, string, error) {
	if err := c.begin(sql); err != nil {
		return nil, "", err
	}
	defer c.end()
	text := cString(c.tls, sql)
	if text == 0 {
		return nil, "", c.memoryFailure()
	}
	defer lib.Xsqlite3_free(c.tls, text)
	out := c.tls.Alloc(16)
	defer c.tls.Free(16)
	if lib.Xsqlite3_prepare_v3(c.tls, c.db, text, -1, 0, out, out+8) != lib.SQLITE_OK {
		return nil, "", c.failure(true)
	}
	handle, rest := *at[uintptr](out), sql[*at[uintptr](out + 8)-text:]
	if handle == 0 {
		return nil, rest, nil
	}
	s := &Stmt{conn: c, handle: handle, sql: sql, columns: make([]string, lib.Xsqlite3_column_count(c.tls, handle))}
	for i := range s.columns {
		s.columns[i] = libc.GoString(lib.Xsqlite3_column_name(c.tls, handle, int32(i)))
	}
	c.statements[s] = struct{}{}
	if err := c.checkProgram(s, sql[:len(sql)-len(rest)]); err != nil {
		s.Close()
		return nil, "", err
	}
	return s, rest, nil
}

// Close frees the statement. It may be called more than once.
func (s *Stmt) Close() {
	if s.script != nil {
		closeAll(s.script.steps)
	}
	lib.Xsqlite3_finalize(s.conn.tls, s.handle)
	s.handle = 0
	delete(s.conn.statements, s)
}

func closeAll(statements []*Stmt) {
	for _, s := range statements {
		s.Close()
	}
}

// Columns returns the names of the result's columns.
func (s *Stmt) Columns() []string { return s.columns }

// Exec runs a statement that returns no rows.
func (s *Stmt) Exec(args ...value.Value) error {
	_, err := s.run(args, nil)
	return err
}

// Any reports whether the query has a row, and stops at the first.
func (s *Stmt) Any(args ...value.Value) (bool, error) { return s.run(args, nil) }

// Query runs the statement to its end. An error is a *Failure or the context's.
// A user's write is undone again, and its result has an effect.
func (s *Stmt) Query(args ...value.Value) (*value.Result, error) {
	if s.script != nil {
		return s.QueryWithSeed(0, func() {})
	}
	result := &value.Result{Columns: s.columns}
	if _, err := s.run(args, result); err != nil {
		return nil, err
	}
	return result, nil
}

// run gathers the rows into result. If result is nil, it only reports whether there is one.
func (s *Stmt) run(args []value.Value, result *value.Result) (bool, error) {
	c := s.conn
	if s.script != nil {
		written, err := s.Query()
		return err == nil && len(written.Rows) > 0, err
	}
	if err := c.stateLost(s); err != nil {
		return false, err
	}
	if err := c.begin(s.sql); err != nil {
		return false, err
	}
	c.guard = s.guard
	err := s.step(args, result)
	found := lib.Xsqlite3_data_count(c.tls, s.handle) > 0
	c.guard = nil
	c.end()
	lib.Xsqlite3_reset(c.tls, s.handle)
	return found && err == nil, err
}

func (s *Stmt) step(args []value.Value, result *value.Result) error {
	c := s.conn
	if err := s.bindParameters(); err != nil {
		return err
	}
	for i, v := range args {
		if s.bind(int32(i+1), v) != lib.SQLITE_OK {
			return c.failure(false)
		}
	}
	for size := c.writing.returned; ; {
		switch code := lib.Xsqlite3_step(c.tls, s.handle); {
		case c.lacked != nil, code != lib.SQLITE_DONE && code != lib.SQLITE_ROW:
			return c.failure(false)
		case code == lib.SQLITE_DONE:
			if result != nil && result.Effect != nil {
				c.writing.returned = size
			}
			return nil
		}
		if result == nil {
			return nil
		}
		if len(result.Rows) == c.limits.Rows {
			return failuref(RowLimit, "the result has more than the limit of %d rows", c.limits.Rows)
		}
		c.packed = c.packed[:0]
		for i := range s.columns {
			v, ok := c.view(lib.Xsqlite3_column_value(c.tls, s.handle, int32(i)))
			if !ok {
				return c.memoryFailure()
			}
			if !c.large && size+int64(len(c.packed)+v.Size()) > largeResultBytes {
				if err := c.awaitRoom(); err != nil {
					return err
				}
			}
			if c.packed = v.Pack(c.packed); size+int64(len(c.packed)) > c.limits.Bytes {
				return failuref(OutputLimit, "the result is larger than the limit of %d bytes", c.limits.Bytes)
			}
		}
		size += int64(len(c.packed))
		result.Rows = append(result.Rows, value.Row(c.packed))
	}
}

func (s *Stmt) bind(i int32, v value.Value) int32 {
	tls := s.conn.tls
	switch v.Kind() {
	case value.KindNull:
		return lib.Xsqlite3_bind_null(tls, s.handle, i)
	case value.KindInteger:
		return lib.Xsqlite3_bind_int64(tls, s.handle, i, v.Int())
	case value.KindReal:
		return lib.Xsqlite3_bind_double(tls, s.handle, i, v.Float())
	}
	p := cString(tls, v.String())
	if p == 0 {
		return lib.SQLITE_NOMEM
	}
	if v.Kind() == value.KindBlob {
		return lib.Xsqlite3_bind_blob(tls, s.handle, i, p, int32(v.Size()), callback(lib.Xsqlite3_free))
	}
	return lib.Xsqlite3_bind_text(tls, s.handle, i, p, int32(v.Size()), callback(lib.Xsqlite3_free))
}

// view reads a sqlite3_value without copying, so its bytes last only until SQLite next runs.
// It reports false if SQLite had no memory to produce them.
func (c *Conn) view(handle uintptr) (value.Value, bool) {
	var p uintptr
	var kind value.Kind
	switch lib.Xsqlite3_value_type(c.tls, handle) {
	case lib.SQLITE_INTEGER:
		return value.Integer(lib.Xsqlite3_value_int64(c.tls, handle)), true
	case lib.SQLITE_FLOAT:
		return value.Real(lib.Xsqlite3_value_double(c.tls, handle)), true
	case lib.SQLITE_TEXT:
		kind, p = value.KindText, lib.Xsqlite3_value_text(c.tls, handle)
	case lib.SQLITE_BLOB:
		kind, p = value.KindBlob, lib.Xsqlite3_value_blob(c.tls, handle)
	default:
		return value.Value{}, true
	}
	n := lib.Xsqlite3_value_bytes(c.tls, handle)
	if p == 0 {
		return value.Bytes(kind, ""), n == 0 && kind == value.KindBlob
	}
	return value.Bytes(kind, unsafe.String(at[byte](p), n)), true
}
