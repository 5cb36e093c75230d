package choice

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// findBare notes the columns that a grouped block uses outside its keys and aggregates.
func (p *plan) findBare(c *syntax.Block) {
	if !c.Grouped() {
		return
	}
	fixed, keys, seen := facts.Sound.Fix(c, c.GroupBy), syntax.NewExprSet(c.GroupBy...), syntax.NewExprSet()
	p.groupKeys[c] = keys
	var columns []*syntax.Expr
	var visit func(e *syntax.Expr) bool
	visit = func(e *syntax.Expr) bool {
		if e.Aggregate && e.Block == c || keys.Has(e) {
			return false
		}
		if e.Kind == syntax.Column && e.Source != nil && e.Source.Block == c && !fixed.Has(e) && seen.Add(e) {
			columns = append(columns, e)
		}
		if e.Select != nil && e.Select.Correlated {
			for _, inner := range p.query.Exprs {
				if inner.Kind == syntax.Column && inner.Pos >= e.Select.Pos && inner.End <= e.Select.End {
					visit(inner)
				}
			}
		}
		return true
	}
	for _, r := range c.Outputs {
		r.Expr.Walk(visit)
	}
	c.Having.Walk(visit)
	if len(c.Select.Blocks) == 1 {
		for _, term := range c.Select.OrderBy {
			term.Expr.Walk(visit)
		}
	}
	extremes := slices.DeleteFunc(slices.Clone(c.Aggregates), func(e *syntax.Expr) bool { return !e.Is(function.Extreme) })
	leader, input := p.leader(c)
	switch {
	case len(columns) == 0:
	case len(extremes) == 0 && input == sortedOrder && leader.Select != nil:
		if p.openInput(c, c.GroupBy, columns) {
			p.bare = append(p.bare, bareBlock{block: c, columns: columns, follows: true})
		}
	case slices.ContainsFunc(extremes, func(e *syntax.Expr) bool { return e.Filter != nil || e.Has(collates) }):
		p.shuffle = true
	default:
		p.bare = append(p.bare, bareBlock{block: c, columns: columns, extremes: extremes})
	}
}
