package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// lexedFile joins the strings of a file in any language but Go.
type lexedFile struct {
	*code
	name   string
	places []place
	// values holds, for each variable, the place of its value. It is -1 if the variable gets several.
	values map[variable]int
	// variables holds the one that is given the value at each place, and mentions the places of each name.
	variables map[int]variable
	mentions  map[string][]int
	// comments are the spans of those.
	comments [][2]int
	// tests are the places of the braces around Rust's tests.
	tests  [][2]int
	others *programs
}

type variable struct {
	// function is where the one that has it starts, or 0.
	function int
	name     string
}

func newLexedFile(name, content string, others *programs) (*lexedFile, error) {
	l := languages[path.Ext(name)]
	all, err := items(l, content)
	if err != nil {
		return nil, err
	}
	f := &lexedFile{
		code: newCode(l, content, all), name: name, others: others,
		values: map[variable]int{}, variables: map[int]variable{}, mentions: map[string][]int{},
	}
	for _, it := range all {
		if it.kind == commentItem {
			f.comments = append(f.comments, [2]int{it.start, it.end()})
		}
	}
	f.places = places(f.code)
	f.findValues()
	f.findRustTests()
	return f, nil
}

func lexedTexts(name, content string, others func() map[string]string) ([]text, error) {
	f, err := newLexedFile(name, content, newPrograms(others))
	if err != nil {
		return nil, err
	}
	var texts []text
	read := slices.Clone(f.comments)
	for i := 0; i < len(f.items); i++ {
		if !f.startsString(i) {
			continue
		}
		t := text{holder: cmp.Or(f.annotated(i), f.places[i].function, f.places[i].constant), line: f.items[i].line}
		end := f.sum(&t, i, 0)
		t.hasHoles = t.hasHoles || f.isTemplate(i, end)
		t.isVariable = f.places[i].function != "" && (f.is(i-1, "=") || f.is(i-1, "(") && slices.Contains(builders, f.text(i-2)))
		if statementStart.MatchString(t.value) {
			t.calls, t.byName = f.calls(span{i, end}), f.readsByName(i)
		}
		if !f.isDocumentation(i, end) && !f.inRustTests(i) {
			texts = append(texts, t)
		}
		if f.isDocumentation(i, end) || startsSQL(t.value) || clause.MatchString(t.value) {
			read = append(read, [2]int{f.items[i].start, f.items[end-1].end()})
			i = end - 1
		}
	}
	return append(texts, missed(content, read)...), nil
}

// builders are the calls that start a string, or add to one.
var builders = strings.Fields(`StringBuilder StringBuffer from new append appendLine push push_str write`)

// startsString reports whether a sum with a string in it starts at a place.
func (f *lexedFile) startsString(i int) bool {
	if f.is(i-1, "+") || f.is(i-1, ".") {
		return false
	}
	if elements, _ := f.linesAt(i); elements != nil {
		return true
	}
	if f.isKind(i, literalItem) {
		return !f.indents || !f.isKind(i-1, literalItem) || f.items[i].column >= 0
	}
	return f.isKind(i, wordItem) && f.is(f.afterName(i), "+") && !f.is(f.afterName(i)+1, "=") && !f.is(f.afterName(i)+1, "+")
}

// afterName passes over a name with its dots or colons.
func (f *lexedFile) afterName(i int) int {
	for {
		switch {
		case f.is(i+1, ".") && f.isKind(i+2, wordItem):
			i += 2
		case f.is(i+1, ":", ":") && f.isKind(i+3, wordItem):
			i += 3
		default:
			return i + 1
		}
	}
}

// sum adds to a text the operands that are joined from a place on, and returns the place after them.
func (f *lexedFile) sum(t *text, i, nesting int) int {
	if nesting > maxNesting || len(t.value) > maxTextBytes {
		t.hasHoles = true
		return i + 1
	}
	inConcat := f.is(i-3, "concat", "!", "(")
	for {
		i = f.operand(t, i, nesting)
		switch {
		case f.is(i, "+") && !f.is(i+1, "=") && i+1 < len(f.items), inConcat && f.is(i, ",") && !f.is(i+1, ")") && i+1 < len(f.items):
			i++
		case f.indents && f.isKind(i, literalItem) && f.isKind(i-1, literalItem):
		default:
			return i
		}
	}
}

// keepers are the methods of a string that leave its SQL as it is.
var keepers = []string{"trimIndent", "trimMargin", "trim", "strip", "stripIndent", "to_string", "to_owned", "into", "as_str"}

var margin = regexp.MustCompile(`(?m)^[ \t]*\|`)

func (f *lexedFile) operand(t *text, i, nesting int) (end int) {
	if f.is(i, "&") && i+1 < len(f.items) {
		i++
	}
	if elements, end := f.linesAt(i); elements != nil {
		f.joinLines(t, elements, nesting)
		return end
	}
	switch it := f.items[i]; {
	case it.kind == literalItem:
		if value, end, isWhole := f.formatted(i, nesting); isWhole {
			t.value += value
			return end
		}
		value := f.literal(t, i, nesting)
		for end = i + 1; f.is(end, ".") && slices.Contains(keepers, f.text(end+1)) && f.is(end+2, "(", ")"); end += 4 {
			if f.is(end+1, "trimMargin") {
				value = margin.ReplaceAllString(value, "")
			}
		}
		linesBelow := 0
		if nesting == 0 {
			linesBelow = it.line - t.line
		}
		t.value = join(t.value, value, linesBelow)
		if after := f.afterCalls(end); f.is(end, ".") && after > end {
			t.value += " " + hole(f.content[f.items[end].start:f.items[after-1].end()])
			t.hasHoles = true
			return after
		}
		return end
	case it.kind == numberItem:
		t.value += strings.ReplaceAll(strings.TrimRight(it.text, "L"), "_", "")
		if f.is(i+1, "L") {
			i++
		}
		return i + 1
	case it.text == "-" && f.isKind(i+1, numberItem):
		t.value += "-"
		return f.operand(t, i+1, nesting)
	case it.text == "(":
		inner := text{line: it.line}
		if end = f.afterBrackets(i); i+1 < end-1 && f.sum(&inner, i+1, nesting+1) == end-1 {
			t.value, t.hasHoles = t.value+inner.value, t.hasHoles || inner.hasHoles
			return end
		}
	default:
		end = f.afterName(i)
	}
	end = f.afterCalls(end)
	f.expression(t, i, f.content[f.items[i].start:f.items[end-1].end()], nesting)
	return end
}

// afterCalls passes over the members, arguments and indexes that follow an operand.
func (f *lexedFile) afterCalls(i int) int {
	for {
		switch {
		case f.is(i, ".") && f.isKind(i+1, wordItem):
			i += 2
		case (f.is(i, "(") || f.is(i, "[")) && f.items[i].column < 0:
			i = f.afterBrackets(i)
		default:
			return i
		}
	}
}

var nameRest = regexp.MustCompile(`^\w*`)

// literal returns the value of a string literal.
func (f *lexedFile) literal(t *text, i, nesting int) string {
	it := f.items[i]
	opening, _ := delimiters(it.text)
	body := f.plain(i)
	unescape := f.unescape
	if f.isRaw(opening) {
		unescape = func(piece string) string { return piece }
	}
	if !f.interpolates(opening) {
		return unescape(body)
	}
	if f.indents {
		plain := unescape
		unescape = func(piece string) string { return strings.NewReplacer("{{", "{", "}}", "}").Replace(plain(piece)) }
	}
	value, from := text{}, 0
	t.isBound = t.isBound || f.isBinding(i) && len(it.expressions) > 0
	for _, span := range it.expressions {
		start, end := span[0]-len(opening), min(span[1]-len(opening), len(body))
		if start < from || start > end {
			continue
		}
		if !strings.HasSuffix(body[:end], "}") {
			end += len(nameRest.FindString(body[end:])) // Kotlin's lexer ends $COL_ID at the underscore.
		}
		value.value += unescape(body[from:start])
		source := strings.TrimSuffix(strings.TrimLeft(body[start:end], "${"), "}")
		if f.isBinding(i) && !fragment.MatchString(source) && f.constant(i, source, nesting) == nil {
			value.value += parameterFor(source)
		} else {
			f.expression(&value, i, source, nesting)
		}
		from = end
	}
	t.hasHoles = t.hasHoles || value.hasHoles
	return value.value + unescape(body[from:])
}

// isTemplate reports whether the string between two places is changed by a call or an operator.
func (f *lexedFile) isTemplate(start, end int) bool {
	isFormatted := f.is(start-3, "format", "!", "(") || f.is(start-2, "format", "(")
	if f.is(start-1, "(") && f.is(end, ")") && !f.isKind(start-2, wordItem) {
		end++
	}
	isChanged := f.is(end, ".") && slices.Contains([]string{"format", "formatted", "replace", "replaceAll", "concat"}, f.text(end+1))
	return isFormatted && !f.is(end, ")") || isChanged || f.is(end, "%") || f.is(end, "+")
}
