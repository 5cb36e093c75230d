package english

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// maxDepth is how many levels of an expression are put into words.
const maxDepth = 6

// Sentence words the pieces of one sentence, in the order in which they stand.
// It names the table of a column unless that is the one last spoken of.
type Sentence struct {
	topic Noun
	depth int
}

// Mention notes that the sentence speaks of some rows, and returns their name.
func (s *Sentence) Mention(rows Noun) Noun {
	s.topic = rows
	return rows
}

// Of words a value, such as "the order's amount", or a condition, such as "the amount is more than 5".
func (s *Sentence) Of(e *syntax.Expr) string {
	e = e.Unaliased()
	if s.depth >= maxDepth && e.Kind != syntax.Literal && e.Column == nil {
		return "a further value"
	}
	s.depth++
	defer func() { s.depth-- }()
	if facts.IsBoolean(e) {
		return s.Condition(e)
	}
	switch e.Kind {
	case syntax.Literal:
		return Literal(e.Value)
	case syntax.Column:
		return s.column(e)
	case syntax.Star:
		return "every column"
	case syntax.Parameter:
		if strings.Trim(e.Name, "0123456789") == "" {
			return "the given value " + e.Name
		}
		return "the given " + Column(e.Name)
	case syntax.Binary:
		return s.operand(e, 0) + " " + cmp.Or(arithmetic[e.Op], "combined with") + " " + s.operand(e, 1)
	case syntax.Call:
		return s.call(e)
	case syntax.Subquery:
		return s.lookup(e.Select)
	case syntax.Cast:
		return s.Of(e.Args[0]) + " read as " + typeNames[schema.AffinityOf(e.Name)]
	case syntax.Collate:
		return s.Of(e.Args[0]) + collations[schema.Fold(e.Name)]
	case syntax.Unary:
		return signs[e.Op] + s.operand(e, 0)
	case syntax.Vector:
		return s.List(e.Args, "and then")
	case syntax.Case:
		return s.cases(e)
	}
	return "the value"
}

var (
	arithmetic = map[string]string{
		"+": "plus", "-": "minus", "*": "times", "/": "divided by", "%": "modulo", "||": "followed by", "->": "at", "->>": "at",
	}
	signs      = map[string]string{"-": "minus ", "~": "the inverse of "}
	collations = map[string]string{"nocase": " in any letter case", "binary": " in its exact letter case", "rtrim": " without final spaces"}
	typeNames  = map[schema.Affinity]string{
		schema.Integer: "a whole number", schema.Real: "a decimal number",
		schema.Numeric: "a number", schema.Text: "text", schema.Blob: "bytes",
	}
)

// operand keeps the parentheses that decide the order of a calculation.
func (s *Sentence) operand(e *syntax.Expr, i int) string {
	x := e.Args[i]
	if x.Kind == syntax.Binary && x.Span != x.Outer {
		return "(" + s.Of(x) + ")"
	}
	return s.Of(x)
}

// Bare names a value without an article or its table, such as "total amount".
func Bare(e *syntax.Expr) string {
	s := Sentence{topic: Owner(e)}
	if columns := analysis.Columns(e.Origin()); len(columns) > 0 {
		s.topic = Owner(columns[0])
	}
	return strings.TrimPrefix(s.Of(e), "the ")
}

// List words several values.
func (s *Sentence) List(list []*syntax.Expr, conjunction string) string {
	parts := make([]string, min(len(list), maxListed+1))
	for i := range parts {
		parts[i] = s.Of(list[i])
	}
	return Series(parts, conjunction)
}

// Literal words a constant of a statement.
func Literal(v value.Value) string {
	switch {
	case v.IsNull():
		return "nothing"
	case v.Kind() == value.KindText:
		return strconv.Quote(clip(v.String()))
	}
	return clip(v.SQL())
}

func (s *Sentence) column(e *syntax.Expr) string {
	switch {
	case e.Target != nil && isPlain(e.Origin()):
		return s.Of(e.Origin())
	case e.IsExcluded():
		return "the new " + Column(e.Name)
	case e.Column != nil:
		return s.attribute(Source(e.Source), Stored(e.Column))
	case e.Source != nil && e.Source.Select == nil:
		return s.attribute(Source(e.Source), Column(e.Name))
	}
	return "the " + Column(e.Name)
}

// attribute words a column of some rows: "the order's amount".
func (s *Sentence) attribute(rows Noun, name string) string {
	known := s.topic == rows
	s.topic = rows
	if known || rows == row || strings.HasPrefix(name, rows.One+" ") {
		return "the " + name
	}
	return "the " + rows.One + "'s " + name
}

// isPlain reports whether e says more in a few words than the name that a subquery gives it.
func isPlain(e *syntax.Expr) bool {
	return e.Kind == syntax.Column || e.Window != nil && len(e.Args) == 0 || e.Aggregate && (len(e.Args) == 0 || e.Args[0].Column != nil)
}

func (s *Sentence) cases(e *syntax.Expr) string {
	args := e.Args
	if e.Op == "OF" {
		return "a value that depends on " + s.Of(args[0])
	}
	text := s.Of(args[1]) + " if " + s.Condition(args[0])
	switch {
	case len(args) > 3:
		text += ", and so on"
	case len(args) == 3:
		text += ", or else " + s.Of(args[2])
	}
	return "(" + text + ")"
}

// lookup words a subquery that gives one value.
func (s *Sentence) lookup(sub *syntax.Select) string {
	c := sub.Blocks[0]
	output := c.Outputs[0].Expr
	switch {
	case len(c.From) == 0:
		return s.Of(output)
	case analysis.Total(c):
		return s.Of(output) + s.restriction(c)
	case sub.Limit != nil && len(sub.OrderBy) > 0 && sub.OrderBy[0].Expr.Same(output):
		return "the " + First(sub.OrderBy[0]) + " " + Bare(output) + s.restriction(c)
	}
	return "the " + Bare(output) + " of the " + s.Mention(Subject(c)).One + s.restriction(c)
}

// Rows words the rows of a block with what picks them: "orders where the status is "paid"".
func (s *Sentence) Rows(c *syntax.Block) string {
	return s.Mention(Subject(c)).Many + s.restriction(c)
}

// restriction words the first filter or the ranking of a block, with a space before it.
func (s *Sentence) restriction(c *syntax.Block) string {
	for _, e := range append(c.Conditions(), c.Having.Conjuncts()...) {
		if !analysis.IsLink(e) {
			return " where " + s.Condition(e)
		}
	}
	if sub := c.Select; sub.Limit != nil && len(sub.OrderBy) > 0 && !sub.OrderBy[0].Expr.Same(c.Outputs[0].Expr) {
		return " with the " + First(sub.OrderBy[0]) + " " + Bare(sub.OrderBy[0].Expr)
	}
	return ""
}

// First names the end of its values that a sort term puts first.
func First(t *syntax.Term) string {
	low, high := Ends(t.Expr)
	if t.Desc {
		return high
	}
	return low
}

// Ends names the two ends of the values of e: "earliest" and "latest" for a time.
func Ends(e *syntax.Expr) (low, high string) {
	x := e.Origin()
	switch {
	case isTime(x):
		return "earliest", "latest"
	case x.Column != nil && analysis.IsLabel(x.Column):
		return "alphabetically first", "alphabetically last"
	}
	return "lowest", "highest"
}

func isTime(e *syntax.Expr) bool {
	x := e.Origin()
	return x.Kind == syntax.Column && facts.NamedLikeTime(x.Name, x.Column) || analysis.IsCall(x, "date", "datetime")
}
