package sandbox

import (
	"errors"
	"io"
	"sync"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// The sandbox's file system serves the main database from the connection's overlay and the time
// from its pinned clock. Temporary files, for large sorts, go to the system's own file system,
// which makes them private and nameless. No other file can be opened.
var (
	systemVFS, vfsName, fileMethods uintptr
	registerVFS                     = sync.OnceFunc(register)
)

func register() {
	tls := libc.NewTLS()
	defer tls.Close()
	pinZone(tls)
	systemVFS = lib.Xsqlite3_vfs_find(tls, 0)
	vfsName = cString(tls, "counterfactual")

	fileMethods = lib.Xsqlite3_malloc(tls, int32(unsafe.Sizeof(lib.Tsqlite3_io_methods{})))
	*at[lib.Tsqlite3_io_methods](fileMethods) = lib.Tsqlite3_io_methods{
		FiVersion: 1, FxClose: callback(fileNothing), FxRead: callback(fileRead), FxWrite: callback(fileWrite),
		FxTruncate: callback(fileTruncate), FxSync: callback(fileAgree), FxFileSize: callback(fileSize),
		FxLock: callback(fileAgree), FxUnlock: callback(fileAgree), FxCheckReservedLock: callback(fileReserved),
		FxFileControl: callback(fileControl), FxSectorSize: callback(fileNothing), FxDeviceCharacteristics: callback(fileNothing),
	}

	p := lib.Xsqlite3_malloc(tls, int32(unsafe.Sizeof(lib.Tsqlite3_vfs{})))
	vfs := at[lib.Tsqlite3_vfs](p)
	*vfs = *at[lib.Tsqlite3_vfs](systemVFS)
	vfs.FzName, vfs.FpNext = vfsName, 0
	vfs.FxOpen, vfs.FxDelete, vfs.FxAccess = callback(vfsOpen), callback(vfsDelete), callback(vfsAccess)
	vfs.FxFullPathname, vfs.FxCurrentTimeInt64 = callback(vfsPath), callback(vfsNow)
	lib.Xsqlite3_vfs_register(tls, p, 0)
}

func vfsOpen(tls *libc.TLS, _, name, file uintptr, flags int32, outFlags uintptr) int32 {
	if name == 0 {
		open := *(*func(*libc.TLS, uintptr, uintptr, uintptr, int32, uintptr) int32)(unsafe.Pointer(&at[lib.Tsqlite3_vfs](systemVFS).FxOpen))
		return open(tls, systemVFS, 0, file, flags, outFlags)
	}
	if flags&lib.SQLITE_OPEN_MAIN_DB == 0 {
		*at[uintptr](file) = 0
		return lib.SQLITE_CANTOPEN
	}
	*at[uintptr](file) = fileMethods
	if outFlags != 0 {
		*at[int32](outFlags) = flags
	}
	return lib.SQLITE_OK
}

func vfsDelete(*libc.TLS, uintptr, uintptr, int32) int32 { return lib.SQLITE_OK }

func vfsAccess(_ *libc.TLS, _, _ uintptr, _ int32, exists uintptr) int32 {
	*at[int32](exists) = 0
	return lib.SQLITE_OK
}

func vfsPath(_ *libc.TLS, _, _ uintptr, size int32, out uintptr) int32 {
	copy(bytesAt(out, size), "sandbox\x00")
	return lib.SQLITE_OK
}

func vfsNow(tls *libc.TLS, _, out uintptr) int32 {
	const unixEpochInJulianMilliseconds = 210_866_760_000_000
	*at[int64](out) = connOf(tls).readClock().UnixMilli() + unixEpochInJulianMilliseconds
	return lib.SQLITE_OK
}

func fileNothing(*libc.TLS, uintptr) int32                 { return 0 }
func fileAgree(*libc.TLS, uintptr, int32) int32            { return lib.SQLITE_OK }
func fileControl(*libc.TLS, uintptr, int32, uintptr) int32 { return lib.SQLITE_NOTFOUND }

func fileReserved(_ *libc.TLS, _, reserved uintptr) int32 {
	*at[int32](reserved) = 0
	return lib.SQLITE_OK
}

func fileRead(tls *libc.TLS, _, p uintptr, size int32, offset int64) int32 {
	buffer := bytesAt(p, size)
	n, err := connOf(tls).file.ReadAt(buffer, offset)
	switch {
	case err == nil:
		return lib.SQLITE_OK
	case errors.Is(err, io.ErrUnexpectedEOF):
		return lib.SQLITE_IOERR_READ
	}
	clear(buffer[n:])
	return lib.SQLITE_IOERR_SHORT_READ
}

func fileWrite(tls *libc.TLS, _, p uintptr, size int32, offset int64) int32 {
	c := connOf(tls)
	if int64(len(c.file.pages))*int64(size) > c.limits.Memory {
		return lib.SQLITE_FULL
	}
	if !c.file.write(bytesAt(p, size), offset) {
		return lib.SQLITE_IOERR_WRITE
	}
	return lib.SQLITE_OK
}

func fileTruncate(tls *libc.TLS, _ uintptr, size int64) int32 {
	connOf(tls).file.truncate(size)
	return lib.SQLITE_OK
}

func fileSize(tls *libc.TLS, _, size uintptr) int32 {
	*at[int64](size) = connOf(tls).file.size
	return lib.SQLITE_OK
}

// cString copies s into memory that sqlite3_free releases. It returns 0 if there is none left.
func cString(tls *libc.TLS, s string) uintptr {
	p := lib.Xsqlite3_malloc(tls, int32(len(s)+1))
	if p != 0 {
		buffer := bytesAt(p, int32(len(s)+1))
		buffer[copy(buffer, s)] = 0
	}
	return p
}
