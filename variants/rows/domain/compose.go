package domain

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// commonTexts are forms that CHECKs often ask for.
var commonTexts = []string{
	"a", "A", "1", "a1", "00000000-0000-4000-8000-000000000001", "a@example.com", "https://example.com/a",
	"a/b", "1.0.0", "#aaaaaa", "+15550100", "{}", "[]",
}

// Compose looks for a value that passes every test, such as length(id) = 18 and id GLOB 'acc_*', when no value
// that one of them suggests does. It edits the texts that pass most, in the ways that the hints suggest.
// The class is that of text or of blobs.
func Compose(class value.Kind, h *Hints, starts []value.Value, tests []func(value.Value) bool) (value.Value, bool) {
	const attempts = 2500
	edits := editsFor(h)
	// waiting holds the texts that have not been edited yet, by the number of tests that they pass.
	waiting := make([][]string, len(tests))
	seen := map[string]bool{}
	var next []string
	for _, v := range lists.Thin(starts) {
		next = append(next, v.String())
	}
	next = slices.Insert(next, min(len(next), 1), slices.Concat(commonTexts, lists.Thin(h.Matches))...)
	for len(seen) < attempts {
		for _, text := range next {
			if seen[text] {
				continue
			}
			seen[text] = true
			v := value.Bytes(class, text)
			passed := len(lists.Filter(tests, func(test func(value.Value) bool) bool { return test(v) }))
			if passed == len(tests) {
				return v, true
			}
			waiting[passed] = append(waiting[passed], text)
		}
		best := len(waiting) - 1
		for best >= 0 && len(waiting[best]) == 0 {
			best--
		}
		if best < 0 {
			break
		}
		next = next[:0]
		for _, edit := range edits {
			next = append(next, edit(waiting[best][0]))
		}
		waiting[best] = waiting[best][1:]
	}
	return value.Value{}, false
}

func editsFor(h *Hints) []func(string) string {
	edits := []func(string) string{strings.ToLower, strings.ToUpper}
	add := func(edit func(string) string) { edits = append(edits, edit) }
	fillers := []rune{'a', '1', 'A'}
	for _, p := range h.Patterns {
		for _, s := range p {
			fillers = lists.Add(fillers, lists.First(s.avoided, 1)...)
		}
	}
	var lengths []int
	for _, n := range h.Lengths {
		lengths = lists.Add(lengths, n, n+1, n-1, n/2) // hex() doubles a length.
	}
	lengths = slices.DeleteFunc(lengths, func(n int) bool { return n < 1 || n > LongestText })
	for _, r := range fillers {
		for _, n := range lengths {
			for _, p := range lists.Thin(h.Patterns) {
				add(func(string) string { return p.stretched(r, n) })
			}
			add(func(string) string { return strings.Repeat(string(r), n) })
			add(func(text string) string { return resize(text, n, r, 1) })
			add(func(text string) string { return resize(text, n, r, 0.5) })
		}
	}
	for _, p := range lists.Thin(h.Pieces) {
		add(p.over)
		add(func(text string) string { return overwrite(text, p.Text, 1) })
	}
	for _, part := range lists.Thin(h.Matches) {
		add(func(text string) string { return part + text })
		add(func(text string) string { return text + part })
		for _, at := range []float64{0, 1, 0.5} {
			add(func(text string) string { return overwrite(text, part, at) })
		}
	}
	return edits
}

// resize adds or removes characters at a share of a text's length.
func resize(text string, length int, filler rune, at float64) string {
	runes := []rune(text)
	kept := min(len(runes), length)
	head := int(at * float64(kept))
	return string(runes[:head]) + strings.Repeat(string(filler), length-kept) + string(runes[len(runes)-(kept-head):])
}

// overwrite puts a part into a text, at a share of its length, and keeps that length.
func overwrite(text, part string, at float64) string {
	runes, inner := []rune(text), []rune(part)
	if len(inner) <= len(runes) {
		copy(runes[int(at*float64(len(runes)-len(inner))):], inner)
	}
	return string(runes)
}

// Template makes any number of values like a valid one, by counting in the places that may vary.
type Template struct {
	example value.Value
	places  []place
}

type place struct {
	at       int
	alphabet string
}

// NewTemplate returns nil if no place of the example can vary.
func NewTemplate(example value.Value, valid func(value.Value) bool) *Template {
	const mostPlaces, farthest = 6, 64
	t := &Template{example: example}
	if example.IsNumber() {
		return t
	}
	text := example.String()
	for at := len(text) - 1; at >= max(0, len(text)-farthest) && len(t.places) < mostPlaces; at-- {
		own := place{at, text[at : at+1]}
		for _, other := range alternativesTo(text[at]) {
			if byte(other) != text[at] && valid(value.Bytes(example.Kind(), text[:at]+string(other)+text[at+1:])) {
				own.alphabet += string(other)
			}
		}
		if len(own.alphabet) > 1 {
			t.places = append(t.places, own)
		}
	}
	if len(t.places) == 0 {
		return nil
	}
	return t
}

func alternativesTo(b byte) string {
	switch {
	case b >= '0' && b <= '9':
		return "0123456789"
	case b >= 'a' && b <= 'z':
		return "abcdefghij"
	case b >= 'A' && b <= 'Z':
		return "ABCDEFGHIJ"
	}
	return ""
}

// Value returns the kth value; the first is the example.
func (t *Template) Value(k int) value.Value {
	if t.example.IsNumber() {
		return Add(t.example, float64(k))
	}
	text := []byte(t.example.String())
	for _, p := range t.places {
		text[p.at] = p.alphabet[k%len(p.alphabet)]
		k /= len(p.alphabet)
	}
	return value.Bytes(t.example.Kind(), string(text))
}
