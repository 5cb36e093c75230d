package project

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Schema is the one path on disk that stands for a schema's entries.
type Schema struct {
	Path string
	// names holds the quoted name of each gathered copy, and then that of its original.
	names []string
}

// Original puts the project's own names for the schema's files into a message about them.
func (s Schema) Original(message string) string {
	return strings.NewReplacer(s.names...).Replace(message)
}

// Schema finds a schema's entries. Several are gathered in a new folder under scratch.
// The error is not_found if an entry names nothing.
func (t Tree) Schema(ctx context.Context, entries []string, scratch string) (Schema, error) {
	if err := t.fetch(ctx, entries...); err != nil {
		return Schema{}, err
	}
	var parts []string
	for _, entry := range entries {
		matches, err := t.expand(ctx, entry)
		if err != nil {
			return Schema{}, err
		}
		if len(matches) == 0 {
			return Schema{}, verb.Errorf(verb.NotFound, "the schema %q is not there", entry)
		}
		parts = append(parts, matches...)
	}
	switch len(parts) {
	case 0:
		return Schema{}, verb.Errorf(verb.NotFound, "the sqlc configuration names no schema").WithHint("Give it with --database-path.")
	case 1:
		return Schema{Path: t.Path(parts[0])}, nil
	}
	return t.gather(parts, scratch)
}

// gather copies each part into a numbered folder, so that they run in the order given.
func (t Tree) gather(parts []string, scratch string) (s Schema, err error) {
	if s.Path, err = os.MkdirTemp(scratch, "schema"); err != nil {
		return s, err
	}
	for i, part := range parts {
		files, err := t.walk(part, true)
		if err != nil {
			return s, err
		}
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return !inMigrations(file) }) {
			inner := strings.TrimPrefix(file, part+"/")
			if file == part {
				inner = path.Base(file)
			}
			copied := path.Join(strconv.Itoa(i+1), inner)
			s.names = append(s.names, strconv.Quote(copied), strconv.Quote(file))
			if err := copyFile(t.Path(file), filepath.Join(s.Path, filepath.FromSlash(copied))); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// inMigrations is true of SQL, of Drizzle's journal, and of the numbered programs that earn a warning.
func inMigrations(file string) bool {
	base := path.Base(file)
	return isSQL(file) || base == "_journal.json" || base[0] >= '0' && base[0] <= '9' && path.Ext(base) == ".go"
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
