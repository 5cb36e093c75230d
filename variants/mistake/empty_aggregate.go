package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 60, suspect: aggregatesAll, rewrite: emptyAggregate, Info: Info{
		Name:    "empty_aggregate",
		Hazard:  true,
		Summary: "Over no rows SUM, MIN and MAX give one row that holds NULL, which is neither 0 nor an empty result.",
		Title:   "An aggregate of no rows is NULL",
		Rule: "When an aggregate can meet no rows, check what the answer should be then. Use COALESCE(SUM(...), 0) for zero, or " +
			"HAVING COUNT(*) > 0 for no row.",
	}})
}

func emptyAggregate(p *pass) {
	const zero, noRow = "When there is nothing to add up, should the answer be 0 and not blank?", "When nothing matches, should there be no line at all, rather than a blank one?"
	var guards []syntax.Edit
	for e := range p.calls("sum", "total") {
		switch {
		case !e.Aggregate || len(e.Args) != 1:
		case e.Name == "total":
			p.offer(edit.Rename(p.Query, e, "SUM")).ifNo(zero)
		case shape.IsCall(e.Parent, "coalesce", "ifnull"):
			p.offer(edit.Unwrap(p.Query, e.Parent)).ifNo(zero)
		case shape.Nullable(e):
			guards = append(guards, e.Replace("COALESCE("+p.Text(e.Span)+", 0)"))
			askEmptySum(p, p.offer(guards[len(guards)-1]).ifYes(zero), e)
		}
	}
	if p.other == nil {
		rowOfNulls(p)
		return
	}
	p.offer(guards...).ifYes(zero)
	for c := range p.cores() {
		if !shape.Total(c) || c.Select != p.Root || shape.Total(p.other.Root.Cores[0]) {
			continue
		}
		p.offer(edit.Having(p.Query, c, "COUNT(*) > 0")).ifYes(noRow)
		// The top row in place of its extreme, with the NULLs that an extreme skips kept last.
		if e := c.Aggregates[0]; len(c.Aggregates) == 1 && shape.IsCall(e, "min", "max") && e.Clause == syntax.InResult && c.Having == nil {
			order := map[string]string{"min": " NULLS LAST", "max": " DESC"}[e.Name]
			p.offer(edit.Unwrap(p.Query, e), edit.Tail(c.Select).Replace(" ORDER BY "+p.text(e.Args[0])+order+" LIMIT 1")).ifYes(noRow)
		}
	}
}

// rowOfNulls asks about a query that finds the row with an extreme by showing columns beside MIN or MAX.
// If no row passes its filter, it makes up one that is all NULL.
func rowOfNulls(p *pass) {
	c := shape.Only(p.Root)
	if c == nil || !shape.Total(c) || len(c.Aggregates) > 1 || !shape.IsCall(c.Aggregates[0], "min", "max") || c.Where == nil || c.Having != nil {
		return
	}
	if slices.ContainsFunc(shape.Outputs(c), func(e *syntax.Expr) bool { return e.Kind == syntax.Column }) {
		p.offer(edit.Having(p.Query, c, "COUNT(*) > 0")).ask(nil,
			"Can no row meet %s, and should the result then be empty and not one row of NULLs?", p.brief(c.Where)).HidesEmptiness = true
	}
}

// askEmptySum asks only where something in the query can leave the sum with no rows.
func askEmptySum(p *pass, r *Rewrite, e *syntax.Expr) {
	c := e.Core
	outer := slices.ContainsFunc(shape.Columns(e), func(x *syntax.Expr) bool { return shape.Optional(x.Source) })
	partial := e.Filter != nil || e.Args[0].Kind == syntax.Case && e.Args[0].Op == "" && len(e.Args[0].Args)%2 == 0
	if e.Clause != syntax.InResult || shape.IsBinary(e.Parent, "/") || !outer && !partial && (!shape.Total(c) || c.Where == nil) {
		return
	}
	var settledBy *assume.Assumption
	if c.Select == p.Root && len(c.Select.Cores) == 1 {
		probe := p.Edited(c.Span, syntax.Insert(edit.Results(c).End, ", "+p.Text(e.Span)+" AS tested_sum"))
		settledBy = p.noRows(c.Select, "SELECT 1 FROM ("+probe+") WHERE tested_sum IS NULL")
	}
	r.ask(settledBy, "Can %s have no rows to add up, and should it then be 0 and not NULL?", p.brief(e)).HidesEmptiness = true
}

func aggregatesAll(c *syntax.Core) bool {
	return c.Select.Role == syntax.RoleRoot && shape.Total(c) &&
		slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool { return shape.IsCall(e, "sum", "min", "max") })
}
