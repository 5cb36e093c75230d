package differential_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// grammar holds the ways to write each rule of testdata/grammar.txt, which explains the notation.
type grammar map[string][]string

func parseGrammar(text string) grammar {
	g, rule := grammar{}, ""
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "", trimmed[0] == '#':
		case line[0] == ' ':
			g[rule] = append(g[rule], trimmed)
		default:
			rule = trimmed
		}
	}
	return g
}

var (
	rulePattern = regexp.MustCompile(`@([a-z]+)(\d?)`)
	coinPattern = regexp.MustCompile(`<<(.*?)>>`)
)

// expand writes a rule out, with its edits left open.
func (g grammar) expand(rule string, random *rand.Rand) string {
	named := map[string]string{}
	return rulePattern.ReplaceAllStringFunc(pick(random, g[rule]...), func(use string) string {
		parts := rulePattern.FindStringSubmatch(use)
		if _, known := named[use]; !known || parts[2] == "" {
			named[use] = g.expand(parts[1], random)
		}
		return named[use]
	})
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

// speller takes one side of each edit. Edits that are written alike take the same.
type speller struct {
	random *rand.Rand
	taken  map[string]int
	// met lists the edits of the last text, in order.
	met []string
}

func newSpeller(random *rand.Rand) *speller { return &speller{random: random, taken: map[string]int{}} }

func (s *speller) spell(text string) string {
	before, rest, found := strings.Cut(text, "{")
	if !found {
		return text
	}
	sides, after := splitEdit(rest)
	edit := strings.Join(sides, "~")
	if _, known := s.taken[edit]; !known {
		s.taken[edit] = s.random.IntN(len(sides))
	}
	s.met = append(s.met, edit)
	return before + " " + s.spell(sides[s.taken[edit]]) + " " + s.spell(after)
}

// change takes another side of one of the edits that were met.
func (s *speller) change() {
	edit := pick(s.random, s.met...)
	sides, _ := splitEdit(edit + "}")
	s.taken[edit] = (s.taken[edit] + 1 + s.random.IntN(len(sides)-1)) % len(sides)
}

// splitEdit returns the sides of the edit with which a text begins, and what follows its closing brace.
func splitEdit(text string) (sides []string, after string) {
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == '}':
			return append(sides, text[start:i]), text[i+1:]
		case r == '~' && depth == 0:
			sides = append(sides, text[start:i])
			start = i + 1
		}
	}
	panic("the grammar has an edit with no closing brace: " + text)
}

// statement is SQL as the product gets it, and with coin() in each place that this leaves open.
type statement struct{ plain, tossed string }

func statementOf(text string) statement {
	tidy := func(sql string) string { return strings.Join(strings.Fields(sql), " ") }
	return statement{plain: tidy(coinPattern.ReplaceAllString(text, "")), tossed: tidy(coinPattern.ReplaceAllString(text, "$1"))}
}

func (s statement) isWrite() bool {
	first, _, _ := strings.Cut(s.plain, " ")
	return !slices.Contains([]string{"SELECT", "WITH"}, first)
}

func (s statement) begins() bool { return strings.HasPrefix(s.plain, "BEGIN") }

// sorts reports whether a query has an ORDER BY outside all parentheses.
func (s statement) sorts() bool {
	last := strings.LastIndex(s.plain, "ORDER BY")
	return !s.isWrite() && last >= 0 && strings.Count(s.plain[:last], "(") == strings.Count(s.plain[:last], ")")
}

// pair is two statements that are one or two edits apart.
type pair struct {
	seed                 uint64
	schema               string
	reference, candidate statement
}

// nullable lists the parameters that the request declares may be NULL. Every other pair has none, and so no option at all.
func (p pair) nullable() []string {
	return slices.DeleteFunc([]string{"n", "s"}, func(name string) bool {
		return p.seed%2 == 0 || !strings.Contains(p.reference.plain+p.candidate.plain, ":"+name)
	})
}

func (g grammar) pair(seed uint64) pair {
	random := rand.New(rand.NewPCG(seed, 1))
	p := pair{seed: seed, schema: newSpeller(random).spell(g.expand("schema", random))}
	for p.reference.plain == p.candidate.plain {
		text, s := g.expand("statement", random), newSpeller(random)
		reference := s.spell(text)
		if len(s.met) == 0 {
			continue
		}
		for range pick(random, 1, 1, 2) {
			s.change()
		}
		p.reference, p.candidate = statementOf(reference), statementOf(s.spell(text))
	}
	return p
}
