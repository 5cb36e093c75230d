package git

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// shell runs a script in a folder, and returns its output.
func shell(t *testing.T, folder, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `save() { git add -A; git commit -qm "$1"; git tag "$1"; }`+"\n"+script)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// repository opens a new one after a script, in which "save NAME" commits everything and tags it.
func repository(t *testing.T, script string) *Repository {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs git and a POSIX shell")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	folder := t.TempDir()
	shell(t, folder, "git init -qb main; git config user.name test; git config user.email test@example.com\n"+script)
	return open(t, folder)
}

func open(t *testing.T, folder string) *Repository {
	r, err := Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const forked = "touch a; save fork; touch b; save later; git checkout -qb work fork; touch c; save edit"

func TestRangeStartsAtTheMergeBase(t *testing.T) {
	r := repository(t, forked)
	want := func(base, head, before, after string) {
		t.Helper()
		if before = shell(t, r.Root, "git rev-parse "+before); after != "" {
			after = shell(t, r.Root, "git rev-parse '"+after+"^{tree}'")
		}
		if gotBefore, gotAfter, err := r.Range(t.Context(), base, head); gotBefore != before || gotAfter != after {
			t.Errorf("%s to %q: got %s, %s, %v", base, head, gotBefore, gotAfter, err)
		}
	}
	want("main", "", "fork", "")
	want("work", "main", "fork", "later")
	want("edit^", "edit", "fork", "edit")
	want(":/later", ":/edit", "fork", "edit")

	staged := shell(t, r.Root, "touch d; git add d; git write-tree")
	want("HEAD", staged, "edit", staged)
	shell(t, r.Root, "git reset -q --hard; git merge -q --no-commit main")
	want("main", "", "later", "")
}

func TestRangeSaysWhatToDo(t *testing.T) {
	r := repository(t, forked+"; git checkout -q --orphan apart; save stranger; git checkout -q work")
	clone := func(flags string) *Repository {
		folder := t.TempDir()
		shell(t, folder, "git clone -q "+flags+" 'file://"+r.Root+"' .")
		return open(t, folder)
	}
	for _, c := range []struct {
		in               *Repository
		base, head, want string
	}{
		{r, "mian", "", `Did you mean "main"`},
		{r, "main", "nowhere-at-all", "--head: this repository has no revision"},
		{r, "--all", "", "git fetch"},
		{r, "main...work", "", "its end as --head"},
		{r, "apart", "", "--before and --after"},
		{clone(""), "main", "", "Did you mean origin/main?"},
		{clone("--depth 1"), "origin/main", "", "also fetch the other"},
		{clone("--depth 1 --no-single-branch"), "origin/main", "", "fetch-depth: 0"},
		{repository(t, ""), "HEAD", "", "no commit yet"},
	} {
		_, _, err := c.in.Range(t.Context(), c.base, c.head)
		if err == nil {
			t.Fatalf("%s was found", c.base)
		}
		if e := verb.AsError(err); e.Code != verb.NotFound || !strings.Contains(e.Message+e.Hint, c.want) {
			t.Errorf("%s: got %v, %s", c.base, e, e.Hint)
		}
	}
}

func TestFilesStartAtTheRootAndLeaveOutTheIgnored(t *testing.T) {
	r := repository(t, "mkdir db; echo '*.log' > .gitignore; touch 'db/é \"a\".sql'; save start; touch new.sql run.log")
	r = open(t, filepath.Join(r.Root, "db"))
	files, err := r.Files(t.Context())
	if slices.Sort(files); r.Folder != "db" || !slices.Equal(files, []string{".gitignore", `db/é "a".sql`, "new.sql"}) {
		t.Errorf("got %q in %s, %v", files, r.Folder, err)
	}
}

func TestFetchCopiesOnlyWhatIsAskedFor(t *testing.T) {
	r := repository(t, `mkdir -p db/deep shared '[id]'
for f in db/a.sql db/a.go db/deep/b.sql shared/c.sql '[id]/d.sql' top.yaml; do echo "$f" > "$f"; done
ln -s shared linked; mkdir out; ln -s ../../secret.sql out/up.sql; ln -s /secret.sql out/absolute.sql
save start; echo edited > db/a.sql`)
	for pattern, want := range map[string][]string{
		"db":           {"db/a.sql", "db/deep/b.sql"},
		"db/*/b.sql":   {"db/deep/b.sql"},
		"top.yaml":     {"top.yaml"},
		"[id]":         {"[id]/d.sql"},
		"linked/c.sql": {"linked", "shared/c.sql"},
		"out":          nil,
		"d":            nil,
	} {
		c, err := r.Checkout(t.Context(), "start", filepath.Join(t.TempDir(), "copy"))
		if err == nil {
			err = c.Fetch(t.Context(), func(name string) bool { return strings.HasSuffix(name, ".sql") }, pattern)
		}
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		err = fs.WalkDir(os.DirFS(c.Root), ".", func(name string, e fs.DirEntry, err error) error {
			if err != nil || e.IsDir() {
				return err
			}
			if content, _ := os.ReadFile(filepath.Join(c.Root, name)); e.Type().IsRegular() && string(content) != name+"\n" {
				t.Errorf("%s holds %q", name, content)
			}
			got = append(got, name)
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", pattern, got, err)
		}
	}
	if status := shell(t, r.Root, "git status --porcelain"); status != "M db/a.sql" {
		t.Errorf("the work tree is now %q", status)
	}
}
