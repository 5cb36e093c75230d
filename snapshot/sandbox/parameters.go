package sandbox

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Bind gives the parameters of users' statements their values, until the next call.
// Like the rows, they belong to the connection, so every spelling of a statement sees the same.
func (c *Conn) Bind(parameters value.Parameters) { c.bound = parameters.Slots() }

// keepPlans stops SQLite from compiling a statement again for each new value of a LIKE pattern or a LIMIT.
func (c *Conn) keepPlans() {
	arguments := c.tls.Alloc(32)
	defer c.tls.Free(32)
	lib.Xsqlite3_db_config(c.tls, c.db, lib.SQLITE_DBCONFIG_ENABLE_QPSG, libc.VaList(arguments, int32(1), uintptr(0)))
}

// parameterNames lists the statement's parameters without their prefixes.
func (s *Stmt) parameterNames() []string {
	tls := s.conn.tls
	names := make([]string, lib.Xsqlite3_bind_parameter_count(tls, s.handle))
	for i := range names {
		if name := libc.GoString(lib.Xsqlite3_bind_parameter_name(tls, s.handle, int32(i+1))); name != "" {
			names[i] = name[1:]
		}
	}
	return names
}

// bindParameters refuses to run a statement with a parameter left out, which SQLite would take for NULL.
func (s *Stmt) bindParameters() error {
	for i, name := range s.parameters {
		v, given := s.conn.bound[name]
		if !given {
			return failuref(QueryFailed, "the parameter %.80q has no value", name)
		}
		if s.bind(int32(i+1), v) != lib.SQLITE_OK {
			return s.conn.failure(false)
		}
	}
	return nil
}
