package project

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
)

// keysOn matches a PRAGMA, or an option in a driver's name for a database, that turns foreign keys on.
var keysOn = regexp.MustCompile(`(?i)(?:foreign_keys|\b_fk)["']?\s*[=(:,]\s*["']?(?:on|1|true|yes)\b`)

// TurnsKeysOn reports whether a program in Go turns foreign keys on. A migration tool that it uses as a
// library then runs on such a connection, whatever the tool does by itself. The tree must be on disk.
func (t Tree) TurnsKeysOn(ctx context.Context) (bool, error) {
	list := t.Files
	if list == nil {
		list = func(context.Context) ([]string, error) { return t.walk(".", true) }
	}
	files, err := list(ctx)
	return slices.ContainsFunc(files, func(file string) bool {
		if path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || slices.ContainsFunc(strings.Split(file, "/"), isForeign) {
			return false
		}
		text, _ := t.Read(file) // One that cannot be read shows nothing.
		return (strings.Contains(text, "_fk") || strings.Contains(strings.ToLower(text), "foreign_keys")) && keysOn.MatchString(text)
	}), err
}
