package sandbox

import (
	"fmt"
	"regexp"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// The reasons for which a statement does not finish.
const (
	QueryFailed      = "query_failed"
	QueryNotAllowed  = "query_not_allowed"
	ExecutionLimit   = "execution_limit"
	RowLimit         = "row_limit"
	OutputLimit      = "output_limit"
	SnapshotChanged  = "snapshot_changed"
	Nondeterministic = "nondeterministic"
	// Unsupported means that the schema needs a function, collation or module that only its
	// application has. Whether the application would accept the statement is not known.
	Unsupported = "unsupported"
)

// Failure says why a statement did not finish. Its message never quotes the image's rows.
type Failure struct {
	Reason  string
	Message string
	// Compile is set when the statement was refused before it read any row.
	Compile bool
	// Constraint is set when a constraint, a trigger or a column's type refused a write.
	Constraint bool
	// Mismatch is set when a rowid was given a value that is no integer.
	Mismatch bool
	// Unknown is the name that the statement uses and the database lacks, if that is the cause.
	Unknown Name
	// Lookalike is set when the statement holds a character that only looks like a space or a quote.
	Lookalike bool
}

// Name is the name of something that SQL can refer to.
type Name struct {
	Kind NameKind
	Name string
}

// NameKind is what a name stands for, in the word that messages use.
type NameKind string

// The kinds of name.
const (
	TableName     NameKind = "table"
	ColumnName    NameKind = "column"
	FunctionName  NameKind = "function"
	CollationName NameKind = "collation"
	ModuleName    NameKind = "module"
	TokenizerName NameKind = "tokenizer"
)

func (f *Failure) Error() string { return f.Message }

func failuref(reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// failure turns the connection's last result code into an error.
func (c *Conn) failure(compiling bool) error {
	if c.lacked != nil {
		c.lacked.Compile = compiling
		return c.lacked
	}
	code := lib.Xsqlite3_extended_errcode(c.tls, c.db)
	message := libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.db))
	switch code & 0xff {
	case lib.SQLITE_INTERRUPT:
		if c.stopped != nil {
			return c.stopped
		}
	case lib.SQLITE_NOMEM:
		c.reusable = false
		return c.memoryFailure()
	case lib.SQLITE_TOOBIG:
		return failuref(OutputLimit, "a value is longer than the limit of %d bytes", maxValueBytes)
	case lib.SQLITE_FULL:
		c.reusable = false
		return failuref(ExecutionLimit, "the disk for temporary files is full, or the changes pass the memory budget")
	case lib.SQLITE_CORRUPT, lib.SQLITE_NOTADB:
		c.reusable = false
		return failuref(QueryFailed, "the database is corrupt")
	case lib.SQLITE_IOERR, lib.SQLITE_CANTOPEN:
		c.reusable = false
		return failuref(QueryFailed, "the database or a temporary file could not be read or written")
	case lib.SQLITE_MISMATCH:
		return &Failure{Reason: QueryFailed, Message: "datatype mismatch", Constraint: true, Mismatch: true}
	case lib.SQLITE_CONSTRAINT:
		if code == lib.SQLITE_CONSTRAINT_TRIGGER && !c.synthetic && !c.schemaSays(message) {
			message = "a trigger refused the change"
		}
		return &Failure{Reason: QueryFailed, Message: message, Constraint: true}
	}
	unknown := unknownIn(message)
	if failure := c.unmet(unknown); failure != nil && (compiling || unknown.Kind == TokenizerName) {
		failure.Compile = compiling
		return failure
	}
	if compiling || c.synthetic {
		return &Failure{Reason: QueryFailed, Message: message, Compile: compiling, Unknown: unknown}
	}
	return failuref(QueryFailed, "%s while reading rows (the full message could quote a value)", errorClass(message))
}

// SQLite says which name it missed nowhere but in its message.
var noSuchName = regexp.MustCompile(`^no such (?:(table|column): (?:.*\.)?"?([^"]*)|(function|collation|module|tokenizer)(?: sequence)?: (.*))`)

func unknownIn(message string) Name {
	found := noSuchName.FindStringSubmatch(message)
	if found == nil {
		return Name{}
	}
	return Name{NameKind(found[1] + found[3]), found[2] + found[4]}
}

// schemaSays tells a trigger's fixed message from one that it built out of a row.
func (c *Conn) schemaSays(message string) bool {
	found, err := c.Query("SELECT 1 FROM sqlite_schema WHERE instr(sql, ?)", value.Text(value.Text(message).SQL()))
	return err == nil && len(found.Rows) > 0
}

func errorClass(message string) string {
	for _, class := range []string{
		"integer overflow", "malformed JSON", "bad JSON path", "JSON cannot hold BLOB values",
		"LIKE or GLOB pattern too complex", "ESCAPE expression must be a single character", "fts5: syntax error",
	} {
		if strings.HasPrefix(message, class) {
			return class
		}
	}
	return "an SQL error"
}

// UnlessFailure drops an error that only says that a statement did not finish.
func UnlessFailure(err error) error {
	if AsFailure(err) != nil {
		return nil
	}
	return err
}
