package mistake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 24, rewrite: extremeScope, Info: Info{
		Name:   "extreme_scope",
		Hazard: true,
		Summary: "The highest, lowest or average value is taken over other rows than the ones that the query goes on to filter and " +
			"join.",
		Title: "A subquery's extreme ignores the outer filters",
		Rule: "When comparing with (SELECT MAX ...), MIN or AVG, check over which rows it should be taken. If it is the " +
			"filtered and joined rows, repeat those filters and joins inside the subquery.",
	}})
}

const among = "Should %s be worked out only among the rows that the other conditions let through?"

func extremeScope(p *pass) {
	for c := range p.filtering() {
		for _, e := range c.Conditions() {
			x, inner := shape.AgainstSubquery(e)
			if shareFilters(p, e, inner != nil && shape.Total(inner)); inner == nil || !shape.Total(inner) {
				continue
			}
			call := inner.Outputs[0].Expr
			if !shape.IsCall(call, "min", "max", "avg") || !call.Aggregate || shape.Canon(call.Args[0]) != shape.Canon(x) {
				continue
			}
			if inner.Where != nil {
				p.offer(edit.Drop(inner.Where)).ifNo("Should %s be worked out only where %s?", call, inner.Where)
			}
			rows := edit.RowsOf(p.Query, c)
			if rows == nil || shape.SameScope(e) {
				continue
			}
			rows.Drop(func(condition *syntax.Expr) bool { return condition == e })
			name := strings.ToUpper(call.Name)
			r := p.offer(inner.Select.Replace("SELECT "+name+"("+p.Text(x.Span)+") FROM "+rows.String())).ifYes(among, call)
			askScope(p, r, e, name)
		}
	}
}

// askScope asks about a filter that the subquery lacks, or else about a table that it does not join.
func askScope(p *pass, r *Rewrite, e *syntax.Expr, aggregate string) {
	x, inner := shape.AgainstSubquery(e)
	theirs := shape.Scope(inner, nil)
	for _, filter := range e.Core.Conditions() {
		if filter != e && !shape.IsLink(filter) && notNullTest(filter) == nil && !slices.Contains(theirs, shape.Canon(filter)) {
			r.ask(nil, "Should the %s of %s be taken only over the rows that meet %s?", aggregate, p.brief(x), p.brief(filter))
			return
		}
	}
	for _, link := range shape.Links(e.Core) {
		// An extreme that the join then drops leaves the result empty.
		if top, _ := shape.Extreme(e); top != nil && link.Near.Source == x.Source && !alwaysMatches(link) && !slices.Contains(theirs, shape.Canon(link.Condition)) {
			r.ask(everyHasPartner(link), "Can the row with the %s of %s have no row in %s, and should the result then be empty?",
				aggregate, p.brief(x), tableOf(link.Far.Source))
			return
		}
	}
}

// shareFilters finds a column that a condition holds against its own extreme, however that is reached: by a
// correlated subquery, a joined table of extremes or a top row. It gives each side the filters of the other.
// If the subquery is plain, its whole scope is rewritten elsewhere.
func shareFilters(p *pass, e *syntax.Expr, plain bool) {
	x, y, aggregate := shape.AgainstOwnExtreme(e)
	if x == nil {
		return
	}
	if first, text := filtersBeyond(p, x.Source, y.Source, e); first != nil && !plain {
		p.offer(edit.Where(p.Query, y.Core, text)).ifYes("Should %s be compared only among the rows where %s?", x, first).ask(nil,
			"Should the %s of %s be taken only over the rows that meet %s?", aggregate, p.brief(x), p.brief(first))
	}
	// To compare all rows with the average of some is a question in itself; to equal their extreme is not.
	if first, text := filtersBeyond(p, y.Source, x.Source, e); first != nil && aggregate != "AVG" && (e.Op == "=" || e.Kind == syntax.In) {
		p.offer(edit.Where(p.Query, x.Core, text)).ifYes(onlyIf, x.Source, first).ask(nil,
			"Should a row that fails %s be returned when its %s happens to equal the %s?", p.brief(first), p.brief(x), aggregate)
	}
}

// filtersBeyond spells, for source to, the filters that only source from has. The first of them is nil if there is none.
func filtersBeyond(p *pass, from, to *syntax.Source, except *syntax.Expr) (first *syntax.Expr, text string) {
	var texts []string
	known := shape.Scope(to.Core, nil)
	for _, e := range from.Core.Conditions() {
		if e == except || !shape.OnlyOf(e, from) || notNullTest(e) != nil || slices.Contains(known, shape.Canon(e)) {
			continue
		}
		first, texts = cmp.Or(first, e), append(texts, edit.Conjunct(e, edit.Moved(p.Query, e, to)))
	}
	return first, strings.Join(texts, " AND ")
}
