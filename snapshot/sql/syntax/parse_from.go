package syntax

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// onClause waits until every source is known, as it may name any of them.
type onClause struct {
	source *Source
	expr   ast.Expr
}

func (b *builder) from(c *Block, refs []*ast.TableRef, nested bool) []onClause {
	var clauses []onClause
	start := len(c.From)
	for _, n := range refs {
		first := len(c.From)
		if len(n.List) > 0 {
			clauses = append(clauses, b.from(c, n.List, true)...)
		} else {
			s := b.source(c, n)
			s.Nested = nested
			c.From = append(c.From, s)
		}
		s := c.From[first]
		if n.Join != nil {
			s.Join, s.JoinSpan = joinOf(n.Join.Type), spanOf(n.Join)
			s.Whole.Pos = min(s.Whole.Pos, s.JoinSpan.Pos)
			markOptional(s.Join, c.From[start:first], c.From[first:])
		}
		if n.On != nil {
			clauses = append(clauses, onClause{s, n.On})
		}
		var shared []string
		for _, name := range n.Using {
			shared = append(shared, name.Name)
		}
		if n.Join != nil && n.Join.Type&ast.JoinNatural != 0 {
			shared = s.ColumnNames()
		}
		b.imply(c.From[:first], s, shared)
	}
	return clauses
}

func markOptional(join Join, left, right []*Source) {
	if join == RightJoin || join == FullJoin {
		for _, s := range left {
			s.Optional = true
		}
	}
	if join == LeftJoin || join == FullJoin {
		for _, s := range right {
			s.Optional = true
		}
	}
}

func joinOf(t ast.JoinType) Join {
	switch t & (ast.JoinLeft | ast.JoinRight) {
	case ast.JoinLeft:
		return LeftJoin
	case ast.JoinRight:
		return RightJoin
	case ast.JoinLeft | ast.JoinRight:
		return FullJoin
	}
	return InnerJoin
}

func (b *builder) source(c *Block, n *ast.TableRef) *Source {
	s := &Source{Block: c, Whole: spanOf(n)}
	if n.Select != nil {
		b.block = c.Select.Outer // A subquery in FROM cannot see its neighbours.
		s.Select = b.selectStatement(n.Select, RoleFrom, nil)
		b.block = c
		s.Span = Span{b.tokens[b.tokenAt(s.Select.Pos)-1].Pos, b.tokens[b.tokenAt(s.Select.End)].End}
	} else {
		s.TableName, s.NameSpan = n.Name.Name.Name, spanOf(n.Name)
		s.Name, s.Span = s.TableName, s.NameSpan
		if n.HasArgs {
			s.Args, s.End = b.exprs(n.Args...), b.closing(s.End)+1
		}
		s.CTE = b.findCTE(n.Name)
		if s.CTE != nil {
			s.Select = s.CTE.Select
		} else {
			s.Table = b.q.Schema.Table(s.TableName)
		}
	}
	if n.Alias != nil {
		s.Name = n.Alias.Name
		s.Aliased = true
		s.End = n.Alias.End()
	}
	s.Indexed = b.indexed(s.End)
	return s
}

// indexed returns the span of an INDEXED BY or NOT INDEXED that follows a position.
func (b *builder) indexed(pos int) Span {
	switch next := b.tokens[b.tokenAt(pos):]; {
	case len(next) > 2 && next[0].Kind == token.INDEXED:
		return Span{next[0].Pos, next[2].End}
	case len(next) > 1 && next[0].Kind == token.NOT && next[1].Kind == token.INDEXED:
		return Span{next[0].Pos, next[1].End}
	}
	return Span{pos, pos}
}

// findCTE returns the CTE that a name stands for, or nil if it is a table's.
func (b *builder) findCTE(n *ast.QualifiedName) *CTE {
	if n.Schema != nil {
		return nil
	}
	name := schema.Fold(n.Name.Name)
	for _, cte := range slices.Backward(b.ctes) {
		if len(cte.Name) == len(name) && schema.Fold(cte.Name) == name {
			if slices.Contains(b.open, cte.Select) {
				cte.Select.Recursive = true
			}
			return cte
		}
	}
	b.q.unqualified = append(b.q.unqualified, tableUse{name, n.Pos()})
	return nil
}

func (b *builder) imply(left []*Source, right *Source, names []string) {
	for _, name := range names {
		for _, s := range left {
			if x, y := b.columnOf(s, name), b.columnOf(right, name); x != nil && y != nil {
				b.implyEqual(right, x, y)
				break
			}
		}
	}
}

func (b *builder) implyEqual(s *Source, x, y *Expr) {
	e := &Expr{Kind: Binary, Op: "=", Args: []*Expr{x, y}, Block: b.block, Clause: InFrom}
	x.Parent = e
	y.Parent = e
	s.Implied = append(s.Implied, e)
}
