package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 36, suspect: groupsAcrossInnerJoin, rewrite: innerVsLeftJoin, Info: Info{
		Name:    "inner_vs_left_join",
		Hazard:  true,
		Summary: "An inner join drops the rows that have no partner, and a LEFT JOIN keeps them.",
		Title:   "An inner join drops rows that have no match",
		Rule: "When every row of a table should appear or count, check whether one can lack a partner in a joined table. If it " +
			"can, use LEFT JOIN and count the partner's key; if such rows do not belong, use an inner join.",
	}})
}

func innerVsLeftJoin(p *pass) {
	for c := range p.cores() {
		for _, s := range c.From {
			if s.Join > syntax.InnerJoin && (p.other == nil || shape.Has(p.gap.Extra, shape.OuterJoin)) && !s.Nested && !strings.Contains(strings.ToUpper(p.Text(s.JoinSpan)), "NATURAL") {
				p.offer(edit.JoinKind(s, "JOIN")).ifNo(withoutMatch, subject{c}, bare{s})
			}
		}
		for _, link := range shape.Links(c) {
			// If the other query does without the table, the join is one too many, whatever its kind.
			if p.other == nil || !p.spares(link.Far.Source) && (shape.Has(p.gap.Missing, shape.OuterJoin) || looksUp(p.other)) {
				keepUnmatched(p, link)
			}
		}
	}
}

// looksUp reports whether a query has a subquery that may stand for an outer join.
func looksUp(q *syntax.Query) bool {
	return slices.ContainsFunc(q.Cores, func(c *syntax.Core) bool {
		return c.Select.Role == syntax.RoleScalar && c.Select.Correlated
	})
}

// keepUnmatched makes the far side of a link optional.
func keepUnmatched(p *pass, link shape.Link) {
	near, far, c := link.Near.Source, link.Far.Source, link.Near.Source.Core
	if c.Select.Recursive || alwaysMatches(link) || shape.Optional(near) || shape.Optional(far) {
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
	if rows == nil || shape.HasStar(c) && !slices.Equal(branch, c.From[len(c.From)-len(branch):]) {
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
	r := p.offer(rows.Edits()...).ifYes(withoutMatch, near, bare{far})
	if len(shape.Filters(p.Query, branch...)) == 0 && shape.Lists(c.Select) && far.Table != nil && near.Table != nil {
		askUnmatched(p, r, link, optional)
	}
}

func alwaysMatches(link shape.Link) bool {
	return link.Near.Column != nil && link.Near.Column.NotNull && shape.Parent(link.Near.Column) == link.Far.Column
}

// askUnmatched asks about a lookup that may find nothing, and about the empty groups of a report.
func askUnmatched(p *pass, r *Rewrite, link shape.Link, optional *edit.Rows) {
	near, c, branch := link.Near.Source, link.Near.Source.Core, link.Branch()
	settledBy, missing := everyHasPartner(link), tableOf(link.Far.Source)
	for _, next := range shape.Links(c) {
		from, to := slices.Index(branch, next.Near.Source), slices.Index(branch, next.Far.Source)
		if from >= 0 && to > from && !alwaysMatches(next) {
			missing += " that leads to a row of " + tableOf(next.Far.Source)
			settledBy = p.noRows(c.Select, "SELECT 1 FROM "+p.Text(near.Span)+" WHERE NOT EXISTS (SELECT 1 FROM "+optional.String()+")")
			break
		}
	}
	if link.ToOne() {
		grouped := slices.ContainsFunc(c.GroupBy, func(e *syntax.Expr) bool { return shape.Mentions(p.Query, e, branch...) || e.Same(link.Near) })
		// A table that gives nothing but the key it is joined on is extra_join.
		needed := slices.ContainsFunc(shape.Uses(p.Query, branch...), func(e *syntax.Expr) bool { return !e.Same(link.Far) }) || shape.HasStar(c)
		// An unmatched row would be nothing but NULLs if all that is shown comes from the lookup.
		rest := slices.DeleteFunc(slices.Clone(c.From), func(s *syntax.Source) bool { return slices.Contains(branch, s) })
		if needed && shape.Shown(p.Query, branch...) && (c.Grouped() || shape.Shown(p.Query, rest...)) && shape.Parent(link.Far.Column) != link.Near.Column {
			// A ranking, or a report by what is looked up, has no obvious place for such a row.
			r.ask(settledBy, "Can the %s of a row of %s match no row of %s, and should the row then still be included?",
				link.Near.Name, tableOf(near), missing).OnlyIfTriggered = grouped || c.Select.Limit != nil
		}
		return
	}
	grouped := slices.ContainsFunc(c.GroupBy, func(e *syntax.Expr) bool { return shape.Mentions(p.Query, e, branch...) && !e.Same(link.Far) })
	topOnly := c.Select.Limit != nil && len(c.Select.OrderBy) > 0 && c.Select.OrderBy[0].Desc
	if len(c.GroupBy) > 0 && len(c.Aggregates) > 0 && shape.Subjects(c).Sources[near] && !grouped && !topOnly && !demandsRows(c.Having) {
		// A count of 0 is an answer; a sum or an average of nothing is seldom missed.
		counts := slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool { return e.Name == "count" })
		r.ask(settledBy, "Can a row of %s have no row in %s, and should it then still be listed?", tableOf(near), missing).OnlyIfTriggered = !counts
	}
}

// demandsRows reports whether a HAVING clause, which may be nil, lets no empty group through.
func demandsRows(having *syntax.Expr) bool {
	return slices.ContainsFunc(having.Conjuncts(), func(e *syntax.Expr) bool {
		x, op, _ := shape.AgainstLiteral(e)
		return x == nil || !shape.IsCall(x.Unaliased(), "count") || op != "<" && op != "<="
	})
}

func groupsAcrossInnerJoin(c *syntax.Core) bool {
	return len(c.GroupBy) > 0 && c.Select.Limit == nil && !demandsRows(c.Having) &&
		slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return s.Join == syntax.InnerJoin })
}
