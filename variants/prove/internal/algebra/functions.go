package algebra

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// The functions that have no name in SQL.
const (
	// Truth is a value as a condition: 0, 1 or NULL.
	Truth = "as truth"
	// AsNumber and AsText are the affinities of a comparison.
	AsNumber = "as number"
	AsText   = "as text"
	// Collate and a collation's name is the key by which that collation compares.
	Collate = "collate "
	// Matches is LIKE or GLOB with a constant pattern, and Literal a number that is not read.
	Matches = "matches pattern"
	Literal = "number written"
	// Among is IN with a slice parameter, which always has an element.
	Among = "among elements"
	// Place is the place of a row of VALUES, or of an arm of UNION ALL.
	Place = "place written"
	// Merged is the place of a row in the result of a UNION, an INTERSECT or an EXCEPT.
	Merged = "place merged"
	// Cast and an affinity's name is a CAST.
	Cast     = "cast "
	CastReal = Cast + string(schema.Real)
)

// Nulls says when a function gives NULL.
type Nulls uint8

// The ways with NULL.
const (
	// Loose promises nothing.
	Loose Nulls = iota
	// Strict gives NULL for a NULL argument, and perhaps for others.
	Strict
	// Total gives NULL for a NULL argument and for no other.
	Total
)

// Function describes a deterministic function.
type Function struct {
	Nulls Nulls
	// Gives holds the kinds of its results, or is 0 for a function that the prover does not know.
	Gives Kinds
	// Keeps holds the kinds of argument that it returns unchanged.
	Keeps Kinds
}

// operators describes all that SQL does not write as a call.
var operators = func() map[string]Function {
	table := map[string]Function{
		Truth:                         {Total, Bit, Bit},
		Matches:                       {Total, Bit, 0},
		Among:                         {Strict, Bit, 0},
		Merged:                        {Loose, Int, 0},
		Literal:                       {Total, Number, 0},
		Place:                         {Total, Int, 0},
		AsNumber:                      {Total, Number&^Whole | Words | Blob, Number | Words | Blob},
		AsText:                        {Total, Text | Blob, Text | Blob},
		Cast + string(schema.Integer): {Total, Int, Int},
		CastReal:                      {Total, Real, Real},
		Cast + string(schema.Numeric): {Total, Number, Number},
		Cast + string(schema.Text):    {Total, Text, Text},
		Cast + string(schema.Blob):    {Total, Blob, Blob},
		"||":                          {Total, Text, 0},
	}
	for _, name := range []string{"+", "-", "*", "/", "%"} {
		table[name] = Function{Strict, Number, 0}
	}
	for _, name := range []string{"&", "|", "<<", ">>", "~"} {
		table[name] = Function{Total, Int, 0}
	}
	return table
}()

var results = map[function.Kind]Kinds{
	function.Any: Anything, function.Truth: Bit, function.Integer: Int, function.Real: Real, function.Number: Number,
	function.Text: Text, function.Time: Text, function.Blob: Blob, function.Bytes: Text | Blob,
}

// Lookup describes an operator, or a function of one row that gives one value for its arguments and raises no error.
func Lookup(name string) Function {
	if operator, ok := operators[name]; ok {
		return operator
	}
	if strings.HasPrefix(name, Collate) {
		return Function{Total, Anything &^ Null, Number | Blob}
	}
	const arguments = 2 // With one, min and max are aggregates.
	f := function.Lookup(name, arguments)
	switch {
	case f == function.Unknown, f.Is(function.SpansRows | function.Unsteady | function.Fails | function.Hints):
		return Function{}
	case f.Nulls == function.OnlyForNull:
		return Function{Total, results[f.Result], 0}
	case f.Nulls == function.Strict:
		return Function{Strict, results[f.Result], 0}
	}
	return Function{Loose, results[f.Result], 0}
}

// IsOperator reports whether a name is a sign such as + or ||.
func IsOperator(name string) bool { return !strings.Contains(name, " ") && operators[name].Gives != 0 }

// Commutes reports whether an operator's operands may change places.
func Commutes(name string) bool { return name == "+" || name == "*" || name == "&" || name == "|" }

// Func returns a call of a deterministic function or operator.
func Func(name string, args ...*Expr) *Expr {
	if name == Truth && args[0].Kinds.Within(Bit) && args[0].Kinds != Null {
		return args[0]
	}
	f := Lookup(name)
	switch {
	case f.Nulls != Loose && slices.ContainsFunc(args, func(a *Expr) bool { return a.Kinds == Null }):
		return Unknown
	case f.Keeps != 0 && args[0].Kinds.Within(f.Keeps):
		return args[0]
	case isArithmetic(name) && args[0].Kinds.Within(Real) != args[1].Kinds.Within(Real):
		// With one real operand, SQLite computes in reals.
		return Func(name, Func(CastReal, args[0]), Func(CastReal, args[1]))
	case name == "||" && args[1].Op == OpFunc && args[1].Name == name:
		return Func(name, Func(name, args[0], args[1].Args[0]), args[1].Args[1])
	case name == "*" && isOne(args[0]) && args[1].Kinds.Within(args[0].Value.Class):
		return args[1]
	case (name == "*" || name == "/") && isOne(args[1]) && args[0].Kinds.Within(args[1].Value.Class):
		return args[0]
	case (name == "+" || name == "-") && args[1].IsInt(0) && args[0].Kinds.Within(Int):
		return args[0]
	}
	if v, ok := fold(name, args); ok {
		return Const(v)
	}
	e := node(OpFunc, f.kinds(name, args), args...)
	e.Name = name
	return e
}

func isArithmetic(name string) bool { return name == "+" || name == "-" || name == "*" || name == "/" }

func isOne(e *Expr) bool { return e.Op == OpConst && e.Value.Compare(True.Value) == 0 }

func (f Function) kinds(name string, args []*Expr) Kinds {
	var all Kinds
	for _, a := range args {
		all |= a.Kinds
	}
	switch {
	case isArithmetic(name) && all.Within(Int) && name != "/":
		return Int | Overflowed | all&Null
	case isArithmetic(name) && all.Within(Int|Overflowed):
		return Int | Overflowed | Null
	case isArithmetic(name) && all.Within(Real):
		return Real | Null
	case (name == "%" || name == "abs") && all.Within(Int):
		return Int | Null
	case name == AsNumber:
		return f.Gives | all&(Null|Whole)
	case strings.HasPrefix(name, Collate):
		return all | Text
	case f.Nulls == Total:
		return f.Gives | all&Null
	}
	return f.Gives | Null
}

// fold computes a function of constants, where Go's result is sure to be SQLite's.
func fold(name string, args []*Expr) (Value, bool) {
	if len(args) == 0 || slices.ContainsFunc(args, func(a *Expr) bool { return a.Op != OpConst }) {
		return Value{}, false
	}
	a, b := args[0].Value, args[len(args)-1].Value
	switch {
	case isArithmetic(name) && a.Class == Int && b.Class == Int:
		return foldIntegers(name, a.Int, b.Int)
	case name == "-" && a == Value{Class: Real} && b.Class == Real && b.Real != 0:
		return Value{Class: Real, Real: -b.Real}, true
	case name == Truth && a.Kinds().Within(Number):
		return Bool(a.Compare(False.Value) != 0).Value, true
	case name == CastReal && a.Class == Int:
		return Value{Class: Real, Real: float64(a.Int)}, -exactInt < a.Int && a.Int < exactInt
	case (name == AsText || name == Cast+string(schema.Text)) && a.Class == Int:
		return Value{Class: Text, Bytes: strconv.FormatInt(a.Int, 10)}, true
	case name == AsNumber && a.Class == Text:
		v, ok := ParseNumber(a.Bytes)
		if v.Kinds() == Whole {
			v = Value{Class: Int, Int: int64(v.Real)}
		}
		return v, ok
	case (name == "lower" || name == Collate+"nocase") && a.Class == Text:
		return Value{Class: Text, Bytes: schema.Fold(a.Bytes)}, true
	case name == "||" && a.Class == Text && b.Class == Text:
		return Value{Class: Text, Bytes: a.Bytes + b.Bytes}, len(a.Bytes)+len(b.Bytes) < maxSize
	}
	return Value{}, false
}

func foldIntegers(name string, a, b int64) (Value, bool) {
	const small = 1 << 31
	v := Value{Class: Int}
	switch {
	case name == "-" && a == 0 && b > 0:
		v.Int = -b
	case max(a, b) > small || min(a, b) < -small:
		return v, false
	case name == "+":
		v.Int = a + b
	case name == "-":
		v.Int = a - b
	case name == "*":
		v.Int = a * b
	case b == 0:
		return Unknown.Value, true
	default:
		v.Int = a / b
	}
	return v, true
}
