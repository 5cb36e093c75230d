package analysis

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Positions returns the expressions that work out the place of a row, as for a median: those behind
// a LIMIT or an OFFSET, and behind a comparison of a row number with a count or another row number.
// Whole numbers, and one place for each row, are their point.
func Positions(q *syntax.Query) map[*syntax.Expr]bool {
	positions := map[*syntax.Expr]bool{}
	numbers := slices.ContainsFunc(q.Exprs, func(e *syntax.Expr) bool { return IsCall(e, "row_number") })
	for _, e := range q.Exprs {
		inLimit := e.Clause == syntax.InLimit && e.Parent == nil
		if !inLimit && (!numbers || !e.IsComparison() && e.Kind != syntax.In && e.Kind != syntax.Between) {
			continue
		}
		parts := behind(facts.NewBudget(), e, nil)
		rowNumbers := 0
		counts := 0
		for _, part := range parts {
			if IsCall(part, "row_number") {
				rowNumbers++
			} else if IsCall(part, "count") {
				counts++
			}
		}
		if inLimit || rowNumbers > 0 && rowNumbers+counts > 1 {
			for _, part := range parts {
				positions[part] = true
			}
		}
	}
	return positions
}

// behind appends e and all that its value is worked out from.
func behind(budget *facts.Budget, e *syntax.Expr, parts []*syntax.Expr) []*syntax.Expr {
	e = e.Origin()
	if budget.Spent() || slices.Contains(parts, e) {
		return parts
	}
	parts = append(parts, e)
	for _, x := range e.Args {
		parts = behind(budget, x, parts)
	}
	if e.Select != nil {
		parts = behind(budget, e.Select.Blocks[0].Outputs[0].Expr, parts)
	}
	return parts
}
