package coverage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

var otherEnd = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}

// IrrelevanceProofs returns pairs of statements, of which the second does something else wherever the goal
// would be reached. If the two of any pair are equivalent, the goal does not matter.
func (g *Goal) IrrelevanceProofs(q *syntax.Query) [][2]string {
	if g.Need == Shows {
		return [][2]string{{q.SQL, g.Mutant}}
	}
	edit, ok := g.mutation(q)
	if !ok {
		return nil
	}
	pairs := [][2]string{{q.SQL, q.Apply(edit)}}
	// A filter on one table can be looked at alone, whatever the rest of the statement does.
	c := g.Block
	if g.Expr != nil && g.Expr.Clause == syntax.InWhere && c.Where != nil && len(c.From) == 1 && c.From[0].Table != nil && onlyReads(c) {
		rows := "SELECT * FROM " + schema.Quote(c.From[0].Table.Name) + " AS " + schema.Quote(c.From[0].Name) + " WHERE "
		pairs = append(pairs, [2]string{rows + q.Text(c.Where.Outer), rows + q.Edited(c.Where.Outer, edit)})
	}
	// So can the rows of one block, with its own results, grouping and windows left out.
	if rows, ok := rowsOf(q, c); ok && edit.Pos >= rows.Pos && edit.End <= rows.End {
		lead := q.Text(syntax.Span{Pos: q.Root.Pos, End: q.Root.Blocks[0].Pos}) + " SELECT * FROM "
		pairs = append(pairs, [2]string{lead + q.Text(rows), lead + q.Edited(rows, edit)})
	}
	return pairs
}

// MeetsFixed reports whether a value that the search cannot vary may keep a goal from being reached. The statement may be nil.
// Such a value can hide an edit from anywhere in the same condition or result, as in coalesce(fixed, edit).
func (g *Goal) MeetsFixed(q *syntax.Query) bool {
	place := g.Span
	if g.Need == Shows && g.Expr != nil {
		whole := g.Expr
		for whole.Parent != nil && whole.Parent.Op != "AND" {
			whole = whole.Parent
		}
		place = whole.Outer
	}
	return q != nil && syntax.HasFixed(q.Text(place))
}

// mutation returns an edit that changes what the statement does only where the goal is reached.
func (g *Goal) mutation(q *syntax.Query) (syntax.Edit, bool) {
	switch e := g.Expr; {
	case g.Need == True:
		return e.Replace(fmt.Sprintf("((%[1]s) AND NOT (%[1]s))", q.Text(e.Span))), true
	case g.Need == False:
		return e.Replace(fmt.Sprintf("((%[1]s) OR NOT (%[1]s))", q.Text(e.Span))), true
	case g.Need == Boundary && otherEnd[e.Op] != "":
		return e.Replace("(" + q.Text(g.Sides[0].Outer) + " " + otherEnd[e.Op] + " " + q.Text(g.Sides[1].Outer) + ")"), true
	case g.Need == Boundary && e.Kind == syntax.Between && !e.Not:
		return e.Replace(fmt.Sprintf("(%s AND %s <> %s)", q.Text(e.Span), q.Text(g.Sides[0].Outer), q.Text(g.Sides[1].Outer))), true
	case g.Need == Arm:
		return e.Args[slices.Index(e.Args, g.Sides[1])+1].Outer.Replace("(x'00')"), true
	case g.Need == NoPartner && g.Source.Join == syntax.LeftJoin && !strings.Contains(schema.Fold(q.Text(g.Source.JoinSpan)), "natural"):
		return g.Source.JoinSpan.Replace(" JOIN "), true
	case g.Need == LimitCuts && g.Block.Select.Limit.Offset == nil:
		return g.Block.Select.Limit.Replace(" "), true
	}
	return syntax.Edit{}, false
}

// rowsOf returns the FROM and WHERE clauses of a block that depend on no outer query, without the first keyword.
// An alias or a nested CTE that they name is then unknown, so the prover refuses them.
func rowsOf(q *syntax.Query, c *syntax.Block) (syntax.Span, bool) {
	hidesCTE := slices.ContainsFunc(q.Selects, func(s *syntax.Select) bool { return s != q.Root && len(s.With) > 0 })
	if len(q.Writes) > 0 || len(c.From) == 0 || c.From[0].Nested || c.Select.Correlated || hidesCTE {
		return syntax.Span{}, false
	}
	rows := syntax.Span{Pos: c.From[0].Pos, End: c.FromEnd}
	if c.Where != nil {
		rows.End = c.Where.Outer.End
	}
	return rows, true
}

// onlyReads reports whether a block's WHERE clause names nothing but the columns of its own source.
func onlyReads(c *syntax.Block) bool {
	return !c.Where.Has(func(e *syntax.Expr) bool { return e.Select != nil || e.Kind == syntax.Column && e.Source != c.From[0] })
}
