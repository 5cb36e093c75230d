package domain

import (
	regexps "regexp/syntax"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// Pattern is the form of the texts that a LIKE, a GLOB or a regular expression matches.
type Pattern []symbol

// symbol is one character, or with many any number of them. Its alphabet is empty if any character will do.
type symbol struct {
	alphabet []rune
	many     bool
	// avoided are the characters of a negated class.
	avoided []rune
	// ends are the first and the last character of each range of a class.
	ends []rune
}

// sampleRunes are the characters from which one is taken for a class.
const sampleRunes = "a1A0bBfFzZ9_-.@ ~"

// ParsePatterns returns the pattern of an operator, or one for each way through a regular expression.
func ParsePatterns(operator, text, escape string) []Pattern {
	if operator != "REGEXP" {
		return []Pattern{parseWildcards([]rune(text), operator == "GLOB", escape)}
	}
	re, err := regexps.Parse(text, regexps.Perl)
	if err != nil {
		return nil
	}
	re = re.Simplify()
	return []Pattern{unfold(re, false), unfold(re, true)}
}

func parseWildcards(text []rune, glob bool, escape string) Pattern {
	many, one := '%', '_'
	if glob {
		many, one = '*', '?'
	}
	var p Pattern
	for i := 0; i < len(text); i++ {
		switch r := text[i]; {
		case string(r) == escape && i+1 < len(text):
			i++
			p = append(p, symbol{alphabet: text[i : i+1]})
		case r == many || r == one:
			p = append(p, symbol{many: r == many})
		case r == '[' && glob && i+2 < len(text) && slices.Contains(text[i+2:], ']'):
			end := i + 2 + slices.Index(text[i+2:], ']')
			p = append(p, parseClass(text[i+1:end]))
			i = end
		default:
			p = append(p, symbol{alphabet: text[i : i+1]})
		}
	}
	return p
}

func parseClass(class []rune) symbol {
	negated := class[0] == '^'
	if negated {
		class = class[1:]
	}
	var ranges []rune
	for i := 0; i < len(class); i++ {
		ranges = append(ranges, class[i])
		if i+2 < len(class) && class[i+1] == '-' {
			i += 2
		}
		ranges = append(ranges, class[i])
	}
	inside, outside := sampleOf(ranges)
	if negated {
		return symbol{alphabet: outside, avoided: inside, ends: ranges}
	}
	return symbol{alphabet: inside, ends: ranges}
}

// sampleOf returns characters within and outside some ranges, given as their ends.
func sampleOf(ranges []rune) (inside, outside []rune) {
	for _, r := range sampleRunes {
		within := false
		for i := 0; i < len(ranges); i += 2 {
			within = within || r >= ranges[i] && r <= ranges[i+1]
		}
		if within {
			inside = append(inside, r)
		} else {
			outside = append(outside, r)
		}
	}
	if len(ranges) > 0 && ranges[0] > ' ' {
		inside = lists.Add(inside, ranges[0])
	}
	return inside, outside
}

// unfold takes one way through a regular expression: the first alternative and no optional part, or the last and all of them.
func unfold(re *regexps.Regexp, full bool) (p Pattern) {
	switch re.Op {
	case regexps.OpLiteral:
		for i := range re.Rune {
			p = append(p, symbol{alphabet: re.Rune[i : i+1]})
		}
	case regexps.OpCharClass:
		inside, _ := sampleOf(re.Rune)
		p = Pattern{{alphabet: inside}}
	case regexps.OpAnyChar, regexps.OpAnyCharNotNL:
		p = Pattern{{}}
	case regexps.OpAlternate:
		p = unfold(re.Sub[0], full)
		if full {
			p = unfold(re.Sub[len(re.Sub)-1], full)
		}
	case regexps.OpConcat, regexps.OpCapture, regexps.OpQuest, regexps.OpStar, regexps.OpPlus:
		for _, sub := range re.Sub {
			p = append(p, unfold(sub, full)...)
		}
		var more Pattern
		if len(p) == 1 && (re.Op == regexps.OpStar || re.Op == regexps.OpPlus) {
			more = Pattern{{alphabet: p[0].alphabet, many: true}}
		}
		if !full && (re.Op == regexps.OpQuest || re.Op == regexps.OpStar) {
			p = nil
		}
		p = append(p, more...)
	}
	return p
}

// pick returns r if the symbol allows it, and otherwise a character that it does.
func (s symbol) pick(r rune) string {
	if len(s.alphabet) > 0 && !slices.Contains(s.alphabet, r) {
		r = s.alphabet[0]
	}
	return string(r)
}

// fill returns a text of the pattern in which r stands wherever it may. Count says how often the ith wildcard repeats.
func (p Pattern) fill(r rune, count func(i int) int) string {
	var text strings.Builder
	for i, s := range p {
		n := 1
		if s.many {
			n = count(i)
		}
		text.WriteString(strings.Repeat(s.pick(r), n))
	}
	return text.String()
}

// Examples returns short texts that match, with and without something in the place of each wildcard.
func (p Pattern) Examples() []string {
	var texts []string
	for _, way := range []struct {
		r              rune
		leading, later int
	}{{'a', 0, 0}, {'x', 1, 1}, {'x', 0, 1}, {'x', 1, 0}, {'1', 1, 1}, {'_', 0, 0}, {'1', 0, 0}} {
		texts = lists.Add(texts, p.fill(way.r, func(i int) int { return []int{way.leading, way.later}[min(i, 1)] }))
	}
	return texts
}

// atClassEnds returns texts like the first example, each with one class at the end of one of its ranges.
func (p Pattern) atClassEnds() []string {
	var texts []string
	for i, s := range p {
		for _, end := range lists.Distinct(slices.Clone(s.ends)) {
			pinned := slices.Clone(p)
			pinned[i].alphabet = []rune{end}
			texts = append(texts, pinned.fill('a', func(int) int { return 0 }))
		}
	}
	return texts
}

// stretched returns a text of the pattern with the given length, if it has wildcards to share that out.
func (p Pattern) stretched(r rune, length int) string {
	wildcards := 0
	for _, s := range p {
		if s.many {
			wildcards++
		}
	}
	left := max(0, length-(len(p)-wildcards))
	return p.fill(r, func(int) int {
		n := left / wildcards
		left -= n
		wildcards--
		return n
	})
}

// SearchTerms returns texts that match a full-text query, or only part of it.
func SearchTerms(query string) []string {
	var wanted, all []string
	negated := false
	for word := range strings.FieldsFuncSeq(query, func(r rune) bool { return strings.ContainsRune(` "*()^+,`, r) }) {
		word = word[strings.LastIndexByte(word, ':')+1:]
		switch word {
		case "", "AND", "OR", "NEAR":
		case "NOT":
			negated = true
		default:
			all = append(all, word)
			if !negated {
				wanted = append(wanted, word)
			}
		}
	}
	backward := slices.Clone(all)
	slices.Reverse(backward)
	phrase := strings.Join(wanted, " ")
	phrases := []string{phrase, phrase + "s", "the " + phrase, strings.Join(all, " "), strings.Join(backward, " and ")}
	return lists.Distinct(append(phrases, all...))
}
