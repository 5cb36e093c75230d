package source

import (
	"regexp"
	"strings"
)

// firstKeyword matches a string that may be the first line of a statement or a definition.
var firstKeyword = regexp.MustCompile(`(?i)^\s*(?:select|insert|replace|update|delete|with|create|alter)\b`)

// lines returns the elements of the list that opens at a place, if they are the lines of one statement.
// That is so if spaces join them, or if the first is no whole statement, or the second goes on from it.
func (f *lexedFile) lines(open int) []span {
	if !f.isKind(open+1, literalItem) || !firstKeyword.MatchString(f.plain(open+1)) {
		return nil
	}
	elements, closer := f.split(open + 1)
	separator, isJoined := f.separator(open, closer)
	switch {
	case isJoined && !spaces.MatchString(f.unescape(separator)), len(elements) < 2:
		return nil
	case isJoined:
		return elements
	case !f.is(open, "[") || !f.isKind(elements[1].start, literalItem):
		return nil
	}
	first, second := f.plain(open+1), f.plain(elements[1].start)
	if !startsSQL(first) || breaksOff(first) || !startsSQL(second) && clause.MatchString(second) {
		return elements
	}
	return nil
}

func startsSQL(value string) bool {
	return statementStart.MatchString(value) || definitionStart.MatchString(value)
}

var spaces = regexp.MustCompile(`^\s+$`)

// separator returns the string with which a list is joined, before it as in Python or after it.
func (f *lexedFile) separator(open, closer int) (separator string, isJoined bool) {
	switch {
	case f.is(open-3, ".", "join", "(") && f.isKind(open-4, literalItem):
		return f.plain(open - 4), true
	case f.joinedAfter(closer+1) > closer+1:
		return f.plain(closer + 4), true
	}
	return "", false
}

// joinedAfter passes over a call that joins a list with a string, if one starts at a place.
func (f *lexedFile) joinedAfter(i int) int {
	if (f.is(i, ".", "join", "(") || f.is(i, ".", "joinToString", "(")) && f.isKind(i+3, literalItem) && f.is(i+4, ")") {
		return i + 5
	}
	return i
}

// plain returns what is between the quotes of a literal.
func (f *lexedFile) plain(i int) string {
	opening, closing := delimiters(f.text(i))
	return strings.TrimSuffix(f.text(i)[len(opening):], closing)
}

// linesAt returns the elements of such a list that starts at a place, and the place after it and its joining.
func (f *lexedFile) linesAt(i int) (elements []span, end int) {
	switch {
	case f.isKind(i, literalItem) && f.is(i+1, ".", "join", "(") && (f.is(i+4, "[") || f.is(i+4, "(")):
		return f.lines(i + 4), f.afterBrackets(i + 3)
	case f.is(i, "listOf", "("):
		i++
	case !f.is(i, "["):
		return nil, i
	}
	return f.lines(i), f.joinedAfter(f.afterBrackets(i))
}

// joinLines adds the elements of a list to a text.
func (f *lexedFile) joinLines(t *text, elements []span, nesting int) {
	for i, e := range elements {
		if i > 0 {
			t.value += " "
		}
		if end := f.sum(t, e.start, nesting); end < e.end {
			t.value += hole(f.content[f.items[end].start:f.items[e.end-1].end()])
			t.hasHoles = true
		}
	}
}
