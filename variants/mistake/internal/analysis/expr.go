// Package analysis reads a parsed query as the catalogue needs it: how its tables are linked,
// what its groups stand for, and how two queries differ. Where it cannot tell, it says "maybe".
package analysis

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// IsBinary reports whether e, which may be nil, applies one of the operators.
func IsBinary(e *syntax.Expr, ops ...string) bool {
	return e != nil && e.Kind == syntax.Binary && slices.Contains(ops, e.Op)
}

// IsCall reports whether e, which may be nil, calls one of the functions.
func IsCall(e *syntax.Expr, names ...string) bool {
	return e != nil && e.Kind == syntax.Call && slices.Contains(names, e.Name)
}

// IsText reports whether e is a text literal.
func IsText(e *syntax.Expr) bool {
	return e.Kind == syntax.Literal && e.Value.Kind() == value.KindText
}

// IsNumber reports whether e is the literal n.
func IsNumber(e *syntax.Expr, n float64) bool {
	return e.Kind == syntax.Literal && e.Value.IsNumber() && e.Value.Float() == n
}

// IsAggregate reports whether e is an aggregate call.
func IsAggregate(e *syntax.Expr) bool { return e.Aggregate }

// IsWindowed reports whether e is a call with a window.
func IsWindowed(e *syntax.Expr) bool { return e.Window != nil }

// Negation returns e with the NOT before it, if there is one, and whether that whole is a negative.
func Negation(e *syntax.Expr) (whole *syntax.Expr, not bool) {
	if p := e.Parent; p != nil && p.Kind == syntax.Unary && p.Op == "NOT" {
		return p, !e.Not
	}
	return e, e.Not
}

// Sibling returns the other operand of e's parent, which must have two.
func Sibling(e *syntax.Expr) *syntax.Expr {
	if e.Parent.Args[0] == e {
		return e.Parent.Args[1]
	}
	return e.Parent.Args[0]
}

// AgainstLiteral returns the two sides of a comparison with one literal, and the operator as it
// reads with the literal on the right. X is nil for any other expression.
func AgainstLiteral(e *syntax.Expr) (x *syntax.Expr, op string, literal *syntax.Expr) {
	switch {
	case !e.IsComparison() || (e.Args[0].Kind == syntax.Literal) == (e.Args[1].Kind == syntax.Literal):
		return nil, "", nil
	case e.Args[0].Kind == syntax.Literal:
		return e.Args[1], Mirror(e.Op), e.Args[0]
	}
	return e.Args[0], e.Op, e.Args[1]
}

var mirrors = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<="}

// Mirror returns the comparison that holds with the operands exchanged.
func Mirror(op string) string {
	if mirror, ok := mirrors[op]; ok {
		return mirror
	}
	return op
}

// Within reports whether e is written inside a span.
func Within(e *syntax.Expr, s syntax.Span) bool {
	return e.End > e.Pos && e.Pos >= s.Pos && e.End <= s.End
}

// Columns lists the column references of e, those of its subqueries aside.
func Columns(e *syntax.Expr) []*syntax.Expr {
	var columns []*syntax.Expr
	e.Walk(func(x *syntax.Expr) bool {
		if x.Kind == syntax.Column {
			columns = append(columns, x)
		}
		return true
	})
	return columns
}

// NullableColumns lists the table columns that can make e NULL.
func NullableColumns(e *syntax.Expr) []*schema.Column {
	var columns []*schema.Column
	for _, x := range Columns(e.Origin()) {
		if c := x.Origin().Column; c != nil && !c.NotNull && facts.Nullable(x) {
			columns = append(columns, c)
		}
	}
	return columns
}

// Outputs lists the expressions of a block's result columns.
func Outputs(c *syntax.Block) []*syntax.Expr {
	list := make([]*syntax.Expr, len(c.Outputs))
	for i, r := range c.Outputs {
		list[i] = r.Expr
	}
	return list
}

// HasStar reports whether a result column is a star.
func HasStar(c *syntax.Block) bool {
	return slices.ContainsFunc(c.Results, func(r *syntax.Result) bool { return r.Expr.Kind == syntax.Star })
}

// HasSubquery reports whether e holds a subquery.
func HasSubquery(e *syntax.Expr) bool {
	return e.Has(func(x *syntax.Expr) bool { return x.Select != nil })
}

// Only returns the block of a select that has just one, reads tables and is no write, or nil. S may be nil.
func Only(s *syntax.Select) *syntax.Block {
	if s == nil || len(s.Blocks) != 1 || len(s.Blocks[0].From) == 0 || s.Blocks[0].Write != nil {
		return nil
	}
	return s.Blocks[0]
}

// Total reports whether a block aggregates all its rows into one.
func Total(c *syntax.Block) bool { return c.Grouped() && len(c.GroupBy) == 0 }

// OneRow reports whether a select has at most one row whatever its tables hold.
func OneRow(s *syntax.Select) bool {
	if s.Limit != nil && IsNumber(s.Limit.Count, 1) {
		return true
	}
	c := s.Blocks[0]
	return len(s.Blocks) == 1 && !c.Values && (Total(c) || Fix(c, nil).All(c.From))
}

var (
	labels = regexp.MustCompile(`name|title|label|caption|subject|descr|e_?mail`)
	keys   = regexp.MustCompile(`(?i:(^|[_ ])(id|key|code|no|number))$|[a-z](Id|ID|Key|Code|No|Number)$`)
)

// IsLabel reports whether a column's name suggests what people call a row by, as in films.title or cities.city.
func IsLabel(c *schema.Column) bool {
	name := schema.Fold(c.Name)
	namesTable := len(name) > 3 && strings.Contains(schema.Fold(c.Table.Name), strings.TrimSuffix(name, "y"))
	return Parent(c) == nil && (labels.MatchString(name) || namesTable && c.Affinity == schema.Text)
}

// IsKeyName reports whether a column's name suggests an identifier.
func IsKeyName(name string) bool { return keys.MatchString(name) }

// Lists reports whether the rows of a select are passed on as they are, and not only tested or taken as one value.
func Lists(s *syntax.Select) bool {
	return slices.Contains([]syntax.Role{syntax.RoleRoot, syntax.RoleFrom, syntax.RoleCTE, syntax.RoleInserted}, s.Role)
}

// TakesRemainder reports whether e is a divisor whose remainder the query uses too, as in n / 60 beside n % 60.
func TakesRemainder(q *syntax.Query, e *syntax.Expr) bool {
	return IsBinary(e.Parent, "/") && slices.ContainsFunc(q.Exprs, func(x *syntax.Expr) bool {
		return IsBinary(x, "%") && Canon(x.Args[0]) == Canon(e.Parent.Args[0]) && Canon(x.Args[1]) == Canon(e)
	})
}
