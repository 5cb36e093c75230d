package domain

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// Kind is what a column's values are.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Integer
	Real
	// Numeral is a number stored as text.
	Numeral
	Time
	JSON
	Blob
)

// Format is how a column's values look.
type Format struct {
	Kind Kind
	// Layout is a time's layout for package time, or one of the numeric layouts.
	Layout string
	// Start is the first of a time's ordinary values. It may be zero.
	Start time.Time
	// Mask is the shape that all of a column's texts share: 9 for a digit, A for a capital.
	Mask string
	// List is set for documents that are arrays, and Binary for those stored as JSONB.
	List, Binary bool
	// Flag is set for zeros and ones, and Fractions for integers or numerals among which a fraction may stand.
	Flag, Fractions bool
	// Wide is set for integers that may need all 64 bits, such as hashes and nanoseconds.
	Wide bool
	// Untyped is set if nothing keeps out values of other kinds, so that Kind only says what is usual.
	Untyped bool
	// Seen is set if the format was taken from today's rows or from the schema, and Mixed if those hold text among numbers.
	Seen, Mixed bool
}

// Class returns the storage class of the format's ordinary values.
func (f Format) Class() value.Kind {
	switch {
	case f.Kind == Real, f.Layout == JulianLayout:
		return value.KindReal
	case f.Kind == Integer, f.Layout == UnixLayout, f.Layout == MilliLayout, f.Layout == CompactNumberLayout:
		return value.KindInteger
	case f.Kind == Blob, f.Binary:
		return value.KindBlob
	}
	return value.KindText
}

// IsNumber reports whether the values are stored as numbers.
func (f Format) IsNumber() bool {
	class := f.Class()
	return class == value.KindInteger || class == value.KindReal
}

// IsQuantity reports whether the values are numbers, and no times.
func (f Format) IsQuantity() bool { return f.Kind == Integer || f.Kind == Real }

// Declares reports whether a column's declared type holds one of some words.
func Declares(c *schema.Column, words ...string) bool {
	declared := schema.Fold(c.Type)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
}

// FormatOf returns the format of a column's values, none of which is NULL or empty.
func FormatOf(c *schema.Column, values []value.Value) Format {
	var texts []string
	counts := map[value.Kind]int{}
	for _, v := range values {
		counts[v.Kind()]++
		if v.Kind() == value.KindText {
			texts = append(texts, v.String())
		}
	}
	switch {
	case counts[value.KindBlob] > len(values)/2:
		return Format{Kind: Blob, Seen: true}
	case len(texts) > counts[value.KindInteger]+counts[value.KindReal]:
		return formatOfTexts(texts)
	case counts[value.KindInteger] == len(values) && c != c.Table.RowID && lists.All(values, isCompactDate):
		return Format{Kind: Time, Layout: CompactNumberLayout, Seen: true}
	}
	f := Format{Kind: Integer, Seen: true, Mixed: len(texts) > 0}
	if counts[value.KindReal] > 0 || declaresDecimals(c) {
		f.Kind = Real
	}
	// That today's amounts are whole does not make them so tomorrow.
	f.Fractions = slices.Contains([]string{"numeric", "decimal"}, schema.Fold(c.Type)) && !c.Table.IsKey(c)
	f.Wide = slices.ContainsFunc(values, func(v value.Value) bool { return math.Abs(v.Float()) > largest })
	f.Flag = Declares(c, "bool", "bit") && lists.All(values, isTruth)
	return f
}

func isTruth(v value.Value) bool { return v == value.Integer(0) || v == value.Integer(1) }

// declaresDecimals reports whether a column's type is like DECIMAL(10,2).
func declaresDecimals(c *schema.Column) bool {
	hasScale := strings.Contains(c.Type, ",") && !strings.HasSuffix(c.Type, ",0)")
	return hasScale && c.Affinity == schema.Numeric && Declares(c, "dec", "num", "money")
}

// most allows for the stray "n/a" that real columns hold.
func most(texts []string, test func(string) bool) bool {
	n := 0
	for _, text := range texts {
		if test(text) {
			n++
		}
	}
	return n*10 >= len(texts)*8
}

func formatOfTexts(texts []string) Format {
	f := Format{Seen: true, Layout: LayoutOf(texts...)}
	switch {
	case f.Layout != "":
		f.Kind = Time
	case lists.All(texts, func(text string) bool { return isCompactDate(value.Text(text)) }):
		f.Kind, f.Layout = Time, CompactLayout
	case most(texts, beginsDocument):
		f.Kind = JSON
		f.List = texts[0][0] == '['
	case most(texts, isNumeral):
		f.Kind = Numeral
		f.Mixed = !lists.All(texts, isNumeral)
		f.Fractions = slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, ".") })
	default:
		f.Mask = sharedMask(texts)
	}
	return f
}

func beginsDocument(text string) bool {
	return len(text) > 1 && (text[0] == '{' || text[0] == '[') && strings.ContainsAny(text[1:2], "\"{[]} \n-0123456789")
}

// sharedMask returns the shape of some codes, or "". A shape says nothing about any
// one value only if several different values share it.
func sharedMask(texts []string) string {
	const longestMask, fewestValues = 24, 3
	mask := maskOf(texts[0])
	isCode := len(mask) <= longestMask && strings.Trim(mask, "9A-_:./() +#") == "" && strings.ContainsAny(mask, "9A")
	if !isCode || !lists.All(texts, func(text string) bool { return maskOf(text) == mask }) {
		return ""
	}
	if len(lists.Distinct(slices.Clone(texts))) < fewestValues {
		return ""
	}
	return mask
}

func maskOf(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= '0' && r <= '9':
			return '9'
		case r >= 'A' && r <= 'Z':
			return 'A'
		}
		return r
	}, text)
}
