package sandbox

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Allow says what a user's statement may be besides a plain SELECT.
type Allow struct {
	// Parameters admits named parameters, which take their values from [Conn.Bind].
	Parameters bool
	// Writes admits INSERT, UPDATE, DELETE and REPLACE, and a script that holds one.
	Writes bool
}

// Compile prepares a user's statement, which must read only the database's own tables and not call random().
// Unless more is allowed, it is exactly one SELECT with no parameters. Any error is a *Failure or the context's.
func (c *Conn) Compile(sql string, allow Allow) (*Stmt, error) {
	if len(sql) > value.MaxSQLBytes {
		return nil, refusal(QueryNotAllowed, "the query is longer than the limit of %d bytes", value.MaxSQLBytes)
	}
	if strings.IndexByte(sql, 0) >= 0 {
		return nil, refusal(QueryNotAllowed, "the query holds a NUL character; if it came from a file, save that as UTF-8")
	}
	steps, err := c.compileSteps(sql, allow)
	if failure := AsFailure(err); failure != nil && failure.Compile && failure.Reason == QueryFailed {
		hint := lookalike(sql)
		failure.Message, failure.Lookalike = failure.Message+hint, hint != ""
	}
	switch {
	case err != nil:
	case len(steps) == 0:
		err = refusal(QueryFailed, "the query is empty")
	case slices.ContainsFunc(steps, (*Stmt).changesRows):
		var s *Stmt
		if s, err = c.newScript(sql, steps); err == nil {
			return s, nil
		}
	case len(steps) > 1:
		err = refusal(QueryNotAllowed, oneStatement)
	case steps[0].guard.transaction:
		err = refusal(QueryNotAllowed, "%s", allow.only())
	default:
		return steps[0], nil
	}
	closeAll(steps)
	return nil, err
}

const oneStatement = "the SQL holds more than one statement"

// only says what is admitted.
func (allow Allow) only() string {
	if allow.Writes {
		return "only SELECT, INSERT, UPDATE, DELETE and REPLACE are allowed"
	}
	return "only a SELECT is allowed"
}

// compileSteps prepares each statement of a user's SQL. The caller closes them, also after an error.
func (c *Conn) compileSteps(sql string, allow Allow) (steps []*Stmt, err error) {
	for written := false; sql != ""; {
		s, g, rest, err := c.prepareGuarded(sql, allow)
		if s != nil {
			steps = append(steps, s)
		}
		switch {
		case !allow.Writes && (len(steps) > 1 || len(steps) == 1 && err != nil):
			return steps, refusal(QueryNotAllowed, oneStatement)
		case g.refusal != "":
			return steps, refusal(QueryNotAllowed, "%s", g.refusal)
		case s == nil:
			return steps, err
		}
		if err := c.admit(s, written); err != nil {
			return steps, err
		}
		sql, written = rest, written || s.changesRows()
	}
	return steps, nil
}

// prepareGuarded prepares the first statement of a user's SQL, and returns the text after it.
func (c *Conn) prepareGuarded(sql string, allow Allow) (s *Stmt, g *guard, rest string, err error) {
	prepare := func() {
		if allow.Writes {
			// Keys are on even if the environment has them off, so that the tables of their actions are known.
			defer c.enterWrite(!c.writing.unenforceable, func(Change) {})()
		}
		g = &guard{allow: allow}
		c.guard = g
		s, rest, err = c.prepare(sql)
		c.guard, g.compiled = nil, true
	}
	prepare()
	failure := AsFailure(err)
	if allow.Writes && failure != nil && failure.Compile && failure.Reason == QueryFailed && g.refusal == "" && !c.writing.unenforceable {
		// SQLite compiles no write that meets a badly declared foreign key while it enforces them.
		// So the application runs without enforcement, and from here on all writes do.
		c.writing.unenforceable = true
		if prepare(); err != nil {
			c.writing.unenforceable = false
		} else {
			c.recompileAll()
		}
	}
	if s != nil {
		s.guard, s.parameters = g, s.parameterNames()
	}
	return s, g, rest, err
}

func (s *Stmt) changesRows() bool {
	return len(s.guard.writes) > 0 && lib.Xsqlite3_stmt_readonly(s.conn.tls, s.handle) == 0
}

// admit judges a prepared statement. Written says that a write comes before it in its script.
func (c *Conn) admit(s *Stmt, written bool) error {
	g := s.guard
	selects := g.selecting && lib.Xsqlite3_stmt_readonly(c.tls, s.handle) != 0
	switch {
	case !selects && !s.changesRows() && !g.transaction, lib.Xsqlite3_stmt_isexplain(c.tls, s.handle) != 0:
		return refusal(QueryNotAllowed, "%s", g.allow.only())
	case s.changesRows() && !g.allow.Writes:
		return refusal(QueryNotAllowed, "%s, since writes is not set", g.allow.only())
	case !g.allow.Parameters && len(s.parameters) > 0:
		return refusal(QueryNotAllowed, "the query has a parameter; write its value in its place")
	}
	if err := c.checkReads(g); err != nil {
		return err
	}
	for _, call := range g.unsteady {
		switch {
		case s.changesRows() && (call.random || call.indirect):
		case call.ofLastWrite && (written || s.changesRows() && len(s.columns) > 0):
		case call.ofLastWrite && g.allow.Writes:
			return refusal(Nondeterministic, "%s() depends on an earlier write; give that write too, in one script", call.name)
		default:
			return refusal(Nondeterministic, "the query calls %s(), so its result is no evidence", call.name)
		}
	}
	return nil
}

// checkReads refuses the virtual tables that expose pages and settings, unless the name is a real table's.
func (c *Conn) checkReads(g *guard) error {
	for _, read := range g.reads {
		name := strings.ToLower(read.Table)
		if name != "sqlite_dbpage" && name != "dbstat" && !strings.HasPrefix(name, "pragma_") {
			continue
		}
		own, err := c.Query("SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE", value.Text(name))
		if err != nil {
			return err
		}
		if len(own.Rows) == 0 {
			return refusal(QueryNotAllowed, "%s is not a table of the database", name)
		}
	}
	return nil
}

// lookalike points out a character, outside any quotes, that pasting has put in the place of a plain one.
func lookalike(sql string) string {
	var quote rune
	for i, r := range []rune(sql) {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Quotation_Mark)) && (i > 0 || r != '\uFEFF'):
			return fmt.Sprintf("; character %d is %U, which only looks like a space or a quote", i+1, r)
		}
	}
	return ""
}

func refusal(reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Message: fmt.Sprintf(format, args...), Compile: true}
}

// AsFailure returns the Failure in err, or nil if there is none.
func AsFailure(err error) *Failure {
	var failure *Failure
	errors.As(err, &failure)
	return failure
}
