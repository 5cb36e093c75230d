package source

import (
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/internal/disk"
)

// result is an extended SQLite result code. It carries no message, since one can quote a row.
type result int32

func (r result) Code() int { return int(r) }

func (r result) Error() string {
	tls := libc.NewTLS()
	defer tls.Close()
	return libc.GoString(sqlite3.Xsqlite3_errstr(tls, int32(r)))
}

// conn is a bare SQLite connection. The driver's has no way to the file's own bytes.
type conn struct {
	tls     *libc.TLS
	db      uintptr
	main    uintptr // The C string "main".
	scratch uintptr // Room for what a call hands back.
}

const (
	headerBytes    = 100
	logHeaderBytes = 48
	logRegionBytes = 32768
)

func connect(path, query string, flags int32) (*conn, error) {
	c := &conn{tls: libc.NewTLS()}
	c.scratch = c.tls.Alloc(headerBytes)
	c.main, _ = libc.CString("main") // Fails only when memory is gone.
	uri, _ := libc.CString(disk.URI(path, query))
	defer libc.Xfree(c.tls, uri)
	rc := sqlite3.Xsqlite3_open_v2(c.tls, uri, c.scratch, flags|sqlite3.SQLITE_OPEN_URI|sqlite3.SQLITE_OPEN_EXRESCODE, 0)
	c.db = c.pointer()
	if rc != sqlite3.SQLITE_OK {
		c.close()
		return nil, result(rc)
	}
	return c, nil
}

func (c *conn) pointer() uintptr { return *(*uintptr)(unsafe.Pointer(c.scratch)) }

func (c *conn) close() {
	sqlite3.Xsqlite3_close_v2(c.tls, c.db)
	libc.Xfree(c.tls, c.main)
	c.tls.Free(headerBytes)
	c.tls.Close()
}

func (c *conn) exec(sql string) error {
	text, _ := libc.CString(sql)
	defer libc.Xfree(c.tls, text)
	if rc := sqlite3.Xsqlite3_exec(c.tls, c.db, text, 0, 0, 0); rc != sqlite3.SQLITE_OK {
		return result(rc)
	}
	return nil
}

// file returns the open database file and its methods.
func (c *conn) file() (uintptr, *sqlite3.Tsqlite3_io_methods) {
	sqlite3.Xsqlite3_file_control(c.tls, c.db, c.main, sqlite3.SQLITE_FCNTL_FILE_POINTER, c.scratch)
	file := c.pointer()
	return file, (*sqlite3.Tsqlite3_io_methods)(unsafe.Pointer((*sqlite3.Tsqlite3_file)(unsafe.Pointer(file)).FpMethods))
}

// header returns the first bytes of the database file, padded with zeros if it is shorter.
func (c *conn) header() (header [headerBytes]byte, err error) {
	file, methods := c.file()
	read := *(*func(*libc.TLS, uintptr, uintptr, int32, int64) int32)(unsafe.Pointer(&methods.FxRead))
	if rc := read(c.tls, file, c.scratch, headerBytes, 0); rc != sqlite3.SQLITE_OK && rc != sqlite3.SQLITE_IOERR_SHORT_READ {
		return header, result(rc)
	}
	return *(*[headerBytes]byte)(unsafe.Pointer(c.scratch)), nil
}

// logHeader returns the header of the write-ahead log's shared index, which names the last
// commit. It is zero if this connection, which must be reading a log, cannot share the index.
func (c *conn) logHeader() (header [logHeaderBytes]byte) {
	file, methods := c.file()
	share := *(*func(*libc.TLS, uintptr, int32, int32, int32, uintptr) int32)(unsafe.Pointer(&methods.FxShmMap))
	rc := share(c.tls, file, 0, logRegionBytes, 0, c.scratch)
	if rc != sqlite3.SQLITE_OK && rc != sqlite3.SQLITE_READONLY || c.pointer() == 0 {
		return header
	}
	return *(*[logHeaderBytes]byte)(unsafe.Pointer(c.pointer()))
}
