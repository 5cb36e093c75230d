package application

import (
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

// clone is a git work tree in which shell commands run with the tools on the PATH.
type clone struct {
	t           testing.TB
	folder      string
	environment []string
}

// commitAll makes a repository of a folder, with one commit on main. The user's own git settings have no say.
func commitAll(t testing.TB, folder string) *clone {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs git and a POSIX shell")
	}
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CF_") || strings.HasPrefix(v, "GIT_") })
	c := &clone{t, folder, append(inherited,
		"PATH="+harness.Bin(t)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"PATCH="+filepath.Join(harness.Root(t), "examples", "application", "tidy.patch"),
	)}
	c.want(0, "git init -q -b main && git config user.name test && git config user.email test@example.com && git add . && git commit -qm start")
	return c
}

func newApp(t *testing.T) *clone {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("app")); err != nil {
		t.Fatal(err)
	}
	return commitAll(t, folder)
}

// want runs a script that must exit with a status and write each of some texts. It returns all that was written.
func (c *clone) want(status int, script string, texts ...string) string {
	c.t.Helper()
	shell := exec.CommandContext(c.t.Context(), "sh", "-ec", script)
	shell.Dir, shell.Env = c.folder, c.environment
	got := harness.Finish(c.t, shell, "")
	output := got.Stdout + got.Stderr
	if got.Status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(output, text) }) {
		c.t.Fatalf("%s\nwant exit status %d and %q, got %d and\n%s", script, status, texts, got.Status, output)
	}
	return output
}

func TestTheHookStopsTheBug(t *testing.T) {
	app := newApp(t)
	app.want(0, `git config core.hooksPath hooks && git apply "$PATCH"`)
	app.want(1, "git commit -qam tidy", "FAIL  IdleMembers  queries/members.sql:4", "not_in_null", "PASS  CountLoans")

	// Only what is staged counts, so the harmless half goes in while the bug is still on disk.
	app.want(0, "git add queries/loans.sql && git commit -qm count", "1 pass")
	app.want(1, "git add queries/members.sql && git show HEAD:queries/members.sql > queries/members.sql && git commit -qm idle", "FAIL  IdleMembers")

	app.want(0, "git checkout -q queries && cf-eval diff --base HEAD --accept && git add .")
	app.want(0, "git commit -qm idle", "ACCEPTED  IdleMembers")
}

func TestTheHookLetsAFirstCommitIn(t *testing.T) {
	newApp(t).want(0, "git config core.hooksPath hooks && git checkout -q --orphan fresh && git commit -qm first")
}

var jobStep = regexp.MustCompile(`(?m)^ +- name: (\w+)\n(?: +if: .*\n)? +run: (.*)$`)

// jobSteps returns the command of each step of the workflow that has one.
func jobSteps(t *testing.T) map[string]string {
	workflow, err := os.ReadFile("app/.github/workflows/sql.yml")
	if err != nil {
		t.Fatal(err)
	}
	steps := map[string]string{}
	for _, m := range jobStep.FindAllStringSubmatch(string(workflow), -1) {
		steps[m[1]] = m[2]
	}
	if len(steps) != strings.Count(string(workflow), "run:") {
		t.Fatalf("some steps were not read: %q", steps)
	}
	return steps
}

// TestTheJobAnnotatesTheBug lays the files out as actions/checkout does: on a merge of the branch into its base.
func TestTheJobAnnotatesTheBug(t *testing.T) {
	origin, steps := newApp(t), jobSteps(t)
	origin.want(0, `git checkout -qb tidy && git apply "$PATCH" && git commit -qam tidy && git checkout -q main`)
	origin.want(0, "printf '%s\\n' '-- name: Books :many' 'SELECT id FROM book;' > queries/books.sql && git add . && git commit -qm books")

	runner := &clone{t, t.TempDir(), append(origin.environment, "ORIGIN="+origin.folder, "TOOL="+harness.Root(t),
		"GITHUB_BASE_REF=main", "GITHUB_STEP_SUMMARY="+filepath.Join(t.TempDir(), "summary.md"))}
	runner.want(0, `git clone -q "$ORIGIN" . && git checkout -q --detach && ln -s "$TOOL" .cf`)
	runner.want(0, "git -c user.name=test -c user.email=test@example.com merge -qm merge origin/tidy")

	// The binary is built already, so the installation is a dry run.
	runner.want(0, "export GOFLAGS='-n -buildvcs=false' GOBIN=$PWD/.bin; "+steps["Install"], "cf-eval")
	annotations := runner.want(1, steps["Review"], "::error file=queries/members.sql,line=4,title=FAIL IdleMembers::", "not_in_null")
	if strings.Count(annotations, "::error") != 1 || strings.Contains(annotations, "Books") {
		t.Errorf("more than the bug is annotated:\n%s", annotations)
	}
	runner.want(0, steps["Summary"])
	runner.want(0, `cat "$GITHUB_STEP_SUMMARY"`, "### FAIL: IdleMembers", "**PASS** CountLoans")
	runner.want(0, "test \"$(git status --porcelain)\" = '?? .cf'")
}

func TestTheWitnessIsARegressionTest(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("needs the sqlite3 shell")
	}
	app := newApp(t)
	app.want(1, `git apply "$PATCH" && cf-eval diff --base main --format sql > .git/test.sql`)
	app.want(1, "sqlite3 < .git/test.sql", "IdleMembers in queries/members.sql does not do what is expected")
	app.want(0, "sed 's/id NOT IN (SELECT member_id FROM loan/& WHERE member_id NOTNULL/' .git/test.sql | sqlite3", "passed")
}

func TestTheRebuildIsStoppedUntilItLeavesItsTransaction(t *testing.T) {
	app := newApp(t)
	app.want(1, `git apply "${PATCH%/*}/rebuild.patch" && cf-eval diff --base main --format text`, "FAIL  migrations/003_joined.sql:9", "loan.member_id")
	if _, err := exec.LookPath("sqlite3"); err == nil {
		app.want(1, "cf-eval diff --base main --format sql > .git/test.sql")
		app.want(1, "sqlite3 < .git/test.sql", "003_joined.sql does not do what is expected")
		app.want(0, "sed '/^BEGIN;/d; /^COMMIT;/d' .git/test.sql | sqlite3", "passed")
	}
	app.want(0, `file=migrations/003_joined.sql && printf '%s\n' '-- +goose NO TRANSACTION' "$(cat $file)" > $file
		cf-eval diff --base main --format text`, "PASS  migrations/003_joined.sql")
}
