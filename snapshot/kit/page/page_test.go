package page_test

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"
	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/kit/page/markdown"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

func init() {
	// A fixed seed unless -rapid.seed gives another.
	_ = flag.Set("rapid.seed", "1")
}

func ExamplePage_Tables() {
	table := page.Table{Title: "values", Header: []string{"名前"}}
	for _, v := range []value.Value{
		{}, value.Text("NULL"), value.Text(""), value.Text(" a\u00a0"), value.Text("東京\n\x1b\xff"), value.Blob([]byte{0, 255}),
	} {
		table.Rows = append(table.Rows, []page.Cell{page.Value(v)})
	}
	numbers := page.Table{Title: "numbers", Header: []string{"n"}}
	for _, v := range []value.Value{value.Integer(1), value.Real(1), value.Text("1"), value.Real(math.Inf(-1))} {
		numbers.Rows = append(numbers.Rows, []page.Cell{page.Value(v)})
	}
	p := page.New(80, false)
	p.Section("Side by side")
	p.Tables(table, numbers)
	fmt.Print(p)
	// Output:
	// Side by side
	//   values                 numbers
	//   ┌──────────────────┐   ┌──────┐
	//   │ 名前             │   │ n    │
	//   ├──────────────────┤   ├──────┤
	//   │ NULL             │   │    1 │
	//   │ "NULL"           │   │  1.0 │
	//   │ ""               │   │  "1" │
	//   │ " a\u00a0"       │   │ -Inf │
	//   │ "東京\n\x1b\xff" │   └──────┘
	//   │ x'00ff'          │
	//   └──────────────────┘
}

func TestNoTextDrivesTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\r\x07\u009b\u202e\xff%s"
	p := page.New(80, false)
	p.Lead(page.Bad, hostile, "%s", hostile)
	p.Section("%s", hostile)
	p.Line("%s", hostile)
	p.Field(hostile, hostile)
	p.Code(hostile)
	p.JSON(hostile)
	p.Tables(page.Table{Title: hostile, Header: []string{hostile}, Rows: [][]page.Cell{page.Cells(hostile)}})
	got := p.String()
	if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("%q", got)
	}
	if !strings.Contains(got, `a\x1b[2J\r\a\u009b\u202e\xff%s`) {
		t.Errorf("the text is not spelled out:\n%s", got)
	}
}

func TestProseWrapsAndKeepsItsSpaces(t *testing.T) {
	p := page.New(30, false)
	p.Lead(page.Bad, "FAIL", "no row has the name 'a  b' here: 顧客のいない注文は数えられませんでした")
	want := "FAIL  no row has the name 'a\n      b' here:\n      顧客のいない注文は数えら\n      れませんでした\n"
	if got := p.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	p = page.New(80, false)
	if p.Line("'a  b'"); p.String() != "  'a  b'\n" {
		t.Errorf("got %q", p)
	}
}

func TestTablesFitAndLoseNothing(t *testing.T) {
	cell := rapid.StringOfN(rapid.SampledFrom([]rune("x 語")), 0, 60, -1)
	rapid.Check(t, func(t *rapid.T) {
		width, columns := rapid.IntRange(40, 120).Draw(t, "width"), rapid.IntRange(1, 15).Draw(t, "columns")
		table := page.Table{Header: make([]string, columns), Prose: rapid.Bool().Draw(t, "prose")}
		var all string
		for range rapid.IntRange(0, 3).Draw(t, "rows") {
			row := rapid.SliceOfN(cell, columns, columns).Draw(t, "row")
			cells := page.Cells(row...)
			cells[0].Tone = page.Bad
			table.Rows, all = append(table.Rows, cells), all+strings.Join(row, "")
		}
		plain, coloured := page.New(width, false), page.New(width, true)
		plain.Tables(table, table)
		coloured.Tables(table, table)
		got := plain.String()
		if text.LongestLineLen(got) > width {
			t.Fatalf("wider than %d:\n%s", width, got)
		}
		if strings.Count(got, "x") != 2*strings.Count(all, "x") || strings.Count(got, "語") != 2*strings.Count(all, "語") {
			t.Fatalf("text was lost:\n%s", got)
		}
		if text.StripEscape(coloured.String()) != got {
			t.Fatalf("colour changed the layout:\n%s\n%s", coloured, got)
		}
	})
}

func TestNoLineIsACommandToACIRunner(t *testing.T) {
	const hostile = "a\n::error::b\n\u00a0 ::stop-commands::c ##[error]d ##vso[task.complete]"
	p := page.New(30, false)
	p.Line("%s", hostile)
	p.Line("%s ::error::wrapped", strings.Repeat("x", 27))
	p.Code(hostile)
	for line := range strings.Lines(p.String() + markdown.Code("", hostile) + "\n" + markdown.Line("::error::")) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
			t.Errorf("%q is a command, want it spelled out", line)
		}
	}
}
