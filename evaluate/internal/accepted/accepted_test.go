package accepted

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
)

func entry(name string) Entry {
	return Entry{Name: name, File: "q.sql", Status: "fail", What: "rows", Before: "b", After: "a"}
}

func written(name string) string {
	text, _ := encode(entry(name), "")
	return text
}

func never(Entry) bool { return false }

func TestAnEditKeepsWhatPeopleWrote(t *testing.T) {
	noted := "# Agreed with billing.\n" + written("C") + "  ticket: 12 # ours\n\n"
	indented := func(text string) string {
		return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	for name, c := range map[string]struct{ text, want string }{
		"no file":          {"", header + written("B")},
		"an empty list":    {"# Ours.\n[]", "# Ours.\n" + written("B")},
		"comments":         {header + written("A") + noted + "# The end.", header + written("A") + written("B") + noted + "# The end.\n"},
		"a first comment":  {header + noted, header + written("B") + noted},
		"indented":         {"---\n" + indented(written("A")), "---\n" + indented(written("A")+written("B"))},
		"already there":    {written("B"), written("B")},
		"outdated":         {written("Old"), written("B")},
		"outdated, noted":  {"# Keep.\n" + written("Old"), written("B") + "# Keep.\n" + written("Old")},
		"outdated, reason": {written("Old") + "  why: a fix\n", written("B") + written("Old") + "  why: a fix\n"},
	} {
		got, err := edit(c.text, List{entry("B")}, func(e Entry) bool { return e.Name == "Old" })
		if err != nil || got != c.want {
			t.Errorf("%s: got %v and\n%s\nwant\n%s", name, err, got, c.want)
		}
	}
}

func TestAnEditThatWouldLoseAnEntryIsRefused(t *testing.T) {
	for _, text := range []string{"[{name: A}, {name: C}]", written("A") + "...\n", "<<<<<<< ours\n" + written("A")} {
		if got, err := edit(text, List{entry("B")}, never); err == nil {
			t.Errorf("%q became %q, want an error", text, got)
		}
	}
}

func TestConcurrentRunsKeepEveryEntry(t *testing.T) {
	const runs = 24
	tree := project.Tree{Root: t.TempDir()}
	var all sync.WaitGroup
	for i := range runs {
		all.Go(func() {
			if err := Add(t.Context(), tree, tree, List{entry(fmt.Sprint("Q", i))}, never); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if list, err := Read(t.Context(), tree); len(list) != runs {
		t.Errorf("the file has %d entries (%v), want %d", len(list), err, runs)
	}
	if left, _ := os.ReadDir(tree.Root); len(left) != 1 {
		t.Errorf("the folder holds %v, want only %s", left, File)
	}
}
