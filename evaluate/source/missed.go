package source

import (
	"slices"
	"strings"
)

// missed returns what looks like a statement, but lies in no string or comment that was read as one.
// A lexer can be thrown off, as by an apostrophe in markup, and an edit must not then go unnoticed.
func missed(content string, read [][2]int) (texts []text) {
	for at := range sqlStarts(content) {
		before := strings.TrimRight(content[:at], " \t\n")
		if before == "" || !strings.ContainsAny(before[len(before)-1:], "\"'`") ||
			slices.ContainsFunc(read, func(span [2]int) bool { return span[0] <= at && at < span[1] }) {
			continue
		}
		value, _, _ := strings.Cut(content[at:], before[len(before)-1:])
		if start := statementStart.FindStringSubmatch(value); start != nil && !mayBeProse(value, start[1]) {
			texts = append(texts, text{line: 1 + strings.Count(content[:at], "\n"), value: value, hasHoles: true})
		}
	}
	return texts
}
