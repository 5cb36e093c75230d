package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Need is one object's use of a function, collation or module that only the database's application has.
//
// Connections get a stand-in for it that never makes up an answer. A statement fails as [Unsupported]
// once it calls the function, compares two different texts by the collation, or touches the
// virtual table. What it wrote until then stays, so the caller must roll back.
type Need struct {
	Missing Name
	// Kind and Object say what uses it, such as the trigger "log". Table is the one that it belongs to.
	Kind, Object, Table string
	// Triggers names those that may be compiled all the same: with a call of the function, which
	// fails if it is reached, or with a write to the virtual table, which is discarded.
	Triggers []string
	// Idle says that nothing depends on the function's result in those triggers, so it is not called.
	Idle bool
}

// WithNeeds returns the same database for connections that stand in for what its schema needs.
func (im *Image) WithNeeds(needs []Need) *Image {
	return &Image{file: im.file, size: im.size, needs: &needs}
}

// Lacks reports whether there is no function, collation or module of this name, given in lower case.
func Lacks(name Name) bool { return !builtIn()[name] }

var builtIn = sync.OnceValue(func() map[Name]bool {
	// If SQLite cannot list these, it cannot run anything else either.
	names, _ := Run(context.Background(), NewImage(nil, 0), Options{}, func(c *Conn) (map[Name]bool, error) {
		names := map[Name]bool{}
		for _, kind := range []NameKind{FunctionName, CollationName, ModuleName} {
			list, err := c.Query("SELECT lower(name) FROM pragma_" + string(kind) + "_list")
			if err != nil {
				return nil, err
			}
			for _, row := range list.Rows {
				names[Name{kind, row.Values()[0].String()}] = true
			}
		}
		return names, nil
	})
	return names
})

func (n Need) failure() *Failure {
	return &Failure{
		Reason: Unsupported, Unknown: n.Missing,
		Message: fmt.Sprintf("%s %.80q needs the %s %.80q, which only the database's application has",
			n.Kind, n.Object, n.Missing.Kind, n.Missing.Name),
	}
}

// supplyStandIns gives each the index of its first need as user data.
func (c *Conn) supplyStandIns() {
	supplied := map[Name]bool{}
	for i, need := range c.needs {
		if supplied[need.Missing] || need.Missing.Kind == ModuleName && len(need.Triggers) == 0 {
			continue
		}
		supplied[need.Missing] = true
		name := cString(c.tls, need.Missing.Name)
		switch need.Missing.Kind {
		case FunctionName:
			const flags = lib.SQLITE_UTF8 | lib.SQLITE_INNOCUOUS | lib.SQLITE_DETERMINISTIC
			lib.Xsqlite3_create_function_v2(c.tls, c.db, name, -1, flags, uintptr(i), callback(callMissing), 0, 0, 0)
		case CollationName:
			lib.Xsqlite3_create_collation(c.tls, c.db, name, lib.SQLITE_UTF8, uintptr(i), callback(compareMissing))
		default:
			lib.Xsqlite3_create_module(c.tls, c.db, name, standInModule(), 0)
		}
		lib.Xsqlite3_free(c.tls, name)
	}
}

func callMissing(tls *libc.TLS, call uintptr, _ int32, _ uintptr) {
	c := connOf(tls)
	c.lack(c.needs[lib.Xsqlite3_user_data(tls, call)].Missing)
	lib.Xsqlite3_result_error_code(tls, call, lib.SQLITE_ERROR)
}

// compareMissing knows only that a text equals itself. A collation cannot raise an error, so the
// statement runs on and fails at its end.
func compareMissing(tls *libc.TLS, need uintptr, n int32, a uintptr, m int32, b uintptr) int32 {
	order := bytes.Compare(bytesAt(a, n), bytesAt(b, m))
	if c := connOf(tls); order != 0 {
		c.lack(c.needs[need].Missing)
	}
	return int32(order)
}

// lack fails the running statement. Of the objects that use the name, it blames one on a table that the statement names.
func (c *Conn) lack(name Name) {
	if c.lacked != nil {
		return
	}
	for _, need := range c.needs {
		if need.Missing != name || need.Idle {
			continue
		}
		if c.mentions(need.Table, "") {
			c.lacked = need.failure()
			return
		} else if c.lacked == nil {
			c.lacked = need.failure()
		}
	}
	if c.lacked == nil {
		c.lacked = Need{Missing: name, Kind: "database", Object: "main"}.failure()
	}
}

// mentions reports whether the statement at hand holds a name as a whole word, followed by a mark if one is given.
func (c *Conn) mentions(name, mark string) bool {
	inWord := func(b byte) bool { return b == '_' || b >= 0x80 || 'a' <= b && b <= 'z' || '0' <= b && b <= '9' }
	sql, name := strings.ToLower(c.sql), strings.ToLower(name)
	for from := 0; name != ""; {
		i := strings.Index(sql[from:], name)
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(name)
		if (start == 0 || !inWord(sql[start-1])) && (from == len(sql) || !inWord(sql[from])) &&
			strings.HasPrefix(strings.TrimLeft(sql[from:], "\"`] \t\r\n"), mark) {
			return true
		}
	}
	return false
}

// authorizeNeeds keeps a stand-in out of every place where it could give a wrong answer without
// being called: in a view, say, the function might be an aggregate. Within is the trigger or view at hand.
func (c *Conn) authorizeNeeds(action int32, first, second, within string) int32 {
	used := func(Need) bool { return false }
	switch action {
	case lib.SQLITE_FUNCTION:
		used = func(n Need) bool { return n.Missing == Name{FunctionName, second} }
	case lib.SQLITE_READ, lib.SQLITE_INSERT, lib.SQLITE_UPDATE, lib.SQLITE_DELETE:
		used = func(n Need) bool { return n.Missing.Kind == ModuleName && strings.EqualFold(n.Object, first) }
	}
	some := slices.IndexFunc(c.needs, used)
	if some < 0 {
		return lib.SQLITE_OK
	}
	if action == lib.SQLITE_FUNCTION && (within == "" || c.guard != nil) && c.mentions(second, "(") {
		c.lacked = &Failure{Reason: QueryFailed, Message: "no such function: " + second, Unknown: Name{FunctionName, second}}
		return lib.SQLITE_DENY
	}
	for _, need := range c.needs {
		switch {
		case !used(need):
		case !slices.Contains(need.Triggers, within):
			if need.Object == within || action != lib.SQLITE_FUNCTION {
				c.lacked = need.failure()
			}
		case need.Idle:
			return lib.SQLITE_IGNORE
		case action == lib.SQLITE_FUNCTION, c.guard == nil: // A user's write is judged by all that it changes.
			return lib.SQLITE_OK
		}
	}
	c.lack(c.needs[some].Missing)
	return lib.SQLITE_DENY
}

// operandParts cuts up an operand of a program, such as "fold(-1)", "k(2,-folded,B)" or "folded-8".
var operandParts = regexp.MustCompile(`\(-?\d+\)$|-(?:8|16LE|16BE)$|^k\(\d+|\)$|,-?(?:N\.)?`)

// checkProgram fails a user's query that would call a stand-in if only there were rows.
func (c *Conn) checkProgram(s *Stmt, sql string) error {
	const opcode, operand, shownCollation = 1, 5, 18
	guard := c.guard
	if len(c.needs) == 0 || guard == nil || lib.Xsqlite3_stmt_readonly(c.tls, s.handle) == 0 ||
		lib.Xsqlite3_stmt_isexplain(c.tls, s.handle) != 0 {
		return nil
	}
	c.guard = nil
	program, err := c.Query("EXPLAIN " + strings.TrimLeft(sql, "; \t\r\n"))
	if c.guard, c.sql = guard, sql; err != nil {
		if failure := AsFailure(err); failure != nil && failure.Compile {
			return nil // The stand-ins still fail it if they are called.
		}
		return err
	}
	for _, row := range program.Rows {
		step := row.Values()
		kind := CollationName
		switch step[opcode].String() {
		case "String8", "OpenRead", "ReopenIdx": // A text of the query's own, or an index that is only scanned.
			continue
		case "Function", "PureFunc":
			kind = FunctionName
		}
		for _, part := range operandParts.Split(step[operand].String(), -1) {
			for _, need := range c.needs {
				name := need.Missing.Name
				if need.Missing.Kind == kind && (part == name || len(part) == shownCollation && strings.HasPrefix(name, part)) {
					c.lack(need.Missing)
					c.lacked.Compile = true
					return c.lacked
				}
			}
		}
	}
	return nil
}

// unmet returns the failure of a statement for which SQLite itself missed a name, or nil if the schema is not the cause.
func (c *Conn) unmet(name Name) *Failure {
	for _, need := range c.needs {
		// A stand-in for a virtual table may not have all of its columns.
		if name.Kind == ColumnName && need.Missing.Kind == ModuleName && c.mentions(need.Object, "") {
			return need.failure()
		}
		if name.Kind == ModuleName && need.Missing == (Name{ModuleName, strings.ToLower(name.Name)}) {
			c.lack(need.Missing)
			return c.lacked
		}
	}
	if name.Kind == ModuleName || name.Kind == TokenizerName {
		failure := failuref(Unsupported, "a virtual table needs the %s %.80q, which only the database's application has", name.Kind, name.Name)
		failure.Unknown = name
		return failure
	}
	return nil
}
