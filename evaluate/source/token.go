package source

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

type itemKind int

const (
	signItem itemKind = iota
	wordItem
	numberItem
	literalItem
	commentItem
)

// An item is a word, a number, a single sign, a comment or a whole string literal.
type item struct {
	kind itemKind
	text string
	// start is its position in the file. Column is -1 unless it is the first of its line.
	start, line, column int
	// expressions are the places in a literal's text that the lexer marks as interpolated.
	expressions [][2]int
}

func (i item) end() int { return i.start + len(i.text) }

// items gathers the lexer's tokens. It uses only their broadest classes, in which the lexers agree.
func items(l *language, content string) (all []item, err error) {
	next, err := lexers.Get(l.lexer).Tokenise(&chroma.TokeniseOptions{State: "root"}, content)
	if err != nil {
		return nil, fmt.Errorf("read the source as %s: %w", l.lexer, err)
	}
	position, depth := 0, 0
	inLiteral := false
	for token := next(); token != chroma.EOF && position < len(content); token = next() {
		start := position
		position = min(position+len(token.Value), len(content))
		isString := token.Type.InSubCategory(chroma.LiteralString) && token.Type != chroma.LiteralStringChar &&
			token.Type != chroma.LiteralStringRegex && (token.Type != chroma.LiteralStringDoc || l != rust)
		switch {
		case depth > 0 || isString && inLiteral && token.Type != chroma.LiteralStringAffix:
			last := &all[len(all)-1]
			last.text = content[last.start:position]
			if token.Type == chroma.LiteralStringInterpol {
				depth = last.noteExpression(token.Value, depth)
			}
		case isString:
			all = append(all, item{kind: literalItem, text: content[start:position], start: start})
		case token.Type.InCategory(chroma.Comment), token.Type == chroma.LiteralStringDoc:
			all = append(all, item{kind: commentItem, text: content[start:position], start: start})
		case token.Type.InCategory(chroma.Literal):
			all = append(all, item{kind: numberItem, text: content[start:position], start: start})
		default:
			all = appendCode(all, content[start:position], start)
		}
		inLiteral = isString || depth > 0
	}
	setLines(all, content)
	return all, nil
}

// noteExpression takes a mark that has just been added to a literal, and returns the depth of expressions after it.
func (i *item) noteExpression(mark string, depth int) int {
	if depth == 0 {
		i.expressions = append(i.expressions, [2]int{len(i.text) - len(mark)})
	}
	i.expressions[len(i.expressions)-1][1] = len(i.text)
	return max(0, depth+strings.Count(mark, "{")-strings.Count(mark, "}"))
}

// appendCode splits a token into words and single signs, since the lexers divide those differently.
// Kotlin's even divides a name at an underscore.
func appendCode(all []item, code string, start int) []item {
	inWord := len(all) > 0 && all[len(all)-1].kind == wordItem && all[len(all)-1].end() == start
	for i, c := range code {
		isLetter := unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' || c == '$'
		switch {
		case isLetter && inWord:
			all[len(all)-1].text += string(c)
		case unicode.IsDigit(c): // Java's lexer takes some numbers for names.
			all = append(all, item{kind: numberItem, text: string(c), start: start + i})
		case isLetter:
			all = append(all, item{kind: wordItem, text: string(c), start: start + i})
		case !unicode.IsSpace(c) && c != '\\': // Outside a string, a backslash only joins two lines.
			all = append(all, item{kind: signItem, text: string(c), start: start + i})
		}
		inWord = isLetter
	}
	return all
}

func setLines(all []item, content string) {
	line, counted := 1, 0
	for i := range all {
		it := &all[i]
		line += strings.Count(content[counted:it.start], "\n")
		it.line, it.column, counted = line, -1, it.start
		gap := content[:it.start]
		if i > 0 {
			gap = gap[min(len(gap), all[i-1].start+len(strings.TrimRight(all[i-1].text, "\n"))):]
		}
		if lineEnd := strings.LastIndexByte(gap, '\n'); lineEnd >= 0 || i == 0 {
			it.column = len(gap) - lineEnd - 1
		}
	}
}
