package source

import (
	"slices"
	"strings"
)

// A span is the items from one place up to another.
type span struct{ start, end int }

// runners are the methods of a prepared statement that take its values.
var runners = strings.Fields(`run get all iterate execute insert exists query query_map query_row query_one query_and_then`)

// preparers are the methods that may stand between the preparing of a statement and its values.
var preparers = strings.Fields(`await unwrap expect context map_err pluck raw`)

// listMakers are the names that stand before a list of values in brackets.
var listMakers = strings.Fields(`params arrayOf listOf asList of`)

// calls returns the values that each call sends with the string in a span, in order.
func (f *lexedFile) calls(s span) [][]string {
	var all [][]string
	for f.is(s.start-2, "=", "(") && f.is(s.end, ")") {
		s = span{s.start - 1, s.end + 1}
	}
	for _, end := range append(f.uses(s.start), s.end) {
		for _, values := range f.valuesAfter(end) {
			all = append(all, f.sources(values))
		}
	}
	return all
}

// uses returns the place after each mention of the variable that is given the value at a place.
// In a function, they lie between the value and the variable's next.
func (f *lexedFile) uses(value int) (ends []int) {
	v, found := f.variables[value]
	if !found || value <= 0 {
		return nil
	}
	for _, i := range f.mentions[v.name] {
		here := variable{f.places[i].start, v.name}
		_, isLocal := f.values[here]
		switch {
		case here == v && i > value && f.assignsAt(i+1):
			return ends
		case here == v && i > value, here != v && v.function == 0 && !isLocal:
			ends = append(ends, i+1)
		}
	}
	return ends
}

// valuesAfter reads the lists of values that go with an argument which ends before a place.
func (f *lexedFile) valuesAfter(end int) (lists [][]span) {
	if !f.is(end, ",") && !f.is(end, ")") {
		return nil
	}
	rest, closer := f.split(end)
	open, isClosed := f.openers[closer]
	switch {
	case !isClosed:
		return nil
	case len(rest) > 0:
		return [][]span{f.listed(rest, f.variadic || f.is(open-1, "!"))}
	}
	for _, next := range append(f.uses(f.calleeStart(open)), closer+1) {
		if values := f.bound(next); len(values) > 0 {
			lists = append(lists, values)
		}
	}
	return lists
}

// calleeStart returns where the chain of names before an opening parenthesis starts.
func (f *lexedFile) calleeStart(open int) int {
	i := open - 1
	for f.is(i-1, ".") && f.isKind(i-2, wordItem) {
		i -= 2
	}
	if f.is(i-1, "await") {
		i--
	}
	return max(i, 0)
}

// bound reads the values that a chain of methods gives a prepared statement.
func (f *lexedFile) bound(i int) (values []span) {
	for {
		if f.is(i, "?") {
			i++
		}
		if !f.is(i, ".") {
			return values
		}
		method, open := f.text(i+1), f.afterTypeArguments(i+2)
		var arguments []span
		i = open
		if f.is(open, "(") {
			arguments, _ = f.split(open + 1)
			i = f.afterBrackets(open)
		}
		switch {
		case method == "bind":
			values = append(values, f.listed(arguments, true)...)
		case len(values) == 0 && slices.Contains(runners, method):
			return f.listed(arguments, f.variadic)
		case !slices.Contains(preparers, method):
			return values
		}
	}
}

// split divides the items from a place on at their commas, and returns the place of the bracket that ends them.
func (f *lexedFile) split(i int) (parts []span, closer int) {
	start := i
	for ; i < len(f.items); i++ {
		_, closes := f.openers[i]
		if closes || f.is(i, ",") {
			if start < i {
				parts = append(parts, span{start, i})
			}
			start = i + 1
		}
		if closes {
			break
		}
		if partner, opens := f.closers[i]; opens {
			i = partner
		}
	}
	return parts, i
}

// listed returns the values among some arguments: the elements of the first if that is a list,
// and else all of them, if the call takes its values so.
func (f *lexedFile) listed(arguments []span, variadic bool) []span {
	if len(arguments) == 0 {
		return nil
	}
	first := arguments[0]
	if open, closes := f.openers[first.end-1]; closes && f.startsList(first.start, open) {
		arguments, _ = f.split(open + 1)
	} else if !variadic {
		return nil
	}
	isSpread := func(s span) bool { return f.is(s.start, "*") && f.language != rust || f.is(s.start, ".", ".", ".") }
	if slices.ContainsFunc(arguments, isSpread) {
		return nil
	}
	return arguments
}

// startsList reports whether the items before an opening bracket make a list of what is in it.
func (f *lexedFile) startsList(start, open int) bool {
	if f.is(open, "{") {
		return f.is(start, "new") && f.is(open-1, "]")
	}
	isBare := open == start || f.is(open-1, "&") || f.is(open-1, ":") || f.is(open-1, "=")
	return isBare || slices.Contains(listMakers, f.text(open-1)) || f.is(open-2, "params", "!")
}

// sources returns the text of each value, without its spacing and without Rust's sign of a reference.
func (f *lexedFile) sources(values []span) (texts []string) {
	for _, s := range values {
		var source strings.Builder
		for i := s.start; i < s.end; i++ {
			source.WriteString(f.text(i))
		}
		texts = append(texts, strings.TrimPrefix(source.String(), "&"))
	}
	return texts
}

// readsByName reports whether the rows of the statement at a place become objects whose fields have the names of its columns:
// in JavaScript, unless its file asks for arrays somewhere, with Room, and with sqlx's macros.
func (f *lexedFile) readsByName(i int) bool {
	switch f.language {
	case javaScript, typeScript:
		return !slices.ContainsFunc(asArrays, func(sign string) bool { return strings.Contains(f.content, sign) })
	case rust:
		return f.is(i-3, "query", "!", "(") || f.is(i-5, "query_as", "!", "(")
	}
	return f.annotated(i) != ""
}

// asArrays are the signs that a program in JavaScript reads rows by place.
var asArrays = []string{".pluck(", ".raw()", ".raw(true)", ".values()", "rowMode", ".columns"}
