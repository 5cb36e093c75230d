// Package function is the one table of what SQLite's functions do: what they take and give, when they
// give NULL, and how they treat rows. It lies below the parser, which needs to know an aggregate, so
// most callers reach it through syntax.Expr.Function.
package function

// Kind is what an argument means to a function, or what its result is.
type Kind uint8

// The kinds.
const (
	// Any is a value of any class. As a result, it is usually one of the arguments.
	Any Kind = iota
	// Truth is a condition; as a result, 0 or 1.
	Truth
	Integer
	Real
	// Number is an integer or a real.
	Number
	Text
	Blob
	// Bytes is text or a blob.
	Bytes
	// Time is a moment in one of the forms that the date functions read; as a result, it is text.
	Time
	// Modifier moves a Time, as '+1 day' does.
	Modifier
	// Format has % directives, as for strftime and printf.
	Format
	// Pattern is that of LIKE, GLOB or REGEXP.
	Pattern
	// JSON is a document as text, and JSONB one as a blob. An argument of kind JSON may be either.
	JSON
	JSONB
	// Path names a member of a document, as '$.a' does.
	Path
)

// IsNumeric reports whether every value of the kind is a number.
func (k Kind) IsNumeric() bool { return k == Truth || k == Integer || k == Real || k == Number }

// Nulls says when a function gives NULL.
type Nulls uint8

// The ways with NULL.
const (
	// Sometimes promises nothing.
	Sometimes Nulls = iota
	// Strict gives NULL for a NULL argument, and perhaps for others.
	Strict
	// OnlyForNull gives NULL for a NULL argument, and for no other.
	OnlyForNull
	// OnlyForAllNull gives NULL if every argument is NULL.
	OnlyForAllNull
	// OnlyForNoValue is an aggregate that gives NULL if no row has a value for its first argument.
	OnlyForNoValue
	// Never gives a value whatever the arguments.
	Never
)

// Trait is a set of things that a function does.
type Trait uint32

// The traits.
const (
	// Aggregate combines the rows of a group, or of a frame if it has OVER.
	Aggregate Trait = 1 << iota
	// Window runs only with OVER.
	Window
	// Extreme is the aggregate min or max, which also chooses the row of bare columns.
	Extreme
	// Sums adds numbers up, so its last digits may depend on the order of rows.
	Sums
	// Concatenates lists its inputs in the order in which they come.
	Concatenates
	// CountsRows gives a number of rows, or a place among rows.
	CountsRows
	// Ranks gives a row's place in the order of its window, from 1.
	Ranks
	// PeersAlike is a window function that ignores its frame and gives tied rows one value.
	PeersAlike
	// PeersApart is a window function that ignores its frame and takes tied rows one by one.
	PeersApart
	// PicksFromFrame gives its first argument at one row of the frame.
	PicksFromFrame
	// Carries gives its first argument back, at least for one row with an ordinary value.
	Carries
	// Defaults gives the first of its arguments that is not NULL.
	Defaults
	// Branches takes conditions and values in turn, as CASE does.
	Branches
	// Compares sets its arguments against each other, by their collation.
	Compares
	// Measures gives a length or a position, whatever the kind of its argument.
	Measures
	// Classifies tells what sort of value its argument is.
	Classifies
	// Slices gives the part of its first argument that the others place.
	Slices
	// Searches looks for its second argument in its first.
	Searches
	// Clock may read the clock or the time zone.
	Clock
	// Random gives another value at each call.
	Random
	// Session depends on what the connection has written before.
	Session
	// LastWrite is a Session function that tells of the last statement that wrote.
	LastWrite
	// Hints tells the planner how likely its argument is, and SQLite sees through it in some places only.
	Hints
	// Fails raises an error on some arguments of ordinary size, as on malformed JSON.
	Fails
	// Overflows raises an error if its integer result would be too large.
	Overflows

	// SpansRows holds the functions that read more than one row.
	SpansRows = Aggregate | Window
	// OrderSensitive holds those whose value may change with the order of rows, by more than rounding.
	OrderSensitive = Concatenates | PeersApart | PicksFromFrame
	// Unsteady holds those that can give two values on one state at one time.
	Unsteady = Random | Session
)

// Function describes one of SQLite's functions. The zero Function is one that is not known.
type Function struct {
	// Name is the same for synonyms: it is "coalesce" for ifnull.
	Name string
	// Args holds the kind of each argument, and Rest that of any further ones, in turn.
	Args, Rest []Kind
	Result     Kind
	Nulls      Nulls
	Traits     Trait
}

// Lookup describes a call by its name in lower case and its number of arguments. It never returns nil.
// The result is shared, and must not be changed.
func Lookup(name string, arguments int) *Function {
	if f := ofOneArgument[name]; f != nil && arguments == 1 {
		return f
	}
	if f := byName[name]; f != nil {
		return f
	}
	return Unknown
}

// Unknown stands for every function that is not in the table.
var Unknown = &Function{}

// Is reports whether the function has any of the traits.
func (f *Function) Is(traits Trait) bool { return f.Traits&traits != 0 }

// IsStrict reports whether any NULL argument makes the result NULL.
func (f *Function) IsStrict() bool { return f.Nulls == Strict || f.Nulls == OnlyForNull }

// Arg returns the kind of the argument at a place, from 0.
func (f *Function) Arg(place int) Kind {
	switch {
	case place < len(f.Args):
		return f.Args[place]
	case len(f.Rest) > 0:
		return f.Rest[(place-len(f.Args))%len(f.Rest)]
	}
	return Any
}

// Place returns the place of the first argument of a kind, or -1.
func (f *Function) Place(kind Kind) int {
	for place := range len(f.Args) + len(f.Rest) {
		if f.Arg(place) == kind {
			return place
		}
	}
	return -1
}
