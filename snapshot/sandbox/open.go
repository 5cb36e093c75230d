package sandbox

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// open takes a spare handle on the image, or else opens one.
func (c *Conn) open() error {
	registerVFS()
	if c.handle, c.reusable = takeSpare(c.file.image, c.limits.Memory); c.reusable {
		c.thread.conn, c.tls = c, c.thread.tls
		return nil
	}
	if c.thread = takeThread(); c.thread == nil {
		return failuref(ExecutionLimit, "more than %d queries are running", maxThreads)
	}
	c.thread.conn, c.tls = c, c.thread.tls
	c.thread.heap.reset(c.limits.Memory)

	out := c.tls.Alloc(8)
	defer c.tls.Free(8)
	const flags = lib.SQLITE_OPEN_READWRITE | lib.SQLITE_OPEN_CREATE | lib.SQLITE_OPEN_NOMUTEX | lib.SQLITE_OPEN_PRIVATECACHE
	code := lib.Xsqlite3_open_v2(c.tls, vfsName, out, flags, vfsName)
	if c.db = *at[uintptr](out); code != lib.SQLITE_OK {
		return c.failure(false)
	}
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_LENGTH, maxValueBytes)
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, maxPatternBytes)
	lib.Xsqlite3_limit(c.tls, c.db, lib.SQLITE_LIMIT_ATTACHED, 0)
	lib.Xsqlite3_progress_handler(c.tls, c.db, stepsPerCheck, callback(checkBudget), 0)
	lib.Xsqlite3_set_authorizer(c.tls, c.db, callback(authorizeAll), 0)
	c.keepPlans()
	c.defineFunctions()
	c.supplyStandIns()
	// Nobody else can write the file, so SQLite need not look at it again before each statement.
	if err := c.Exec("PRAGMA locking_mode = EXCLUSIVE"); err != nil {
		return err
	}
	if err := c.Exec("PRAGMA journal_mode = MEMORY"); err != nil {
		return err
	}
	c.reusable = c.mayReuse()
	c.flags, c.used, c.spent = at[lib.Tsqlite3](c.db).Fflags, c.thread.heap.used, 0
	return nil
}

// authorizeAll is asked about every statement; authorize judges those of users.
func authorizeAll(tls *libc.TLS, data uintptr, action int32, first, second, database, within uintptr) int32 {
	c := connOf(tls)
	c.reusable = c.reusable && restorable(action, first, second)
	verdict := authorize(tls, data, action, first, second, database, within)
	if verdict == lib.SQLITE_OK && len(c.needs) > 0 {
		return c.authorizeNeeds(action, libc.GoString(first), libc.GoString(second), libc.GoString(within))
	}
	return verdict
}

// close keeps the handle for another Run only if the work finished without a panic.
func (c *Conn) close(finished bool) {
	for _, other := range c.beside {
		other.close(finished)
	}
	if c.thread == nil {
		return
	}
	c.guard, c.onChange = nil, nil
	for s := range c.statements {
		s.Close()
	}
	if finished && c.ctx.Err() == nil && c.restore() {
		keepSpare(c.handle, c.file.image, c.limits.Memory)
	} else {
		c.handle.close()
	}
	if c.large {
		<-largeResults
	}
}
