package script

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// displayCommands are those of the sqlite3 shell that change only what it prints.
var displayCommands = []string{
	".bail", ".changes", ".databases", ".dbconfig", ".echo", ".header", ".headers", ".indexes", ".mode", ".nullvalue",
	".print", ".schema", ".separator", ".tables", ".timeout", ".timer", ".width",
}

// ledger matches the tables that SQLite or a migration tool makes for its own records. A script may write to one that is not there.
var ledger = regexp.MustCompile(`^(?:sqlite_sequence|alembic_version|room_master_table|\w*migrations?(?:_?history)?|\w*(?:schema|db)_(?:versions?|history))$`)

// run runs a statement, unless it is one that has no bearing on the database's tables and rows.
// The shell's .schema also prints tables that SQLite makes by itself and will not make twice, and people declare them for sqlc.
func (b *builder) run(s statement) error {
	table, creates := s.table(), s.is("create", "table")
	switch {
	case strings.HasPrefix(s.sql, "."):
		if slices.Contains(displayCommands, s.words[0]) {
			return nil
		}
		return verb.Errorf(Invalid, "a schema script may not use this command of the sqlite3 shell").
			WithHint("Put the files in one folder, numbered in the order in which they run.")
	case s.is("vacuum") && slices.Contains(s.words, "into"):
		return verb.Errorf(Invalid, "a schema script may not reach another file")
	case s.is("vacuum"), s.is("analyze"), creates && strings.HasPrefix(table, "sqlite_"),
		s.holdsRows() && strings.HasPrefix(table, "sqlite_stat"):
		return nil
	case !s.holdsRows() && !isText(s.sql):
		return verb.Errorf(Invalid, "the statement is not UTF-8 text").WithHint("Save the file as UTF-8.")
	}
	err := b.exec(s)
	if sandbox.AsFailure(err) == nil {
		return err
	}
	switch kind := b.kind(table); {
	case creates && kind == "shadow", kind == "" && s.holdsRows() && ledger.MatchString(table):
		return nil
	case s.is("create", "virtual") && kind == "" && b.dropShadows(table):
		return b.exec(s)
	}
	return err
}

// isText reports whether all but the comments of a statement is UTF-8.
func isText(sql string) bool {
	for sql != "" {
		var n int
		switch {
		case strings.HasPrefix(sql, "--"):
			n = through(sql, 2, "\n")
		case strings.HasPrefix(sql, "/*"):
			n = through(sql, 2, "*/")
		default:
			if n = tokenLength(sql); !utf8.ValidString(sql[:n]) {
				return false
			}
		}
		sql = sql[n:]
	}
	return true
}

// kind returns "table", "view", "virtual" or "shadow", or "" if there is no such table.
func (b *builder) kind(table string) string {
	found, err := b.conn.Query("SELECT type FROM pragma_table_list(?) WHERE schema = 'main'", value.Text(table))
	if err != nil || len(found.Rows) == 0 {
		return ""
	}
	return found.Rows[0].Values()[0].String()
}

// shadowEndings are those of the tables that hold the content of an FTS5 or R*Tree table.
var shadowEndings = []string{"_config", "_content", "_data", "_docsize", "_idx", "_node", "_parent", "_rowid"}

// dropShadows makes way for a virtual table, which .schema prints after its shadow tables once the database
// has been vacuumed. It reports whether there were any.
func (b *builder) dropShadows(table string) (dropped bool) {
	for _, ending := range shadowEndings {
		name := schema.Quote(table + ending)
		if rows, err := b.conn.Query("SELECT 1 FROM " + name + " LIMIT 1"); err == nil && len(rows.Rows) == 0 {
			dropped = b.conn.Exec("DROP TABLE "+name) == nil || dropped
		}
	}
	return dropped
}
