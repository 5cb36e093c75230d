package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var emptyAggregateEntry = entry{suspect: aggregatesAll, rewrite: emptyAggregate, Info: Info{
	Name:    "empty_aggregate",
	Hazard:  true,
	Summary: "Over no rows SUM, MIN and MAX give one row that holds NULL, which is neither 0 nor an empty result.",
	Title:   "An aggregate of no rows is NULL",
	Rule: "When an aggregate can meet no rows, check what the answer should be then. Use COALESCE(SUM(...), 0) for zero, or " +
		"HAVING COUNT(*) > 0 for no row.",
}}

const (
	zeroOfNothing = "When there are no %s to add up, should their total be 0, rather than blank?"
	noLine        = "When no %s matches, should there be no line at all, rather than a blank one?"
)

func emptyAggregate(p *pass) {
	var guards []syntax.Edit
	for e := range p.calls("sum", "total") {
		added := aside{many{ungrouped{e.Block}}}
		switch {
		case !e.Aggregate || len(e.Args) != 1:
		case e.Name == "total":
			p.offer(edit.Rename(p.Query, e, "SUM")).ifNo(zeroOfNothing, added)
		case e.Parent.Is(function.Defaults):
			p.offer(edit.Unwrap(p.Query, e.Parent)).ifNo(zeroOfNothing, added)
		case facts.Nullable(e):
			guards = append(guards, e.Replace("COALESCE("+p.Text(e.Span)+", 0)"))
			askEmptySum(p, p.offer(guards[len(guards)-1]).ifYes(zeroOfNothing, added), e)
		}
	}
	if p.other == nil {
		rowOfNulls(p)
		return
	}
	p.offer(guards...).ifYes(zeroOfNothing, aside{many{ungrouped{p.Root.Blocks[0]}}})
	for c := range p.blocks() {
		if !analysis.Total(c) || c.Select != p.Root || analysis.Total(p.other.Root.Blocks[0]) {
			continue
		}
		p.offer(edit.Having(p.Query, c, "COUNT(*) > 0")).ifYes(noLine, aside{rowName{ungrouped{c}}})
		// The top row in place of its extreme, with the NULLs that an extreme skips kept last.
		if e := c.Aggregates[0]; len(c.Aggregates) == 1 && e.Is(function.Extreme) && e.Clause == syntax.InResult && c.Having == nil {
			order := map[string]string{"min": " NULLS LAST", "max": " DESC"}[e.Name]
			p.offer(edit.Unwrap(p.Query, e), edit.Tail(c.Select).Replace(" ORDER BY "+p.text(e.Args[0])+order+" LIMIT 1")).
				ifYes(noLine, aside{rowName{ungrouped{c}}})
		}
	}
}

// rowOfNulls asks about a query that finds the row with an extreme by showing columns beside MIN or MAX.
// If no row passes its filter, it makes up one that is all NULL.
func rowOfNulls(p *pass) {
	c := analysis.Only(p.Root)
	if c == nil || !analysis.Total(c) || len(c.Aggregates) > 1 || !c.Aggregates[0].Is(function.Extreme) || c.Where == nil || c.Having != nil {
		return
	}
	if slices.ContainsFunc(analysis.Outputs(c), func(e *syntax.Expr) bool { return e.Kind == syntax.Column }) {
		p.offer(edit.Having(p.Query, c, "COUNT(*) > 0")).ifYes(noLine, aside{rowName{ungrouped{c}}}).ask(nil).HidesEmptiness = true
	}
}

// askEmptySum asks only where something in the query can leave the sum with no rows.
func askEmptySum(p *pass, r *Rewrite, e *syntax.Expr) {
	c := e.Block
	outer := slices.ContainsFunc(analysis.Columns(e), func(x *syntax.Expr) bool { return facts.IsOptional(x.Source) })
	partial := e.Filter != nil || e.Args[0].Kind == syntax.Case && e.Args[0].Op == "" && len(e.Args[0].Args)%2 == 0
	if e.Clause != syntax.InResult || analysis.IsBinary(e.Parent, "/") || !outer && !partial && (!analysis.Total(c) || c.Where == nil) {
		return
	}
	var settledBy *assume.Assumption
	if c.Select == p.Root && len(c.Select.Blocks) == 1 {
		probe := p.Edited(c.Span, syntax.Insert(edit.Results(c).End, ", "+p.Text(e.Span)+" AS tested_sum"))
		settledBy = p.noRows(c.Select, "SELECT 1 FROM ("+probe+") WHERE tested_sum IS NULL")
	}
	r.ask(settledBy).HidesEmptiness = true
}

func aggregatesAll(c *syntax.Block) bool {
	return c.Select.Role == syntax.RoleRoot && analysis.Total(c) &&
		slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool { return analysis.IsCall(e, "sum", "min", "max") })
}
