package prove

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
)

// A file of cases holds paragraphs of three lines: a verdict, a reference and a candidate. The verdict
// may be followed by a comparison.
const (
	// A proved pair must also agree on SQLite.
	proved = "proved"
	// A different pair is a near miss: it must be refused, and SQLite must tell it apart.
	different = "different"
	// An unproved pair must be refused, for a reason that small states do not show.
	unproved = "unproved"
)

type example struct {
	pair
	file, verdict string
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func examples(t testing.TB) (all []*example) {
	t.Helper()
	files, _ := filepath.Glob("testdata/*/*.txt")
	for _, file := range files {
		for paragraph := range strings.SplitSeq(strings.TrimSpace(read(t, file)), "\n\n") {
			lines := slices.DeleteFunc(strings.Split(paragraph, "\n"), func(line string) bool { return strings.HasPrefix(line, "--") })
			verdict, comparison, found := strings.Cut(lines[0], " ")
			if len(lines) != 3 || !slices.Contains([]string{proved, different, unproved}, verdict) {
				t.Fatalf("%s: want a verdict and two statements, not:\n%s", file, paragraph)
			}
			if !found {
				comparison = string(snapshot.Multiset)
			}
			all = append(all, &example{pair{reference: lines[1], candidate: lines[2], comparison: snapshot.Comparison(comparison)}, file, verdict})
		}
	}
	return all
}

var ruleExample = regexp.MustCompile(`//\tbefore: (.*)\n//\tafter:  (.*)\n`)

// ruleFiles lists the files that each hold a rule.
func ruleFiles() []string {
	files, _ := filepath.Glob("internal/rules/*.go")
	return slices.DeleteFunc(files, func(file string) bool {
		name := filepath.Base(file)
		return name == "walk.go" || strings.HasPrefix(name, "rules")
	})
}

// commentedExamples returns the SQL before and after each rule, from its comment.
func commentedExamples(t testing.TB) (all []*example) {
	t.Helper()
	for _, file := range ruleFiles() {
		for _, match := range ruleExample.FindAllStringSubmatch(read(t, file), -1) {
			all = append(all, &example{pair{reference: match[1], candidate: match[2], comparison: snapshot.Multiset}, file, proved})
		}
	}
	return all
}

func TestCases(t *testing.T) {
	const states = 150
	withDatabase(t, read(t, "testdata/club.sql"), func(d *database) {
		all := append(examples(t), commentedExamples(t)...)
		j := d.judge(snapshot.Multiset)
		var pairs []*pair
		for _, e := range all {
			for _, sql := range []string{e.reference, e.candidate} {
				if _, err := j.Statement(sql); err != nil && e.verdict != unproved {
					t.Fatalf("%s: %s: %v; want it to compile", e.file, sql, err)
				}
			}
			if _, ok := equivalent(t.Context(), d.setting(e.comparison), e.reference, e.candidate); ok != (e.verdict == proved) {
				t.Errorf("%s: proved is %t; want the pair %s, %v", e.file, ok, e.verdict, &e.pair)
			}
			if e.verdict != unproved {
				pairs = append(pairs, &e.pair)
			}
		}
		d.search(1, states, pairs)
		for _, e := range all {
			if differs := e.witness != ""; differs != (e.verdict == different) {
				t.Errorf("%s: SQLite tells the two apart: %t; want the pair %s, %v", e.file, differs, e.verdict, &e.pair)
			}
		}
	})
}

func TestEveryRuleHasAnExampleAProofAndANearMiss(t *testing.T) {
	all := examples(t)
	for _, file := range ruleFiles() {
		if !ruleExample.MatchString(read(t, file)) {
			t.Errorf("%s has no example; want SQL before and after in the rule's comment", file)
		}
		cases := filepath.Join("testdata", "rules", strings.TrimSuffix(filepath.Base(file), ".go")+".txt")
		for _, verdict := range []string{proved, different} {
			if !slices.ContainsFunc(all, func(e *example) bool { return e.file == cases && e.verdict == verdict }) {
				t.Errorf("%s has no %s pair; want one", cases, verdict)
			}
		}
	}
}
