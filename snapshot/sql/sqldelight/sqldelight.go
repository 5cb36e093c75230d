// Package sqldelight reads SQLDelight's files, which hold a schema and labelled statements in SQL with a few additions.
package sqldelight

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Labelled is a statement with a label, or a group of them in braces.
type Labelled struct {
	Name string
	// Label is the position of the name in the file, and Span that of the SQL.
	Label int
	syntax.Span
}

// File is the content of a .sq or .sqm file.
type File struct {
	Labelled []Labelled
	// Tables is a script of the statements without a label that create tables, and Others of the rest.
	// All is both in the file's order. Each statement is in SQLite's dialect, and on the line that it has in the file.
	Tables, Others, All string
}

var label = regexp.MustCompile("^`?([\\pL_][\\pL\\pN_]*)`?\\s*([:{])")

// Read divides a file.
func Read(text string) File {
	var file File
	var tables, others, all script
	for tokens := syntax.Code(text); len(tokens) > 0; {
		first := tokens[0]
		m := label.FindStringSubmatch(text[first.Pos:])
		if m == nil {
			statement := tokens[:length(tokens, ";")]
			tokens = tokens[len(statement):]
			if first.Text == "import" {
				continue
			}
			all.add(text, statement)
			if createsTable(statement) {
				tables.add(text, statement)
			} else {
				others.add(text, statement)
			}
			continue
		}
		body := first.Pos + len(m[0])
		for len(tokens) > 0 && tokens[0].End <= body {
			tokens = tokens[1:]
		}
		closing := ";"
		if m[2] == "{" {
			closing = "}"
		}
		statement := tokens[:length(tokens, closing)]
		tokens = tokens[len(statement):]
		if n := len(statement); n > 0 && statement[n-1].Text == "}" {
			statement = statement[:n-1]
		}
		span := syntax.Span{Pos: body, End: body}
		if len(statement) > 0 {
			span = syntax.Span{Pos: max(body, statement[0].Pos), End: statement[len(statement)-1].End}
		}
		file.Labelled = append(file.Labelled, Labelled{Name: m[1], Label: first.Pos, Span: span})
	}
	file.Tables, file.Others, file.All = tables.String(), others.String(), all.String()
	return file
}

// length counts the tokens of the first statement, with the one that closes it.
func length(tokens []syntax.Token, closing string) int {
	isTrigger := len(tokens) > 2 && tokens[0].Text == "create" && (tokens[1].Text == "trigger" || tokens[2].Text == "trigger")
	for i, t := range tokens {
		inBody := isTrigger && closing == ";" && (i < 2 || tokens[i-1].Text != "end" || tokens[i-2].Text != ";")
		if t.Text == closing && !inBody {
			return i + 1
		}
	}
	return len(tokens)
}

func createsTable(statement []syntax.Token) bool {
	return len(statement) > 1 && statement[0].Text == "create" && slices.Contains([]string{"table", "virtual"}, statement[1].Text)
}

// script gathers statements, each on the line that it has in its file.
type script struct {
	strings.Builder
	// end is the position in the file up to which lines have been written.
	end int
}

func (s *script) add(text string, statement []syntax.Token) {
	from := statement[0].Pos
	s.WriteString(strings.Repeat("\n", strings.Count(text[s.end:from], "\n")))
	for _, e := range withoutKotlinTypes(text, statement) {
		s.WriteString(text[from:e.Pos] + e.Text)
		from = e.End
	}
	s.end = statement[len(statement)-1].End
	s.WriteString(text[from:s.end])
}
