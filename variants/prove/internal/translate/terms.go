package translate

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// uncollated strips parentheses and COLLATEs, and returns the outermost collation.
func uncollated(n ast.Expr) (inner ast.Expr, collation string) {
	for {
		n = unparenthesized(n)
		collate, ok := n.(*ast.CollateExpr)
		if !ok {
			return n, collation
		}
		n = collate.X
		if collation == "" {
			collation = schema.Fold(collate.Name.Name)
		}
	}
}

func keyUnder(o operand, collation string) *algebra.Expr {
	if collation != "" {
		o.collation = collation
	}
	return o.key()
}

// position returns the result column that a term gives by number, or -1.
func position(n ast.Expr, columns int) int {
	literal, ok := n.(*ast.Literal)
	if !ok || literal.Kind != ast.LitInteger {
		return -1
	}
	v, ok := number(literal)
	if !ok || v.Int < 1 || v.Int > int64(columns) {
		algebra.Refuse("the position %s", literal.Raw)
	}
	return int(v.Int) - 1
}

// aliasPosition returns the result column that a term of ORDER BY gives by name, or -1.
func aliasPosition(n ast.Expr, columns []column) int {
	id, ok := n.(*ast.Ident)
	if !ok {
		return -1
	}
	return slices.IndexFunc(columns, func(c column) bool { return c.aliased && sameName(c.name, id.Name) })
}

// term translates a term of GROUP BY or ORDER BY that is neither a number nor an alias.
func (t *translator) term(s *scope, n ast.Expr) *algebra.Expr {
	hits, outer := s.hits+t.calls, s.outerHits()
	o := t.expr(s, n)
	if s.outerHits() != outer {
		algebra.Refuse("a term that reads an outer query")
	}
	sum, _ := unparenthesized(n).(*ast.BinaryExpr)
	arithmetic := sum != nil && sum.Op != ast.OpAnd && sum.Op != ast.OpOr
	mayFold := s.hits+t.calls == hits || o.value.IsInt(1) && lastName(n) == nil
	if o.value.Value.Class == algebra.Int && !o.keyword && !arithmetic && mayFold {
		algebra.Refuse("a term that SQLite may fold to a position")
	}
	return o.key()
}

func (t *translator) sortKey(s *scope, columns []column, n ast.Expr) *algebra.Expr {
	inner, collation := uncollated(n)
	if i := max(aliasPosition(inner, columns), position(inner, len(columns))); i >= 0 {
		return keyUnder(columns[i].operand, collation)
	}
	return t.term(s, n)
}

func (t *translator) groupKey(s *scope, core *ast.SelectQuery, n ast.Expr) *algebra.Expr {
	inner, collation := uncollated(n)
	if literal, ok := inner.(*ast.Literal); !ok || literal.Kind != ast.LitInteger {
		return t.term(s, n)
	}
	s.aliases = nil
	defer func() { s.aliases = core.Columns }()
	place := position(inner, maxColumns)
	for _, c := range core.Columns {
		if _, star := c.Expr.(*ast.Star); !star && place > 0 {
			place--
			continue
		}
		columns := t.results(s, []*ast.ResultColumn{c})
		if place < len(columns) {
			return keyUnder(columns[place].operand, collation)
		}
		place -= len(columns)
	}
	algebra.Refuse("GROUP BY a position past the end")
	return nil
}

// maxColumns is SQLite's limit.
const maxColumns = 2000
