package source

import (
	"regexp"
	"slices"
	"strings"
)

// findValues notes where each variable gets its value.
func (f *lexedFile) findValues() {
	for i, it := range f.items {
		if it.kind != wordItem {
			continue
		}
		f.mentions[it.text] = append(f.mentions[it.text], i)
		v, value := variable{f.places[i].start, it.text}, -1
		switch isParameter := (f.is(i-1, "(") || f.is(i-1, ",")) && f.places[i].function != "" && f.isSignature(i); {
		case isParameter, f.is(i+1, "+", "="), f.is(i+1, "in"), f.is(i+1, "of"):
		case f.is(i-1, "."), f.declaredAt(i) == "" || f.is(i+1, ":") && f.typedValueAt(i) == 0:
			continue
		case f.is(i+1, "="):
			value = i + 2
		default:
			value = f.typedValueAt(i)
		}
		f.variables[value] = v
		if _, again := f.values[v]; again {
			value = -1
		}
		f.values[v] = value
	}
}

// isSignature reports whether an item of a function comes before the end of its parameters.
func (f *lexedFile) isSignature(i int) bool {
	const longest = 200
	for k := i; k >= max(0, i-longest) && f.items[k].start >= f.places[i].start; k-- {
		if f.is(k, "{") || f.is(k, ")") && (f.is(k+1, ":") || f.is(k+1, "=") || f.is(k+1, "-", ">")) {
			return false
		}
	}
	return true
}

// constantName matches a name, and gives the last of those that qualify it, and its own.
var constantName = regexp.MustCompile(`^(?:(\w+)(?:\.|::))*([\pL_$][\w$]*)$`)

// expression adds the value of a constant, as seen from a place, or else a hole.
func (f *lexedFile) expression(t *text, from int, source string, nesting int) {
	value := f.constant(from, source, nesting)
	if value == nil {
		value = &text{value: hole(source), hasHoles: true}
	}
	t.value += value.value
	t.hasHoles = t.hasHoles || value.hasHoles
}

// constant returns the only value of a name as seen from a place, or nil.
func (f *lexedFile) constant(from int, source string, nesting int) *text {
	m := constantName.FindStringSubmatch(strings.TrimSpace(source))
	if m == nil {
		return nil
	}
	owner, name := m[1], m[2]
	if place, found := f.values[variable{f.places[from].start, name}]; found && owner == "" {
		if place < 0 {
			place = f.valueJustBefore(from, name)
		}
		return f.constantAt(place, nesting)
	}
	isOwn := slices.Contains([]string{"", "this", "self", "cls", "Self", "Companion"}, owner)
	if place, found := f.values[variable{0, name}]; found && (isOwn || declaresType(f.content, owner)) {
		return f.constantAt(place, nesting)
	}
	if isOwn {
		owner = ""
	}
	if !capitals.MatchString(name) && f.language != kotlin && f.language != java {
		return nil
	}
	return f.others.constant(f, owner, name, nesting)
}

// valueJustBefore returns the place of the value that Python's variable gets in the statement before a place, in its block, or 0.
func (f *lexedFile) valueJustBefore(from int, name string) int {
	start := f.lineStart(from)
	if start == 0 || !f.indents {
		return 0
	}
	previous := f.lineStart(start - 1)
	if !f.is(previous, name) || !f.assignsAt(previous+1) || f.items[previous].column != f.items[start].column {
		return 0
	}
	return previous + 2
}

// constantAt returns the value that a variable is given at a place, or nil if that is not all that it ever is.
func (f *lexedFile) constantAt(place, nesting int) *text {
	if place <= 0 || place >= len(f.items) {
		return nil
	}
	value := &text{}
	if end := f.sum(value, place, nesting+1); !f.endsValue(end) || f.isTemplate(place, end) {
		return nil
	}
	return value
}

// endsValue reports whether nothing more is done with a value that ends before a place.
func (f *lexedFile) endsValue(end int) bool {
	startsLine := end < len(f.items) && f.items[end].column >= 0 && !slices.Contains([]string{".", "?", "%", "|", "&"}, f.text(end))
	return end >= len(f.items) || startsLine || f.is(end, ";") || f.is(end, "}") || f.is(end, "as", "const")
}
