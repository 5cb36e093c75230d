// Package git reads revisions through the git program. It only reads: the work tree, the index
// and the references stay as they are.
package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// failed is the code of an error that git itself gave.
const failed = "git_error"

// Repository is a work tree.
type Repository struct {
	// Root is the top of the work tree, and Folder the way from there to the working directory, with slashes.
	Root, Folder string
	submodule    bool
}

// Open finds the work tree that holds a folder.
func Open(ctx context.Context, folder string) (*Repository, error) {
	out, err := (&Repository{Root: folder}).run(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, verb.AsError(err).WithHint("--base needs git and a work tree. Without them, compare two folders with --before and --after.")
	}
	root, prefix, _ := strings.Cut(out, "\n")
	return &Repository{Root: filepath.Clean(root), Folder: filepath.ToSlash(filepath.Clean(prefix))}, nil
}

func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = r.Root, append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	if r.submodule {
		// A hook is run with these set for the repository above.
		cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}, name)
		})
	}
	return cmd
}

func (r *Repository) run(ctx context.Context, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); exited && complaint.Len() > 0 {
		return "", verb.Errorf(failed, "git %s: %.500s", args[0], strings.TrimSpace(complaint.String()))
	} else if err != nil {
		return "", verb.Errorf(failed, "git %s: %v", args[0], err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

const deepen = "This clone is shallow: run git fetch --unshallow, or in GitHub Actions give actions/checkout fetch-depth: 0."

func (r *Repository) shallow(ctx context.Context) bool {
	answer, _ := r.run(ctx, "rev-parse", "--is-shallow-repository") // It only chooses a hint.
	return answer == "true"
}

// resolve returns the id of the commit or the tree that a revision names, or "".
func (r *Repository) resolve(ctx context.Context, revision, kind string) string {
	// A revision such as :/text would take a suffix for part of itself, so it is resolved first.
	id, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if err == nil {
		id, _ = r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", id+"^{"+kind+"}")
	}
	return id
}

func (r *Repository) unknown(ctx context.Context, flag, revision string) error {
	refusal := verb.Errorf(verb.NotFound, "%s: this repository has no revision %.80q", flag, revision)
	listed, _ := r.run(ctx, "for-each-ref", "--format=%(refname:short)") // No names, no suggestion.
	switch near := verb.Suggest(revision, strings.Fields(listed)); {
	case strings.Contains(revision, ".."):
		return refusal.WithHint("Give the start of a range as --base, and its end as --head.")
	case r.shallow(ctx):
		return refusal.WithHint(deepen + " If it holds one branch only, also fetch the other.")
	case r.resolve(ctx, "HEAD", "commit") == "":
		return refusal.WithHint("There is no commit yet.")
	case r.resolve(ctx, "origin/"+revision, "commit") != "":
		return refusal.WithHint("Did you mean origin/" + revision + "?")
	case near != "":
		return refusal.WithHint(near)
	}
	return refusal.WithHint("Run git fetch if it is a remote branch; git branch --all lists those that are here.")
}

// Range returns the two ends of a change: where head left base, so that what base has gained since
// does not count, and head itself. An empty head stands for the files on disk and stays empty.
// Head may also be a tree, such as git write-tree makes of what is staged; it then follows HEAD.
func (r *Repository) Range(ctx context.Context, base, head string) (before, after string, err error) {
	from := r.resolve(ctx, base, "commit")
	if from == "" {
		return "", "", r.unknown(ctx, "--base", base)
	}
	tip := ""
	if head != "" {
		if after = r.resolve(ctx, head, "tree"); after == "" {
			return "", "", r.unknown(ctx, "--head", head)
		}
		tip = r.resolve(ctx, head, "commit")
	}
	args := []string{"merge-base", from, tip}
	if tip == "" {
		args[2] = "HEAD"
		// In the middle of a merge, the files also hold what the other branch brings.
		if merged := r.resolve(ctx, "MERGE_HEAD", "commit"); merged != "" {
			args = append(args, merged)
		}
	}
	if before, err = r.run(ctx, args...); err == nil || ctx.Err() != nil {
		return before, after, err
	}
	refusal := verb.Errorf(verb.NotFound, "--base: %.80q and the head have no commit in common", base)
	if r.shallow(ctx) {
		return "", "", refusal.WithHint(deepen)
	}
	return "", "", refusal.WithHint("To compare unrelated histories, check both out and use --before and --after.")
}

// Files lists the files on disk that are tracked or not ignored, from the root.
func (r *Repository) Files(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return strings.FieldsFunc(out, isNUL), err
}

func isNUL(r rune) bool { return r == 0 }
