// Package excerpt picks the lines in which two versions of some SQL differ. It compares tokens,
// so a line whose layout, comments or letter case alone changed is left out.
package excerpt

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

const (
	// maxLines bounds the lines of each version.
	maxLines = 12
	// A line longer than longLine keeps only what changed and margin bytes around it, up to maxLine.
	longLine, margin, maxLine = 100, 30, 300
	ellipsis                  = "…"
)

// Text is SQL and the number of the line on which it starts.
type Text struct {
	SQL  string
	Line int
}

// Line is a line of the old version or, if Added, of the new one.
type Line struct {
	Added  bool
	Number int
	Text   string
}

// Changes returns the lines that differ, the old before the new at each place, and how many more there are.
func Changes(before, after Text) (lines []Line, omitted int) {
	old, now := newVersion(before), newVersion(after)
	var places [][2][]int
	for _, d := range lcs.DiffLines(old.words(), now.words()) {
		removed, added := old.mark(d.Start, d.End), now.mark(d.ReplStart, d.ReplEnd)
		if d.Start == d.End {
			removed = old.markBeside(d.Start, now, d.ReplStart, d.ReplEnd)
		} else if d.ReplStart == d.ReplEnd {
			added = now.markBeside(d.ReplStart, old, d.Start, d.End)
		}
		if n := len(places) - 1; n >= 0 && (adjoins(places[n][0], removed) || adjoins(places[n][1], added)) {
			places[n] = [2][]int{append(places[n][0], removed...), append(places[n][1], added...)}
		} else {
			places = append(places, [2][]int{removed, added})
		}
	}
	for _, place := range places {
		for side, v := range []*version{old, now} {
			for _, i := range place[side] {
				if v.shown[i] {
					continue
				}
				if v.shown[i] = true; len(v.shown) > maxLines {
					omitted++
				} else {
					lines = append(lines, Line{Added: v == now, Number: v.Line + i, Text: v.text(i)})
				}
			}
		}
	}
	return dedent(lines), omitted
}

func adjoins(earlier, later []int) bool {
	return len(earlier) > 0 && len(later) > 0 && later[0] <= earlier[len(earlier)-1]+1
}

// version counts its lines from 0.
type version struct {
	Text
	tokens  []syntax.Token
	starts  []int
	changed map[int][]syntax.Span
	shown   map[int]bool
}

func newVersion(t Text) *version {
	v := &version{Text: t, changed: map[int][]syntax.Span{}, shown: map[int]bool{}, starts: []int{0}}
	v.tokens = slices.DeleteFunc(syntax.Code(t.SQL), func(t syntax.Token) bool { return t.Text == ";" })
	for line := range strings.SplitSeq(t.SQL, "\n") {
		v.starts = append(v.starts, v.starts[len(v.starts)-1]+len(line)+1)
	}
	return v
}

func (v *version) words() []string {
	words := make([]string, len(v.tokens))
	for i, t := range v.tokens {
		words[i] = t.Text
	}
	return words
}

func (v *version) lineAt(pos int) int {
	i, _ := slices.BinarySearch(v.starts, pos+1)
	return i - 1
}

// mark notes a range of tokens as changed, and returns their lines.
func (v *version) mark(from, to int) (lines []int) {
	for _, t := range v.tokens[from:to] {
		for i := v.lineAt(t.Pos); i <= v.lineAt(t.End-1); i++ {
			v.changed[i], lines = append(v.changed[i], t.Span), append(lines, i)
		}
	}
	return slices.Compact(lines)
}

// markBeside marks the place at which the other version has more tokens, unless those fill lines of their own.
func (v *version) markBeside(at int, other *version, from, to int) []int {
	joined := func(i int) bool {
		return i > 0 && i < len(other.tokens) && other.lineAt(other.tokens[i-1].End-1) == other.lineAt(other.tokens[i].Pos)
	}
	switch {
	case joined(from) && at > 0:
		return v.mark(at-1, at)
	case joined(to) && at < len(v.tokens):
		return v.mark(at, at+1)
	}
	return nil
}

func (v *version) text(line int) string {
	start, end := v.starts[line], v.starts[line+1]-1
	if end-start <= longLine {
		return v.SQL[start:end]
	}
	var text strings.Builder
	done := start
	for _, span := range v.changed[line] {
		from := v.boundary(max(done, span.Pos-margin))
		to := v.boundary(max(from, min(end, span.End+margin, from+maxLine-text.Len())))
		if from > done && to > from {
			text.WriteString(ellipsis)
		}
		if to > from {
			text.WriteString(v.SQL[from:to])
			done = to
		}
	}
	if done < end {
		text.WriteString(ellipsis)
	}
	return text.String()
}

// boundary moves a position back to the start of its character.
func (v *version) boundary(pos int) int {
	for pos > 0 && pos < len(v.SQL) && !utf8.RuneStart(v.SQL[pos]) {
		pos--
	}
	return pos
}

// dedent drops the indentation that all lines share.
func dedent(lines []Line) []Line {
	shared := maxLine
	for i := range lines {
		text := strings.TrimRight(strings.ReplaceAll(lines[i].Text, "\t", "    "), " \r")
		lines[i].Text, shared = text, min(shared, len(text)-len(strings.TrimLeft(text, " ")))
	}
	for i := range lines {
		lines[i].Text = lines[i].Text[shared:]
	}
	return lines
}
