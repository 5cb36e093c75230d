package project

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// unreadEndings are those of the other languages in which applications keep SQL for SQLite.
var unreadEndings = strings.Fields(".c .cc .cpp .h .m .cs .swift .dart .drift .rb .php .scala .ex .lua .zig .vue .svelte")

// sqlLine matches a line that has a keyword of SQL in capitals, with more after it.
var sqlLine = regexp.MustCompile(`(?m)^.*\b(?:SELECT|INSERT INTO|UPDATE|DELETE FROM|FROM|JOIN|WHERE|AND|SET|VALUES|(?:ORDER|GROUP) BY|(?:CREATE|ALTER) TABLE) .+$`)

// IsUnreadSource reports whether a file is a program of the application's own, in a language that no reader knows.
func IsUnreadSource(file string) bool {
	return slices.Contains(unreadEndings, path.Ext(file)) && !testFile.MatchString(file)
}

// SQLLines returns the lines of such a file that seem to hold SQL, without their indentation.
func (t Tree) SQLLines(file string) []string {
	text, _ := t.Read(file) // A version that lacks the file has none.
	lines := sqlLine.FindAllString(text, -1)
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return lines
}
