package today

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
)

// Own returns the values that this statement looks for and another does not.
func (f Fit) Own(other Fit) []Value {
	return slices.DeleteFunc(slices.Clone(f.Values), func(v Value) bool { return slices.ContainsFunc(other.Values, v.same) })
}

// Misspelt finds a value of this statement that no row has, where another looks for the same thing in a way that matches.
// Today's data then settles which is meant, unless the other has an unmatched value of its own.
func (f Fit) Misspelt(other Fit) (wrong, right Value, found bool) {
	others := other.Own(f)
	if slices.ContainsFunc(others, func(v Value) bool { return v.Unmatched }) {
		return wrong, right, false
	}
	for _, v := range f.Own(other) {
		isRival := func(w Value) bool {
			samePlace := v.table == w.table && v.stored == w.stored
			return spellAlike(v.Text(), w.Text()) && (samePlace || other.Empty == "")
		}
		if at := slices.IndexFunc(others, isRival); at >= 0 && v.Unmatched && v.isWord() && !v.isDeclared() {
			return v, others[at], true
		}
	}
	return wrong, right, false
}

// spellAlike reports whether two texts may name one thing: one starts the other, or the other's initials, or is a slip of it.
// "USA", "US" and "United States" do; "Master" and "Bachelor" do not.
func spellAlike(a, b string) bool {
	const shortestWithSlip = 5
	x, y := wordsOf(a), wordsOf(b)
	a, b = strings.Join(x, ""), strings.Join(y, "")
	isSlip := min(len(a), len(b)) >= shortestWithSlip && levenshtein.ComputeDistance(a, b) == 1
	return isSlip || startAlike(a, b) || abbreviates(a, y) || abbreviates(b, x)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func startAlike(a, b string) bool {
	return a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

// abbreviates allows the short form one letter more or less than the initials.
func abbreviates(short string, words []string) bool {
	letters := ""
	for _, word := range words {
		first, _ := utf8.DecodeRuneInString(word)
		letters += string(first)
	}
	return len(words) > 1 && len(short) <= len(letters)+1 && startAlike(short, letters)
}

// isWord tells a name, which has spellings, from a number or a date, which may just not have occurred.
func (v Value) isWord() bool {
	first, _ := utf8.DecodeRuneInString(v.Text())
	return unicode.IsLetter(first)
}

// isDeclared reports whether the table's definition names the value, as a CHECK or a DEFAULT does. It is then spelled right.
func (v Value) isDeclared() bool { return strings.Contains(v.table.SQL, v.literal.Value.SQL()) }

// Text is the value without the wildcards around it.
func (v Value) Text() string { return strings.Trim(v.literal.Value.String(), "%*") }

// MentionedIn reports whether a question quotes the value.
func (v Value) MentionedIn(question string) bool {
	if v.literal.Value.IsNumber() {
		words := strings.FieldsFunc(question, func(r rune) bool { return strings.ContainsRune(" ,?", r) })
		return slices.Contains(words, english.Literal(v.literal.Value))
	}
	return strings.Contains(question, strconv.Quote(v.Text())) || strings.Contains(question, english.Literal(v.literal.Value))
}

// Rows words the rows that have the value: country where the name is "USA".
func (v Value) Rows() string {
	var s english.Sentence
	subject := s.Mention(english.Owner(v.operand)).One + " where " + s.Of(v.operand)
	if v.test.Kind == syntax.Like {
		return subject + " " + s.Pattern(v.test, false)
	}
	return subject + " is " + english.Literal(v.literal.Value)
}
