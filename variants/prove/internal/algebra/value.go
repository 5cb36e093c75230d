package algebra

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
)

// Kinds is a set of the kinds of value that an expression may have. They are SQLite's storage
// classes, split wherever affinity or equality tells two values of one class apart.
type Kinds uint16

// The kinds.
const (
	Null       Kinds = 1 << iota
	Bit              // The integers 0 and 1.
	OtherInt         // Every other integer.
	Overflowed       // The real that integer arithmetic gives when it overflows.
	Whole            // A real that equals an integer.
	Fraction         // Every other real.
	Digits           // Text that numeric affinity turns into a number.
	Words            // Every other text.
	Blob

	Int      = Bit | OtherInt
	Real     = Whole | Fraction
	Number   = Int | Overflowed | Real
	Text     = Digits | Words
	Anything = Null | Number | Text | Blob
)

// May reports whether a value can be of one of the given kinds.
func (k Kinds) May(other Kinds) bool { return k&other != 0 }

// Within reports whether every value but NULL is of one of the given kinds.
func (k Kinds) Within(other Kinds) bool { return k&^Null&^other == 0 }

// Exact reports whether two equal values of these kinds are identical, which 1 and 1.0 are not.
func (k Kinds) Exact() bool { return !k.May(Int) || !k.May(Whole) }

// Value is a constant. Class is Null, Int, Real, Text or Blob.
type Value struct {
	Class Kinds
	Int   int64
	Real  float64
	Bytes string
}

// exactInt bounds the integers that a real holds exactly.
const exactInt = 1 << 53

// Kinds returns the kinds that the value may be of.
func (v Value) Kinds() Kinds {
	switch v.Class {
	case Int:
		if v.Int == 0 || v.Int == 1 {
			return Bit
		}
		return OtherInt
	case Real:
		if v.Real == math.Trunc(v.Real) {
			return Whole
		}
		return Fraction
	case Text:
		// Go reads every number that SQLite does, and a few more.
		trimmed := strings.TrimSpace(v.Bytes)
		if trimmed == "" || !strings.ContainsRune("+-.0123456789", rune(trimmed[0])) {
			return Words
		}
		if _, err := strconv.ParseFloat(trimmed, 64); errors.Is(err, strconv.ErrSyntax) {
			return Words
		}
	}
	return v.Class
}

// Compare orders values as SQLite sorts them under BINARY.
func (v Value) Compare(w Value) int {
	switch {
	case v.Class == Int && w.Class == Int:
		return cmp.Compare(v.Int, w.Int)
	case v.Class == Int && w.Class == Real:
		// A real constant is below exactInt in size, so rounding the integer keeps the order.
		return cmp.Compare(float64(v.Int), w.Real)
	case v.Class == Real && w.Class == Int:
		return -w.Compare(v)
	}
	return cmp.Or(cmp.Compare(v.Class, w.Class), cmp.Compare(v.Real, w.Real), cmp.Compare(v.Bytes, w.Bytes))
}

// String writes the value so that no two values look alike.
func (v Value) String() string {
	switch v.Class {
	case Int:
		return strconv.FormatInt(v.Int, 10)
	case Real:
		return strconv.FormatFloat(v.Real, 'e', -1, 64)
	case Text:
		return strconv.Quote(v.Bytes)
	case Blob:
		return "x" + strconv.Quote(v.Bytes)
	}
	return "null"
}

// ParseNumber reads a decimal number. It declines a real so long or so large that SQLite might round it another way.
func ParseNumber(text string) (Value, bool) {
	const safeDigits, smallest = 15, 1e-15
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Value{Class: Int, Int: n}, true
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	digits := strings.Trim(strings.Replace(mantissa, ".", "", 1), "+-0")
	r, err := strconv.ParseFloat(text, 64)
	plain := err == nil && strings.Trim(text, "+-.eE0123456789") == "" && len(digits) <= safeDigits
	inRange := math.Abs(r) < exactInt && (math.Abs(r) >= smallest || digits == "" && !math.Signbit(r))
	return Value{Class: Real, Real: r}, plain && inRange
}
