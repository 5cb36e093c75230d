package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/examples/internal/harness"
)

func TestDemoTellsTheWholeStory(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "my demo #1")
	var out strings.Builder
	if err := run(&out, directory, ""); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	rest := out.String()
	for _, beat := range []string{
		wrongSQL, "require orders.status <> 'cancelled'", "proposed, then active", "Cancelled orders never count", "o.status <> 'cancelled'",
		"INSERT INTO", "0 apply", "question", "0 open, 1 settled",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, beat); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", beat, &out)
		}
	}
	kept := harness.New(t).Run("", "cf-memory", "list", "--state-root", filepath.Join(directory, "state"))
	kept.Reply().OK().Want("lessons.0.status", "active")

	if err := run(io.Discard, directory, ""); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a second run in the same folder gave %v", err)
	}
}
