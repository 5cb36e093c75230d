package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var bareColumnEntry = entry{rewrite: bareColumn, Info: Info{
	Name:    "bare_column",
	Hazard:  true,
	Summary: "A column that is neither grouped nor aggregated takes its value from an arbitrary row of the group.",
	Title:   "A bare column in a grouped query is arbitrary",
	Rule: "When a grouped query shows a column outside its keys and aggregates, check that the keys determine it. If they " +
		"do not, group by it too or aggregate it.",
}}

func bareColumn(p *pass) {
	const forEach = "When the %s of one line differ in their %s, should each get a line of its own, rather than any one being shown?"
	for c := range p.blocks() {
		// Beside one MIN or MAX, SQLite takes bare columns from the row that holds the extreme.
		if !c.Grouped() || len(c.Aggregates) == 1 && c.Aggregates[0].Is(function.Extreme) {
			continue
		}
		fixed := analysis.Fix(c, c.GroupBy)
		var bare []*syntax.Expr
		var keys []string
		visit := func(e *syntax.Expr) bool {
			if e.Aggregate || fixed.Has(e) {
				return false
			}
			// With no schema an identifier among the keys is taken to fix the rest.
			unknown := e.Column == nil && slices.ContainsFunc(c.GroupBy, func(key *syntax.Expr) bool {
				return analysis.IsKeyName(key.Unaliased().Name)
			})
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
			p.offer(edit.GroupBy(c, strings.Join(keys, ", "))).ifYes(forEach, aside{many{bare[0]}}, noun{bare[0]}).ask(nil)
		default:
			varies := "SELECT 1 FROM " + p.Text(analysis.RowsSpan(c)) + " GROUP BY " +
				edit.List(p.Query, c.GroupBy) + " HAVING COUNT(DISTINCT quote(" + keys[0] + ")) > 1"
			p.offer(edit.AlsoGroupBy(c, strings.Join(keys, ", "))).
				ifYes(forEach, aside{many{bare[0]}}, noun{bare[0]}).ask(p.noRows(c.Select, varies))
		}
	}
}
