package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var missingJoinKeyEntry = entry{rewrite: missingJoinKey, Info: Info{
	Name:    "missing_join_key",
	Hazard:  true,
	Summary: "One join has a condition, or a column of a key, that the other lacks, and so pairs fewer rows.",
	Title:   "Join on the whole key",
	Rule: "When joining two tables, check that the conditions cover every column of the key between them. Add the ones that " +
		"are missing.",
}}

func missingJoinKey(p *pass) {
	const agreeOn = "Should %s and %s be paired only when %s?"
	for c := range p.filtering() {
		for _, child := range c.From {
			for _, parent := range c.From {
				if child.Table != nil && child != parent {
					completeKeys(p, child, parent)
				}
			}
		}
		// With a link that the other query lacks, this one is joined wrongly and not too loosely.
		miswired := slices.ContainsFunc(p.gap.Extra, func(part analysis.Part) bool {
			return part.Role == analysis.Joining || part.Expr.Has(analysis.IsLink)
		})
		for _, part := range analysis.With(p.gap.Missing, analysis.Joining) {
			if analysis.IsLink(part.Expr) && len(c.From) > 1 && !miswired {
				for _, link := range edit.Borrow(p.other, part.Expr, c.From) {
					if sides := strings.Split(link, " = "); sides[0] != sides[len(sides)-1] {
						p.offer(edit.Where(p.Query, c, link)).ifYes(agreeOn, aRow{part.Ends[0]}, aRow{part.Ends[1]}, equal(part.Ends))
					}
				}
			}
		}
		for _, link := range analysis.Links(c) {
			// Only part of a key is dropped: a cross join is too far off to be a near miss.
			if len(link.FarColumns()) > 1 && link.Condition.End > 0 {
				p.offer(edit.Drop(link.Condition)).ifNo(agreeOn, aRow{link.Near}, aRow{link.Far}, equal{link.Near, link.Far})
			}
		}
	}
}

func completeKeys(p *pass, child, parent *syntax.Source) {
	c := child.Block
	links := analysis.Links(c)
	unrelated := func(s *syntax.Source) bool {
		return !slices.ContainsFunc(c.Conditions(), func(e *syntax.Expr) bool {
			return analysis.Mentions(p.Query, e, s) && slices.ContainsFunc(c.From, func(t *syntax.Source) bool {
				return t != s && analysis.Mentions(p.Query, e, t)
			})
		})
	}
	for _, key := range child.Table.ForeignKeys {
		if key.Parent != parent.Table || len(key.Columns) != len(key.ParentColumns) {
			continue
		}
		var missing []string
		for i, column := range key.Columns {
			if !slices.ContainsFunc(links, func(l analysis.Link) bool { return l.Near.Source == child && l.Near.Column == column }) {
				missing = append(missing, edit.Ref(child, column.Name)+" = "+edit.Ref(parent, key.ParentColumns[i].Name))
			}
		}
		crossed := len(missing) == len(key.Columns)
		if len(missing) == 0 || analysis.Fix(c, nil, child).Sources[parent] ||
			crossed && (!unrelated(child) && !unrelated(parent) || meantCross(p, child) || meantCross(p, parent)) {
			continue
		}
		condition := strings.Join(missing, " AND ")
		add := edit.Where(p.Query, c, condition)
		if later := c.From[max(slices.Index(c.From, child), slices.Index(c.From, parent))]; later.On != nil {
			add = edit.On(p.Query, later, condition)
		}
		p.offer(add).ifYes("Should %s be paired only with the %s that it refers to, rather than with others too?",
			child, rowName{parent}).ask(nil)
	}
}

func meantCross(p *pass, s *syntax.Source) bool {
	return strings.Contains(strings.ToUpper(p.Text(s.JoinSpan)), "CROSS")
}
