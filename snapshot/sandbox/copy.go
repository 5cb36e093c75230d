package sandbox

import (
	"bytes"

	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Copy returns the connection's state, committed or not, as an image of its own. It costs as much
// as the database is large, so it is for invented states.
func (c *Conn) Copy() (*Image, error) {
	// A full-text table holds new entries in memory until a savepoint or a commit.
	if err := c.control("SAVEPOINT cf_copy", "RELEASE cf_copy"); err != nil {
		return nil, err
	}
	size := c.tls.Alloc(8)
	defer c.tls.Free(8)
	content := lib.Xsqlite3_serialize(c.tls, c.db, 0, size, 0)
	if content == 0 && *at[int64](size) != 0 {
		return nil, c.memoryFailure()
	}
	defer lib.Xsqlite3_free(c.tls, content)
	file := bytes.Clone(bytesAt(content, int32(*at[int64](size))))
	return NewImage(bytes.NewReader(file), int64(len(file))).WithNeeds(c.needs), nil
}

// WithoutTriggers runs one statement of the product's own that fires no trigger.
func (c *Conn) WithoutTriggers(sql string, args ...value.Value) error {
	return c.Untriggered(func() error { return c.Exec(sql, args...) })
}

// Untriggered calls work, whose statements fire no trigger. They must also be prepared within such a call.
func (c *Conn) Untriggered(work func() error) error {
	db := at[lib.Tsqlite3](c.db)
	db.Fflags &^= lib.SQLITE_EnableTrigger
	defer func() { db.Fflags |= lib.SQLITE_EnableTrigger }()
	return work()
}

// Synthetic reports whether the image holds none of the user's rows.
func (c *Conn) Synthetic() bool { return c.synthetic }

// Limits returns the budgets that the next statement has.
func (c *Conn) Limits() Limits { return c.limits }
