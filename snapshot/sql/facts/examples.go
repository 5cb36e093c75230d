package facts

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

var (
	anInteger = []value.Value{value.Integer(1)}
	aFraction = []value.Value{value.Real(1.5)}
	aText     = []value.Value{value.Text("n/a")}
	aBlob     = []value.Value{value.Blob([]byte("a"))}
	aTime     = []value.Value{value.Text("2001-02-03 04:05:06")}

	// examplesByClass goes by the names that typeof() gives.
	examplesByClass = map[string][]value.Value{"integer": anInteger, "real": aFraction, "text": aText, "blob": aBlob}

	examplesByAffinity = map[schema.Affinity][]value.Value{
		schema.Integer: anInteger, schema.Real: aFraction, schema.Numeric: aFraction, schema.Text: aText, schema.Blob: aBlob,
	}
	examplesByResult = map[function.Kind][]value.Value{
		function.Truth: anInteger, function.Integer: anInteger, function.Real: aFraction, function.Time: aTime,
		function.Text: aText, function.Bytes: aText, function.JSON: {value.Text("{}")}, function.Blob: aBlob, function.JSONB: aBlob,
	}
)

// ExampleOf returns a value of a class, which says nothing of any row.
func ExampleOf(class string) value.Value { return examplesByClass[class][0] }

func examplesOfColumn(c *schema.Column) []value.Value {
	declared := schema.Fold(c.Type)
	switch {
	case declared == "":
		return slices.Concat(aFraction, aText)
	case c.Affinity == schema.Numeric && NamedLikeDate("", c):
		return aTime
	case strings.HasPrefix(declared, "bool"):
		return anInteger
	}
	return examplesByAffinity[c.Affinity]
}

var (
	wildcards  = regexp.MustCompile(`\[[^\]]*\]|[_?%*]`)
	directives = regexp.MustCompile(`%[-+ #0-9.]*[a-zA-Z]`)
)

// exampleOfPattern fills the wildcards of LIKE or GLOB with digits.
func exampleOfPattern(pattern string) value.Value {
	return value.Text(wildcards.ReplaceAllString(pattern, "1"))
}

// exampleOfFormat fills the directives of strftime or printf with digits.
func exampleOfFormat(format string, ofTime bool) value.Value {
	return value.Text(directives.ReplaceAllStringFunc(format, func(directive string) string {
		letter := directive[len(directive)-1:]
		switch {
		case letter == "f" || letter == "J":
			return "1.5"
		case ofTime && strings.ContainsAny(letter, "FTRpP"), !ofTime && strings.ContainsAny(letter, "sqQc"):
			return "n/a"
		}
		return "1"
	}))
}

// exampleFinder gives a value of each sort that an expression plainly has: whole or not, text that is a number or
// not. It gives none for what it cannot tell.
type exampleFinder struct {
	budget *Budget
	// rowsOf is the table of NEW and OLD, or nil.
	rowsOf *schema.Table
	// columns lists the columns that were met.
	columns []*schema.Column
}

func (x *exampleFinder) of(e *syntax.Expr) []value.Value {
	if e == nil || x.budget.Spent() {
		return nil
	}
	e = e.Origin()
	switch {
	case e.Kind == syntax.Literal:
		return []value.Value{e.Value}
	case e.Kind == syntax.Column:
		return x.ofColumn(e)
	case IsBoolean(e):
		return anInteger
	case e.Kind == syntax.Cast:
		return x.ofCast(e)
	case e.Kind == syntax.Subquery:
		return x.ofAll(resultsAt(e.Select, 0))
	case e.Kind == syntax.Case, e.Is(function.Branches):
		return x.ofAll(Outcomes(e))
	case e.Kind == syntax.Call:
		return x.ofCall(e)
	case e.Op == "||":
		return x.ofConcatenation(e)
	case e.Op == "->":
		return examplesByResult[function.JSON]
	case e.Kind == syntax.Collate, e.Kind == syntax.Unary && e.Op == "+":
		return x.of(e.Args[0])
	case slices.Contains([]string{"+", "-", "*", "/"}, e.Op):
		return x.ofArithmetic(e)
	}
	return nil
}

// Outcomes returns the values among which a CASE or iif() chooses.
func Outcomes(e *syntax.Expr) (outcomes []*syntax.Expr) {
	pairs := e.Args
	if e.Op == "OF" {
		pairs = pairs[1:]
	}
	for i, x := range pairs {
		if i%2 == 1 || i == len(pairs)-1 {
			outcomes = append(outcomes, x)
		}
	}
	return outcomes
}

func (x *exampleFinder) ofAll(list []*syntax.Expr) (examples []value.Value) {
	for _, e := range list {
		examples = append(examples, x.of(e)...)
	}
	return examples
}

func (x *exampleFinder) ofColumn(e *syntax.Expr) []value.Value {
	c := e.Column
	if row := schema.Fold(e.Qualifier); c == nil && x.rowsOf != nil && (row == "new" || row == "old") {
		c = x.rowsOf.Column(e.Name)
	}
	if c == nil || c.Table.View && c.Type == "" {
		return nil
	}
	x.columns = append(x.columns, c)
	return examplesOfColumn(c)
}

// within is of for an operand whose columns do not flow into the result as they are.
func (x *exampleFinder) within(e *syntax.Expr) []value.Value {
	inner := exampleFinder{budget: x.budget, rowsOf: x.rowsOf}
	return inner.of(e)
}

func (x *exampleFinder) ofCast(e *syntax.Expr) []value.Value {
	affinity := schema.AffinityOf(e.Name)
	if affinity == schema.Integer || affinity == schema.Blob {
		return examplesByAffinity[affinity]
	}
	var examples []value.Value
	for _, v := range x.within(e.Args[0]) {
		v = stored(v, affinity)
		if v.IsNumber() || affinity == schema.Text {
			examples = append(examples, v)
		}
	}
	return examples
}

func (x *exampleFinder) ofConcatenation(e *syntax.Expr) (examples []value.Value) {
	const most = 8
	right := x.within(e.Args[1])
	for _, a := range x.within(e.Args[0]) {
		for _, b := range right {
			examples = append(examples, value.Text(a.String()+b.String()))
		}
	}
	return examples[:min(len(examples), most)]
}

// ofArithmetic gives a fraction if an operand may be one, or a real is divided, and otherwise a whole number.
func (x *exampleFinder) ofArithmetic(e *syntax.Expr) []value.Value {
	result := anInteger
	for _, operand := range e.Args {
		for _, v := range x.within(operand) {
			isReal := v.Kind() == value.KindReal
			v = stored(v, schema.Real)
			if v.Float() != math.Trunc(v.Float()) || isReal && e.Op == "/" {
				return aFraction
			}
			if isReal {
				result = []value.Value{value.Real(1)}
			}
		}
	}
	return result
}

func (x *exampleFinder) ofCall(e *syntax.Expr) []value.Value {
	f := e.Function()
	subsecond := slices.ContainsFunc(e.Args, func(arg *syntax.Expr) bool { return strings.HasPrefix(arg.Value.String(), "subsec") })
	toWhole := f.Name == "round" && len(e.Args) > 0 && (len(e.Args) == 1 || e.Args[1].Value == value.Integer(0))
	switch {
	case len(e.Args) > 0 && f.Arg(0) == function.Format && e.Args[0].Kind == syntax.Literal && !subsecond:
		return []value.Value{exampleOfFormat(e.Args[0].Value.String(), f.Is(function.Clock))}
	case subsecond && f.Result != function.Time:
		return aFraction
	case toWhole, f.Name == "ceil", f.Name == "floor", f.Name == "trunc", f.Name == "unixepoch":
		return anInteger
	case f.Is(function.Sums) && f.Name != "avg", f.Name == "abs":
		return x.ofArithmetic(e)
	case f.Is(function.Defaults | function.Compares):
		return x.ofAll(e.Args)
	case f.Result == function.Any && f.Is(function.SpansRows|function.Carries) && len(e.Args) > 0:
		return x.of(e.Args[0])
	case f.Name == "replace":
		return aText
	}
	return examplesByResult[f.Result]
}
