package review

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// database is the schema of some statements in one version, or why it cannot be had.
type database struct {
	*snapshot.Database
	files project.Schema
	err   error
}

type schemaKey struct{ root, entries string }

// open builds a schema once. One that the tree lacks, such as a file that git ignores, is taken from disk.
func (w *Workspace) open(ctx context.Context, tree project.Tree, entries []string) *database {
	key := schemaKey{tree.Root, strings.Join(entries, "\x00")}
	if slices.ContainsFunc(entries, filepath.IsAbs) {
		key.root = ""
	}
	if known := w.schemas[key]; known != nil {
		return known
	}
	d := &database{}
	d.files, d.err = tree.Schema(ctx, entries, w.scratch)
	if d.err != nil && verb.AsError(d.err).Code == verb.NotFound && tree.Root != w.disk.Root && key.root != "" {
		d = w.open(ctx, w.disk, entries)
	} else if d.err == nil {
		var release func()
		if d.Database, release, d.err = w.store.Inspect(ctx, d.files.Path); d.err == nil {
			w.releases = append(w.releases, release)
		} else {
			cause := w.tidy(d.err)
			d.err = verb.Errorf(cause.Code, "the schema %s: %s", strings.Join(entries, ", "), d.files.Original(cause.Message)).
				WithHint(d.files.Original(cause.Hint))
		}
	}
	w.schemas[key] = d
	return d
}

// sameSchema reports whether two databases have the same definitions.
func (d *database) sameSchema(other *database) bool {
	return d == other || d.err == nil && other.err == nil && slices.Equal(d.Schema.Definitions, other.Schema.Definitions)
}

// compile returns a statement's result columns, or a failure as the error.
func (d *database) compile(ctx context.Context, sql string) ([]string, error) {
	return sandbox.Run(ctx, d.Image, sandbox.Options{Limits: d.Limits}, func(conn *sandbox.Conn) ([]string, error) {
		q, err := choice.CompileWith(conn, sql, d.Schema, choice.Options{Writes: true})
		if err != nil {
			return nil, err
		}
		return q.Stmt.Columns(), nil
	})
}
