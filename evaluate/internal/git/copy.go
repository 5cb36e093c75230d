package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// copy writes entries of one repository through one git process, and returns what the links among them point at.
func (c *Checkout) copy(ctx context.Context, from *Repository, batch []entry) (targets []string, err error) {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var ids strings.Builder
	for _, e := range batch {
		if e.id != "" {
			ids.WriteString(e.id + "\n")
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := from.command(ctx, "cat-file", "--batch=%(objectsize)")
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
		var target string
		if e.id == "" {
			target, err = e.copyFile(root, filepath.Join(c.top.Root, e.path))
		} else {
			target, err = e.copyObject(root, out)
		}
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

// copyObject takes one object from the output of git cat-file: its size, its bytes and a line end.
func (e entry) copyObject(root *os.Root, out *bufio.Reader) (target string, err error) {
	var size int64
	if _, err := fmt.Fscanf(out, "%d\n", &size); err != nil {
		return "", errors.New("the clone does not hold its content")
	}
	if target, err = e.write(root, io.LimitReader(out, size)); err == nil {
		_, err = out.Discard(1)
	}
	return target, err
}

// copyFile takes a file from the work tree, unless it was deleted there.
func (e entry) copyFile(root *os.Root, name string) (target string, err error) {
	if link, err := os.Readlink(name); err == nil {
		e.mode = linkMode
		return e.write(root, strings.NewReader(link))
	}
	if info, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	e.mode = ""
	return e.write(root, file)
}

func (e entry) write(root *os.Root, content io.Reader) (target string, err error) {
	if err := root.MkdirAll(path.Dir(e.path), 0o700); err != nil {
		return "", err
	}
	if e.mode == linkMode {
		link, err := io.ReadAll(content)
		target = path.Join(path.Dir(e.path), string(link))
		if err != nil || path.IsAbs(string(link)) || !filepath.IsLocal(target) {
			return "", err
		}
		return target, root.Symlink(string(link), e.path)
	}
	file, err := root.Create(e.path)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, content)
	return "", errors.Join(err, file.Close())
}
