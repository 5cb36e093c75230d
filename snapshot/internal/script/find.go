package script

import (
	"io"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MigrationsFolder returns the folder of migrations that a file belongs to, if its path says that it is an up migration.
func MigrationsFolder(path string) (folder string, ok bool) {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if isOnlyUp(name) && versionOf(filepath.Base(folder)) != nil {
		return filepath.Dir(folder), true
	}
	r, _ := classify(name)
	return folder, r == versioned || r == baseline
}

// IsDown reports whether the name of a .sql file says that it does not run on a new SQLite database.
func IsDown(path string) bool {
	r, _ := classify(filepath.Base(path))
	return r == unused
}

// sniffedBytes is how much of a file is read to tell a schema from a query.
const sniffedBytes = 16 << 10

var createsTable = regexp.MustCompile(`(?i)\bCREATE\s+(?:VIRTUAL\s+)?TABLE\b`)

// CreatesTable reports whether the start of a file defines a table.
func CreatesTable(path string) bool { return startMatches(path, createsTable) }

func startMatches(path string, pattern *regexp.Regexp) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(decoded(io.LimitReader(file, sniffedBytes))) // What cannot be read defines nothing.
	return pattern.Match(start)
}

// decoded follows a byte order mark, and leaves other input as it is.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
