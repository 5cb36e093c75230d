package analysis

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// IsParameter reports whether e is a parameter.
func IsParameter(e *syntax.Expr) bool { return e.Kind == syntax.Parameter }

// AgainstParameter returns the column and the parameter that a comparison holds against each other, and
// the operator as it reads with the column on the left. X is nil for any other expression.
func AgainstParameter(e *syntax.Expr) (x *syntax.Expr, op string, parameter *syntax.Expr) {
	switch {
	case !e.IsComparison() || e.Not:
	case e.Args[0].Kind == syntax.Column && IsParameter(e.Args[1]):
		return e.Args[0], e.Op, e.Args[1]
	case e.Args[1].Kind == syntax.Column && IsParameter(e.Args[0]):
		return e.Args[1], Mirror(e.Op), e.Args[0]
	}
	return nil, "", nil
}

// Says returns a test for expressions, of any query, that hold one like e.
func Says(e *syntax.Expr) func(*syntax.Expr) bool {
	canon := Canon(e)
	return func(whole *syntax.Expr) bool {
		return whole.Has(func(x *syntax.Expr) bool { return x.Kind == e.Kind && Canon(x) == canon })
	}
}

// IsClock reports whether e reads the clock.
func IsClock(e *syntax.Expr) bool {
	return e.Is(function.Clock) && len(e.Args) <= max(e.Function().Place(function.Time), 0) ||
		IsText(e) && strings.EqualFold(e.Value.String(), "now")
}

// Pieces splits a concatenation into its operands.
func Pieces(e *syntax.Expr) []*syntax.Expr {
	if !IsBinary(e, "||") {
		return []*syntax.Expr{e}
	}
	return append(Pieces(e.Args[0]), Pieces(e.Args[1])...)
}

// Cursor is the condition by which a page of a sorted list starts after the last row of the page before.
type Cursor struct {
	// Condition compares Key, the first sort key, with Parameter. It is Whole, a part of WHERE, or one of its alternatives.
	Whole, Condition, Key, Parameter *syntax.Expr
}

// CursorOf finds the cursor of a block, which may be nil. Its Whole is nil if there is none.
func CursorOf(c *syntax.Block) Cursor {
	if c == nil || c.Select.Limit == nil || len(c.Select.OrderBy) == 0 {
		return Cursor{}
	}
	term, onwards := c.Select.OrderBy[0], ">"
	if term.Desc {
		onwards = "<"
	}
	for _, whole := range c.Where.Conjuncts() {
		var found Cursor
		whole.Walk(func(e *syntax.Expr) bool {
			x, op, parameter := AgainstParameter(e)
			if e.IsComparison() && e.Args[0].Kind == syntax.Vector && e.Args[1].Kind == syntax.Vector && IsParameter(e.Args[1].Args[0]) {
				x, op, parameter = e.Args[0].Args[0], e.Op, e.Args[1].Args[0]
			}
			if x != nil && x.Same(term.Expr) && strings.HasPrefix(op, onwards) {
				found = Cursor{whole, e, x, parameter}
			}
			return IsBinary(e, "AND", "OR")
		})
		if found.Whole != nil {
			return found
		}
	}
	return Cursor{}
}
