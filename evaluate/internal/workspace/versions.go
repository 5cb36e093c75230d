package workspace

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/counterfactual-agent/cf/evaluate/internal/git"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Versions names the two versions: revisions, or folders.
type Versions struct{ Base, Head, Before, After string }

// OpenVersions sets the trees.
func (w *Workspace) OpenVersions(ctx context.Context, r Versions) (err error) {
	switch folders := r.Before != "" || r.After != ""; {
	case folders && (r.Base != "" || r.Head != ""):
		return verb.Errorf(verb.InvalidInput, "give either revisions or folders, not both")
	case folders && (r.Before == "" || r.After == ""):
		return verb.Errorf(verb.InvalidInput, "--before and --after go together")
	case folders:
		if w.Before, err = w.folderTree("--before", r.Before); err != nil {
			return err
		}
		w.After, err = w.folderTree("--after", r.After)
		w.Disk, w.start = w.After, w.After.Root
		return err
	case r.Base == "":
		return verb.Errorf(verb.InvalidInput, "say what to compare with").WithHint("Give --base origin/main, or --before and --after.")
	}
	repository, err := git.Open(ctx, w.here)
	if err != nil {
		return err
	}
	before, after, err := repository.Range(ctx, r.Base, r.Head)
	if err != nil {
		return err
	}
	w.Disk, w.folder = project.Tree{Root: repository.Root, Files: repository.Files}, repository.Folder
	w.After, w.start = w.Disk, w.Disk.Path(w.folder)
	w.repository, w.base, w.head = repository, before, after
	old, err := repository.Checkout(ctx, before, filepath.Join(w.scratch, "before"))
	if err != nil {
		return err
	}
	w.Before = treeOf(old)
	var now *git.Checkout
	if after != "" {
		now, err = repository.Checkout(ctx, after, filepath.Join(w.scratch, "after"))
	} else {
		now, err = repository.Sparse(ctx, filepath.Join(w.scratch, "after"))
	}
	if now != nil {
		w.After = treeOf(now)
	}
	return err
}

// ReviewsDisk reports whether the new version is the one that the user edits, and no revision.
func (w *Workspace) ReviewsDisk() bool { return w.head == "" }

func treeOf(c *git.Checkout) project.Tree {
	return project.Tree{Root: c.Root, Files: c.Files, Fetch: c.Fetch}
}

func (w *Workspace) folderTree(flag, folder string) (project.Tree, error) {
	root := w.absolute(folder)
	if info, err := os.Stat(root); err != nil {
		return project.Tree{}, verb.Errorf(verb.NotFound, "%s: there is no folder %q", flag, folder)
	} else if !info.IsDir() {
		return project.Tree{}, verb.Errorf(verb.InvalidInput, "%s: %q is not a folder", flag, folder).
			WithHint("cf-eval check compares two files.")
	}
	return project.Tree{Root: root}, nil
}

// GoneOrUnchanged reports whether the new version lacks a file, or has it as it was.
func (w *Workspace) GoneOrUnchanged(file string) bool {
	if info, err := os.Lstat(w.After.Path(file)); err != nil || !info.Mode().IsRegular() {
		return os.IsNotExist(err)
	}
	before, errBefore := os.ReadFile(w.Before.Path(file))
	after, errAfter := os.ReadFile(w.After.Path(file))
	return errBefore == nil && errAfter == nil && bytes.Equal(before, after)
}
