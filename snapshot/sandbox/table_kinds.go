package sandbox

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// tableKind is what SQLite has made of a table's definition.
type tableKind struct {
	view, virtual, withoutRowID, strict bool
	// shadow is set if its name is one that a virtual table would give to a table of its own.
	shadow bool
}

// tableKinds describes the tables and views of main, by folded name. A statement must have been compiled before.
// PRAGMA table_list says the same, but compiles every view first.
func (c *Conn) tableKinds() map[string]tableKind {
	main := at[lib.TDb](at[lib.Tsqlite3](c.db).FaDb)
	tables := at[lib.TSchema](main.FpSchema).FtblHash
	kinds := make(map[string]tableKind, tables.Fcount)
	for entry := tables.Ffirst; entry != 0; entry = at[lib.THashElem](entry).Fnext {
		t := at[lib.TTable](at[lib.THashElem](entry).Fdata)
		kinds[schema.Fold(libc.GoString(t.FzName))] = tableKind{
			view:         t.FeTabType == lib.TABTYP_VIEW,
			virtual:      t.FeTabType == lib.TABTYP_VTAB,
			withoutRowID: t.FtabFlags&lib.TF_WithoutRowid != 0,
			strict:       t.FtabFlags&lib.TF_Strict != 0,
			shadow:       t.FtabFlags&lib.TF_Shadow != 0,
		}
	}
	return kinds
}
