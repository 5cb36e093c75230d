package syntax

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// exprs converts the expressions that are not nil.
func (b *builder) exprs(nodes ...ast.Expr) []*Expr {
	var list []*Expr
	for _, n := range nodes {
		if n != nil {
			list = append(list, b.expr(n))
		}
	}
	return list
}

func (b *builder) expr(n ast.Expr) *Expr {
	if n == nil {
		return nil
	}
	if paren, ok := n.(*ast.ParenExpr); ok {
		e := b.expr(paren.X)
		e.Outer = spanOf(paren)
		return e
	}
	e := &Expr{Span: spanOf(n), Outer: spanOf(n), Block: b.block, Clause: b.clause}
	b.q.Exprs = append(b.q.Exprs, e)
	b.fill(e, n)
	for _, arg := range e.Args {
		arg.Parent = e
	}
	if e.Select != nil {
		e.Select.Owner = e
	}
	return e
}

func (b *builder) fill(e *Expr, n ast.Expr) {
	switch n := n.(type) {
	case *ast.Literal:
		if n.Kind >= ast.LitCurrentDate {
			e.Kind, e.Name = Call, strings.ToLower(b.q.Text(e.Span))
			return
		}
		e.Kind, e.Value = Literal, literal(n)
	case *ast.Ident:
		e.Kind, e.Name = Column, n.Name
		b.resolve(e, n.Quote)
	case *ast.QualifiedRef:
		e.Kind = Column
		e.Name = n.Parts[len(n.Parts)-1].Name
		e.Qualifier = n.Parts[len(n.Parts)-2].Name
		b.resolve(e, ast.QuoteSquare)
	case *ast.BindParam:
		m := b.marks[n.Pos()]
		e.Kind, e.Name, e.Op = Parameter, m.name, m.op
	case *ast.Star:
		e.Kind = Star
		if n.Table != nil {
			e.Qualifier = n.Table.Name
		}
	case *ast.BinaryExpr:
		e.Kind = Binary
		e.Op = n.Op.String()
		e.Args = b.exprs(n.X, n.Y)
	case *ast.UnaryExpr:
		if x, ok := n.X.(*ast.Literal); ok && n.Op == ast.OpMinus && (x.Kind == ast.LitInteger || x.Kind == ast.LitFloat) {
			e.Kind, e.Value = Literal, number("-"+x.Raw)
			return
		}
		e.Kind, e.Op, e.Args = Unary, n.Op.String(), b.exprs(n.X)
	case *ast.IsExpr:
		if y, ok := n.Y.(*ast.Literal); ok && y.Kind == ast.LitNull {
			e.Kind = IsNull
			e.Not = n.Not != n.Distinct
			e.Args = b.exprs(n.X)
			return
		}
		e.Kind = Binary
		e.Op = "IS"
		e.Not = n.Not != n.Distinct
		e.Args = b.exprs(n.X, n.Y)
	case *ast.NullCheckExpr:
		e.Kind = IsNull
		e.Not = n.Test != ast.TestIsNull
		e.Args = b.exprs(n.X)
	case *ast.LikeExpr:
		e.Kind = Like
		e.Op = strings.ToUpper(n.Op.Name)
		e.Not = n.Not
		e.Args = b.exprs(n.X, n.Y, n.Escape)
	case *ast.BetweenExpr:
		e.Kind = Between
		e.Not = n.Not
		e.Args = b.exprs(n.X, n.Lo, n.Hi)
	case *ast.InExpr:
		e.Kind = In
		e.Not = n.Not
		e.Args = append(b.exprs(n.X), b.exprs(n.List...)...)
		if n.Select != nil {
			e.Select = b.selectStatement(n.Select, RoleIn, nil)
		} else if n.Table != nil {
			e.Kind = Other
			b.findCTE(n.Table)
		}
	case *ast.ExistsExpr:
		e.Kind, e.Select = Exists, b.selectStatement(n.Select, RoleExists, nil)
	case *ast.SubqueryExpr:
		e.Kind, e.Select = Subquery, b.selectStatement(n.Select, RoleScalar, nil)
	case *ast.CaseExpr:
		e.Kind, e.Args = Case, b.exprs(n.Operand)
		if n.Operand != nil {
			e.Op = "OF"
		}
		for _, when := range n.Whens {
			e.Args = append(e.Args, b.exprs(when.When, when.Then)...)
		}
		e.Args = append(e.Args, b.exprs(n.Else)...)
	case *ast.CastExpr:
		e.Kind, e.Args = Cast, b.exprs(n.X)
		if n.Type != nil {
			e.Name = strings.ToLower(n.Type.Name)
		}
	case *ast.CollateExpr:
		e.Kind, e.Name, e.Args = Collate, n.Name.Name, b.exprs(n.X)
	case *ast.VectorExpr:
		e.Kind, e.Args = Vector, b.exprs(n.List...)
	case *ast.FuncCall:
		b.call(e, n)
	}
}

func (b *builder) call(e *Expr, n *ast.FuncCall) {
	e.Kind = Call
	e.Name = strings.ToLower(n.Name.Name)
	e.Distinct = n.Distinct
	e.Args = b.exprs(n.Args...)
	e.OrderBy = b.terms(n.OrderBy)
	e.Filter = b.expr(n.Filter)
	e.Close = b.closing(n.Name.End())
	if e.Filter != nil {
		e.Filter.Parent = e
	}
	if n.Over != nil {
		e.Window = b.window(n.Over, len(b.windows)+1)
		return
	}
	e.Aggregate = e.Is(function.Aggregate)
	if e.Aggregate {
		b.block.Aggregates = append(b.block.Aggregates, e)
	}
}

var (
	frames     = map[ast.FrameType]string{ast.FrameRange: "RANGE", ast.FrameRows: "ROWS", ast.FrameGroups: "GROUPS"}
	exclusions = map[ast.FrameExclude]string{ast.ExcludeCurrentRow: "CURRENT ROW", ast.ExcludeGroup: "GROUP", ast.ExcludeTies: "TIES"}
)

// window converts a definition; depth ends a cycle of names, which SQLite would refuse.
func (b *builder) window(n *ast.WindowDef, depth int) *Window {
	var base *Window
	if name := n.Base; name != nil && depth > 0 && b.windows[schema.Fold(name.Name)] != nil {
		base = b.window(b.windows[schema.Fold(name.Name)], depth-1)
	}
	if n.NameOnly {
		if base == nil {
			return &Window{}
		}
		return base
	}
	w := &Window{Inside: b.windowInside(n), Partition: b.exprs(n.Partition...), OrderBy: b.terms(n.OrderBy), Base: base}
	w.FrameSpan = Span{w.Inside.End, w.Inside.End}
	if n.Frame != ast.FrameNone {
		w.Frame = frames[n.Frame]
		i := b.tokenAt(n.StartBound.Pos()) - 1
		if !strings.EqualFold(b.q.SQL[b.tokens[i].Pos:b.tokens[i].End], w.Frame) {
			i-- // BETWEEN
		}
		w.Exclude = exclusions[n.Exclude]
		w.FrameSpan.Pos = b.tokens[i].Pos
	}
	return w
}

func (b *builder) windowInside(n *ast.WindowDef) Span {
	return Span{b.tokens[b.opening(n.Pos())].End, b.closing(n.Pos())}
}

func literal(n *ast.Literal) value.Value {
	switch n.Kind {
	case ast.LitInteger, ast.LitFloat:
		return number(n.Raw)
	case ast.LitString:
		return value.Text(n.Value)
	case ast.LitBlob:
		blob, _ := hex.DecodeString(strings.Trim(n.Raw[1:], "'")) // The lexer has checked the digits.
		return value.Blob(blob)
	}
	return value.Value{}
}

func number(raw string) value.Value {
	raw = strings.ReplaceAll(raw, "_", "")
	base := 10
	if strings.ContainsAny(raw, "xX") {
		base = 0
	}
	if n, err := strconv.ParseInt(raw, base, 64); err == nil {
		return value.Integer(n)
	}
	f, _ := strconv.ParseFloat(raw, 64) // Out of range gives infinity, as in SQLite.
	return value.Real(f)
}
