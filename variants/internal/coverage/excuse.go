package coverage

import (
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

var otherEnd = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}

// Excuses returns pairs of statements, of which the second has the other outcome wherever the goal
// would be reached. If the two of any pair are equivalent, the goal does not matter.
func (g *Goal) Excuses(q *syntax.Query) [][2]string {
	var condition string
	switch e := g.Expr; {
	case g.Need == True:
		condition = fmt.Sprintf("(%[1]s) AND NOT (%[1]s)", q.Text(e.Span))
	case g.Need == False:
		condition = fmt.Sprintf("(%[1]s) OR NOT (%[1]s)", q.Text(e.Span))
	case g.Need == Boundary && otherEnd[e.Op] != "":
		condition = q.Text(g.Sides[0].Outer) + " " + otherEnd[e.Op] + " " + q.Text(g.Sides[1].Outer)
	default:
		return nil
	}
	edit := g.Expr.Replace("(" + condition + ")")
	pairs := [][2]string{{q.SQL, q.Apply(edit)}}
	// A filter on one table can be looked at alone, whatever the rest of the statement does.
	if c := g.Core; g.Expr.Clause == syntax.InWhere && c.Where != nil && len(c.From) == 1 && c.From[0].Table != nil && onlyReads(c) {
		rows := "SELECT * FROM " + schema.Quote(c.From[0].Table.Name) + " AS " + schema.Quote(c.From[0].Name) + " WHERE "
		pairs = append(pairs, [2]string{rows + q.Text(c.Where.Outer), rows + q.Edited(c.Where.Outer, edit)})
	}
	return pairs
}

// onlyReads reports whether a core's WHERE clause names nothing but the columns of its own source.
func onlyReads(c *syntax.Core) bool {
	return !c.Where.Has(func(e *syntax.Expr) bool { return e.Select != nil || e.Kind == syntax.Column && e.Source != c.From[0] })
}
