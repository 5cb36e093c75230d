package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var innerVsLeftJoinEntry = entry{suspect: groupsAcrossInnerJoin, rewrite: innerVsLeftJoin, Info: Info{
	Name:    "inner_vs_left_join",
	Hazard:  true,
	Summary: "An inner join drops the rows that have no partner, and a LEFT JOIN keeps them.",
	Title:   "An inner join drops rows that have no match",
	Rule: "When every row of a table should appear or count, check whether one can lack a partner in a joined table. If it " +
		"can, use LEFT JOIN and count the partner's key; if such rows do not belong, use an inner join.",
}}

func innerVsLeftJoin(p *pass) {
	for c := range p.blocks() {
		for _, s := range c.From {
			if s.Join > syntax.InnerJoin && (p.other == nil || analysis.Has(p.gap.Extra, analysis.OuterJoin)) &&
				!s.Nested && !strings.Contains(strings.ToUpper(p.Text(s.JoinSpan)), "NATURAL") {
				kept, optional := partnerOf(s), s
				if s.Join == syntax.RightJoin {
					kept, optional = optional, kept
				}
				p.offer(edit.JoinKind(s, "JOIN")).keeps(false, kept, optional)
			}
		}
		for _, link := range analysis.Links(c) {
			// If the other query does without the table, the join is one too many, whatever its kind.
			if p.other == nil || !p.spares(link.Far.Source) && (analysis.Has(p.gap.Missing, analysis.OuterJoin) || looksUp(p.other)) {
				keepUnmatched(p, link)
			}
		}
	}
}

// looksUp reports whether a query has a subquery that may stand for an outer join.
func looksUp(q *syntax.Query) bool {
	return slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool {
		return c.Select.Role == syntax.RoleScalar && c.Select.Correlated
	})
}

// keepUnmatched makes the far side of a link optional.
func keepUnmatched(p *pass, link analysis.Link) {
	near, far, c := link.Near.Source, link.Far.Source, link.Near.Source.Block
	if c.Select.Recursive || alwaysMatches(link) || facts.IsOptional(near) || facts.IsOptional(far) {
		return
	}
	branch, toOne := link.Branch(), link.ToOne()
	var counts []syntax.Edit
	for _, e := range c.Aggregates {
		if !toOne && e.Name == "count" && len(e.Args) == 0 {
			counts = append(counts, edit.Call(e, "COUNT", edit.Spelled(p.Query, link.Far)))
		}
	}
	rows := edit.RowsOf(p.Query, c, counts...)
	if rows == nil || analysis.HasStar(c) && !slices.Equal(branch, c.From[len(c.From)-len(branch):]) {
		return
	}
	optional := rows.Split(branch...)
	if optional == nil {
		return
	}
	for _, item := range optional.Items {
		item.Left = true
		rows.Items = append(rows.Items, item)
	}
	r := p.offer(rows.Edits()...).keeps(true, near, far)
	if len(analysis.Filters(p.Query, branch...)) == 0 && analysis.Lists(c.Select) && far.Table != nil && near.Table != nil {
		askUnmatched(p, r, link, optional)
	}
}

func alwaysMatches(link analysis.Link) bool {
	return link.Near.Column != nil && link.Near.Column.NotNull && analysis.Parent(link.Near.Column) == link.Far.Column
}

// askUnmatched asks about a lookup that may find nothing, and about the empty groups of a report.
func askUnmatched(p *pass, r *Rewrite, link analysis.Link, optional *edit.Rows) {
	near, c, branch := link.Near.Source, link.Near.Source.Block, link.Branch()
	settledBy := everyHasPartner(link)
	for _, next := range analysis.Links(c) {
		from, to := slices.Index(branch, next.Near.Source), slices.Index(branch, next.Far.Source)
		if from >= 0 && to > from && !alwaysMatches(next) {
			r.keeps(true, near, next.Far.Source)
			settledBy = p.noRows(c.Select, "SELECT 1 FROM "+p.Text(near.Span)+" WHERE NOT EXISTS (SELECT 1 FROM "+optional.String()+")")
			break
		}
	}
	if link.ToOne() {
		grouped := slices.ContainsFunc(c.GroupBy, func(e *syntax.Expr) bool {
			return analysis.Mentions(p.Query, e, branch...) || e.Same(link.Near)
		})
		// A table that gives nothing but the key it is joined on is extra_join.
		needed := slices.ContainsFunc(analysis.Uses(p.Query, branch...), func(e *syntax.Expr) bool { return !e.Same(link.Far) }) ||
			analysis.HasStar(c)
		// An unmatched row would be nothing but NULLs if all that is shown comes from the lookup.
		rest := slices.DeleteFunc(slices.Clone(c.From), func(s *syntax.Source) bool { return slices.Contains(branch, s) })
		if needed && analysis.Shown(p.Query, branch...) && (c.Grouped() || analysis.Shown(p.Query, rest...)) &&
			analysis.Parent(link.Far.Column) != link.Near.Column {
			// A ranking, or a report by what is looked up, has no obvious place for such a row.
			r.ask(settledBy).OnlyIfTriggered = grouped || c.Select.Limit != nil
		}
		return
	}
	grouped := slices.ContainsFunc(c.GroupBy, func(e *syntax.Expr) bool {
		return analysis.Mentions(p.Query, e, branch...) && !e.Same(link.Far)
	})
	topOnly := c.Select.Limit != nil && len(c.Select.OrderBy) > 0 && c.Select.OrderBy[0].Desc
	if len(c.GroupBy) > 0 && len(c.Aggregates) > 0 && analysis.Subjects(c).Sources[near] && !grouped && !topOnly && !demandsRows(c.Having) {
		// A count of 0 is an answer; a sum or an average of nothing is seldom missed.
		counts := slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool { return e.Name == "count" })
		r.ask(settledBy).OnlyIfTriggered = !counts
	}
}

// demandsRows reports whether a HAVING clause, which may be nil, lets no empty group through.
func demandsRows(having *syntax.Expr) bool {
	return slices.ContainsFunc(having.Conjuncts(), func(e *syntax.Expr) bool {
		x, op, _ := analysis.AgainstLiteral(e)
		return x == nil || !analysis.IsCall(x.Unaliased(), "count") || op != "<" && op != "<="
	})
}

func groupsAcrossInnerJoin(c *syntax.Block) bool {
	return len(c.GroupBy) > 0 && c.Select.Limit == nil && !demandsRows(c.Having) &&
		slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return s.Join == syntax.InnerJoin })
}
