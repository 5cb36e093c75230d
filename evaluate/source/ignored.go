package source

import (
	"slices"
	"strings"
)

// isDocumentation reports whether a string stands as a statement of its own at the start of a Python block.
func (f *lexedFile) isDocumentation(start, end int) bool {
	endsLine := end >= len(f.items) || f.items[end].column >= 0 && !f.is(end, ",") && !f.is(end, "}")
	return f.indents && f.items[start].column >= 0 && (start == 0 || f.is(start-1, ":")) && endsLine
}

// inRustTests reports whether a place lies in what #[cfg(test)] marks.
func (f *lexedFile) inRustTests(i int) bool {
	return slices.ContainsFunc(f.tests, func(span [2]int) bool { return span[0] < i && i < span[1] })
}

// findRustTests notes the braces that follow each #[cfg(test)]. The lexer gives an attribute as a comment.
func (f *lexedFile) findRustTests() {
	for _, span := range f.comments {
		if f.language != rust || !strings.HasPrefix(f.content[span[0]:], "#[cfg(test)]") {
			continue
		}
		i, _ := slices.BinarySearchFunc(f.items, span[1], func(it item, position int) int { return it.start - position })
		for i < len(f.items) && !f.is(i, "{") && !f.is(i, ";") {
			i++
		}
		if f.is(i, "{") {
			f.tests = append(f.tests, [2]int{i, f.afterBrackets(i)})
		}
	}
}
