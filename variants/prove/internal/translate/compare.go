package translate

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// ordering compares two rows by the first of their values that differ.
func ordering(op ast.Operator, a, b []operand) *algebra.Expr {
	if len(a) != len(b) {
		algebra.Refuse("rows of two sizes")
	}
	less := algebra.False
	for i := range slices.Backward(a) {
		x, y := compared(a[i], b[i])
		if op == ast.OpGt || op == ast.OpLe {
			x, y = y, x
		}
		less = algebra.Or(algebra.Lt(x, y), algebra.And(algebra.Eq(x, y), less))
	}
	return negated(op == ast.OpLe || op == ast.OpGe, less)
}

func unparenthesized(n ast.Expr) ast.Expr {
	for {
		inner, ok := n.(*ast.ParenExpr)
		if !ok {
			return n
		}
		n = inner.X
	}
}

// row translates a row value, or any other expression as a row of one.
func (t *translator) row(s *scope, n ast.Expr) (row []operand) {
	vector, ok := unparenthesized(n).(*ast.VectorExpr)
	if !ok {
		return []operand{t.expr(s, n)}
	}
	for _, part := range vector.List {
		row = append(row, t.expr(s, part))
	}
	return row
}

func equalRows(a, b []operand) *algebra.Expr {
	if len(a) != len(b) {
		algebra.Refuse("rows of two sizes")
	}
	parts := make([]*algebra.Expr, len(a))
	for i := range a {
		parts[i] = equal(a[i], b[i])
	}
	return algebra.And(parts...)
}

func (t *translator) is(s *scope, n *ast.IsExpr) *algebra.Expr {
	x, y := t.expr(s, n.X), t.expr(s, n.Y)
	_, isLiteral := unparenthesized(n.Y).(*ast.Literal)
	switch {
	case y.keyword && isKeyword(s, n.Y):
		return algebra.Case(negated(y.value.IsInt(0), x.value), algebra.True, algebra.False)
	case !isLiteral && (y.value.IsInt(0) || y.value.IsInt(1)):
		// IS tests truth if SQLite finds TRUE or FALSE there, once it has folded constants and put in aliases.
		algebra.Refuse("IS before what may stand for TRUE or FALSE")
	}
	return algebra.Is(compared(x, y))
}

// isKeyword reports whether an expression is one word, and no alias.
func isKeyword(s *scope, n ast.Expr) bool {
	id, ok := unparenthesized(n).(*ast.Ident)
	for ; ok && s != nil; s = s.outer {
		ok = s.alias(name{column: id.Name}) == nil
	}
	return ok
}

func (t *translator) in(s *scope, n *ast.InExpr) *algebra.Expr {
	if n.Select != nil {
		return t.inSelect(s, t.row(s, n.X), n.Select)
	}
	if len(n.List) == 0 {
		// The parser turns an empty list into the keyword FALSE, and forgets what stands before it.
		algebra.Refuse("IN a table or an empty list")
	}
	x := t.expr(s, n.X)
	var parts []*algebra.Expr
	for list := n.List; len(list) > 0; {
		if name := sliceAt(list); name != "" {
			member, members := compared(x, plain(algebra.Param("slice "+name)))
			parts = append(parts, algebra.Func(algebra.Among, member, members))
			list = list[value.MaxSlice:]
			continue
		}
		// The elements bring neither an affinity nor a collation. SQLite reads IN ((SELECT ...)) as IN (SELECT ...).
		y := t.expr(s, list[0])
		if _, subquery := unparenthesized(list[0]).(*ast.SubqueryExpr); y.explicit || subquery && len(n.List) == 1 {
			algebra.Refuse("an unusual IN list")
		}
		parts = append(parts, equal(x, plain(y.value)))
		list = list[1:]
	}
	return algebra.Or(parts...)
}

// sliceAt returns the name of the slice parameter whose places begin a list, or "".
func sliceAt(list []ast.Expr) string {
	first, ok := list[0].(*ast.BindParam)
	if !ok || len(list) < value.MaxSlice {
		return ""
	}
	name := strings.TrimSuffix(first.Raw, value.SlotName("", 0))
	for i, element := range list[:value.MaxSlice] {
		if p, ok := element.(*ast.BindParam); !ok || p.Raw != value.SlotName(name, i) {
			return ""
		}
	}
	return name
}
