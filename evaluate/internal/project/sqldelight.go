package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/sqldelight"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

func isSQLDelight(name string) bool { return path.Ext(name) == ".sq" }

// labelled returns the statements of one of SQLDelight's files.
func labelled(file, text string) (statements []Statement) {
	content := sqldelight.Read(text)
	line, counted := 1, 0
	lineAt := func(position int) int {
		line += strings.Count(text[counted:position], "\n")
		counted = position
		return line
	}
	for _, l := range content.Labelled {
		s := Statement{File: file, Name: l.Name, Line: lineAt(l.Label), SQLLine: lineAt(l.Pos), Block: true, Local: true}
		s.setSQL(text[l.Pos:l.End], syntax.Code(content.Tables))
		statements = append(statements, s)
	}
	return statements
}

// setSQL takes a statement as Room, SQLDelight and their like have it, where one parameter can stand for several:
// for a list after IN, or for a whole row after VALUES. Tables are the definitions in its file.
func (s *Statement) setSQL(written string, tables []syntax.Token) {
	var edits []syntax.Edit
	code := syntax.Code(written)
	is := func(i int, text string) bool { return i >= 0 && i < len(code) && code[i].Text == text }
	for i, t := range code {
		if t.Text == ":" && i+1 < len(code) { // SQLDelight allows a space before the name.
			name := code[i+1]
			lines := strings.Repeat("\n", strings.Count(written[t.End:name.Pos], "\n"))
			edits = append(edits, syntax.Edit{Span: syntax.Span{Pos: t.Pos, End: name.Pos}, Text: lines + ":"})
		}
		if !strings.ContainsAny(t.Text[:1], "?:") || t.Kind != syntax.CodeToken {
			continue
		}
		name := strings.TrimPrefix(t.Text, ":")
		if t.Text[0] == '?' {
			name = fmt.Sprint("list", len(edits)+1)
		}
		switch {
		case is(i-1, "in"):
			edits = append(edits, t.Replace("(sqlc.slice("+name+"))"))
		case is(i-2, "in") && is(i-1, "(") && is(i+1, ")"):
			edits = append(edits, t.Replace("sqlc.slice("+name+")"))
		case is(i-1, "values"):
			if n := rowWidth(code[:i-1], tables); n > 0 {
				edits = append(edits, t.Replace("(?"+strings.Repeat(", ?", n-1)+")"))
			}
		}
	}
	s.SQL = syntax.Apply(written, edits...)
	if len(edits) > 0 {
		s.Written = written
	}
}

var constraintWords = []string{"constraint", "primary", "unique", "check", "foreign"}

// rowWidth counts the columns that an INSERT fills: those that it lists before VALUES, or else those of its table.
func rowWidth(insert, tables []syntax.Token) int {
	open := -1
	for i, t := range insert {
		if t.Text == "into" {
			open = i + 2
		}
	}
	if open < 0 || open > len(insert) {
		return 0
	}
	list := insert[open:]
	for i := 2; len(list) == 0 && i < len(tables); i++ {
		if tables[i].Text == "(" && tables[i-1].Text == insert[open-1].Text && (tables[i-2].Text == "table" || tables[i-2].Text == "exists") {
			list = tables[i:]
		}
	}
	width, depth := 0, 0
	for i, t := range list {
		switch t.Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			break
		}
		startsItem := depth == 1 && (i == 0 || t.Text == ",")
		if startsItem && i+1 < len(list) && !slices.Contains(constraintWords, list[i+1].Text) {
			width++
		}
	}
	return width
}
