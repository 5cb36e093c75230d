package domain

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// LongestText bounds the texts that are made up, but for one that is to outgrow a constant of up to longestCut.
const LongestText, longestCut = 5000, 1 << 17

// SearchWords are the ordinary values of a column in which a parameter of MATCH looks. The first two are the parameter's.
var SearchWords = []string{"apple", "berry", "apple berry", "applesauce"}

// text holds free text, or codes of one shape.
type text struct {
	Format
	column Column
}

func (d *text) Ordinary(k int) value.Value {
	name := strings.ToLower(d.column.Name)
	switch {
	case d.column.Hints.Uses.Has(InSearch) && k < len(SearchWords):
		return value.Text(SearchWords[k])
	case d.column.Hints.Uses.Is(function.Path) && k < len(DocumentKeys):
		return value.Text(DocumentKeys[k])
	case d.Mask != "":
		return value.Text(fillMask(d.Mask, k))
	case strings.Contains(name, "mail"):
		return value.Text(letters(k) + "@example.com")
	case strings.Contains(name, "url"), strings.Contains(name, "website"), strings.Contains(name, "homepage"):
		return value.Text("https://example.com/" + letters(k))
	case strings.Contains(name, "phone"), name == "fax":
		return value.Text(fmt.Sprintf("555-%04d", 100+k))
	}
	tag := strings.ToUpper(letters(k))
	labelled := d.column.Label + " " + tag
	// SQLite ignores a declared length, but a reader does not.
	if d.column.Length > 0 && d.column.Length < len(labelled) {
		return value.Text(tag)
	}
	return value.Text(labelled)
}

func letters(k int) string {
	if k < 26 {
		return string(rune('a' + k))
	}
	return letters(k/26-1) + letters(k%26)
}

func fillMask(mask string, k int) string {
	code := []byte(mask)
	for i, b := range slices.Backward(code) {
		switch b {
		case '9':
			code[i] = byte('0' + (k+1)%10)
			k /= 10
		case 'A':
			code[i] = byte('A' + (k+23)%26)
			k /= 26
		}
	}
	return string(code)
}

func (d *text) Fit(v value.Value) (value.Value, bool) {
	if v.Kind() == value.KindBlob {
		return v, false
	}
	keepsNumerals := d.column.Affinity == schema.Text || d.column.Affinity == schema.Blob
	return value.Text(v.String()), keepsNumerals || !isNumeral(v.String())
}

func (d *text) Around(h Hints) []value.Value {
	return append(textsAround(h, d.Ordinary(0).String()), numbersAround(h.Literals, false)...)
}

func (*text) Relaxed(Hints) []value.Value { return nil }

func (*text) Edge(r *rand.Rand, ordinary value.Value, _ time.Time) value.Value {
	own := ordinary.String()
	return value.Text(dice.Pick(r, []string{"", otherCase(own), strings.ToLower(own), own + " x", "_" + own, own + "é"}))
}

func (d *text) Near(r *rand.Rand, v value.Value) (value.Value, bool) {
	if d.column.Padded && r.IntN(2) == 0 {
		return value.Text(v.String() + " "), true
	}
	if isNumeral(v.String()) {
		return value.Text("0" + v.String()), true
	}
	return value.Text(otherCase(v.String())), true
}

// specialTexts are those that some function, pattern or collation treats unlike a letter.
var specialTexts = []string{" ", "\n", "😀", "'", `"`, "é", `\`, "%", "_", "\t", "\r", ",", ".", "/", "-", "É", "~", "*", "[", "\u00a0"}

// numeralTexts change when they are read as numbers, or sort otherwise then.
var numeralTexts = []string{"1", "007", "10", "9", "0", "-1", "1.0", "1.50", "1e3", " 1"}

// Unusual begins with the texts that collide when they are joined, with or without a separator.
func (d *text) Unusual(v value.Value, c Constants) []value.Value {
	own := v.String()
	if d.Mask != "" {
		return textValues(codesLike(own))
	}
	texts := []string{"a", "aa", "a1", "1a", ""}
	for _, word := range c.Texts {
		texts = append(texts, "a"+word+"a")
	}
	for _, word := range c.Texts {
		texts = append(texts, own+word, word+own)
	}
	for _, special := range specialTexts {
		texts = append(texts, own+special)
	}
	texts = append(texts, otherCase(own), own+own, own+"z", own+"0", withoutLast(own))
	texts = append(texts, numeralTexts...)
	for _, n := range c.sizes(LongestText) {
		texts = append(texts, ofLength(n), ofLength(n-1), own+ofLength(n), ofLength(n)+own, strings.Repeat("é", n))
		texts = append(texts, ofLength(n-1)+" "+ofLength(n))
	}
	for _, n := range c.sizes(longestCut) {
		texts = append(texts, ofLength(n+1))
	}
	for _, word := range c.Texts {
		texts = append(texts, word, otherCase(word), own+otherCase(word), "a"+word+"b"+word+"c", "a"+word+word+"b", word+word+own+word+word)
		texts = append(texts, "a"+word+word+word+"b", own+word+"a", "1"+word+"10", "1"+word+"9")
	}
	for _, special := range lists.First(specialTexts, 8) {
		texts = append(texts, special+own, "a"+special+"b", special)
	}
	texts = append(texts, "a  b", "a b c", "a\r\nb", "Ab Cd", "123456789012345", "9999999999", ofLength(300))
	return textValues(append(texts, madeOf(c)...))
}

// madeOf returns texts of the parts of some constants: the ends of each class of a pattern, each word
// and character, a word in mixed case, two constants that overlap, and one as often as a number says.
func madeOf(c Constants) []string {
	const fewTexts, mostCharacters, mostRepeats = 4, 12, 100
	var texts, words []string
	var characters []rune
	for _, constant := range c.Texts {
		texts = append(texts, parseWildcards([]rune(constant), true, "").atClassEnds()...)
		words = lists.Add(words, strings.FieldsFunc(constant, func(r rune) bool { return r == '%' || r == '*' })...)
		texts = append(texts, strings.FieldsFunc(constant, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
		characters = lists.Add(characters, []rune(constant)...)
	}
	for _, r := range lists.First(characters, mostCharacters) {
		texts = append(texts, string(r))
	}
	words = lists.First(words, fewTexts)
	for _, word := range words {
		runes := []rune(word)
		half := len(runes) / 2
		texts = append(texts, strings.ToLower(string(runes[:half]))+strings.ToUpper(string(runes[half:])))
		for _, other := range words {
			texts = append(texts, word+other, word+string([]rune(other)[1:]))
		}
		for _, n := range c.sizes(mostRepeats) {
			texts = append(texts, strings.Repeat("a"+word, n-1), strings.Repeat("a"+word, n), strings.Repeat("a"+word, n+1))
		}
	}
	return texts
}

// codesLike returns codes of the same shape with another character at each place, and the least and greatest.
func codesLike(code string) []string {
	least := strings.NewReplacer("9", "0").Replace(maskOf(code))
	greatest := strings.NewReplacer("A", "Z").Replace(maskOf(code))
	codes := []string{least, greatest}
	for i := range len(code) {
		codes = append(codes, code[:i]+least[i:i+1]+code[i+1:], code[:i]+greatest[i:i+1]+code[i+1:])
	}
	return codes
}

func withoutLast(text string) string {
	runes := []rune(text)
	return string(runes[:max(0, len(runes)-1)])
}

// ofLength returns a text in which neighbouring places differ.
func ofLength(n int) string { return strings.Repeat("abcdefghij", n/10+1)[:n] }

// Line is that of whole numbers, if the text is computed with.
func (d *text) Line() Line {
	if !d.column.Hints.Uses.Has(AsNumber) {
		return nil
	}
	return number{fit: d.Fit}
}

// textsAround returns the texts that the hints ask for, each with its near misses.
func textsAround(h Hints, ordinary string) []value.Value {
	var texts []string
	for _, v := range h.Literals {
		if v.IsNumber() {
			texts = append(texts, v.String())
		} else if v.Kind() == value.KindText {
			texts = append(texts, v.String(), otherCase(v.String()), v.String()+"x")
		}
	}
	for i, match := range h.Matches {
		texts = append(texts, match, otherCase(match), "x"+match, match+"x")
		for _, other := range h.Matches[max(0, i-12):i] {
			if len(texts) < lists.Long && !strings.Contains(match, other) && !strings.Contains(other, match) {
				texts = append(texts, other+match, match+other)
			}
		}
	}
	texts = append(texts, withPieces(h, ordinary)...)
	for _, n := range h.Lengths {
		for length := max(0, n-1); length <= min(n+1, longestCut); length++ {
			texts = append(texts, strings.Repeat("a", length), strings.Repeat("1", length), strings.Repeat("A", length))
		}
	}
	for _, n := range h.Cuts {
		if n < LongestText {
			texts = append(texts, ofLength(n+1))
		}
	}
	return textValues(texts)
}

// withPieces lays the pieces over each other, so that one text can meet several conditions.
func withPieces(h Hints, ordinary string) []string {
	if len(h.Pieces) == 0 {
		return nil
	}
	var texts []string
	bases := []string{"", ordinary}
	for _, v := range lists.First(h.Literals, 4) {
		bases = append(bases, v.String())
	}
	bases = lists.Add(bases, lists.First(h.Matches, 1)...)
	for _, p := range h.Pieces {
		for _, base := range lists.First(bases, 16) {
			bases = lists.Add(bases, p.over(base))
			texts = append(texts, p.shifted(1).over(base), p.shifted(9).over(base))
		}
		texts = append(texts, p.over("")+"01")
	}
	return append(texts, bases[2:]...)
}

// over returns a text with the piece in its place.
func (p Piece) over(base string) string {
	const farthest = 1000
	runes, part := []rune(base), []rune(p.Text)
	if p.At < 0 {
		return base + p.Text + strings.Repeat("1", min(farthest, max(0, -p.At-len(part))))
	}
	at := min(max(p.At-1, 0), farthest)
	for len(runes) < at+len(part) {
		runes = append(runes, '1')
	}
	copy(runes[at:], part)
	return string(runes)
}

// shifted returns the piece with a later last letter or digit.
func (p Piece) shifted(by byte) Piece {
	classes := []struct{ first, size byte }{{'0', 10}, {'a', 26}, {'A', 26}}
	own := []byte(p.Text)
	for i, b := range slices.Backward(own) {
		for _, class := range classes {
			if b >= class.first && b < class.first+class.size {
				own[i] = class.first + (b-class.first+by)%class.size
				return Piece{p.At, string(own)}
			}
		}
	}
	return p
}

func otherCase(text string) string {
	if upper := strings.ToUpper(text); upper != text {
		return upper
	}
	return strings.ToLower(text)
}

// textValues returns each of the texts once.
func textValues(texts []string) []value.Value {
	texts = lists.Distinct(texts)
	values := make([]value.Value, len(texts))
	for i, text := range texts {
		values[i] = value.Text(text)
	}
	return values
}
