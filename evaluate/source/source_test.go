package source

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
)

var update = flag.Bool("update", false, "rewrite the expected literals in testdata")

var kinds = map[project.LiteralKind]string{
	project.StatementSQL: "statement", project.RunTimeSQL: "run time", project.PieceSQL: "piece", project.DefinitionSQL: "definition",
}

func outline(name string, files map[string]string) string {
	beside := func() map[string]string {
		others := map[string]string{}
		for other, text := range files {
			if other != name && path.Ext(other) == path.Ext(name) {
				others[other] = text
			}
		}
		return others
	}
	literals, err := Reader{}.Literals(name, files[name], beside)
	if err != nil {
		return err.Error() + "\n"
	}
	var out strings.Builder
	for _, l := range literals {
		kind := kinds[l.Kind]
		if l.MayBeProse {
			kind += " or prose"
		}
		fmt.Fprintf(&out, "%d %s, %s: %q\n", l.Line, l.Name, kind, l.SQL)
		for _, values := range l.Calls {
			if len(values) > 0 {
				fmt.Fprintf(&out, "  with %s\n", strings.Join(values, "; "))
			}
		}
	}
	return out.String()
}

func archives(t testing.TB) map[string]*txtar.Archive {
	paths, _ := filepath.Glob("testdata/*.txtar")
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = archive
	}
	return all
}

// Each archive holds programs. A file "want NAME" lists the SQL in one of them.
func TestLiterals(t *testing.T) {
	for path, archive := range archives(t) {
		files := map[string]string{}
		for _, f := range archive.Files {
			files[f.Name] = string(f.Data)
		}
		for i, f := range archive.Files {
			name, isWanted := strings.CutPrefix(f.Name, "want ")
			if !isWanted {
				continue
			}
			if got := outline(name, files); *update {
				archive.Files[i].Data = []byte(got)
			} else if got != string(f.Data) {
				t.Errorf("%s holds\n%s\nwant\n%s", name, got, f.Data)
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// FuzzLiterals requires that any text is read without a panic, and that each literal is on one of its lines.
func FuzzLiterals(f *testing.F) {
	for _, archive := range archives(f) {
		for _, member := range archive.Files {
			f.Add(path.Ext(member.Name), string(member.Data))
		}
	}
	f.Fuzz(func(t *testing.T, ending, text string) {
		if !(Reader{}).Reads("a" + ending) {
			return
		}
		literals, _ := Reader{}.Literals("a"+ending, text, func() map[string]string { return nil })
		for _, l := range literals {
			if lines := 1 + strings.Count(text, "\n"); l.Line < 1 || l.Line > lines {
				t.Errorf("%q is on line %d, want one of the %d", l.SQL, l.Line, lines)
			}
		}
	})
}
