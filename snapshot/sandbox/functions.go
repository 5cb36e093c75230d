package sandbox

import (
	"bytes"
	"slices"
	"unicode/utf8"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// defineFunctions replaces some of SQLite's functions. random() and randomblob() become seeded,
// so that a trigger or a default that calls them gives the same state every time. instr() becomes
// linear: SQLite's is quadratic, and one call can hold a core for minutes. regexp() is added.
func (c *Conn) defineFunctions() {
	c.create("random", 0, 0, callback(sqlRandom))
	c.create("randomblob", 1, 0, callback(sqlRandomBlob))
	c.create("instr", 2, lib.SQLITE_DETERMINISTIC, callback(sqlInstr))
	c.create("regexp", 2, lib.SQLITE_DETERMINISTIC, callback(sqlRegexp))
}

// create registers a function, whose user data is the number of functions that Define made before it.
func (c *Conn) create(name string, arguments, flags int32, function uintptr) {
	text := cString(c.tls, name)
	defer lib.Xsqlite3_free(c.tls, text)
	flags |= lib.SQLITE_UTF8 | lib.SQLITE_INNOCUOUS
	lib.Xsqlite3_create_function_v2(c.tls, c.db, text, arguments, flags, uintptr(len(c.defined)), function, 0, 0, 0)
}

type definition struct {
	name     string
	function func([]value.Value) string
}

// Define adds an SQL function that returns text, or replaces one that it added before.
// The function must not keep its arguments or use the connection.
func (c *Conn) Define(name string, function func(arguments []value.Value) string) {
	if i := slices.IndexFunc(c.defined, func(d definition) bool { return d.name == name }); i >= 0 {
		c.defined[i].function = function
		return
	}
	c.create(name, -1, 0, callback(sqlDefined))
	c.defined = append(c.defined, definition{name, function})
}

func sqlDefined(tls *libc.TLS, call uintptr, count int32, arguments uintptr) {
	c, values := connOf(tls), make([]value.Value, count)
	for i := range values {
		values[i], _ = c.view(argument(arguments, i)) // Want of memory stops the statement in any case.
	}
	result := c.defined[lib.Xsqlite3_user_data(tls, call)].function(values)
	lib.Xsqlite3_result_text(tls, call, cString(tls, result), int32(len(result)), callback(lib.Xsqlite3_free))
}

func sqlRandom(tls *libc.TLS, call uintptr, _ int32, _ uintptr) {
	lib.Xsqlite3_result_int64(tls, call, int64(connOf(tls).dice.Uint64()|1))
}

func argument(arguments uintptr, i int) uintptr {
	return *at[uintptr](arguments + uintptr(i)*unsafe.Sizeof(arguments))
}

func sqlRandomBlob(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	n := max(1, lib.Xsqlite3_value_int64(tls, argument(arguments, 0)))
	if n > maxValueBytes {
		lib.Xsqlite3_result_error_toobig(tls, call)
		return
	}
	p := lib.Xsqlite3_malloc(tls, int32(n))
	if p == 0 {
		lib.Xsqlite3_result_error_nomem(tls, call)
		return
	}
	c, blob := connOf(tls), bytesAt(p, int32(n))
	for i := range blob {
		blob[i] = byte(c.dice.Uint64())
	}
	lib.Xsqlite3_result_blob(tls, call, p, int32(n), callback(lib.Xsqlite3_free))
}

func sqlInstr(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	blobs := true
	for i := range 2 {
		class := lib.Xsqlite3_value_type(tls, argument(arguments, i))
		if class == lib.SQLITE_NULL {
			return
		}
		blobs = blobs && class == lib.SQLITE_BLOB
	}
	var operands [2][]byte
	for i := range operands {
		value, read := argument(arguments, i), lib.Xsqlite3_value_blob
		if !blobs {
			// Reading as text converts in place, and the argument's register may be used again.
			value, read = lib.Xsqlite3_value_dup(tls, value), lib.Xsqlite3_value_text
			defer lib.Xsqlite3_value_free(tls, value)
		}
		p := read(tls, value)
		if p == 0 && !blobs {
			lib.Xsqlite3_result_error_nomem(tls, call)
			return
		}
		operands[i] = bytesAt(p, lib.Xsqlite3_value_bytes(tls, value))
	}
	position := bytes.Index(operands[0], operands[1])
	if !blobs && position > 0 {
		for _, b := range operands[0][1 : position+1] {
			if !utf8.RuneStart(b) {
				position--
			}
		}
	}
	lib.Xsqlite3_result_int64(tls, call, int64(position+1))
}
