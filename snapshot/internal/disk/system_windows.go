package disk

import (
	"io/fs"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var noSpace = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL}

// Stat returns a file's stamp without opening it for reading.
func Stat(path string) (Stamp, error) {
	fail := func(err error) (Stamp, error) { return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err} }
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return fail(err)
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, share, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return fail(err)
	}
	defer windows.CloseHandle(handle)
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return fail(err)
	}
	var basic struct { // FILE_BASIC_INFO
		_, _, written, changed windows.Filetime
		_                      uint64
	}
	if err := windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))); err != nil {
		return fail(err)
	}
	return Stamp{
		Size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Inode:    uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		Modified: time.Unix(0, basic.written.Nanoseconds()),
		Changed:  time.Unix(0, basic.changed.Nanoseconds()),
	}, nil
}

// SyncFolder does nothing: NTFS journals a folder's entries itself, and a folder cannot be flushed.
func SyncFolder(string) error { return nil }
