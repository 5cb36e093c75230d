package project

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
)

func TestABadLessonIsNamedAndStopsNoOther(t *testing.T) {
	const (
		first = "comparison: set\nlessons:\n  - title: First\n    wrong: SELECT 1\n    right: |\n      SELECT 2\n      - 1\n"
		last  = "  - {title: 2024, assumption: {kind: not_null, table: t, columns: [x]}}\n"
	)
	for _, c := range []struct{ name, entry, want string }{
		{"no right", "  - title: B\n    wrong: SELECT 1\n", "both wrong and right"},
		{"no title", "  - wrong: SELECT 1\n    right: SELECT 2\n", "title"},
		{"a mistyped key", "  - title: B\n    wrogn: SELECT 1\n", `"wrong"`},
		{"a key twice", "  - title: B\n    title: C\n", "already defined"},
		{"both kinds", "  - {title: B, wrong: a, right: b, assumption: {kind: unique}}\n", "not both"},
		{"only text", "  - Cancelled orders never count\n", "an entry has a title"},
		{"a colon in plain text", "  - title: Orders: never\n    wrong: SELECT 1\n", "not YAML"},
		{"an open quote", "  - title: B\n    wrong: 'SELECT 1\n", "not YAML"},
		{"a tab", "  - title: B\n\twrong: SELECT 1\n", "Line 9 is indented with a tab"},
		{"a tab before the dash", "\t- title: B\n    wrong: SELECT 1\n", "Line 8 is indented with a tab"},
		{"a no-break space", "  - title: B\n    wrong:\u00a0SELECT 1\n    right: SELECT 2\n", "Line 9 has a no-break space"},
		{"a long title", "  - {title: " + strings.Repeat("B", 201) + ", wrong: a, right: b}\n", "200 characters"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := Tree{Root: t.TempDir()}
			text := "\ufeff" + strings.ReplaceAll(first+c.entry+last, "\n", "\r\n")
			if err := os.WriteFile(tree.Path("cf-eval.yaml"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			file, err := tree.ReadConfig("cf-eval.yaml")
			if err != nil {
				t.Fatal(err)
			}
			want := fmt.Sprintf("First:3 2024:%d", 8+strings.Count(c.entry, "\n"))
			if got := titlesAndLines(file); got != want || file.Comparison != "set" {
				t.Errorf("read %s with comparison %q, want %s with set", got, file.Comparison, want)
			}
			bad := fmt.Sprint(file.BadLessons)
			if len(file.BadLessons) != 1 || !strings.Contains(bad, "cf-eval.yaml:8:") || !strings.Contains(bad, c.want) {
				t.Errorf("warned %s, want line 8 and %q", bad, c.want)
			}
		})
	}
}

func titlesAndLines(file *ConfigFile) string {
	var all []string
	for _, l := range file.Lessons {
		all = append(all, fmt.Sprint(l.Title, ":", l.Line))
	}
	return strings.Join(all, " ")
}

func TestLessonsInJSONHaveLines(t *testing.T) {
	const entry = "\t{\"title\": \"A\",\n\t\"wrong\": \"a\", \"right\": \"b\"}"
	file, err := ParseLessons("cf-eval.json", "{\"lessons\": [\n"+entry+",\n\t7,\n"+entry+"]}")
	if err != nil {
		t.Fatal(err)
	}
	if got := titlesAndLines(file); got != "A:2 A:5" || !strings.Contains(fmt.Sprint(file.BadLessons), "cf-eval.json:4:") {
		t.Errorf("read %s and warned %v, want A:2 A:5 and a warning on line 4", got, file.BadLessons)
	}
}

func TestFormattedLessonsReadBack(t *testing.T) {
	want := []Lesson{
		{Title: "true", Rule: "Note: # is\tno comment \x1b \u0085 😀", Wrong: "SELECT ':a'\n  FROM t", Right: "- 1", Tags: []string{"a, b", "null"}},
		{Title: "Keys", Assumption: &assume.Assumption{Kind: "references", Table: "t", Columns: []string{"no"}, Parent: "p", ParentColumns: []string{"1"}}},
	}
	text, err := FormatLessons(want)
	if err != nil {
		t.Fatal(err)
	}
	file, err := ParseLessons("cf-eval.yaml", "lessons:\n"+string(text))
	if err != nil {
		t.Fatal(err)
	}
	for i := range file.Lessons {
		file.Lessons[i].Line = 0
	}
	if !reflect.DeepEqual(file.Lessons, want) {
		t.Errorf("read %+v from\n%s\nwant %+v", file.Lessons, text, want)
	}
}

func TestLessonsMayBeIndentedUnalike(t *testing.T) {
	const text = "lessons:\n  - title: A\n    wrong: a\n    right: b\n" +
		"- title: B\n  wrong: a\n  right: b\n  tags:\n    - t\n" +
		"      - {title: C, wrong: a, right: b}\n"
	file, err := ParseLessons("cf-eval.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	if got := titlesAndLines(file); got != "A:2 B:5 C:10" || file.BadLessons != nil {
		t.Errorf("read %s and warned %v, want A:2 B:5 C:10 and no warning", got, file.BadLessons)
	}
}
