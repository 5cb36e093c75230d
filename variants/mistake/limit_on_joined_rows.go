package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var limitOnJoinedRowsEntry = entry{suspect: pagesAJoin, rewrite: limitOnJoinedRows, Info: Info{
	Name:    "limit_on_joined_rows",
	Hazard:  true,
	Summary: "After a join, LIMIT counts the joined rows and not the things listed.",
	Title:   "LIMIT after a join counts joined rows",
	Rule: "When a list of things is joined to their children and then limited, check what the LIMIT should count. If it is " +
		"the things, limit them in a subquery and join afterwards.",
}}

func limitOnJoinedRows(p *pass) {
	for s := range p.selects() {
		c := analysis.Only(s)
		if c == nil || s.Limit == nil || len(s.OrderBy) == 0 || c.Grouped() || c.Distinct || !analysis.Lists(s) {
			continue
		}
		listed := s.OrderBy[0].Expr.Unaliased().Source
		if listed == nil || listed.Block != c || len(analysis.Key(listed)) != 1 || facts.IsOptional(listed) {
			continue
		}
		fixed := analysis.Fix(c, nil, listed)
		link := multiplier(c, fixed)
		if link == nil {
			continue
		}
		terms := s.OrderBy
		if end := slices.IndexFunc(terms, func(t *syntax.Term) bool { return !fixed.Has(t.Expr) }); end >= 0 {
			terms = terms[:end]
		}
		key := edit.Refs(listed, analysis.Key(listed))
		limitFirst := func(rows string) *Rewrite {
			page := key + " IN (SELECT " + key + " FROM " + rows + " ORDER BY " + edit.Terms(p.Query, terms) + " " + p.Text(s.Limit.Span) + ")"
			return p.offer(edit.Where(p.Query, c, page), edit.DropLimit(s)).
				ifYes("Should the limit count %s, each with all its %s, rather than lines?", many{listed}, many{link.Far.Source})
		}
		if p.other != nil && !limitsFirst(p.other) {
			continue
		}
		// A top row with one of its children, or a list that shows no child, is another matter.
		r := limitFirst(p.Text(analysis.RowsSpan(c)) + " GROUP BY " + key)
		if !analysis.IsNumber(s.Limit.Count, 1) && analysis.Shown(p.Query, link.Branch()...) {
			r.ask(unique(link.FarColumns())).Covers = "limit_ties"
		}
		if p.other != nil {
			own := slices.DeleteFunc(c.Where.Conjuncts(), func(e *syntax.Expr) bool { return !analysis.OnlyOf(e, listed) })
			alone := &edit.Rows{Items: []edit.Item{{Text: p.Text(listed.Span)}}}
			for _, e := range own {
				alone.And(edit.Conjunct(e, p.Text(e.Span)))
			}
			limitFirst(alone.String())
		}
	}
}

// limitsFirst reports whether a query has a LIMIT in a subquery, where it can come before a join.
func limitsFirst(q *syntax.Query) bool {
	return slices.ContainsFunc(q.Selects, func(s *syntax.Select) bool {
		return s.Limit != nil && s.Role != syntax.RoleRoot && s.Role != syntax.RoleScalar
	})
}

func pagesAJoin(c *syntax.Block) bool {
	limit := c.Select.Limit
	return len(c.From) > 1 && limit != nil && !analysis.IsNumber(limit.Count, 1) && !c.Grouped() && !c.Distinct
}
