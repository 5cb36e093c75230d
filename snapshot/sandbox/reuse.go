package sandbox

import (
	"slices"
	"strings"
	"sync"
	"weak"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Opening a connection parses the whole schema, which costs more than most of what is then run on it.
// So an open handle is kept for the next Run on the same image, if all that its last user did can be undone.
// Nothing may tell such a handle from a new one, not even the count of steps.

const (
	maxSpareHandles = 16
	maxSpareBytes   = 64 << 20
)

// A handle is an open SQLite connection, with the thread that owns its memory.
type handle struct {
	thread *thread
	db     uintptr
	// flags are SQLite's on-off settings, and used the memory that it held, at the start.
	flags uint64
	used  int64
}

type spare struct {
	handle
	image  weak.Pointer[Image]
	budget int64
}

// spares holds the oldest first.
var spares struct {
	sync.Mutex
	list  []spare
	bytes int64
}

func takeSpare(image *Image, budget int64) (h handle, found bool) {
	key := weak.Make(image)
	spares.Lock()
	defer spares.Unlock()
	for i, s := range slices.Backward(spares.list) {
		if s.image == key && s.budget == budget {
			spares.list, spares.bytes = slices.Delete(spares.list, i, i+1), spares.bytes-s.used
			return s.handle, true
		}
	}
	return h, false
}

func keepSpare(h handle, image *Image, budget int64) {
	var surplus []handle
	h.thread.conn = nil
	spares.Lock()
	spares.list, spares.bytes = append(spares.list, spare{h, weak.Make(image), budget}), spares.bytes+h.used
	for len(spares.list) > maxSpareHandles || spares.bytes > maxSpareBytes {
		oldest := spares.list[0].handle
		surplus = append(surplus, oldest)
		spares.list, spares.bytes = slices.Delete(spares.list, 0, 1), spares.bytes-oldest.used
	}
	spares.Unlock()
	for _, h := range surplus {
		h.close()
	}
}

func (h handle) close() {
	lib.Xsqlite3_close_v2(h.thread.tls, h.db)
	h.thread.release()
}

// restorablePragmas only report something, or change a bit of a handle's flags.
var restorablePragmas = []string{
	"automatic_index", "defer_foreign_keys", "foreign_keys", "recursive_triggers", "reverse_unordered_selects",
	"foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo", "page_count", "table_xinfo",
}

// restorable reports whether restore undoes an action that the authorizer is asked about.
func restorable(action int32, first, second uintptr) bool {
	switch action {
	case lib.SQLITE_SELECT, lib.SQLITE_RECURSIVE, lib.SQLITE_READ, lib.SQLITE_FUNCTION, lib.SQLITE_INSERT, lib.SQLITE_UPDATE,
		lib.SQLITE_DELETE, lib.SQLITE_TRANSACTION, lib.SQLITE_SAVEPOINT:
		return true
	case lib.SQLITE_PRAGMA:
		name := strings.ToLower(libc.GoString(first))
		return slices.Contains(restorablePragmas, name) || name == "encoding" && second == 0
	}
	return false
}

// restore undoes what was done on the connection, whose statements are closed, and reports whether that worked.
func (c *Conn) restore() bool {
	if !c.reusable || max(c.used, c.thread.heap.used) > privateBytes || c.InTransaction() && c.Exec("ROLLBACK") != nil {
		return false
	}
	for _, d := range c.defined {
		if !strings.HasPrefix(d.name, "cf_") {
			return false // It may have hidden another function.
		}
		c.create(d.name, -1, 0, 0)
	}
	if c.file.pages != nil && !c.dropOverlay() {
		return false
	}
	lib.Xsqlite3_preupdate_hook(c.tls, c.db, 0, 0)
	db := at[lib.Tsqlite3](c.db)
	db.Fflags, db.FlastRowid, db.FnChange, db.FnTotalChange = c.flags, 0, 0, 0
	// Connections take cached pages from each other, so the count would drift from run to run.
	lib.Xsqlite3_db_release_memory(c.tls, c.db)
	c.thread.heap.used = c.used
	return true
}

// dropOverlay goes back to the image. It gives up the lock meanwhile, so that SQLite takes that
// for a change by another process and forgets the pages that it holds.
func (c *Conn) dropOverlay() bool {
	if c.Exec("PRAGMA locking_mode = NORMAL") != nil || c.Exec("PRAGMA schema_version") != nil {
		return false
	}
	c.file = newOverlay(c.file.image)
	lib.Xsqlite3_db_release_memory(c.tls, c.db)
	return c.Exec("PRAGMA locking_mode = EXCLUSIVE") == nil && c.Exec("PRAGMA schema_version") == nil
}

// mayReuse reports whether handles on the image can be restored at all. A virtual table keeps
// statements and caches of its own.
func (c *Conn) mayReuse() bool {
	image := c.file.image
	if image.size == 0 {
		return false
	}
	if known := image.plain.Load(); known != nil {
		return *known
	}
	virtual, err := c.Query("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND rootpage = 0 LIMIT 1")
	if err != nil {
		return false
	}
	plain := len(virtual.Rows) == 0
	image.plain.Store(&plain)
	return plain
}
