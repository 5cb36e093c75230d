package english

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var (
	comparisons     = map[string]string{"<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least "}
	timeComparisons = map[string]string{"<": "before ", "<=": "no later than ", ">": "after ", ">=": "no earlier than "}
	opposites       = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
)

// Condition words a value whose truth is asked.
func (s *Sentence) Condition(e *syntax.Expr) string { return s.condition(e.Unaliased(), false) }

// Instead words a condition that stands against another, without what the two begin with alike:
// after the status is "paid", the status is "open" is just "open".
func (s *Sentence) Instead(e, other *syntax.Expr) string {
	if e.Kind == syntax.Binary && other.Kind == syntax.Binary && e.Op == "=" && other.Op == "=" && e.Args[1].Kind == syntax.Literal &&
		analysis.Canon(e.Args[0]) == analysis.Canon(other.Args[0]) {
		return s.Of(e.Args[1])
	}
	return "where " + s.Condition(e)
}

func (s *Sentence) condition(e *syntax.Expr, negated bool) string {
	not := e.Not != negated
	is := pick(not, " is not ", " is ")
	switch {
	case !facts.IsBoolean(e):
		return s.Of(e) + is + "true"
	case e.Kind == syntax.Unary:
		return s.condition(e.Args[0].Unaliased(), !negated)
	case facts.IsLogic(e):
		return pick(not, "it is not so that ", "") + s.logic(e)
	case e.Kind == syntax.IsNull:
		return s.Of(e.Args[0]) + pick(not, " is filled in", " is missing")
	case e.Kind == syntax.Between:
		return s.Of(e.Args[0]) + is + "from " + s.Of(e.Args[1]) + " to " + s.Of(e.Args[2])
	case e.Kind == syntax.Like:
		return s.Of(e.Args[0]) + " " + s.Pattern(e, not)
	case e.Kind == syntax.Exists:
		return s.exists(e.Select.Blocks[0], not)
	case e.Kind == syntax.In && e.Select != nil:
		return s.among(e.Args[0], e.Select.Blocks[0], not)
	case e.Kind == syntax.In:
		return s.Of(e.Args[0]) + is + cmp.Or(s.List(e.Args[1:], "or"), "in an empty list")
	}
	return s.comparison(e, not)
}

func pick(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// logic words a chain of ANDs or of ORs. One of the other kind within it keeps parentheses.
func (s *Sentence) logic(e *syntax.Expr) string {
	var operands []*syntax.Expr
	e.Walk(func(x *syntax.Expr) bool {
		if !analysis.IsBinary(x, e.Op) {
			operands = append(operands, x)
		}
		return analysis.IsBinary(x, e.Op)
	})
	if subject, options := alternativesIn(operands); e.Op == "OR" && subject != nil {
		return s.Of(subject) + " is " + s.List(options, "or")
	}
	parts := make([]string, min(len(operands), maxListed+1))
	for i := range parts {
		if analysis.IsBinary(operands[i], "AND", "OR") {
			parts[i] = "(" + s.Of(operands[i]) + ")"
		} else {
			parts[i] = s.Condition(operands[i])
		}
	}
	return Series(parts, strings.ToLower(e.Op))
}

// alternativesIn returns the column that some conditions each set equal to something, and those things. It is nil if there is none.
func alternativesIn(conditions []*syntax.Expr) (subject *syntax.Expr, options []*syntax.Expr) {
	for _, subject := range conditions[0].Args {
		options = nil
		for _, e := range conditions {
			if at := slices.IndexFunc(e.Args, subject.Same); at >= 0 && analysis.IsBinary(e, "=") {
				options = append(options, e.Args[1-at])
			}
		}
		if subject.Kind == syntax.Column && len(options) == len(conditions) {
			return subject, options
		}
	}
	return nil, nil
}

func (s *Sentence) comparison(e *syntax.Expr, not bool) string {
	x, op, y := e.Args[0], e.Op, e.Args[1]
	if x.Kind == syntax.Literal || x.Kind == syntax.Parameter && y.Kind != syntax.Literal {
		x, op, y = y, analysis.Mirror(op), x
	}
	if analysis.IsLink(e) && x.Column != nil && y.Column != nil {
		return s.Match(x, not, y)
	}
	if opposites[op] == "" {
		return s.Of(x) + pick(not != (op == "<>"), " is not ", " is ") + s.Of(y)
	}
	if not {
		op = opposites[op]
	}
	return s.Of(x) + " is " + pick(isTime(x), timeComparisons[op], comparisons[op]) + s.Of(y)
}

// Match words that two columns are equal, or are not, and names the tables of both.
func (s *Sentence) Match(x *syntax.Expr, not bool, y *syntax.Expr) string {
	side := func(e *syntax.Expr) string {
		e = e.Origin()
		if e.Column == nil {
			return s.Of(e)
		}
		return "the " + Table(e.Column.Table.Name).One + "'s " + Stored(e.Column)
	}
	s.topic = Noun{}
	if x.Column != nil && x.Column == y.Column {
		return s.Of(x) + pick(not, " is not ", " is ") + s.Of(y)
	}
	return side(x) + pick(not, " is not ", " is ") + side(y)
}

// Pattern words the verb and the object of a LIKE or a GLOB.
func (s *Sentence) Pattern(e *syntax.Expr, not bool) string {
	wildcard, others := "%", "%_"
	if e.Op == "GLOB" {
		wildcard, others = "*", "*?["
	}
	pattern := e.Args[1]
	text, openStart := strings.CutPrefix(pattern.Value.String(), wildcard)
	text, openEnd := strings.CutSuffix(text, wildcard)
	quoted := strconv.Quote(clip(text))
	switch {
	case !analysis.IsText(pattern) || text == "" || strings.ContainsAny(text, others) || e.Op != "LIKE" && e.Op != "GLOB":
		return pick(not, "does not fit", "fits") + " the pattern " + s.Of(pattern)
	case openStart && openEnd:
		return pick(not, "does not contain ", "contains ") + quoted
	case openStart:
		return pick(not, "does not end with ", "ends with ") + quoted
	case openEnd:
		return pick(not, "does not start with ", "starts with ") + quoted
	}
	return pick(not, "is not ", "is ") + quoted + pick(e.Op == "LIKE", " in any letter case", "")
}

func (s *Sentence) exists(c *syntax.Block, not bool) string {
	s.depth++
	defer func() { s.depth-- }()
	rows := row
	if len(c.From) > 0 {
		rows = Source(c.From[0])
	}
	text := pick(not, "there is no", "there is a") + " matching " + s.Mention(rows).One
	if s.depth >= maxDepth {
		return text
	}
	return text + s.restriction(c)
}

// among words x IN (SELECT ...). A test of a key only says that there is such a row.
func (s *Sentence) among(x *syntax.Expr, c *syntax.Block, not bool) string {
	output := c.Outputs[0].Expr
	refers := analysis.Parent(x.Column) != nil || analysis.Parent(output.Column) != nil
	if refers || analysis.IsKeyName(x.Name) || len(c.From) == 0 || s.depth >= maxDepth {
		return s.exists(c, not)
	}
	s.depth++
	defer func() { s.depth-- }()
	value, what := s.Of(x), "the "+Bare(output)
	if what == "the "+Bare(x) {
		what = "that"
	}
	rows := s.Mention(Subject(c))
	return value + " is " + what + " of " + pick(not, "no "+rows.One, rows.A()) + s.restriction(c)
}
