package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// The modes by which git marks an entry that is no plain file.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Checkout copies the files of one version into a private folder, as they are asked for.
type Checkout struct {
	Root string

	top     *Repository
	entries []entry
}

type entry struct {
	// id is that of the object. It is empty if the content is that of the file on disk.
	mode, id, path string
	// from is the repository, or the submodule, that has the object.
	from   *Repository
	copied bool
}

// Checkout lists a revision. Its files go into a folder that the caller later removes.
func (r *Repository) Checkout(ctx context.Context, revision, folder string) (*Checkout, error) {
	entries, err := r.listRevision(ctx, revision, "")
	if err != nil {
		return nil, err
	}
	return &Checkout{Root: folder, top: r, entries: entries}, os.MkdirAll(folder, 0o700)
}

func (r *Repository) listRevision(ctx context.Context, revision, prefix string) (entries []entry, err error) {
	out, err := r.run(ctx, "ls-tree", "-r", "-z", "--full-tree", revision)
	for line := range strings.FieldsFuncSeq(out, isNUL) {
		about, name, _ := strings.Cut(line, "\t")
		if f := strings.Fields(about); len(f) == 3 && filepath.IsLocal(name) {
			entries = append(entries, entry{mode: f[0], id: f[2], path: path.Join(prefix, name), from: r})
		}
	}
	return entries, err
}

// Sparse lists the work tree as it would be if it were whole: the files on disk, and from the index
// those that a sparse checkout leaves out. It returns nil if none is left out.
func (r *Repository) Sparse(ctx context.Context, folder string) (*Checkout, error) {
	entries, err := r.listWorkTree(ctx, "")
	if err != nil || !slices.ContainsFunc(entries, func(e entry) bool { return e.id != "" }) {
		return nil, err
	}
	return &Checkout{Root: folder, top: r, entries: entries}, os.MkdirAll(folder, 0o700)
}

func (r *Repository) listWorkTree(ctx context.Context, prefix string) (entries []entry, err error) {
	const leftOut = "S"
	out, err := r.run(ctx, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
	for line := range strings.FieldsFuncSeq(out, isNUL) {
		tag, name, _ := strings.Cut(line, " ")
		e := entry{from: r}
		if about, tracked, found := strings.Cut(name, "\t"); found && tag != "?" {
			f := strings.Fields(about)
			name, e.mode, e.id = tracked, f[0], f[1]
		}
		e.path = path.Join(prefix, name)
		if tag != leftOut || exists(filepath.Join(r.Root, name)) {
			e.id = ""
		}
		entries = append(entries, e)
	}
	return entries, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Files lists the version's files, without those of its submodules.
func (c *Checkout) Files(context.Context) (names []string, err error) {
	for _, e := range c.entries {
		if e.from == c.top && e.mode != submoduleMode {
			names = append(names, e.path)
		}
	}
	return names, nil
}

// Fetch copies the files that some paths or patterns name, and those in the folders that they name
// which wanted accepts. It looks into submodules, and follows symbolic links, but never out of the version.
func (c *Checkout) Fetch(ctx context.Context, wanted func(string) bool, patterns ...string) error {
	batches := map[*Repository][]entry{}
	for i := 0; i < len(c.entries); i++ { // A submodule adds to them.
		e := c.entries[i]
		if e.copied || !slices.ContainsFunc(patterns, func(pattern string) bool { return e.matches(pattern, wanted) }) {
			continue
		}
		if e.mode == submoduleMode {
			inner, err := c.submodule(ctx, e, patterns)
			if err != nil {
				return err
			}
			c.entries = append(c.entries, inner...)
			c.entries[i].copied = len(inner) > 0
			continue
		}
		c.entries[i].copied = true
		batches[e.from] = append(batches[e.from], e)
	}
	var targets []string
	for from, batch := range batches {
		more, err := c.copy(ctx, from, batch)
		if err != nil {
			return err
		}
		targets = append(targets, more...)
	}
	if len(targets) == 0 {
		return nil
	}
	return c.Fetch(ctx, wanted, targets...)
}

// submodule lists the files of one. If it is not checked out, that is an error only for a pattern that names it or a place in it.
func (c *Checkout) submodule(ctx context.Context, e entry, patterns []string) ([]entry, error) {
	inner := &Repository{Root: filepath.Join(c.top.Root, e.path), submodule: true}
	if !exists(filepath.Join(inner.Root, ".git")) {
		if !slices.ContainsFunc(patterns, func(pattern string) bool { return strings.HasPrefix(pattern+"/", e.path+"/") }) {
			return nil, nil
		}
		return nil, verb.Errorf(failed, "the submodule %q is not checked out", e.path).
			WithHint("Run git submodule update --init, or in GitHub Actions give actions/checkout submodules: true.")
	}
	if e.id == "" {
		return inner.listWorkTree(ctx, e.path)
	}
	entries, err := inner.listRevision(ctx, e.id, e.path)
	if err != nil && ctx.Err() == nil {
		return nil, verb.Errorf(failed, "the submodule %q lacks the commit %.12s", e.path, e.id).
			WithHint("Run git fetch in it, with --unshallow if it is shallow.")
	}
	return entries, err
}

func (e entry) matches(pattern string, wanted func(string) bool) bool {
	leadsOn := e.mode == linkMode || e.mode == submoduleMode
	if pattern == "." {
		return leadsOn || wanted(e.path)
	}
	rest := e.path
	for part := range strings.SplitSeq(pattern, "/") {
		if rest == "" {
			return leadsOn
		}
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		if part == name {
			continue
		}
		if matched, _ := path.Match(part, name); !matched {
			return false
		}
	}
	return rest == "" || leadsOn || wanted(e.path)
}
