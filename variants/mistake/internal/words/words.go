// Package words puts pieces of a statement into English for someone who reads no SQL.
package words

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

const maxDepth, maxListed, maxRunes = 5, 4, 60

var wordStart = regexp.MustCompile(`(\p{Ll}|\d)(\p{Lu})`)

// Name spells an identifier as words: OrderItems and order_items both give "order items".
func Name(name string) string {
	name = strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2"))
	return clip(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '_' || unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
}

// Column is Name for a column or a parameter: created_at gives "created time".
func Column(name string) string {
	if event, ok := strings.CutSuffix(Name(name), " at"); ok {
		return event + " time"
	}
	return Name(name)
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return text
}

// plurals lists endings and their singulars. The first that fits decides.
var plurals = [][2]string{
	{"people", "person"}, {"children", "child"}, {"series", "series"}, {"movies", "movie"}, {"news", "news row"}, {"data", "data row"},
	{"ies", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"shes", "sh"}, {"ches", "ch"}, {"xes", "x"}, {"ss", "ss"}, {"us", "us"}, {"is", "is"}, {"s", ""},
}

// Row names one row of a table, such as "customer".
func Row(table string) string {
	name := Name(table)
	if utf8.RuneCountInString(name) < 3 {
		return "row"
	}
	for _, ending := range plurals {
		if stem, plural := strings.CutSuffix(name, ending[0]); plural {
			return stem + ending[1]
		}
	}
	return name
}

// Rows names several rows of a table, such as "customers".
func Rows(table string) string {
	switch name, row := Name(table), Row(table); {
	case row == "row" || strings.HasSuffix(row, " row"):
		return row + "s"
	case name != row:
		return name
	case strings.HasSuffix(row, "y") && !strings.ContainsAny(row[len(row)-2:], "aeou"):
		return strings.TrimSuffix(row, "y") + "ies"
	case strings.ContainsAny(row[len(row)-1:], "sxh"):
		return row + " rows"
	default:
		return row + "s"
	}
}

var vowelSound = regexp.MustCompile(`^([aeio]|u[^nst]|un[^i]|hour)`)

// A puts "a" or "an" before a noun.
func A(noun string) string {
	if vowelSound.MatchString(noun) {
		return "an " + noun
	}
	return "a " + noun
}

// Owner names the row that an expression speaks of.
func Owner(e *syntax.Expr) string {
	for _, x := range shape.Columns(e.Origin()) {
		if c := x.Origin().Column; c != nil {
			return Row(c.Table.Name)
		}
	}
	return "row"
}

var callNames = map[string]string{
	"sum": "total %s", "total": "total %s", "avg": "average %s", "min": "lowest %s", "max": "highest %s", "round": "rounded %s",
	"length": "length of the %s", "date": "day of the %s", "lower": "%s in lower case", "upper": "%s in upper case", "abs": "size of the %s",
	"lag": "previous %s", "lead": "next %s", "group_concat": "list of each %s", "substr": "part of the %s", "coalesce": "%s", "ifnull": "%s",
}

var operators = map[string]string{
	"=": "is", "IS": "is", "<>": "is not", "<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least",
	"+": "plus", "-": "minus", "*": "times", "/": "divided by", "%": "modulo", "||": "followed by", "AND": "and", "OR": "or",
}

var typeNames = map[string]string{"int": "a whole number", "integer": "a whole number", "text": "text", "blob": "bytes"}

var timeOperators = map[string]string{"<": "is before", "<=": "is no later than", ">": "is after", ">=": "is no earlier than"}

// Noun names a value without an article, such as "total amount".
func Noun(e *syntax.Expr) string { return strings.TrimPrefix(Of(e), "the ") }

// Of words a value, such as "the total amount", or a condition, such as "the amount is more than 5".
func Of(e *syntax.Expr) string { return phrase(e, maxDepth) }

// List words several values.
func List(list []*syntax.Expr, conjunction string) string { return listed(list, conjunction, maxDepth) }

func listed(list []*syntax.Expr, conjunction string, depth int) string {
	var parts []string
	for _, e := range list[:min(len(list), maxListed)] {
		parts = append(parts, phrase(e, depth))
	}
	if len(list) > maxListed {
		parts = append(parts, "others")
	}
	if last := len(parts) - 1; last > 1 {
		parts = []string{strings.Join(parts[:last], ", "), parts[last]}
	}
	return strings.Join(parts, " "+conjunction+" ")
}

func phrase(e *syntax.Expr, depth int) string {
	if e = e.Unaliased(); depth <= 0 && e.Kind != syntax.Literal && e.Kind != syntax.Column {
		return "a further value"
	}
	of := func(i int) string { return phrase(e.Args[i], depth-1) }
	switch {
	case e.Kind == syntax.Literal:
		return literal(e.Value)
	case e.Kind == syntax.Column && e.Target != nil && isPlain(e.Origin()):
		return phrase(e.Origin(), 1)
	case e.Column != nil && saysLittle(e):
		return "the " + Owner(e) + " " + Name(e.Name)
	case e.Column != nil:
		return "the " + Column(e.Column.Name)
	case e.Kind == syntax.Column:
		return "the " + Column(e.Name)
	case e.Kind == syntax.Parameter && strings.Trim(e.Name, "0123456789") == "":
		return "the given value " + e.Name
	case e.Kind == syntax.Parameter:
		return "the given " + Column(e.Name)
	case shape.IsCondition(e):
		return condition(e, false, depth)
	case e.Kind == syntax.Binary:
		return of(0) + " " + cmp.Or(operators[e.Op], "with") + " " + of(1)
	case e.Kind == syntax.Call:
		return call(e, depth)
	case e.Kind == syntax.Subquery:
		return phrase(e.Select.Cores[0].Outputs[0].Expr, depth-1)
	case e.Kind == syntax.Cast:
		return of(0) + " read as " + cmp.Or(typeNames[e.Name], "a number")
	case e.Kind == syntax.Collate:
		return of(0)
	case e.Kind == syntax.Unary:
		return "minus " + of(0)
	case e.Kind == syntax.Vector:
		return listed(e.Args, "and then", depth-1)
	case e.Kind == syntax.Case && e.Op == "":
		return of(1) + " where " + of(0)
	}
	return "the value"
}

// saysLittle reports whether a column needs its table to be understood: an id, or a name among several tables.
func saysLittle(e *syntax.Expr) bool {
	return Name(e.Name) == "id" || Name(e.Name) == "name" && len(e.Core.From) > 1
}

// isPlain reports whether e says more in a few words than the name that a subquery gives it.
func isPlain(e *syntax.Expr) bool {
	return e.Kind == syntax.Column || e.Aggregate && (len(e.Args) == 0 || e.Args[0].Column != nil)
}

func literal(v value.Value) string {
	switch {
	case v.IsNull():
		return "nothing"
	case v.Kind() == value.KindText:
		return strconv.Quote(clip(v.String()))
	}
	return clip(v.SQL())
}

func call(e *syntax.Expr, depth int) string {
	columns := slices.DeleteFunc(slices.Clone(e.Args), func(x *syntax.Expr) bool { return x.Kind == syntax.Literal })
	switch {
	case e.Name == "count" && len(columns) == 0:
		return "the number of rows"
	case len(columns) == 0 && e.Window != nil:
		return "the place in the ranking"
	case len(columns) == 0:
		return "the " + Name(e.Name)
	}
	noun := strings.TrimPrefix(phrase(columns[0], depth-1), "the ")
	switch {
	case e.Name == "count" && e.Distinct:
		return "the number of different " + noun + " values"
	case e.Name == "count":
		return "the number of rows with " + A(noun)
	case callNames[e.Name] != "":
		return "the " + fmt.Sprintf(callNames[e.Name], noun)
	}
	return "the " + Name(e.Name) + " of " + listed(e.Args, "and", depth-1)
}

func condition(e *syntax.Expr, negated bool, depth int) string {
	of := func(i int) string { return phrase(e.Args[i], depth-1) }
	is, not := " is ", e.Not != negated
	if not {
		is = " is not "
	}
	switch e.Kind {
	case syntax.Unary:
		if x := e.Args[0]; shape.IsCondition(x) && depth > 1 {
			return condition(x, !negated, depth-1)
		}
		return of(0) + map[bool]string{false: " is false", true: " is true"}[negated]
	case syntax.IsNull:
		return of(0) + map[bool]string{false: " is missing", true: " is filled in"}[not]
	case syntax.Between:
		return of(0) + is + "from " + of(1) + " to " + of(2)
	case syntax.Like:
		return of(0) + map[bool]string{false: " matches ", true: " does not match "}[not] + of(1)
	case syntax.Exists:
		return map[bool]string{false: "there is a", true: "there is no"}[not] + " matching " + rowsOf(e.Select, depth)
	case syntax.In:
		if e.Select != nil {
			return of(0) + is + "found with " + A(rowsOf(e.Select, depth))
		}
		return of(0) + is + cmp.Or(listed(e.Args[1:], "or", depth-1), "in an empty list")
	}
	operator := operators[e.Op]
	if x := e.Args[0].Origin(); shape.IsTime(x.Name, x.Column) {
		operator = cmp.Or(timeOperators[e.Op], operator)
	}
	if not {
		return "it is not so that " + of(0) + " " + operator + " " + of(1)
	}
	return of(0) + " " + operator + " " + of(1)
}

// rowsOf names a row of a subquery, with the first of its filters.
func rowsOf(s *syntax.Select, depth int) string {
	c := s.Cores[0]
	if len(c.From) == 0 {
		return "row"
	}
	for _, e := range append(c.Where.Conjuncts(), c.Having.Conjuncts()...) {
		if !shape.IsLink(e) {
			return Row(c.From[0].TableName) + " where " + phrase(e, depth-1)
		}
	}
	return Row(c.From[0].TableName)
}

var frameWords = strings.NewReplacer(
	"unbounded preceding", "the start", "unbounded following", "the end", "current row", "this one", " preceding", " before", " following", " after",
	"rows between", "the rows from", "range between", "the values from", "groups between", "the values from", " and ", " to ",
	"rows ", "the rows since ", "range ", "the values since ", "groups ", "the values since ", "exclude", "without")

// Frame words the rows that a window covers.
func Frame(q *syntax.Query, w *syntax.Window) string {
	if w.Frame == "" {
		return "all rows so far, with those that tie"
	}
	return frameWords.Replace(Name(q.Text(w.FrameSpan)))
}
