package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Files says where a project's SQL is, in paths as the user typed them.
type Files struct {
	Schema     []string
	Queries    []string
	Migrations []string
	Sqlc       string
	RulesPath  string
	// Sources reads programs, unless it is nil.
	Sources project.SourceReader
}

// name turns a typed path into one of the trees. It starts in the new version's folder if
// that has it, and else in the caller's.
func (w *Workspace) name(typed string) string {
	if typed == "" {
		return ""
	}
	absolute := w.absolute(typed)
	if inside := filepath.Join(w.start, typed); !filepath.IsAbs(typed) && (exists(inside) || !exists(absolute)) {
		absolute = inside
	}
	return w.Disk.Name(absolute)
}

func exists(path string) bool {
	found, _ := filepath.Glob(path) // What is no pattern matches nothing.
	_, err := os.Stat(path)
	return err == nil || len(found) > 0
}

// Choose reads the user's paths.
func (w *Workspace) Choose(f Files) error {
	known := &sync.Map{}
	for _, tree := range []*project.Tree{&w.Before, &w.After, &w.Disk} {
		tree.Sources, tree.Known = f.Sources, known
	}
	w.selection = project.Selection{Folder: w.folder, Config: w.name(f.Sqlc)}
	for _, typed := range f.Schema {
		w.selection.Schema = append(w.selection.Schema, w.name(typed))
	}
	w.rulesPath = w.name(f.RulesPath)
	for _, typed := range f.Migrations {
		w.migrations = append(w.migrations, w.name(typed))
	}
	for _, typed := range f.Queries {
		name := w.name(typed)
		switch ending := path.Ext(name); {
		case ending == ".yaml" || ending == ".yml" || ending == ".json":
			w.selection.Config = name
		case filepath.IsAbs(name) && w.Before.Root != "":
			return verb.Errorf(verb.InvalidInput, "--queries: %q is outside the project, so it has no old version", typed)
		default:
			w.selection.Queries = append(w.selection.Queries, name)
		}
	}
	return nil
}

func (w *Workspace) readNew(ctx context.Context) (*project.Project, []project.Package, error) {
	packages, err := w.After.Packages(ctx, w.selection)
	if err != nil {
		return nil, nil, err
	}
	p, err := w.After.Project(ctx, packages, w.selection)
	return p, packages, err
}

var errNoStatement = verb.Errorf(verb.NotFound, "no statement was found").
	WithHint("Name the .sql files, the source files or their folder with --queries.")

func errMissing(queries string) error {
	return verb.Errorf(verb.NotFound, "the queries %q are not there", queries).
		WithHint("Name a file, or a folder that holds some. If they have moved, say so in sqlc's configuration too.")
}

// ReadBoth reads the two versions. An old one without a usable configuration is read by the new one's.
func (w *Workspace) ReadBoth(ctx context.Context) (old, now *project.Project, err error) {
	now, packages, err := w.readNew(ctx)
	if err != nil {
		return nil, nil, err
	}
	if own, err := w.Before.Packages(ctx, w.selection); err == nil && len(own) > 0 {
		packages = own
	}
	if old, err = w.Before.Project(ctx, packages, w.selection); err != nil {
		return nil, nil, err
	}
	if len(now.Missing) > 0 {
		return nil, nil, errMissing(now.Missing[0])
	}
	w.wasQueries = old.Files
	if err := errors.Join(w.keepStatements(ctx, now, w.After, w.Before), w.keepStatements(ctx, old, w.Before, w.After)); err != nil {
		return nil, nil, err
	}
	if len(old.Statements)+len(now.Statements)+len(now.Unchecked)+len(now.Unreadable) == 0 {
		return nil, nil, errNoStatement
	}
	return old, now, nil
}

// ReadDisk reads the project around the first of the queries.
func (w *Workspace) ReadDisk(ctx context.Context, files Files) (p *project.Project, err error) {
	w.start = w.here
	first := w.here
	if len(files.Queries) > 0 {
		first = w.absolute(files.Queries[0])
	}
	if w.Disk, err = project.Around(first); err != nil {
		return nil, err
	}
	w.After = w.Disk
	if err := w.Choose(files); err != nil {
		return nil, err
	}
	if p, _, err = w.readNew(ctx); err != nil {
		return nil, err
	}
	if err := w.keepStatements(ctx, p, w.After); err != nil {
		return nil, err
	}
	if len(p.Unchecked) > 0 {
		first := p.Unchecked[0]
		p.Warn("not_audited", "%s cannot be audited, such as %s:%d: %s",
			page.Count(len(p.Unchecked), "string"), first.File, first.Line, first.Unchecked)
	}
	switch p.Statements = slices.DeleteFunc(p.Statements, project.Statement.Defines); {
	case len(p.Missing) > 0:
		return nil, errMissing(p.Missing[0])
	case len(p.Statements)+len(p.Unreadable) == 0:
		return nil, errNoStatement
	}
	return p, nil
}
