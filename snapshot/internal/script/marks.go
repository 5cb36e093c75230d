package script

import (
	"regexp"
	"strings"
)

// marks are the comments by which a tool divides a file into the way up and the way down.
// To any other tool they are only comments.
type marks struct {
	// up is nil if the way up begins with the file.
	up, down *regexp.Regexp
}

func newMarks(up, down string) *marks {
	m := &marks{down: regexp.MustCompile(`(?i)^--\s*` + down)}
	if up != "" {
		m.up = regexp.MustCompile(`(?i)^--\s*` + up)
	}
	return m
}

var (
	gooseMarks      = newMarks(`\+goose\s+up\b`, `\+goose\s+down\b`)
	sqlMigrateMarks = newMarks(`\+migrate\s+up\b`, `\+migrate\s+down\b`)
	dbmateMarks     = newMarks(`migrate:up\b`, `migrate:down\b`)
	ternMarks       = newMarks("", `-- create above / drop below ----`)
	// namedMarks are those of the many tools that follow goose under a name of their own.
	namedMarks = newMarks(`\+[a-z]+\s+up\s*$`, `\+[a-z]+\s+down\s*$`)
	// bareMarks name no tool, so they count only between statements, and only in a file with no other marks.
	bareMarks = newMarks(`up(?:\s+migration)?\s*$`, `down(?:\s+migration)?\s*$`)
)

func (m *marks) isUp(comment string) bool {
	return m != nil && m.up != nil && m.up.MatchString(comment)
}

func (m *marks) isDown(comment string) bool { return m != nil && m.down.MatchString(comment) }

// marksOf returns the marks that a text uses, or nil.
func marksOf(text string) (found *marks) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark))
		if !strings.HasPrefix(line, "--") {
			continue
		}
		for _, m := range []*marks{gooseMarks, sqlMigrateMarks, dbmateMarks, ternMarks, namedMarks} {
			if m.isUp(line) || m.isDown(line) {
				return m
			}
		}
		if bareMarks.isUp(line) {
			found = bareMarks
		}
	}
	return found
}
