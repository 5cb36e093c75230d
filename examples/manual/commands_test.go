package manual

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/examples/internal/harness"
)

const dryGoTest = `go() {
	if [ "$1" = test ]; then shift; command go test -n "$@" >/dev/null 2>&1; else command go "$@"; fi
}
`

// asOnATerminal uses aliases because a POSIX function cannot have a hyphen in its name.
const asOnATerminal = `alias cf-snapshot='cf-snapshot --format text' cf-variant='cf-variant --format text'
alias cf-eval='cf-eval --format text' cf-memory='cf-memory --format text'
`

// optionalTool matches the programs that a page may use and a machine may lack.
var optionalTool = regexp.MustCompile(`\b(?:jq|git|parallel|sqlite3)\b`)

// TestPages takes the pages in a reader's order. They share a copy, which Go then compiles once.
func TestPages(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	clone := copyRepository(t)
	for _, name := range []string{"README.md", "docs/lessons.md", "docs/recipes.md", "docs/review.md", "docs/migrations.md", "docs/methodology.md", "docs/proofs.md", "docs/writes.md"} {
		t.Run(filepath.Base(name), func(t *testing.T) { runPage(t, name, clone) })
	}
}

func runPage(t *testing.T, name, clone string) {
	page, err := os.ReadFile(filepath.Join(harness.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	all := blocks(string(page))
	if len(all) == 0 {
		t.Fatal("the page has no commands")
	}
	scratch := t.TempDir()
	environment := append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CF_") }),
		"PATH="+harness.Bin(t)+string(os.PathListSeparator)+os.Getenv("PATH"), "COLUMNS=80",
		"GOWORK="+filepath.Join(clone, "go.work"), "GOBIN="+filepath.Join(scratch, "bin"), "XDG_STATE_HOME="+scratch)
	for _, b := range all {
		if !t.Run(fmt.Sprint("line ", b.line), func(t *testing.T) { b.run(t, clone, environment) }) {
			return // Later blocks build on this one.
		}
	}
}

func (b block) run(t *testing.T, folder string, environment []string) {
	for _, tool := range optionalTool.FindAllString(b.script, -1) {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("needs " + tool)
		}
	}
	prelude := "set -e\n"
	if b.console {
		prelude = asOnATerminal
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", dryGoTest+prelude+b.script)
	shell.Dir, shell.Env = folder, environment
	got := harness.Finish(t, shell, "")
	// A tool early in a pipeline can fail without changing the exit status.
	refused := b.exit != 2 && (strings.Contains(got.Stdout, `"ok":false`) || strings.Contains(got.Stderr, "jq: "))
	if refused || got.Status != b.exit && (!b.console || got.Status != 1) {
		t.Fatalf("%s\nexit status %d, want %d and no error\n%s%s", b.script, got.Status, b.exit, got.Stdout, got.Stderr)
	}
	want := b.output
	for line := range strings.Lines(got.Stdout) {
		if len(want) > 0 && strings.TrimSpace(line) == want[0] {
			want = want[1:]
		}
	}
	if len(want) > 0 {
		t.Errorf("%s\nthe page shows %q, but the output is\n%s", b.script, want[0], got.Stdout)
	}
}

func copyRepository(t *testing.T) string {
	root, clone := harness.Root(t), t.TempDir()
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && !inClone(path):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(clone, path), 0o700)
		case !entry.Type().IsRegular() || path == ".git":
			return nil
		}
		content, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(clone, path), content, 0o700)
	})
	if err != nil {
		t.Fatal(err)
	}
	return clone
}

// inClone leaves out the folders that a reader has made by following the same pages.
func inClone(folder string) bool {
	top, _, _ := strings.Cut(folder, "/")
	known := []string{".ci", "docs", "evaluate", "examples", "mcpd", "memory", "skills", "snapshot", "variants"}
	return slices.Contains(known, top) && filepath.Base(folder) != "node_modules"
}
