package domain

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// Uses is a set of places where a value stands: the kinds of argument in the table of functions, and a few of SQL's own.
type Uses uint32

// The places that are no argument of a function.
const (
	// InLimit is a LIMIT or an OFFSET.
	InLimit Uses = 1 << (31 - iota)
	// InRange is either side of <, > or BETWEEN.
	InRange
	// InSearch is a parameter of MATCH, or a column in which one looks.
	InSearch
	// InNullTest is an operand of IS, or one of coalesce() that has a default.
	InNullTest
	// InValidityTest is a document or a time of which a statement asks whether it can be read.
	InValidityTest
	// AsFraction is a factor or a divisor, or what a computed real is compared with.
	AsFraction
	// AsList is a document whose type is compared with 'array'.
	AsList

	// AsNumber holds the arguments that are computed with.
	AsNumber Uses = 1<<function.Integer | 1<<function.Real | 1<<function.Number
)

// As returns the use as an argument of a kind.
func As(kind function.Kind) Uses { return 1 << kind }

// Has reports whether any of the others is in the set.
func (u Uses) Has(others Uses) bool { return u&others != 0 }

// Is reports whether the value is an argument of a kind.
func (u Uses) Is(kind function.Kind) bool { return u.Has(As(kind)) }

// Hints are what the statements and the constraints say about the values of a column.
type Hints struct {
	Uses Uses
	// Literals are compared with the column; Guesses only stand near its name.
	Literals, Guesses []value.Value
	// Placeholders are texts that it is tested for and that can be no time, such as 'never' or '0000-00-00'.
	Placeholders []string

	// Patterns are matched against it, and Matches are texts that it is searched for.
	Patterns []Pattern
	Matches  []string
	Pieces   []Piece
	// Lengths are compared with its length, and Cuts are where substr() ends.
	Lengths, Cuts []int

	// Paths are read in it as a document, the longest first.
	Paths []string
	// Members holds the values that conditions ask for at each path.
	Members map[string][]any

	// Layouts are those in which time functions read or write it.
	Layouts []string
	// Shifts are the hours and minutes that are added to it.
	Shifts []time.Duration
	// Distances are those between two rows at which a RANGE frame ends.
	Distances []float64
}

// Piece is a text that is looked for at a position, counted as substr() counts.
type Piece struct {
	At   int
	Text string
}

// Shapes reports whether the hints say how a text is made up.
func (h *Hints) Shapes() bool { return len(h.Matches)+len(h.Pieces)+len(h.Lengths) > 0 }

// Merge takes over what another column's hints say about values.
func (h *Hints) Merge(other Hints) {
	h.Literals = merged(h.Literals, lists.Distinct(slices.Concat(other.Literals, other.Guesses)))
	h.Matches = merged(h.Matches, other.Matches)
	h.Pieces = merged(h.Pieces, other.Pieces)
	h.Lengths = lists.Add(h.Lengths, other.Lengths...)
}

func merged[T comparable](own, others []T) []T {
	if len(others) == 0 {
		return own
	}
	return lists.Distinct(slices.Concat(own, lists.Thin(others)))
}

// Constants are those of a few expressions. Whatever a constant does there, as a divisor, a width,
// a separator or a key, the inputs that show it can be made from it.
type Constants struct {
	// Numbers are positive, and include those within texts, such as the 5 of '%05d'.
	Numbers []float64
	Texts   []string
	Now     time.Time
}

var digits = regexp.MustCompile(`[0-9]+`)

// NewConstants sorts values into numbers and texts, and keeps the first few of each.
func NewConstants(values []value.Value, now time.Time) Constants {
	const mostNumbers, mostTexts, longest = 8, 8, 200
	var numbers, within []float64
	var texts []string
	for _, v := range lists.Thin(values) {
		switch {
		case v.IsNumber():
			numbers = append(numbers, math.Abs(v.Float()))
		case v.Size() > 0 && v.Size() <= longest:
			texts = lists.Add(texts, v.String())
			for _, run := range digits.FindAllString(v.String(), mostNumbers) {
				n, _ := strconv.ParseFloat(run, 64) // It is digits alone.
				within = append(within, n)
			}
		}
	}
	numbers = slices.DeleteFunc(append(numbers, within...), func(n float64) bool { return n == 0 || n == 1 || n > largest })
	return Constants{Numbers: lists.First(lists.Distinct(numbers), mostNumbers), Texts: lists.First(texts, mostTexts), Now: now}
}

// sizes returns the numbers that could be a length or a count, up to a limit.
func (c Constants) sizes(limit int) []int {
	var sizes []int
	for _, n := range c.Numbers {
		if n == math.Trunc(n) && n <= float64(limit) {
			sizes = append(sizes, int(n))
		}
	}
	return sizes
}
