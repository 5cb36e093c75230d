// Package domain makes up the values of each type: integer, real, numeral, text, time, JSON, blob and untyped.
//
// A [Format] says how a column's values look, and [New] turns it into a [Domain]. Each type has one
// file. The package runs no SQL and sees none of the user's rows; what it knows of the statements
// comes as [Hints] and [Constants].
package domain

import (
	"math/rand/v2"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// PlainValues is how many ordinary values a column draws from at most. Later ones only keep rows apart.
const PlainValues = 12

// Domain holds the values of one column. What it proposes is to be passed through Fit.
type Domain interface {
	// Ordinary returns the kth plain value. Different k give different values where the format has enough.
	Ordinary(k int) value.Value
	// Fit returns v, which is not NULL, as the column would store it, and whether it has the column's type and format.
	Fit(v value.Value) (value.Value, bool)
	// Around proposes values on and beside every boundary that some hints name.
	Around(h Hints) []value.Value
	// Relaxed proposes text outside the format, if today's data leaves room for that.
	Relaxed(h Hints) []value.Value
	// Edge proposes a value that no statement asks for but that often matters, such as zero or an empty text.
	Edge(r *rand.Rand, ordinary value.Value, now time.Time) value.Value
	// Near proposes a value close to v, which some comparison may take for the same.
	Near(r *rand.Rand, v value.Value) (value.Value, bool)
	// Unusual proposes many values on which expressions with the given constants may part:
	// changes of v, and others. The plainest come first.
	Unusual(v value.Value, c Constants) []value.Value
	// Line returns nil if the values lie on no number line.
	Line() Line
}

// Line places the values of a domain on a number line, where equations can be solved. Times count in days.
type Line interface {
	// At returns the value at or next to a point.
	At(x float64) (value.Value, bool)
	// Position is the inverse of At.
	Position(v value.Value) (float64, bool)
	// Step is the smallest distance that is worth taking.
	Step() float64
}

// Column is what a domain knows of its column besides the format.
type Column struct {
	Name     string
	Affinity schema.Affinity
	// Label begins each ordinary text, unless that would pass Length, which is 0 if none is declared.
	Label  string
	Length int
	// InKey and Linked are set for a column of a key and of a foreign key, and Padded if trailing spaces may matter.
	InKey, Linked, Padded bool
	// DateOnly is set if the declared type rules out a time of day.
	DateOnly bool
	Hints    *Hints
	// Member returns the kth ordinary value within a document. It may be nil.
	Member func(k int) value.Value
}

// New returns the domain of a column with a format.
func New(f Format, c Column) Domain {
	if c.Hints == nil {
		c.Hints = &Hints{}
	}
	var d Domain
	switch f.Kind {
	case Integer:
		d = newInteger(f, c)
	case Real:
		d = newReal(f, c)
	case Numeral:
		d = newNumeral(f, c)
	case Time:
		d = &moment{f, c}
	case JSON:
		d = &document{f, c}
	case Blob:
		d = blob{}
	default:
		d = &text{f, c}
	}
	if f.Untyped {
		return untyped{d}
	}
	return d
}
