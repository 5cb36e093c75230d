package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const linkMode = "120000"

// Checkout copies files of one revision into a private folder, as they are asked for.
type Checkout struct {
	Root string

	repository *Repository
	entries    []entry
}

type entry struct {
	mode, id, path string
	copied         bool
}

// Checkout lists a revision. Its files go into a folder that the caller later removes.
func (r *Repository) Checkout(ctx context.Context, revision, folder string) (*Checkout, error) {
	out, err := r.run(ctx, "ls-tree", "-r", "-z", "--full-tree", revision)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Root: folder, repository: r}
	for line := range strings.FieldsFuncSeq(out, isNUL) {
		about, name, _ := strings.Cut(line, "\t")
		if f := strings.Fields(about); len(f) == 3 && f[1] == "blob" && filepath.IsLocal(name) {
			c.entries = append(c.entries, entry{mode: f[0], id: f[2], path: name})
		}
	}
	return c, os.MkdirAll(folder, 0o700)
}

// Files lists the revision's files.
func (c *Checkout) Files(context.Context) ([]string, error) {
	names := make([]string, len(c.entries))
	for i, e := range c.entries {
		names[i] = e.path
	}
	return names, nil
}

// Fetch copies the files that some paths or patterns name, and those in the folders that they name
// which wanted accepts. It follows symbolic links, but never out of the revision.
func (c *Checkout) Fetch(ctx context.Context, wanted func(string) bool, patterns ...string) error {
	var batch []entry
	for i := range c.entries {
		e := &c.entries[i]
		if !e.copied && slices.ContainsFunc(patterns, func(pattern string) bool { return e.matches(pattern, wanted) }) {
			e.copied, batch = true, append(batch, *e)
		}
	}
	if len(batch) == 0 {
		return nil
	}
	targets, err := c.copy(ctx, batch)
	if err != nil || len(targets) == 0 {
		return err
	}
	return c.Fetch(ctx, wanted, targets...)
}

func (e entry) matches(pattern string, wanted func(string) bool) bool {
	if pattern == "." {
		return e.mode == linkMode || wanted(e.path)
	}
	rest := e.path
	for part := range strings.SplitSeq(pattern, "/") {
		if rest == "" {
			return e.mode == linkMode // The path leads through it.
		}
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		if matched, _ := path.Match(part, name); !matched && part != name {
			return false
		}
	}
	return rest == "" || e.mode == linkMode || wanted(e.path)
}

// copy writes entries through one git process, and returns what the links among them point at.
func (c *Checkout) copy(ctx context.Context, batch []entry) (targets []string, err error) {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var ids strings.Builder
	for _, e := range batch {
		ids.WriteString(e.id + "\n")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := c.repository.command(ctx, "cat-file", "--batch=%(objectsize)")
	cmd.Stdin = strings.NewReader(ids.String())
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	out := bufio.NewReader(pipe)
	for _, e := range batch {
		target, err := e.write(root, out)
		if err != nil {
			stop()
			_ = cmd.Wait() // It was told to end.
			return nil, verb.Errorf(failed, "read %q from git: %v", e.path, err)
		}
		if target != "" {
			targets = append(targets, target)
		}
	}
	return targets, cmd.Wait()
}

// write takes one object from the output of git cat-file: its size, its bytes and a line end.
func (e entry) write(root *os.Root, out *bufio.Reader) (target string, err error) {
	var size int64
	if _, err := fmt.Fscanf(out, "%d\n", &size); err != nil {
		return "", errors.New("the clone does not hold its content")
	}
	defer func() { _, _ = out.Discard(1) }() // The next read finds any fault.
	if err := root.MkdirAll(path.Dir(e.path), 0o700); err != nil {
		return "", err
	}
	if e.mode == linkMode {
		link, err := io.ReadAll(io.LimitReader(out, size))
		if target = path.Join(path.Dir(e.path), string(link)); err != nil || path.IsAbs(string(link)) || !filepath.IsLocal(target) {
			return "", err
		}
		return target, root.Symlink(string(link), e.path)
	}
	file, err := root.Create(e.path)
	if err != nil {
		return "", err
	}
	_, err = io.CopyN(file, out, size)
	return "", errors.Join(err, file.Close())
}
