package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 13, suspect: pagesAJoin, rewrite: limitOnJoinedRows, Info: Info{
		Name:   "limit_on_joined_rows",
		Hazard: true,
		Summary: "LIMIT counts the rows of a join and not the things listed, so a page has too few of them and cuts through the " +
			"last one's rows.",
		Title: "LIMIT after a join counts joined rows",
		Rule: "When a list of things is joined to their children and then limited, check what the LIMIT should count. If it is " +
			"the things, limit them in a subquery and join afterwards.",
	}})
}

func limitOnJoinedRows(p *pass) {
	for s := range p.selects() {
		c := shape.Only(s)
		if c == nil || s.Limit == nil || len(s.OrderBy) == 0 || c.Grouped() || c.Distinct || !shape.Lists(s) {
			continue
		}
		listed := s.OrderBy[0].Expr.Unaliased().Source
		if listed == nil || listed.Core != c || len(shape.Key(listed)) != 1 || shape.Optional(listed) {
			continue
		}
		fixed := shape.Fix(c, nil, listed)
		link := multiplier(c, fixed)
		if link == nil {
			continue
		}
		terms := s.OrderBy
		if end := slices.IndexFunc(terms, func(t *syntax.Term) bool { return !fixed.Has(t.Expr) }); end >= 0 {
			terms = terms[:end]
		}
		key := edit.Refs(listed, shape.Key(listed))
		limitFirst := func(rows string) *Rewrite {
			page := key + " IN (SELECT " + key + " FROM " + rows + " ORDER BY " + edit.Terms(p.Query, terms) + " " + p.Text(s.Limit.Span) + ")"
			return p.offer(edit.Where(p.Query, c, page), edit.DropLimit(s)).ifYes("Should the limit count %s, each with all its %s?", many{listed}, many{link.Far.Source})
		}
		if p.other != nil && !limitsFirst(p.other) {
			continue
		}
		// A top row with one of its children, or a list that shows no child, is another matter.
		if r := limitFirst(p.Text(shape.RowsSpan(c)) + " GROUP BY " + key); !shape.IsNumber(s.Limit.Count, 1) && shape.Shown(p.Query, link.Branch()...) {
			r.ask(unique(link.FarColumns()), "Can a row of %s match several rows of %s, and should LIMIT then count rows of %[1]s?",
				tableOf(listed), tableOf(link.Far.Source)).Covers = "limit_ties"
		}
		if p.other != nil {
			own := slices.DeleteFunc(c.Where.Conjuncts(), func(e *syntax.Expr) bool { return !shape.OnlyOf(e, listed) })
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

func pagesAJoin(c *syntax.Core) bool {
	limit := c.Select.Limit
	return len(c.From) > 1 && limit != nil && !shape.IsNumber(limit.Count, 1) && !c.Grouped() && !c.Distinct
}
