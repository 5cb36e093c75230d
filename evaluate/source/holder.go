package source

import (
	"slices"
	"strings"
)

// A place says what holds an item.
type place struct {
	// function is the name of the innermost one around it, and start where that begins. Outside any, they are "" and 0.
	function string
	start    int
	// constant is the name that is being declared, outside any function.
	constant string
}

// A block is what a bracket or an indentation has opened.
type block struct {
	place
	// outerConstant is the name whose value the whole block is.
	outerConstant string
	// pending is a function whose name has been read, and whose body may be the next block.
	pending place
	// indent is that of the line that declares it, in a language without braces.
	indent int
}

// notNames are the keywords that look like a method: they have parentheses, and then a block.
var notNames = []string{"if", "for", "while", "switch", "catch", "try", "with", "synchronized", "return", "function", "async", "await"}

// declarations are what may start the next one in Kotlin, besides a function or a value.
var declarations = []string{"@", "companion", "object", "class", "data", "interface", "enum"}

// places tells for each item of code what holds it.
func places(c *code) []place {
	found := make([]place, len(c.items))
	stack := []block{{indent: -1}}
	for i, it := range c.items {
		for it.column >= 0 && stack[len(stack)-1].indent >= it.column {
			stack = stack[:len(stack)-1]
		}
		top := &stack[len(stack)-1]
		if c.startsStatement(i) {
			top.constant = top.outerConstant
		}
		if c.language == kotlin && it.column >= 0 && slices.Contains(declarations, it.text) {
			top.pending = place{} // It had no body, as in an interface.
		}
		if name := c.functionAt(i); name != "" && c.indents {
			stack = append(stack, block{place: place{function: name, start: it.start}, indent: c.items[c.lineStart(i)].column})
			top = &stack[len(stack)-1]
		} else if name != "" {
			top.pending = place{function: name, start: it.start}
		} else if name := c.declaredAt(i); name != "" && top.function == "" && !c.isBodyOf(top.pending, i) {
			top.constant, top.pending = name, place{}
		}
		if c.is(i, "=", ">") || c.is(i, c.function, "(") {
			if top.function == "" && top.constant != "" && c.methods {
				top.pending = place{function: top.constant, start: it.start}
			}
		}
		found[i] = top.place
		if top.pending.function != "" {
			found[i] = top.pending
		}
		if it.kind != signItem {
			continue
		}
		switch it.text {
		case "(", "[", "{":
			if isType := slices.Contains([]string{":", "<", "|", "&", ","}, c.text(i-1)); it.text == "{" && !isType {
				top.pending = place{}
			}
			stack = append(stack, block{place: found[i], outerConstant: found[i].constant, indent: -1})
		case ")", "]", "}":
			if len(stack) > 1 && top.indent < 0 {
				stack = stack[:len(stack)-1]
			}
		case ";":
			top.pending = place{}
		}
	}
	return found
}

// startsStatement reports whether an item follows a semicolon, or starts a line that does not go on from the last.
func (c *code) startsStatement(i int) bool {
	continues := c.isKind(i, signItem) || c.isKind(i-1, signItem) && !strings.ContainsAny(c.text(i-1), ")]}")
	return c.is(i-1, ";") || c.items[i].column >= 0 && !continues
}

// isBodyOf reports whether a name is still part of a function without braces, as opposed to the next declaration.
func (c *code) isBodyOf(pending place, i int) bool {
	return pending.function != "" && !slices.Contains([]string{"val", "var", "const", "let", "static"}, c.text(i-1))
}

// lineStart returns the place of the first item on the line of another.
func (c *code) lineStart(i int) int {
	for c.items[i].column < 0 {
		i--
	}
	return i
}

// functionAt returns the name of the function whose declaration has its keyword, or else its name, at a place.
func (c *code) functionAt(i int) string {
	if c.items[i].kind != wordItem || c.is(i-1, ".") {
		return ""
	}
	if c.text(i) == c.function {
		name := ""
		for k := i + 1; k < len(c.items) && !c.is(k, "(") && !c.is(k, "{"); k++ {
			if c.is(k, "<") {
				k = max(k, c.afterTypeArguments(k)-1)
			} else if c.items[k].kind == wordItem {
				name = c.text(k)
			}
		}
		return name
	}
	open := c.afterTypeArguments(i + 1)
	if !c.methods || !c.is(open, "(") || c.is(i-1, "new") || c.is(i-1, "@") || c.is(i-1, "?") || slices.Contains(notNames, c.text(i)) {
		return ""
	}
	if after := c.afterBrackets(open); c.is(after, "{") || c.is(after, "throws") || c.is(after, ":") && !c.is(i-1, "case") {
		return c.text(i)
	}
	return ""
}

// declaredAt returns the name at a place if it is given a value there, as a variable or as an object's key.
func (c *code) declaredAt(i int) string {
	switch {
	case c.items[i].kind != wordItem:
	case c.is(i+1, "="):
		isArgument := c.is(i-1, "(") || c.is(i-1, ",")
		if c.assignsAt(i+1) && !isArgument && !c.isInType(i) {
			return c.text(i)
		}
	case c.is(i+1, ":") && !c.is(i+2, ":") && !c.is(i-1, ":"):
		isKey := c.methods && (c.is(i-1, "{") || c.is(i-1, ","))
		if isKey || c.typedValueAt(i) > 0 && !c.is(i-1, "(") && !c.is(i-1, ",") {
			return c.text(i)
		}
	}
	return ""
}

// isInType reports whether a word is the last of the type in "name: Type = value".
func (c *code) isInType(i int) bool {
	for k := i - 1; k > 0 && c.items[k].line == c.items[i].line && !c.is(k, "=") && !c.is(k, ";") && !c.is(k, "{"); k-- {
		if c.is(k, ":") {
			return true
		}
	}
	return false
}

// typedValueAt returns the place of the value in "name: Type = value", or 0.
func (c *code) typedValueAt(name int) int {
	for k := name + 2; k < len(c.items) && c.items[k].line == c.items[name].line && !c.is(k, ";") && !c.is(k, ")"); k++ {
		if c.is(k, "=") {
			if c.assignsAt(k) {
				return k + 1
			}
			break
		}
	}
	return 0
}

// assignsAt tells a lone equals sign from the start of == and =>.
func (c *code) assignsAt(i int) bool { return c.is(i, "=") && !c.is(i+1, "=") && !c.is(i+1, ">") }

// annotated returns the name of the function whose annotation, such as Room's @Query, has an argument at a place.
func (c *code) annotated(i int) string {
	open := i - 1
	if c.is(open, "=") {
		open -= 2
	}
	if !c.is(open, "(") || !c.is(open-2, "@") {
		return ""
	}
	for k := c.afterBrackets(open); k < len(c.items) && !c.is(k, "{") && !c.is(k, ";"); k++ {
		if c.is(k, "(") && c.is(k-2, "@") {
			k = c.afterBrackets(k) - 1
		} else if c.is(k, "(") {
			return c.text(k - 1)
		}
	}
	return ""
}
