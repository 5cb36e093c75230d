package translate

import (
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

func (t *translator) value(s *scope, n ast.Expr) *algebra.Expr { return t.expr(s, n).value }

// expr translates an expression. The cases here keep an affinity or a collation.
func (t *translator) expr(s *scope, n ast.Expr) operand {
	t.work.Spend(1)
	switch n := n.(type) {
	case *ast.Ident:
		return t.identifier(s, n)
	case *ast.QualifiedRef:
		return t.qualified(s, n)
	case *ast.ParenExpr:
		return t.expr(s, n.X)
	case *ast.CollateExpr:
		o := t.expr(s, n.X)
		t.collates++
		o.collation, o.explicit = schema.Fold(n.Name.Name), true
		return o
	case *ast.CastExpr:
		if n.Type == nil || n.Type.Name == "" || strings.ContainsAny(n.Type.Raw, "'\"`[/-") {
			algebra.Refuse("an unusual type name")
		}
		o, affinity := t.expr(s, n.X), schema.AffinityOf(n.Type.Name)
		value := algebra.Func(algebra.Cast+string(affinity), o.value)
		return operand{value: value, affinity: affinity, collation: o.collation, explicit: o.explicit}
	case *ast.UnaryExpr:
		if n.Op == ast.OpPlus {
			o := t.expr(s, n.X)
			return operand{value: o.value, collation: o.collation, explicit: o.explicit}
		}
	case *ast.SubqueryExpr:
		return t.scalar(s, n.Select)
	}
	collates := t.collates
	o := plain(t.computed(s, n))
	if call, ok := n.(*ast.FuncCall); ok && functionOf(call).Is(function.SpansRows) {
		o.collation = binaryOrNone
	}
	if t.collates != collates {
		// A COLLATE anywhere within an expression is passed up to it.
		o.collation, o.explicit = doubtful, true
	}
	return o
}

func (t *translator) computed(s *scope, n ast.Expr) *algebra.Expr {
	switch n := n.(type) {
	case *ast.Literal:
		return t.literal(n)
	case *ast.BindParam:
		if n.Kind != ast.ParamColon {
			algebra.Refuse("a parameter with no name")
		}
		return algebra.Param(n.Raw)
	case *ast.UnaryExpr:
		return unary(n.Op, t.value(s, n.X))
	case *ast.BinaryExpr:
		return t.binary(s, n)
	case *ast.NullCheckExpr:
		if n.Test == ast.TestNotNullWords && endsInNot(n.X) {
			algebra.Refuse("NOT x NOT NULL, which the parser groups otherwise than SQLite")
		}
		return negated(n.Test != ast.TestIsNull, t.dropping(s, func() *algebra.Expr { return algebra.IsNull(t.value(s, n.X)) }))
	case *ast.IsExpr:
		return negated(n.Not != n.Distinct, t.is(s, n))
	case *ast.BetweenExpr:
		x := t.row(s, n.X)
		return negated(n.Not, algebra.And(ordering(ast.OpGe, x, t.row(s, n.Lo)), ordering(ast.OpLe, x, t.row(s, n.Hi))))
	case *ast.InExpr:
		return negated(n.Not, t.dropping(s, func() *algebra.Expr { return t.in(s, n) }))
	case *ast.LikeExpr:
		return negated(n.Not, t.like(s, n))
	case *ast.CaseExpr:
		return t.cases(s, n)
	case *ast.ExistsExpr:
		return t.exists(s, n.Select)
	case *ast.FuncCall:
		return t.call(s, n)
	}
	algebra.Refuse("an expression of type %T", n)
	return nil
}

// endsInNot reports whether an expression ends in the operand of a NOT, with no parenthesis to close it.
func endsInNot(x ast.Expr) (found bool) {
	ast.Walk(x, func(n ast.Node) bool {
		not, ok := n.(*ast.UnaryExpr)
		found = found || ok && not.Op == ast.OpNot && not.End() == x.End()
		return !found
	})
	return found
}

func negated(not bool, e *algebra.Expr) *algebra.Expr {
	if not {
		return algebra.Not(e)
	}
	return e
}

// dropping guards an operator that SQLite's parser may fold away, along with any aggregate or window call in it.
func (t *translator) dropping(s *scope, translate func() *algebra.Expr) *algebra.Expr {
	calls := t.calls
	e := translate()
	if e.Op == algebra.OpConst && t.calls != calls && (len(s.query.Keys) == 0 || t.picks) {
		algebra.Refuse("an aggregate in a constant condition")
	}
	return e
}

func unary(op ast.Operator, x *algebra.Expr) *algebra.Expr {
	switch {
	case op == ast.OpNot:
		return algebra.Not(x)
	case op == ast.OpBitNot:
		return algebra.Func("~", x)
	case x.Name == algebra.Literal || x.Op == algebra.OpConst && x.Value == algebra.Value{Class: algebra.Real}:
		// The sign is part of a literal: -9223372036854775808 is an integer, and -0.0 is not 0 - 0.0.
		algebra.Refuse("an extreme negative literal")
	}
	return algebra.Func("-", algebra.False, x)
}

func (t *translator) binary(s *scope, n *ast.BinaryExpr) *algebra.Expr {
	switch n.Op {
	case ast.OpAnd:
		return t.dropping(s, func() *algebra.Expr { return algebra.And(t.value(s, n.X), t.value(s, n.Y)) })
	case ast.OpOr:
		return t.dropping(s, func() *algebra.Expr { return algebra.Or(t.value(s, n.X), t.value(s, n.Y)) })
	case ast.OpEq, ast.OpNe:
		return negated(n.Op == ast.OpNe, equalRows(t.row(s, n.X), t.row(s, n.Y)))
	case ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe:
		return ordering(n.Op, t.row(s, n.X), t.row(s, n.Y))
	}
	return known(n.Op.String(), t.value(s, n.X), t.value(s, n.Y))
}

func (t *translator) like(s *scope, n *ast.LikeExpr) *algebra.Expr {
	args := []*algebra.Expr{t.value(s, n.Y), t.value(s, n.X)}
	if n.Escape != nil {
		args = append(args, t.value(s, n.Escape))
	}
	return matching(schema.Fold(n.Op.Name), args)
}

// matching translates like(pattern, x, escape) and glob(pattern, x).
func matching(name string, args []*algebra.Expr) *algebra.Expr {
	pattern := args[0].Value
	switch {
	case len(args) == 3 && (args[2].Value.Class != algebra.Text || len(args[2].Value.Bytes) != 1):
		algebra.Refuse("an ESCAPE that may fail")
	case len(args) == 2 && pattern.Class == algebra.Text && (name == "like" || name == "glob"):
		if name == "like" {
			pattern.Bytes = schema.Fold(pattern.Bytes)
		}
		pattern.Bytes = name + " " + pattern.Bytes
		return algebra.Func(algebra.Matches, algebra.Const(pattern), args[1])
	}
	return known(name, args...)
}

func (t *translator) cases(s *scope, n *ast.CaseExpr) *algebra.Expr {
	var base operand
	if n.Operand != nil {
		base = t.expr(s, n.Operand)
	}
	var pairs []*algebra.Expr
	for _, branch := range n.Whens {
		condition := t.expr(s, branch.When)
		if n.Operand != nil {
			condition.value = equal(base, condition)
		}
		pairs = append(pairs, condition.value, t.value(s, branch.Then))
	}
	if n.Else != nil {
		pairs = append(pairs, t.value(s, n.Else))
	}
	return chain(pairs)
}

// chain takes conditions and results in turn, and then perhaps a last result.
func chain(pairs []*algebra.Expr) *algebra.Expr {
	switch len(pairs) {
	case 0:
		return algebra.Unknown
	case 1:
		return pairs[0]
	}
	return algebra.Case(pairs[0], pairs[1], chain(pairs[2:]))
}
