package script

import "slices"

// A statement is one of SQL, or a line that is a command of the sqlite3 shell.
type statement struct {
	sql string
	// start is the position of its first word in the file.
	start int
	// words are its first few tokens, in lower case and without quotes.
	words []string
}

// enoughWords reach the table in CREATE TRIGGER IF NOT EXISTS name AFTER UPDATE OF a, b ON main.name.
const enoughWords = 16

// is reports whether the statement begins with the words.
func (s statement) is(words ...string) bool {
	return len(s.words) >= len(words) && slices.Equal(s.words[:len(words)], words)
}

func (s statement) creates() bool { return s.is("create") }

func (s statement) createsTable() bool { return s.is("create", "table") || s.is("create", "virtual") }

func (s statement) shapesTable() bool {
	return s.createsTable() || s.is("alter") || s.is("drop", "table")
}

func (s statement) defines() bool { return s.creates() || s.is("alter") || s.is("drop") }

func (s statement) isTrigger() bool {
	return s.is("create", "trigger") || s.is("create", "temp", "trigger") || s.is("create", "temporary", "trigger")
}

// table returns the name of the table or view that a statement is about, or "".
func (s statement) table() string {
	before := []string{"table", "view", "into", "from", "update"}
	if s.isTrigger() || s.is("create", "index") || s.is("create", "unique") {
		before = []string{"on"}
	}
	for i, word := range s.words {
		if !slices.Contains(before, word) {
			continue
		}
		rest := s.words[i+1:]
		if len(rest) > 0 && rest[0] == "if" {
			rest = rest[1+slices.Index(rest, "exists"):]
		}
		if len(rest) > 2 && rest[1] == "." {
			rest = rest[2:]
		}
		if len(rest) > 0 {
			return rest[0]
		}
	}
	return ""
}

// holdsRows reports whether a statement is about rows, so that its text may hold the user's data.
func (s statement) holdsRows() bool {
	return slices.Contains([]string{"insert", "replace", "update", "delete", "with", "select", "values"}, s.words[0])
}
