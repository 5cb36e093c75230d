package syntax_test

import (
	"os/exec"
	"strings"
	"testing"
)

// The sandbox installs an allocator for the whole process as soon as it is linked.
func TestTheParserDoesNotLinkSQLite(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(listed), "/snapshot/sql/syntax\n") {
		t.Fatalf("go list: %v\n%s", err, listed)
	}
	if strings.Contains(string(listed), "modernc.org/") {
		t.Error("the parser links SQLite; want no import of snapshot/sandbox below it")
	}
}
