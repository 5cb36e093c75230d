package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 26, rewrite: bareColumn, Info: Info{
		Name:    "bare_column",
		Hazard:  true,
		Summary: "A column that is neither grouped nor aggregated takes its value from an arbitrary row of the group.",
		Title:   "A bare column in a grouped query is arbitrary",
		Rule: "When a grouped query shows a column outside its keys and aggregates, check that the keys determine it. If they " +
			"do not, group by it too or aggregate it.",
	}})
}

func bareColumn(p *pass) {
	const forEach = "Should each %s get a line of its own?"
	for c := range p.cores() {
		// Beside one MIN or MAX, SQLite takes bare columns from the row that holds the extreme.
		if !c.Grouped() || len(c.Aggregates) == 1 && shape.IsCall(c.Aggregates[0], "min", "max") {
			continue
		}
		fixed := shape.Fix(c, c.GroupBy)
		var bare []*syntax.Expr
		var keys []string
		visit := func(e *syntax.Expr) bool {
			if e.Aggregate || fixed.Has(e) {
				return false
			}
			// With no schema an identifier among the keys is taken to fix the rest.
			unknown := e.Column == nil && slices.ContainsFunc(c.GroupBy, func(key *syntax.Expr) bool { return shape.IsKeyName(key.Unaliased().Name) })
			if e.Kind == syntax.Column && e.Source != nil && !unknown && !slices.ContainsFunc(bare, e.Same) {
				bare, keys = append(bare, e), append(keys, edit.Spelled(p.Query, e))
			}
			return true
		}
		for _, r := range c.Outputs {
			r.Expr.Walk(visit)
		}
		for _, term := range c.Select.OrderBy {
			term.Expr.Walk(visit)
		}
		switch {
		case len(bare) == 0:
		case len(c.GroupBy) == 0:
			p.offer(edit.GroupBy(c, strings.Join(keys, ", "))).ifYes(forEach, noun{bare[0]}).ask(nil, "Should there be one row for each %s, and not one row with any of them?", p.brief(bare[0]))
		default:
			varies := "SELECT 1 FROM " + p.Text(shape.RowsSpan(c)) + " GROUP BY " + edit.List(p.Query, c.GroupBy) + " HAVING COUNT(DISTINCT quote(" + keys[0] + ")) > 1"
			p.offer(edit.AlsoGroupBy(c, strings.Join(keys, ", "))).ifYes(forEach, noun{bare[0]}).ask(p.noRows(c.Select, varies),
				"Can rows with the same %s differ in %s, and which value should then be used?", p.brief(c.GroupBy[0]), p.brief(bare[0]))
		}
	}
}
