package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// rewriteLines shows what a rewrite changes. The numbers that it gives to bare parameters are no change.
func rewriteLines(p *page.Page, title string, original excerpt.Text, rewritten string) {
	if q, err := syntax.Parse(original.SQL, nil); err == nil &&
		!slices.ContainsFunc(syntax.Code(rewritten), func(t syntax.Token) bool { return t.Text == "?" }) {
		original.SQL = q.SQL
	}
	changedLines(p, title, original, excerpt.Text{SQL: rewritten, Line: original.Line})
}

func changedLines(p *page.Page, title string, before, after excerpt.Text) {
	lines, omitted := excerpt.Changes(before, after)
	if len(lines) == 0 {
		return
	}
	p.Section("%s", title)
	for i, text := range signedLines(lines) {
		tone := page.Good
		if lines[i].Added {
			tone = page.Bad
		}
		p.Painted(tone, text)
	}
	p.Omitted(omitted, "more line")
}

// signedLines puts a sign and its number before each line.
func signedLines(lines []excerpt.Line) []string {
	width := 0
	for _, l := range lines {
		width = max(width, len(strconv.Itoa(l.Number)))
	}
	texts := make([]string, len(lines))
	for i, l := range lines {
		sign := "-"
		if l.Added {
			sign = "+"
		}
		texts[i] = fmt.Sprintf("%s %*d  %s", sign, width, l.Number, l.Text)
	}
	return texts
}
