package sandbox

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// guard is the authorizer's record of one statement by a user.
type guard struct {
	allow Allow
	// selecting is set once a SELECT is met, and transaction for a BEGIN or a COMMIT, and begins for the former.
	selecting, transaction, begins bool
	refusal                        string
	reads                          []Read
	writes                         []Write
	unsteady                       []unsteadyCall
	noted                          map[any]bool
	compiled                       bool
}

// Read is a column that a query reads. Column is "" if it only counts the table's rows.
type Read struct{ Table, Column string }

// Write is one way in which a statement can change a table.
type Write struct {
	// Verb is INSERT, UPDATE or DELETE. Column is "" but for UPDATE.
	Verb, Table, Column string
	// Trigger names the trigger that does it, if one does.
	Trigger string
}

// unsteadyCall is a call of a function that the state does not decide.
type unsteadyCall struct {
	name string
	// indirect is set inside a trigger or a view.
	random, ofLastWrite, indirect bool
}

var verbs = map[int32]string{lib.SQLITE_INSERT: "INSERT", lib.SQLITE_UPDATE: "UPDATE", lib.SQLITE_DELETE: "DELETE"}

func authorize(tls *libc.TLS, _ uintptr, action int32, first, second, _, within uintptr) int32 {
	c := connOf(tls)
	g := c.guard
	if g == nil || verbs[action] != "" && c.inVirtualTable() ||
		g.allows(action, libc.GoString(first), libc.GoString(second), libc.GoString(within)) {
		return lib.SQLITE_OK
	}
	if g.refusal == "" {
		g.refusal = g.allow.only()
	}
	return lib.SQLITE_DENY
}

// inVirtualTable reports whether a virtual table is preparing statements of its own, as it does even for a SELECT.
func (c *Conn) inVirtualTable() bool {
	db := at[lib.Tsqlite3](c.db)
	return db.FpVtabCtx != 0 || db.FnVdbeExec > 0
}

// allows judges one action, which may be within a trigger or a view, and notes it for admit.
func (g *guard) allows(action int32, first, second, within string) bool {
	switch action {
	case lib.SQLITE_SELECT, lib.SQLITE_RECURSIVE:
		g.selecting = true
	case lib.SQLITE_READ:
		note(g, &g.reads, Read{first, second})
	case lib.SQLITE_FUNCTION:
		name := strings.ToLower(second)
		if name == "load_extension" || name == "fts3_tokenizer" || name == "sqlite_log" {
			g.refusal = name + "() is not allowed"
			return false
		}
		if f := function.Lookup(name, 0); f.Is(function.Unsteady) {
			note(g, &g.unsteady,
				unsteadyCall{name: name, random: f.Is(function.Random), ofLastWrite: f.Is(function.LastWrite), indirect: within != ""})
		}
	case lib.SQLITE_INSERT, lib.SQLITE_UPDATE, lib.SQLITE_DELETE:
		if first != "sqlite_master" { // DDL starts with this, and is refused at its next action.
			note(g, &g.writes, Write{Verb: verbs[action], Table: first, Column: second, Trigger: within})
		}
	case lib.SQLITE_PRAGMA:
		// A full-text or R*Tree table asks for these two.
		return second == "" && (first == "data_version" || first == "page_size")
	case lib.SQLITE_TRANSACTION:
		g.transaction, g.begins = true, first == "BEGIN"
		return g.allow.Writes && first != "ROLLBACK"
	default:
		return false
	}
	return true
}

// note adds an item to one of a guard's lists, once.
func note[T comparable](g *guard, list *[]T, item T) {
	if g.compiled || g.noted[item] {
		return
	}
	if g.noted == nil {
		g.noted = map[any]bool{}
	}
	g.noted[item], *list = true, append(*list, item)
}

// Writes lists what a compiled write can change, through triggers and foreign key actions too.
// It is empty for a query.
func (s *Stmt) Writes() []Write {
	if s.script == nil {
		return nil
	}
	return s.guard.writes
}

// Reads lists the columns that a compiled query names, through views too. For a write they include
// those of its triggers and foreign keys, and every table that it can change has an entry.
// SQLite leaves out those that only a USING or NATURAL join compares.
func (s *Stmt) Reads() []Read {
	if s.guard == nil {
		return nil
	}
	return s.guard.reads
}

// DependsOn reports whether a change to one of the named tables could change the query's result.
// It goes by the tables that the compiled program opens, and says true when in doubt.
func (s *Stmt) DependsOn(tables []string) bool {
	if s.script != nil {
		return true
	}
	program, err := s.conn.Query("EXPLAIN " + s.sql)
	if err != nil {
		return true
	}
	const opcode, rootPage = 1, 3
	opened := map[int64]bool{}
	for _, row := range program.Rows {
		switch step := row.Values(); step[opcode].String() {
		case "VOpen":
			return true
		case "OpenRead", "ReopenIdx":
			opened[step[rootPage].Int()] = true
		}
	}
	trees, err := s.conn.Query("SELECT rootpage, tbl_name FROM sqlite_schema")
	if err != nil {
		return true
	}
	return slices.ContainsFunc(trees.Rows, func(row value.Row) bool {
		tree := row.Values()
		owner := tree[1].String()
		// Changes to SQLite's own tables, such as sqlite_sequence, are not reported.
		return opened[tree[0].Int()] && (strings.HasPrefix(owner, "sqlite_") ||
			slices.ContainsFunc(tables, func(table string) bool { return strings.EqualFold(table, owner) }))
	})
}
