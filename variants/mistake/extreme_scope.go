package mistake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var extremeScopeEntry = entry{rewrite: extremeScope, Info: Info{
	Name:    "extreme_scope",
	Hazard:  true,
	Summary: "A highest, lowest or average value is taken over other rows than the query goes on to keep.",
	Title:   "A subquery's extreme ignores the outer filters",
	Rule: "When comparing with (SELECT MAX ...), MIN or AVG, check over which rows it should be taken. If it is the " +
		"filtered and joined rows, repeat those filters and joins inside the subquery.",
}}

const among = "Should %s be worked out only among the %s that meet the other conditions, rather than among all?"
const onlyWhere = "Should %s be worked out only where %s, rather than over all %s?"

func extremeScope(p *pass) {
	for c := range p.filtering() {
		for _, e := range c.Conditions() {
			x, inner := analysis.AgainstSubquery(e)
			if shareFilters(p, e, inner != nil && analysis.Total(inner)); inner == nil || !analysis.Total(inner) {
				continue
			}
			call := inner.Outputs[0].Expr
			if !analysis.IsCall(call, "min", "max", "avg") || !call.Aggregate || analysis.Canon(call.Args[0]) != analysis.Canon(x) {
				continue
			}
			if inner.Where != nil {
				p.offer(edit.Drop(inner.Where)).ifNo(onlyWhere, call, allOf{inner.Where}, aside{many{x}})
			}
			rows := edit.RowsOf(p.Query, c)
			if rows == nil || analysis.SameScope(e) {
				continue
			}
			rows.Drop(func(condition *syntax.Expr) bool { return condition == e })
			name := strings.ToUpper(call.Name)
			r := p.offer(inner.Select.Replace("SELECT "+name+"("+p.Text(x.Span)+") FROM "+rows.String())).ifYes(among, call, aside{many{x}})
			askScope(r, e, call)
		}
	}
}

// askScope asks about a filter that the subquery lacks, or else about a table that it does not join.
func askScope(r *Rewrite, e, call *syntax.Expr) {
	x, inner := analysis.AgainstSubquery(e)
	theirs := analysis.Scope(inner, nil)
	for _, filter := range e.Block.Conditions() {
		if filter != e && !analysis.IsLink(filter) && notNullTest(filter) == nil && !slices.Contains(theirs, analysis.Canon(filter)) {
			r.ifYes(onlyWhere, call, aside{allOf{filter}}, aside{many{x}}).ask(nil)
			return
		}
	}
	for _, link := range analysis.Links(e.Block) {
		// An extreme that the join then drops leaves the result empty.
		top, _ := analysis.Extreme(e)
		if top != nil && link.Near.Source == x.Source && !alwaysMatches(link) && !slices.Contains(theirs, analysis.Canon(link.Condition)) {
			const matched = "Should %s be worked out only among the %s that have %s, rather than among all?"
			r.ifYes(matched, call, aside{many{x}}, aside{link.Far.Source}).ask(everyHasPartner(link))
			return
		}
	}
}

// shareFilters finds a column that a condition holds against its own extreme, however that is reached: by a
// correlated subquery, a joined table of extremes or a top row. It gives each side the filters of the other.
// If the subquery is plain, its whole scope is rewritten elsewhere.
func shareFilters(p *pass, e *syntax.Expr, plain bool) {
	x, y, aggregate := analysis.AgainstOwnExtreme(e)
	if x == nil {
		return
	}
	if first, text := filtersBeyond(p, x.Source, y.Source, e); first != nil && !plain {
		p.offer(edit.Where(p.Query, y.Block, text)).
			ifYes("Should %s be compared only among the %s where %s, rather than among all?", x, aside{many{x}}, allOf{first}).ask(nil)
	}
	// To compare all rows with the average of some is a question in itself; to equal their extreme is not.
	if first, text := filtersBeyond(p, y.Source, x.Source, e); first != nil && aggregate != "AVG" && (e.Op == "=" || e.Kind == syntax.In) {
		p.offer(edit.Where(p.Query, x.Block, text)).ifYes(onlyIf, x.Source, allOf{first}).ask(nil)
	}
}

// filtersBeyond spells, for source to, the filters that only source from has. The first of them is nil if there is none.
func filtersBeyond(p *pass, from, to *syntax.Source, except *syntax.Expr) (first *syntax.Expr, text string) {
	var texts []string
	known := analysis.Scope(to.Block, nil)
	for _, e := range from.Block.Conditions() {
		if e == except || !analysis.OnlyOf(e, from) || notNullTest(e) != nil || slices.Contains(known, analysis.Canon(e)) {
			continue
		}
		first, texts = cmp.Or(first, e), append(texts, edit.Conjunct(e, edit.Moved(p.Query, e, to)))
	}
	return first, strings.Join(texts, " AND ")
}
