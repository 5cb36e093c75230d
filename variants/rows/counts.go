package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

func (m *model) noteCount(e *syntax.Expr, n int64) {
	if n > 1 && n <= usualCount {
		m.counts = appendNew(m.counts, int(n))
	}
	if n > 0 && n <= maxCount {
		m.countIn[e] = int(n)
	}
}

// flowsFrom reports whether a value that passes a test flows into an expression, through subqueries too.
func flowsFrom(e *syntax.Expr, test func(*syntax.Expr) bool) bool {
	followed := map[*syntax.Expr]bool{}
	var flows func(x *syntax.Expr) bool
	flows = func(x *syntax.Expr) bool {
		next := x.Target
		if x.Kind == syntax.Subquery {
			next = x.Select.Cores[0].Outputs[0].Expr
		}
		if next == nil || followed[next] {
			return test(x)
		}
		followed[next] = true
		return next.Has(flows)
	}
	return e.Has(flows)
}

func spansRows(x *syntax.Expr) bool { return x.Aggregate || x.Window != nil }

func isExtreme(x *syntax.Expr) bool { return spansRows(x) && (x.Name == "min" || x.Name == "max") }

// countsRows reports whether a call's value is a number of rows.
func countsRows(x *syntax.Expr) bool {
	if x.Kind == syntax.Call && (x.Name == "sum" || x.Name == "total") {
		return len(x.Args) > 0 && isTally(x.Args[0])
	}
	return x.Kind == syntax.Call && slices.Contains([]string{"count", "row_number", "rank", "dense_rank", "ntile"}, x.Name)
}

// isTally reports whether an expression is a constant, a truth, or a choice among those.
func isTally(e *syntax.Expr) bool {
	switch e = e.Origin(); {
	case armsOf(e) != nil:
		return isTally(armsOf(e)[0])
	case e.Kind == syntax.Cast:
		return isTally(e.Args[0])
	}
	return e.Kind == syntax.Literal || coverage.IsPredicate(e) || coverage.IsLogic(e) || e.Kind == syntax.IsNull || e.Kind == syntax.Exists
}

// noteCounts finds conditions that span rows, such as count(*) > 50 and sum(amount) > 5000.
func (m *model) noteCounts(e *syntax.Expr) {
	if !slices.ContainsFunc(e.Args, func(arg *syntax.Expr) bool { _, ok := numberOf(arg.Value); return ok }) {
		return
	}
	// What a recursion computes from no column at all is its depth.
	counts := m.recursive && len(m.columnsIn(e)) == 0 || flowsFrom(e, countsRows)
	for _, arg := range thin(e.Args) {
		if n, ok := numberOf(arg.Value); ok && counts {
			m.noteCount(e, n.Int())
		}
	}
	m.comparesAggregate = m.comparesAggregate || flowsFrom(e, func(x *syntax.Expr) bool { return spansRows(x) && len(x.Args) > 0 && !countsRows(x) && !isExtreme(x) })
}

// noteWindow finds the distances in lag(x, 3), ntile(10) and ROWS 6 PRECEDING.
func (m *model) noteWindow(q *syntax.Query, e *syntax.Expr) {
	_, numbers := syntax.Words(q.Text(e.Window.FrameSpan))
	for _, arg := range e.Args {
		numbers = append(numbers, arg.Value)
	}
	for _, n := range numbers {
		m.noteCount(e, n.Int()+1)
	}
}

// rowsToCut returns how many rows it takes for a goal's LIMIT to cut, or 0 for any other goal.
func (m *model) rowsToCut(goal *coverage.Goal) int {
	if goal.Need != coverage.LimitCuts {
		return 0
	}
	return max(m.countIn[goal.Core.Select.Limit.Count], 1) + 1
}
