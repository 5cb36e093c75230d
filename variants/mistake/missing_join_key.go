package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 3, rewrite: missingJoinKey, Info: Info{
		Name:    "missing_join_key",
		Hazard:  true,
		Summary: "A join lacks a condition, or one column of a composite key, so it pairs rows that do not belong together.",
		Title:   "Join on the whole key",
		Rule: "When joining two tables, check that the conditions cover every column of the key between them. Add the ones that " +
			"are missing.",
	}})
}

func missingJoinKey(p *pass) {
	const agreeOn = "Should rows be paired only if they agree on %s?"
	for c := range p.filtering() {
		for _, child := range c.From {
			for _, parent := range c.From {
				if child.Table != nil && child != parent {
					completeKeys(p, child, parent)
				}
			}
		}
		// With a link that the other query lacks, this one is joined wrongly and not too loosely.
		miswired := slices.ContainsFunc(p.gap.Extra, func(part shape.Part) bool { return part.Role == shape.Joining || part.Expr.Has(shape.IsLink) })
		for _, part := range shape.With(p.gap.Missing, shape.Joining) {
			if shape.IsLink(part.Expr) && len(c.From) > 1 && !miswired {
				for _, link := range edit.Borrow(p.other, part.Expr, c.From) {
					if sides := strings.Split(link, " = "); sides[0] != sides[len(sides)-1] {
						p.offer(edit.Where(p.Query, c, link)).ifYes(agreeOn, part.Expr.Args[0])
					}
				}
			}
		}
		for _, link := range shape.Links(c) {
			// Only part of a key is dropped: a cross join is too far off to be a near miss.
			if len(link.FarColumns()) > 1 && link.Condition.End > 0 {
				p.offer(edit.Drop(link.Condition)).ifNo(agreeOn, link.Near)
			}
		}
	}
}

func completeKeys(p *pass, child, parent *syntax.Source) {
	c := child.Core
	links := shape.Links(c)
	unrelated := func(s *syntax.Source) bool {
		return !slices.ContainsFunc(c.Conditions(), func(e *syntax.Expr) bool {
			return shape.Mentions(p.Query, e, s) && slices.ContainsFunc(c.From, func(t *syntax.Source) bool { return t != s && shape.Mentions(p.Query, e, t) })
		})
	}
	for _, key := range child.Table.ForeignKeys {
		if key.Parent != parent.Table || len(key.Columns) != len(key.ParentColumns) {
			continue
		}
		var missing []string
		for i, column := range key.Columns {
			if !slices.ContainsFunc(links, func(l shape.Link) bool { return l.Near.Source == child && l.Near.Column == column }) {
				missing = append(missing, edit.Ref(child, column.Name)+" = "+edit.Ref(parent, key.ParentColumns[i].Name))
			}
		}
		crossed := len(missing) == len(key.Columns)
		if len(missing) == 0 || shape.Fix(c, nil, child).Sources[parent] || crossed && (!unrelated(child) && !unrelated(parent) || meantCross(p, child) || meantCross(p, parent)) {
			continue
		}
		condition := strings.Join(missing, " AND ")
		add := edit.Where(p.Query, c, condition)
		if later := c.From[max(slices.Index(c.From, child), slices.Index(c.From, parent))]; later.On != nil {
			add = edit.On(p.Query, later, condition)
		}
		p.offer(add).ifYes("Should %s be paired only with the %s that it refers to?", child, bare{parent}).ask(nil, "Should a row of %s be paired only with the row of %s that its %s refers to?", tableOf(child), tableOf(parent), listed(key.Columns))
	}
}

func meantCross(p *pass, s *syntax.Source) bool {
	return strings.Contains(strings.ToUpper(p.Text(s.JoinSpan)), "CROSS")
}
