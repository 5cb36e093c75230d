package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func init() {
	// A fixed seed and few processes, unless the flags say otherwise.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
}

func toyCommand(t *testing.T, input string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "toy", args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "GOMAXPROCS=4")
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return cmd
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
}

func wantExit(t *testing.T, cmd *exec.Cmd, want int) {
	t.Helper()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != want {
		t.Errorf("got %v, want exit status %d", err, want)
	}
	if _, err := os.Stat(filepath.Join(cmd.Dir, "closed")); err != nil {
		t.Errorf("the service was not closed: %v", err)
	}
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals or a POSIX shell")
	}
}

func TestExitStatusIsTheWorst(t *testing.T) {
	for names, want := range map[string]int{
		"a a": 0, "inconclusive a": 3, "inconclusive fail inconclusive": 1, "fail error fail inconclusive": 2, "panic a": 2,
	} {
		var input string
		for name := range strings.FieldsSeq(names) {
			input += `{"name":"` + name + `"}`
		}
		cmd := toyCommand(t, input, "echo")
		start(t, cmd)
		wantExit(t, cmd, want)
	}
}

func TestEachReplyComesBeforeTheNextRequest(t *testing.T) {
	for _, name := range []string{"echo", "fast"} {
		cmd := toyCommand(t, "", name)
		stdin, stdout := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
		start(t, cmd)
		for _, step := range [][2]string{{`{"name":"a"}`, `"ok":true`}, {"{broken\n", `"ok":false`}, {"{\n\"name\":\"b\"}", `"name":"b"`}} {
			must(io.WriteString(stdin, step[0]))
			if line := must(stdout.ReadString('\n')); !strings.Contains(line, step[1]) {
				t.Errorf("%q: got %s", step[0], line)
			}
		}
		stdin.Close()
		wantExit(t, cmd, 2)
	}
}

// The first request can end only after the last has begun.
func TestConcurrentRepliesKeepTheirOrder(t *testing.T) {
	var input, want string
	for i, name := range strings.Fields("wait " + strings.Repeat("a ", 200) + "open") {
		input += fmt.Sprintf(`{"id":%d,"name":%q}`, i, name)
		want += fmt.Sprintf(`{"ok":true,"name":%q,"id":%d}`+"\n", name, i)
	}
	if got := must(toyCommand(t, input, "fast").Output()); string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestALargeRequestDoesNotEndTheStream(t *testing.T) {
	input := `{"id":1,"name":"` + strings.Repeat("x", verb.MaxRequestBytes) + `"}{"id":2,"name":"a"}`
	got, _ := toyCommand(t, input, "echo").Output()
	want := `{"ok":false,"error":{"code":"invalid_input","message":"line 1: the request is larger than the limit of 16 MiB"},"id":1}
{"ok":true,"name":"a","id":2}
`
	if string(got) != want {
		t.Errorf("got %.500s", got)
	}
}

func TestInterruptCancelsTheCall(t *testing.T) {
	needUnix(t)
	cmd := toyCommand(t, `{"name":"a"}{"name":"wait"}{"name":"b"}`, "echo")
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	stderr := bufio.NewReader(must(cmd.StderrPipe()))
	start(t, cmd)
	must(stderr.ReadString('\n'))
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	wantExit(t, cmd, 130)
	if stdout.String() != `{"ok":true,"name":"a"}`+"\n" {
		t.Errorf("got %s", &stdout)
	}
}

func TestAClosedPipeEndsTheToolQuietly(t *testing.T) {
	needUnix(t)
	cmd := toyCommand(t, `{"name":"a"}{"name":"wait"}`, "echo")
	var stderr bytes.Buffer
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	cmd.Stdout, cmd.Stderr = writer, &stderr
	start(t, cmd)
	if wantExit(t, cmd, 141); stderr.Len() > 0 {
		t.Errorf("standard error has %s", &stderr)
	}
}

func TestFilesSavedOnWindows(t *testing.T) {
	const want = `{"ok":true,"name":"é","sql":"SELECT 'Тверь\n語'\n"}` + "\n"
	for name, e := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with BOM": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		cmd := toyCommand(t, must(e.NewEncoder().String("{\r\n \"name\": \"é\"\r\n}\r\n")), "echo", "--sql-file", "q.sql")
		sql := must(e.NewEncoder().Bytes([]byte("SELECT 'Тверь\r\n語'\r\n")))
		if err := os.WriteFile(filepath.Join(cmd.Dir, "q.sql"), sql, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _ := cmd.Output(); string(got) != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for _, args := range [][]string{{"echo"}, {"echo", "--name", "a", "--sql-file", "-"}} {
		got, _ := toyCommand(t, "{\"name\":\"caf\xe9\"}", args...).Output()
		if !strings.Contains(string(got), "Save the file as UTF-8.") {
			t.Errorf("%q: got %s", args, got)
		}
	}
}

func TestTheReproducingCommandMakesTheSameRequest(t *testing.T) {
	needUnix(t)
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	awkward := rapid.StringOfN(rapid.SampledFrom([]rune("a7 -'''\"$`\\!*#~;\n\t\r\x1b\u202e語")), 1, 8, -1)
	rapid.Check(t, func(r *rapid.T) {
		input := must(json.Marshal(request{
			Name: "fail", SQL: awkward.Draw(r, "sql"), Tags: []string{"a," + awkward.Draw(r, "tag") + "z"},
			Seed: new(rapid.Int64().Draw(r, "seed")), Generate: new(false),
		}))
		want, _ := toyCommand(t, string(input), "echo").Output()
		report, _ := toyCommand(t, string(input), "echo", "--format", "text").Output()
		_, command, _ := strings.Cut(string(report), "Reproduce\n")
		shell := exec.CommandContext(t.Context(), "bash", "-c", command)
		shell.Dir = t.TempDir()
		if got, _ := shell.Output(); string(got) != string(want) || strings.ContainsAny(command, "\x1b\r\t\u202e") {
			r.Fatalf("%s gave\n%swant\n%s", command, got, want)
		}
	})
}
