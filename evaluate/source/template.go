package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// percentSlot matches what a format of Go, Python or Java fills, and braceSlot what one of Rust or Python does.
	percentSlot = regexp.MustCompile(`%[%sdv]?`)
	braceSlot   = regexp.MustCompile(`\{\{|\}\}|\{(\w*)\}|[{}]`)
)

// filled returns a template with constants in its slots, or false if a slot or a value is of any other kind.
// Named gives the constant of a slot that has a name, or nil.
func filled(template string, slot *regexp.Regexp, values []text, named func(string) *text) (result string, isWhole bool) {
	isWhole = true
	result = slot.ReplaceAllStringFunc(template, func(found string) string {
		var value *text
		switch name := strings.Trim(found, "{}"); {
		case found == "%%", found == "{{", found == "}}":
			return found[:1]
		case len(found) == 1:
		case found[0] == '{' && name != "":
			value = named(name)
		case len(values) > 0:
			value, values = &values[0], values[1:]
		}
		if value == nil || value.hasHoles {
			isWhole = false
			return found
		}
		return value.value
	})
	return result, isWhole && len(values) == 0
}

// formatted returns the value of the call that formats the literal at a place, and the place after its last value,
// if those are all constants. Otherwise it returns false.
func (f *lexedFile) formatted(i, nesting int) (value string, end int, isWhole bool) {
	var arguments []span
	slot := braceSlot
	switch {
	case f.is(i-3, "format", "!", "("):
		arguments, end = f.split(i + 1)
	case f.is(i-4, "String", ".", "format", "("):
		arguments, end = f.split(i + 1)
		slot = percentSlot
	case f.language == python && f.is(i+1, ".", "format", "("):
		arguments, end = f.split(i + 4)
		end++
	default:
		return "", i, false
	}
	var template text
	template.value = f.literal(&template, i, nesting)
	values := make([]text, len(arguments))
	for k, argument := range arguments {
		if f.sum(&values[k], argument.start, nesting+1) != argument.end {
			return "", i, false
		}
	}
	value, isWhole = filled(template.value, slot, values, func(name string) *text { return f.constant(i, name, nesting) })
	return value, min(end, len(f.items)), isWhole && !template.hasHoles
}

// binders are the tags of JavaScript's templates that bind their values as parameters.
var binders = []string{"sql", "SQL", "$queryRaw", "$executeRaw"}

// isBinding reports whether the template at a place has such a tag.
func (f *lexedFile) isBinding(i int) bool {
	tag := i - 1
	if f.is(tag, ">") {
		for tag > 0 && !f.is(tag, "<") && f.items[tag].line == f.items[i].line {
			tag--
		}
		tag--
	}
	return slices.Contains(binders, f.text(tag))
}

var (
	notInName = regexp.MustCompile(`[^\pL\d]+`)
	// fragment matches an expression in such a template that adds SQL, and no value.
	fragment = regexp.MustCompile("(?i)sql|`|\\braw\\b")
)

// parameterFor names the parameter that an expression of such a template is bound to.
func parameterFor(source string) string {
	name := strings.Trim(notInName.ReplaceAllString(source, "_"), "_")
	if name == "" || name[0] <= '9' {
		name = "value_" + name
	}
	return ":" + name
}
