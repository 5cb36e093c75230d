package workspace

import (
	"context"
	"os"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
)

// changedFiles lists the files of some kind whose text differs between the versions, or that only one has, and fetches them.
// Submodules that have changed are listed apart.
func (w *Workspace) changedFiles(ctx context.Context, wanted func(string) bool) (files, submodules []string, err error) {
	if w.repository != nil {
		files, submodules, err = w.repository.Changed(ctx, w.base, w.head)
	} else {
		files, err = allFiles(w.Before, w.After)
	}
	if err != nil {
		return nil, nil, err
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !wanted(file) })
	for _, tree := range []project.Tree{w.Before, w.After} {
		if err := tree.FetchSources(ctx, files); err != nil {
			return nil, nil, err
		}
	}
	return slices.DeleteFunc(files, w.hasSameText), submodules, nil
}

func allFiles(trees ...project.Tree) (files []string, err error) {
	for _, tree := range trees {
		own, err := tree.Walk()
		if err != nil {
			return nil, err
		}
		files = append(files, own...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// hasSameText overlooks line ends, which git may change in the files on disk.
func (w *Workspace) hasSameText(file string) bool {
	before, errBefore := w.Before.Read(file)
	after, errAfter := w.After.Read(file)
	if errBefore == nil && errAfter == nil {
		return before == after
	}
	return holds(w.After, file) && w.GoneOrUnchanged(file)
}

func holds(tree project.Tree, file string) bool {
	_, err := os.Lstat(tree.Path(file))
	return err == nil
}
