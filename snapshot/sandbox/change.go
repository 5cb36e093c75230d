package sandbox

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Change is a row about to be written. Old is nil for an insert and New for a delete. Both hold
// one value for each column of the table, in order; that of a virtual generated column is NULL.
type Change struct {
	Table    string
	Old, New []value.Value
	// OldRowID and RowID are the row's rowid before and after the change. They mean nothing in a WITHOUT ROWID table.
	OldRowID, RowID int64
}

// OnChange has hook called for every row that a statement or a trigger writes to an ordinary
// table. The hook must not use the connection. A nil hook ends the calls.
func (c *Conn) OnChange(hook func(Change)) {
	var function uintptr
	if c.onChange = hook; hook != nil {
		function = callback(reportChange)
	}
	lib.Xsqlite3_preupdate_hook(c.tls, c.db, function, 0)
}

func reportChange(tls *libc.TLS, _, _ uintptr, operation int32, _, table uintptr, oldRowID, rowID int64) {
	c := connOf(tls)
	change := Change{Table: libc.GoString(table), OldRowID: oldRowID, RowID: rowID}
	if operation != lib.SQLITE_INSERT {
		change.Old = c.changedRow(lib.Xsqlite3_preupdate_old)
	}
	if operation != lib.SQLITE_DELETE {
		change.New = c.changedRow(lib.Xsqlite3_preupdate_new)
	}
	c.onChange(change)
}

func (c *Conn) changedRow(column func(*libc.TLS, uintptr, int32, uintptr) int32) []value.Value {
	out := c.tls.Alloc(8)
	defer c.tls.Free(8)
	row := make([]value.Value, lib.Xsqlite3_preupdate_count(c.tls, c.db))
	for i := range row {
		if column(c.tls, c.db, int32(i), out) == lib.SQLITE_OK {
			row[i], _ = c.view(*at[uintptr](out))
			row[i] = row[i].Clone()
		}
	}
	return row
}
