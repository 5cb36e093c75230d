package source

import "slices"

// code is the items of a file, without its comments.
type code struct {
	*language
	content string
	items   []item
	// closers holds, for the place of each opening bracket, that of its partner, and openers the reverse.
	closers, openers map[int]int
}

func newCode(l *language, content string, all []item) *code {
	c := &code{language: l, content: content, closers: map[int]int{}, openers: map[int]int{}}
	c.items = slices.DeleteFunc(slices.Clone(all), func(it item) bool { return it.kind == commentItem })
	var open []int
	for i := range c.items {
		switch {
		case c.is(i, "("), c.is(i, "["), c.is(i, "{"):
			open = append(open, i)
		case len(open) > 0 && (c.is(i, ")") || c.is(i, "]") || c.is(i, "}")):
			c.closers[open[len(open)-1]] = i
			c.openers[i] = open[len(open)-1]
			open = open[:len(open)-1]
		}
	}
	return c
}

// text returns that of the item at a place, or "" if there is none.
func (c *code) text(i int) string {
	if i < 0 || i >= len(c.items) {
		return ""
	}
	return c.items[i].text
}

func (c *code) isKind(i int, kind itemKind) bool { return c.text(i) != "" && c.items[i].kind == kind }

// is reports whether the items from a place on have some texts.
func (c *code) is(i int, texts ...string) bool {
	for k, text := range texts {
		if text == "" || c.text(i+k) != text {
			return false
		}
	}
	return true
}

// afterBrackets returns the place that follows the partner of an opening bracket.
func (c *code) afterBrackets(open int) int {
	if closer, found := c.closers[open]; found {
		return closer + 1
	}
	return len(c.items)
}

// afterTypeArguments passes over angle brackets, if some open at a place and close on its line.
func (c *code) afterTypeArguments(i int) int {
	const longest = 64
	depth := 0
	for k := i; c.is(i, "<") && k < min(len(c.items), i+longest) && c.items[k].line == c.items[i].line; k++ {
		if c.is(k, "<") {
			depth++
		} else if c.is(k, ">") {
			depth--
		}
		if depth == 0 {
			return k + 1
		}
	}
	return i
}
