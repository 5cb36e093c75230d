package script

import (
	"regexp"
	"slices"
	"strings"
)

// sections is what a file runs on the way up.
type sections struct {
	statements []statement
	// marked is set if a comment says where the way up begins.
	marked bool
	// noTransaction is set if a comment asks the tool not to wrap the file in a transaction.
	noTransaction bool
	// queries is set if a comment names one of sqlc's queries, which may share a file with their tables.
	queries bool
}

// The comments that mean something in any file, besides its marks.
var (
	endMark       = regexp.MustCompile(`(?i)^--(?:\s*\+(?:goose|migrate)\s+statement(?:begin|end)|> statement-breakpoint)`)
	noTransaction = regexp.MustCompile(`(?i)^--\s*(?:\+goose\s+no\s+transaction|\+migrate\s+up\s+notransaction|migrate:up\s+transaction:false|no-transaction|atlas:txmode\s+none)`)
	queryMark     = regexp.MustCompile(`^(?:--|/\*)\s*name:\s*\w+\s+:\w+`)
	archiveMark   = regexp.MustCompile(`^-- (\S+\.sql) --\s*$`)
)

// splitter divides a file into statements where SQLite would, and where a tool's comments do.
type splitter struct {
	sections
	text  string
	marks *marks
	// down is set in a section that does not run, and archive in one of Atlas's files of several files.
	down, archive bool
	// named is set from a query's name to the end of its first statement.
	named bool

	current statement
	// end is that of the current statement's last token, and last holds its last two.
	end  int
	last [2]string
}

// up returns what the file runs on the way up.
func (f *file) up() *sections {
	if f.split == nil {
		s := splitter{text: f.text, marks: f.marks}
		for i := 0; i < len(s.text); {
			i += s.take(i)
		}
		s.finish()
		f.split = &s.sections
	}
	return f.split
}

// has reports whether the file runs a statement of some kind.
func (f *file) has(kind func(statement) bool) bool {
	return slices.ContainsFunc(f.up().statements, kind)
}

const byteOrderMark = "\uFEFF"

// take reads the token, comment or space at a position, and returns its length.
func (s *splitter) take(i int) int {
	rest := s.text[i:]
	line := func() string { line, _, _ := strings.Cut(rest, "\n"); return line }
	switch c := rest[0]; {
	case c == ' ' || '\t' <= c && c <= '\r':
		return 1
	case strings.HasPrefix(rest, byteOrderMark): // Files that were joined keep theirs.
		return len(byteOrderMark)
	case strings.HasPrefix(rest, "--"):
		s.comment(line(), startsLine(s.text, i))
		return len(line())
	case s.down && s.current.words == nil && c != '/':
		// What does not run need not be SQL, so a quote in it must not hide the next mark.
		return len(line())
	case strings.HasPrefix(rest, "/*"):
		n := through(rest, 2, "*/")
		s.comment(rest[:n], false)
		return n
	case c == '.' && s.current.words == nil:
		s.add(i, strings.Fields(line())[0])
		s.end = i + len(line())
		s.finish()
		return len(line())
	case c == ';' && (!s.current.isTrigger() || s.last[0] == ";" && strings.EqualFold(s.last[1], "end")):
		s.finish()
		return 1
	}
	n := tokenLength(rest)
	s.add(i, rest[:n])
	return n
}

func tokenLength(text string) int {
	switch text[0] {
	case '\'', '"', '`':
		n := 0
		for n < len(text) && text[n] == text[0] {
			n = through(text, n+1, text[:1])
		}
		return n
	case '[':
		return through(text, 1, "]")
	}
	n := 0
	for n < len(text) && inWord(text[n]) {
		n++
	}
	return max(n, 1)
}

func inWord(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// through returns the length of text up to the end of the first closing at or after from, or all of it.
func through(text string, from int, closing string) int {
	if i := strings.Index(text[from:], closing); i >= 0 {
		return from + i + len(closing)
	}
	return len(text)
}

func (s *splitter) add(position int, token string) {
	if s.current.words == nil {
		s.current.start = position
	}
	if len(s.current.words) < enoughWords {
		s.current.words = append(s.current.words, strings.ToLower(strings.Trim(token, "'\"`[]")))
	}
	s.end, s.last = position+len(token), [2]string{s.last[1], token}
}

func (s *splitter) finish() {
	if s.current.words == nil {
		return
	}
	if !s.down && !s.isQuery() {
		s.current.sql = s.text[s.current.start:s.end]
		s.statements = append(s.statements, s.current)
	}
	s.current, s.named = statement{}, false
}

// isQuery tells the application's statements from the definitions among them. Some applications make their tables by a named query.
func (s *splitter) isQuery() bool {
	if s.named {
		return !s.current.createsTable()
	}
	return s.queries && !s.current.creates() && !s.current.is("alter")
}

// startsLine reports whether there is only space between a position and the start of its line.
func startsLine(text string, position int) bool {
	before := strings.TrimSuffix(strings.TrimRight(text[:position], " \t"), byteOrderMark)
	return before == "" || strings.HasSuffix(before, "\n")
}

func (s *splitter) comment(line string, startsLine bool) {
	s.noTransaction = s.noTransaction || noTransaction.MatchString(line)
	s.archive = s.archive || strings.HasPrefix(line, "-- atlas:txtar")
	// A column may well be described as "-- up", so a mark that names no tool counts only between statements.
	between := s.current.words == nil
	mayMark := startsLine && (between || s.marks != bareMarks)
	switch {
	case mayMark && s.marks.isUp(line):
		s.finish()
		s.down, s.marked = false, true
	case mayMark && s.marks.isDown(line) && (s.marked || s.marks != bareMarks):
		s.finish()
		s.down = true
	case s.archive && archiveMark.MatchString(line):
		s.finish()
		s.down = archiveMark.FindStringSubmatch(line)[1] != "migration.sql"
	case endMark.MatchString(line):
		s.finish()
	case queryMark.MatchString(line) && (between || s.named):
		s.finish()
		s.queries, s.named = true, true
	}
}
