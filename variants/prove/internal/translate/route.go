package translate

import (
	"fmt"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// SQLite hands the order of a sorted subquery on to whatever reads it, and programs rely on that. Whether the order
// outlasts a join, a grouping or a window depends on how the query is written, which the rules forget.
// So each sort keeps a list of those steps, and where its order is seen, two lists must be equal.

// markRoutes adds the steps of one SELECT to the sorts in its FROM.
func (t *translator) markRoutes(q *algebra.Query, n *ast.SelectQuery) {
	var steps string
	if len(n.GroupBy) > 0 {
		steps += " group"
	}
	if len(q.Windows) > 0 {
		steps += " window"
	}
	if n.Distinct == ast.DistinctDistinct {
		steps += " distinct"
	}
	var sources []*algebra.Source
	q.Sources(func(s *algebra.Source) { sources = append(sources, s) })
	for place, s := range sources {
		join := ""
		if len(s.Arms) > 0 && (len(n.From) > 1 || len(sources) > 1) {
			join = fmt.Sprintf(" join %d of %d", place, len(sources))
		}
		t.extendRoutes(s, join+steps)
	}
}

func (t *translator) extendRoutes(s *algebra.Source, steps string) {
	for _, arm := range s.Arms {
		if steps == "" || arm.Keyless() {
			continue // An aggregate has used up the order of its rows.
		}
		t.work.Spend(1)
		for i := range arm.Order {
			arm.Order[i].Route += steps
		}
		arm.Sources(func(inner *algebra.Source) { t.extendRoutes(inner, steps) })
	}
}
