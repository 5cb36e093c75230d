package review

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/git"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Workspace holds the versions of a project, and the private copies that reading them takes.
type Workspace struct {
	// Service reads schemas wherever they are, since a private copy is outside any data root.
	Service *evaluate.Service

	config  snapshot.Config
	store   *snapshot.Store
	scratch string
	// disk is the version that the user edits. It is also the new one, unless that is a revision.
	before, after, disk project.Tree
	// folder is the working directory's place in the trees; typed paths start at start.
	folder, start string
	selection     project.Selection
	rulesPath     string
	rules         map[string]*project.RulesFile
	schemas       map[schemaKey]*database
	releases      []func()
}

// NewWorkspace returns a workspace that must be closed.
func NewWorkspace(config snapshot.Config) (*Workspace, error) {
	scratch, err := os.MkdirTemp("", "cf-eval-")
	if err != nil {
		return nil, err
	}
	w := &Workspace{config: config, scratch: scratch, folder: ".", rules: map[string]*project.RulesFile{}, schemas: map[schemaKey]*database{}}
	config.DataRoot = ""
	w.store = snapshot.New(config)
	w.Service = evaluate.New(config.StateRoot, w.store, nil)
	return w, nil
}

// Close removes the private copies.
func (w *Workspace) Close() error {
	for _, release := range w.releases {
		release()
	}
	return errors.Join(w.Service.Close(), w.store.Close(), os.RemoveAll(w.scratch))
}

func (w *Workspace) openVersions(ctx context.Context, r Request) (err error) {
	switch folders := r.Before != "" || r.After != ""; {
	case folders && (r.Base != "" || r.Head != ""):
		return verb.Errorf(verb.InvalidInput, "give either revisions or folders, not both")
	case folders && (r.Before == "" || r.After == ""):
		return verb.Errorf(verb.InvalidInput, "--before and --after go together")
	case folders:
		if w.before, err = folderTree("--before", r.Before); err != nil {
			return err
		}
		w.after, err = folderTree("--after", r.After)
		w.disk, w.start = w.after, w.after.Root
		return err
	case r.Base == "":
		return verb.Errorf(verb.InvalidInput, "say what to compare with").WithHint("Give --base origin/main, or --before and --after.")
	}
	repository, err := git.Open(ctx, ".")
	if err != nil {
		return err
	}
	before, after, err := repository.Range(ctx, r.Base, r.Head)
	if err != nil {
		return err
	}
	w.disk, w.folder = project.Tree{Root: repository.Root, Files: repository.Files}, repository.Folder
	w.after, w.start = w.disk, w.disk.Path(w.folder)
	if after != "" {
		if w.after, err = w.checkout(ctx, repository, after, "after"); err != nil {
			return err
		}
	}
	w.before, err = w.checkout(ctx, repository, before, "before")
	return err
}

func (w *Workspace) checkout(ctx context.Context, repository *git.Repository, revision, name string) (project.Tree, error) {
	c, err := repository.Checkout(ctx, revision, filepath.Join(w.scratch, name))
	if err != nil {
		return project.Tree{}, err
	}
	return project.Tree{Root: c.Root, Files: c.Files, Fetch: c.Fetch}, nil
}

func folderTree(flag, folder string) (project.Tree, error) {
	if info, err := os.Stat(folder); err != nil {
		return project.Tree{}, verb.Errorf(verb.NotFound, "%s: there is no folder %q", flag, folder)
	} else if !info.IsDir() {
		return project.Tree{}, verb.Errorf(verb.InvalidInput, "%s: %q is not a folder", flag, folder).WithHint("cf-eval check compares two files.")
	}
	root, err := filepath.Abs(folder)
	return project.Tree{Root: root}, err
}

// name turns a typed path into one of the trees. It starts in the new version's folder if
// that has it, and else in the working directory.
func (w *Workspace) name(typed string) string {
	if typed == "" {
		return ""
	}
	absolute, _ := filepath.Abs(typed) // Without a working directory, nothing is found.
	if inside := filepath.Join(w.start, typed); !filepath.IsAbs(typed) && (exists(inside) || !exists(absolute)) {
		absolute = inside
	}
	return w.disk.Name(absolute)
}

func exists(path string) bool {
	found, _ := filepath.Glob(path) // What is no pattern matches nothing.
	_, err := os.Stat(path)
	return err == nil || len(found) > 0
}

// choose reads the user's paths. A database that is named stays inside the data root, as everywhere.
func (w *Workspace) choose(ctx context.Context, f Files) error {
	if w.config.DataRoot != "" && f.DatabasePath != "" {
		confined := snapshot.New(w.config)
		defer confined.Close()
		_, release, err := confined.Inspect(ctx, f.DatabasePath)
		if err != nil {
			return err
		}
		if release(); !filepath.IsAbs(f.DatabasePath) {
			f.DatabasePath, _ = filepath.Abs(filepath.Join(w.config.DataRoot, f.DatabasePath)) // It has just been opened.
		}
	}
	w.selection = project.Selection{Folder: w.folder, Config: w.name(f.Sqlc), Schema: w.name(f.DatabasePath)}
	w.rulesPath = w.name(f.RulesPath)
	for _, typed := range f.Queries {
		name := w.name(typed)
		switch ending := path.Ext(name); {
		case ending == ".yaml" || ending == ".yml" || ending == ".json":
			w.selection.Config = name
		case filepath.IsAbs(name) && w.before.Root != "":
			return verb.Errorf(verb.InvalidInput, "--queries: %q is outside the project, so it has no old version", typed)
		default:
			w.selection.Queries = append(w.selection.Queries, name)
		}
	}
	return nil
}

func (w *Workspace) readNew(ctx context.Context) (*project.Project, []project.Package, error) {
	packages, err := w.after.Packages(ctx, w.selection)
	if err != nil {
		return nil, nil, err
	}
	p, err := w.after.Project(ctx, packages, w.selection)
	return p, packages, err
}

var errNoStatement = verb.Errorf(verb.NotFound, "no statement was found").WithHint("Name the .sql files, or their folder, with --queries.")

func errMissing(queries string) error {
	return verb.Errorf(verb.NotFound, "the queries %q are not there", queries)
}

// tidy takes the paths of private copies out of an error.
func (w *Workspace) tidy(err error) *verb.Error {
	refusal := *verb.AsError(err)
	for _, folder := range []string{w.before.Root, w.after.Root, w.scratch} {
		if len(folder) > 1 {
			refusal.Message = strings.ReplaceAll(refusal.Message, folder+string(filepath.Separator), "")
		}
	}
	return &refusal
}
