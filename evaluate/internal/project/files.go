package project

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// queryFiles lists the files of statements that some paths name, and the paths that name none.
// Like sqlc, it takes only the .sql files at the top of a folder, unless deep. A pattern may match nothing if another path does.
func (t Tree) queryFiles(ctx context.Context, patterns []string, deep bool) (files, missing []string, err error) {
	wanted := func(file string) bool { return isSQL(file) || deep && (isSQLDelight(file) || t.IsSource(file)) }
	if t.Fetch != nil {
		if err := t.Fetch(ctx, wanted, patterns...); err != nil {
			return nil, nil, err
		}
	}
	for _, pattern := range patterns {
		matches, err := t.expand(ctx, pattern)
		if err != nil {
			return nil, nil, err
		}
		if len(matches) == 0 && !strings.ContainsAny(pattern, "*?[") {
			missing = append(missing, pattern)
		}
		for _, match := range matches {
			found, err := t.walk(match, deep)
			if err != nil {
				return nil, nil, fmt.Errorf("list the queries: %w", err)
			}
			found = slices.DeleteFunc(found, func(file string) bool { return !wanted(file) && file != pattern })
			if found, err = t.withoutForeignSources(ctx, found, pattern, match); err != nil {
				return nil, nil, err
			}
			files = append(files, found...)
		}
	}
	if len(files) == 0 {
		missing = patterns
	}
	return files, missing, t.FetchSources(ctx, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !t.IsSource(file) }))
}

// withoutForeignSources drops, from the files of a folder or a pattern, tests and the programs that git ignores.
func (t Tree) withoutForeignSources(ctx context.Context, files []string, pattern, match string) ([]string, error) {
	if !slices.ContainsFunc(files, t.IsSource) || slices.Contains(files, pattern) {
		return files, nil
	}
	listed := map[string]bool{}
	if t.Files != nil && !slices.Contains(files, match) {
		all, err := t.Files(ctx)
		if err != nil {
			return nil, err
		}
		for _, file := range all {
			if file != match && within(file, match) {
				listed[file] = true
			}
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		inner := strings.TrimPrefix(file, match+"/")
		if file == match {
			inner = path.Base(file)
		}
		return t.IsSource(file) && (testFile.MatchString(inner) || len(listed) > 0 && !listed[file])
	}), nil
}

// content is what one file holds.
type content struct {
	statements []Statement
	err        error
}

// readAll reads files on all cores, since programs take long to read.
func (t Tree) readAll(ctx context.Context, files []string) []content {
	contents := make([]content, len(files))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		readers.Go(func() error {
			if contents[i].err = ctx.Err(); contents[i].err == nil {
				contents[i].statements, contents[i].err = t.Statements(file)
			}
			return nil
		})
	}
	_ = readers.Wait() // Each file keeps its own error.
	return contents
}

// Statements returns those of a file that has been fetched, without their schemas.
func (t Tree) Statements(file string) ([]Statement, error) {
	if t.IsSource(file) {
		literals, err := t.Literals(file)
		if err != nil && !t.showsSQL(file) {
			return nil, nil
		}
		return statementsOf(file, literals), err
	}
	text, err := t.Read(file)
	switch {
	case err != nil:
		return nil, err
	case isSQLDelight(file):
		return labelled(file, text), nil
	}
	return split(file, text), nil
}

// showsSQL reports whether a program that cannot be read has a keyword in it, and so may matter.
func (t Tree) showsSQL(file string) bool {
	raw, err := os.ReadFile(t.Path(file))
	raw = bytes.ToLower(raw)
	return err != nil || slices.ContainsFunc([]string{"select", "insert", "update", "delete"}, func(keyword string) bool {
		return bytes.Contains(raw, []byte(keyword))
	})
}
