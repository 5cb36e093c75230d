package script

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// now is what 'now' means in every script, so that the same files always give the same database.
var now = time.Date(2025, time.January, 1, 12, 0, 0, 0, time.UTC)

// build runs files on a new database. The limits on time and steps are for all their statements together.
func build(ctx context.Context, files []*file, known notes, limits sandbox.Limits) (Built, error) {
	b := &builder{limits: limits, deadline: time.Now().Add(limits.Time)}
	b.notes.Warnings = slices.Clone(known.Warnings)
	built, err := sandbox.Run(ctx, sandbox.NewImage(nil, 0),
		sandbox.Options{Limits: limits, Environment: value.Environment{Now: now}}, func(conn *sandbox.Conn) (built Built, err error) {
			if b.script, err = conn.Script(); err != nil {
				return built, err
			}
			b.conn = conn
			if err := b.runFiles(files); err != nil {
				return built, err
			}
			if err := b.runFiles(b.postponed); err != nil {
				return built, err
			}
			if built.tables, err = b.tables(); err != nil {
				return built, err
			}
			var content bytes.Buffer
			_, err = conn.WriteTo(&content)
			built.Content, built.Warnings, built.files = content.Bytes(), b.notes.Warnings, files
			return built, err
		})
	// The sandbox does not wait for a function call that outlasts the budget, so this came from no statement's own run.
	if failure, at := sandbox.AsFailure(err), b.running.Load(); failure != nil && at != nil {
		return built, at.file.errorf(at.start, "%s", failure.Message)
	}
	return built, err
}

type builder struct {
	conn     *sandbox.Conn
	script   *sandbox.Script
	limits   sandbox.Limits
	deadline time.Time
	notes    notes
	running  atomic.Pointer[position]
	// editedSchema is where the script last turned writable_schema on or off.
	editedSchema *position
	// stubs are the files in which a stub was passed over.
	stubs []*file
	// postponed are the scripts of programs that needed something before it was there.
	postponed []*file
	// sawUpgrade is set once a program has shown that it defines today's schema, and keeps steps for older databases too.
	sawUpgrade bool
}

type position struct {
	file  *file
	start int
}

func (b *builder) runFiles(files []*file) error {
	for _, f := range files {
		if err := b.runFile(f); err != nil {
			return err
		}
	}
	return nil
}

// runFile runs a file as its tool would. A tool's own transaction shows in two ways only:
// the file cannot switch foreign keys within it, and the file may end it and begin another.
func (b *builder) runFile(f *file) error {
	if f.upgrade {
		return nil
	}
	if f.embedded {
		return b.runEmbedded(f)
	}
	up := f.up()
	wrapped := f.transaction() != nil && *f.transaction()
	var opened position
	escaped := false
	for _, s := range up.statements {
		at := &position{f, s.start}
		b.running.Store(at)
		if !b.conn.InTransaction() {
			opened = *at
			if s.is("commit") || s.is("end") {
				wrapped, escaped = false, true
				continue
			}
		}
		if s.is("pragma") && slices.Contains(s.words, "writable_schema") {
			b.editedSchema = at
		}
		if wrapped && s.is("pragma") && slices.Contains(s.words, "foreign_keys") {
			continue
		}
		if err := b.run(s); err != nil {
			if err = b.explain(f, s, err); err != nil {
				return err
			}
		}
	}
	if b.conn.InTransaction() {
		if !escaped {
			return f.errorf(opened.start, "the transaction that begins here is never committed").WithHint("Check that the file is whole.")
		}
		if err := b.conn.Exec("COMMIT"); err != nil {
			return err
		}
	}
	if err := b.conn.Exec("PRAGMA foreign_keys = OFF"); err != nil || b.editedSchema == nil || b.editedSchema.file != f {
		return err
	}
	return b.reloadSchema()
}

// exec runs a statement within what is left of the budgets.
func (b *builder) exec(s statement) error {
	left, steps := time.Until(b.deadline), b.limits.Steps-b.conn.Steps()
	if left <= 0 || steps <= 0 {
		return &sandbox.Failure{Reason: sandbox.ExecutionLimit}
	}
	b.conn.LimitTime(left)
	b.conn.LimitSteps(steps)
	defer b.conn.LimitTime(b.limits.Time)
	return b.script.Exec(s.sql, s.holdsRows() || s.creates() && !s.is("create", "virtual"))
}

// quotedToken matches SQLite's messages that quote a piece of the statement.
var quotedToken = regexp.MustCompile(`(?s)^(?:near ".*": (syntax error)|(unrecognized token): .*|(no such column): ".*)$`)

// withoutValues cuts from a message about a statement with rows whatever may be one of its values. A value whose
// quotes are missing or misplaced is read as a name, so only the names before the values may stay.
func withoutValues(message string, s statement) string {
	class, name, quotes := strings.Cut(message, ": ")
	isTarget := strings.EqualFold(strings.TrimPrefix(name, "main."), s.table())
	namesNoValue := strings.HasSuffix(class, "constraint failed") || strings.HasPrefix(class, "not authorized")
	if quotes && !isTarget && !namesNoValue {
		return class
	}
	return message
}

// explain words the failure of a statement. It returns nil if the build can do without the statement.
func (b *builder) explain(f *file, s statement, err error) error {
	var refusal *verb.Error
	failure := sandbox.AsFailure(err)
	switch {
	case errors.Is(err, sandbox.ErrNeedsApplication) && s.holdsRows():
		if b.notes.count(statementSkipped) <= maxWarnings { // Finding the line is not free.
			b.notes.warn(statementSkipped, "%s was not run: %v", f.place(s.start), err)
		}
		return nil
	case errors.Is(err, sandbox.ErrNeedsApplication):
		return f.errorf(s.start, "%v", err).WithHint("Give a database file that the application has made, or a schema without rows.")
	case errors.As(err, &refusal):
		return f.errorf(s.start, "%s", refusal.Message).WithHint(refusal.Hint)
	case failure == nil:
		return err
	case !f.versioned && b.isStub(s, failure):
		if !slices.Contains(b.stubs, f) {
			b.stubs = append(b.stubs, f)
			b.notes.warn(statementSkipped, "%s was taken for a stub that only sqlc reads, and was not run: %s", f.place(s.start), failure.Message)
		}
		return nil
	case time.Now().After(b.deadline):
		return f.errorf(s.start, "the script's time budget of %s ran out", b.limits.Time).
			WithHint("Raise --query-timeout, or give a database file.")
	case b.conn.Steps() >= b.limits.Steps:
		return f.errorf(s.start, "the script's step budget of %d ran out", b.limits.Steps).
			WithHint("Raise --max-steps, or give a database file.")
	}
	message, hint := failure.Message, b.notes.hint()
	if quotedToken.MatchString(message) {
		hint = "The script must be in SQLite's dialect, with a semicolon after each statement."
		if !s.defines() {
			message = quotedToken.ReplaceAllString(message, "$1$2$3")
		}
		message, _, _ = strings.Cut(message, "\n") // An open quote runs on into the rows below.
	}
	if f.embedded && notThere.MatchString(message) {
		hint = "If another file defines it, give that too. If it is put together at run time, give the .schema of a database instead."
	}
	if s.holdsRows() {
		message = withoutValues(message, s)
	}
	return f.errorf(s.start+min(b.script.ErrorOffset(), len(s.sql)), "%s", message).WithHint(hint)
}

// isStub reports whether a failed statement describes, to a tool that does not know them, the columns of a virtual
// table or of one of SQLite's own. The real table is there already.
func (b *builder) isStub(s statement, failure *sandbox.Failure) bool {
	switch {
	case s.is("alter"):
		return failure.Message == "virtual tables may not be altered" && slices.Contains(s.words, "add")
	case !s.is("create", "table"):
		return false
	case strings.HasPrefix(failure.Message, "object name reserved for internal use"):
		return true
	}
	name, taken := strings.CutSuffix(strings.TrimPrefix(failure.Message, "table "), " already exists")
	const isVirtual = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND rootpage = 0 AND name = ? COLLATE NOCASE"
	found, err := b.conn.Query(isVirtual, value.Text(strings.Trim(name, "'\"`[]")))
	return taken && err == nil && len(found.Rows) > 0
}

// reloadSchema makes SQLite read what a script wrote into sqlite_schema, which can be anything.
func (b *builder) reloadSchema() error {
	err := b.conn.Exec("PRAGMA writable_schema = RESET")
	if err == nil {
		err = b.conn.Exec("SELECT count(*) FROM sqlite_schema")
	}
	if err == nil {
		var shared *value.Result
		shared, err = b.conn.Query("SELECT 1 FROM sqlite_schema WHERE rootpage GROUP BY rootpage HAVING count(*) > 1")
		if err == nil && len(shared.Rows) == 0 {
			return nil
		}
	}
	if err != nil && sandbox.AsFailure(err) == nil {
		return err
	}
	return b.editedSchema.file.errorf(b.editedSchema.start, "what the script wrote into sqlite_schema leaves the database corrupt")
}

// tables returns, for each table and view, the definitions that decide what it can hold and do.
func (b *builder) tables() (map[string]string, error) {
	found, err := b.conn.Query(`SELECT tbl_name, group_concat(sql, ';' ORDER BY name) FROM sqlite_schema
		WHERE sql NOT LIKE 'CREATE INDEX%' GROUP BY tbl_name`)
	if err != nil {
		return nil, err
	}
	tables := map[string]string{}
	for _, row := range found.Rows {
		values := row.Values()
		tables[values[0].String()] = values[1].String()
	}
	return tables, nil
}
