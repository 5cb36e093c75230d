package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Statement is a named block of a file, or a whole file.
type Statement struct {
	File string
	// Name is that of the block, or the file's without its ending.
	Name string
	// Line is that of the name, and SQLLine the one on which the SQL starts.
	Line, SQLLine int
	// SQL has no comment before or after it.
	SQL string
	// Written is the text in the file, if that is not the SQL itself.
	Written string
	// InProgram is set for a string of a program. MayBeProse is as in [Literal], and IsPiece is set if it starts as no statement does.
	InProgram, MayBeProse, IsPiece bool
	// Calls are those of the [Literal] that send a value for each of its numbered parameters.
	Calls [][]string
	// Pieces and ByName are as in [Literal].
	Pieces string
	ByName bool
	// Excuse says why it is left unchecked, and no error, if it does not compile. It is "" if it has to.
	Excuse string
	// MayBeStep is set if it may be a step of a migration, and so be written for the schema of its day.
	MayBeStep bool
	// Unchecked says why it cannot be compared, or is "".
	Unchecked string
	// Block is set unless it is a whole file. Command is sqlc's, such as :many, or "".
	Block   bool
	Command string
	// Local is set if its name is known only in its file, so that another file's of that name is another statement.
	Local bool
	// Schema holds the paths and patterns of its schema, in order.
	Schema []string
}

// header matches sqlc's "-- name: List :many", and the plainer "-- name: list" of yesql, dotsql and aiosql.
var header = regexp.MustCompile(`^(?:--|/\*)[ \t]*name:[ \t]*([\pL\pN_][\pL\pN_.-]*)(?:[ \t]+(:\w+)[^\n]*|(?:\([^)\n]*\))?[!^$#<*?]{0,2}[ \t]*(?:\*/)?[ \t]*)$`)

// split returns the statements of a file.
func split(file, text string) []Statement {
	var statements []Statement
	line, counted := 1, 0
	lineAt := func(pos int) int {
		line, counted = line+strings.Count(text[counted:pos], "\n"), pos
		return line
	}
	add := func(s Statement, from, to int) {
		s.File, s.SQLLine = file, s.Line
		code := syntax.Code(text[from:to])
		if s.Command != "" {
			code = beforeDefinitions(code)
		}
		if len(code) > 0 {
			s.SQL, s.SQLLine = text[from+code[0].Pos:from+code[len(code)-1].End], lineAt(from+code[0].Pos)
		}
		statements = append(statements, s)
	}
	headers := findHeaders(text)
	if len(headers) > 0 && len(syntax.Code(text[:headers[0].Pos])) > 0 {
		add(Statement{Line: 1, Unchecked: "it stands before the first name, and so belongs to no statement"}, 0, headers[0].Pos)
	}
	for i, h := range headers {
		end := len(text)
		if i+1 < len(headers) {
			end = headers[i+1].Pos
		}
		m := header.FindStringSubmatch(text[h.Pos:h.End])
		add(Statement{Name: m[1], Command: m[2], Line: lineAt(h.Pos), Block: true}, h.End, end)
	}
	if len(headers) == 0 && len(syntax.Code(text)) > 0 {
		add(Statement{Name: strings.TrimSuffix(path.Base(file), path.Ext(file)), Line: 1}, 0, len(text))
	}
	return statements
}

// beforeDefinitions ends one of sqlc's blocks where the schema goes on, in a file that holds both.
func beforeDefinitions(code []syntax.Token) []syntax.Token {
	for i := 1; i < len(code); i++ {
		if code[i-1].Text == ";" && defines(code[i]) {
			return code[:i]
		}
	}
	return code
}

func defines(t syntax.Token) bool { return t.Text == "create" || t.Text == "alter" || t.Text == "drop" }

// findHeaders returns the comments that name a block. One that only looks so, inside a string or in
// the middle of one of sqlc's statements, is passed over.
func findHeaders(text string) []syntax.Span {
	tokens := syntax.Lex(text)
	if slices.ContainsFunc(tokens, isUnclosed) {
		// A stray quote in one statement must not swallow the rest, so each line is read by itself.
		tokens = nil
		pos := 0
		for line := range strings.Lines(text) {
			for _, t := range syntax.Lex(line) {
				t.Pos, t.End = t.Pos+pos, t.End+pos
				tokens = append(tokens, t)
			}
			pos += len(line)
		}
	}
	var found []syntax.Span
	sqlc, open := false, false
	for _, t := range tokens {
		if t.Kind != syntax.CommentToken {
			open = t.Text != ";"
			continue
		}
		m := header.FindStringSubmatch(t.Text)
		if m == nil || m[2] == "" && (sqlc && open || !startsLine(text, t.Pos)) {
			continue
		}
		found, sqlc, open = append(found, t.Span), m[2] != "", true
	}
	return found
}

func isUnclosed(t syntax.Token) bool {
	return t.Kind == syntax.IllegalToken || t.Kind == syntax.CommentToken && t.Text[0] == '/' && !strings.HasSuffix(t.Text, "*/")
}

func startsLine(text string, pos int) bool {
	before := strings.TrimRight(text[:pos], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// Defines reports whether the statement is a whole file of definitions, such as a migration, and so no query.
func (s Statement) Defines() bool {
	return !s.Block && s.Unchecked == "" && slices.ContainsFunc(syntax.Code(s.SQL), defines)
}

// Text returns the statement as its author wrote it.
func (s Statement) Text() string { return cmp.Or(s.Written, s.SQL) }
