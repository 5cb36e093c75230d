package git

import (
	"context"
	"slices"
	"strings"
)

// Changed lists the files that may differ between a revision and another, or the files on disk if after is empty.
// A file that was only touched can be among them. Submodules are listed apart.
func (r *Repository) Changed(ctx context.Context, before, after string) (files, submodules []string, err error) {
	args := []string{"diff-tree", "-r", "-z", before, after}
	if after == "" {
		args = []string{"diff-index", "-z", before}
		untracked, err := r.run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return nil, nil, err
		}
		files = strings.FieldsFunc(untracked, isNUL)
	}
	out, err := r.run(ctx, args...)
	// Each change is a record of modes and ids, and then a path.
	for record := range slices.Chunk(strings.FieldsFunc(out, isNUL), 2) {
		about, name := strings.Fields(strings.TrimPrefix(record[0], ":")), record[len(record)-1]
		if slices.Contains(about, submoduleMode) {
			submodules = append(submodules, name)
		} else {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), submodules, err
}
