package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Place returns the line and column, counted from 1, at which the author wrote what stands at a
// position of the query's text. The body of an inlined view is placed at the view's name.
func (q *Query) Place(pos int) (line, column int) {
	for _, edits := range slices.Backward(q.edits) {
		pos = before(edits, pos)
	}
	head := q.written[:min(pos, len(q.written))]
	return 1 + strings.Count(head, "\n"), 1 + utf8.RuneCountInString(head[strings.LastIndexByte(head, '\n')+1:])
}

// before returns where a position was until some edits were applied.
func before(edits []Edit, pos int) int {
	growth := 0
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return a.Pos - b.Pos }) {
		switch start := e.Pos + growth; {
		case pos < start:
			return pos - growth
		case pos < start+len(e.Text):
			return e.Pos
		}
		growth += len(e.Text) - (e.End - e.Pos)
	}
	return pos - growth
}
