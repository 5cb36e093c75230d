package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var extraJoinEntry = entry{opposite: "missing_join", suspect: joinsForNothing, rewrite: extraJoin, Info: Info{
	Name:    "extra_join",
	Hazard:  true,
	Summary: "A join that gives no column still drops the rows with no partner, and repeats those with several.",
	Title:   "An unneeded join changes the rows",
	Rule: "When a joined table gives the answer no column and no filter, check whether a row can lack a partner in it or " +
		"have several. If so, remove the join.",
}}

func extraJoin(p *pass) {
	for c := range p.blocks() {
		for _, link := range analysis.Links(c) {
			if !analysis.HasStar(c) {
				removeJoin(p, link)
			}
		}
		removeBranches(p, c, false)
	}
}

// removeBranches takes out whole chains of tables that the other query does not read, and that
// serve only to filter or, if filtered is false, for nothing at all.
func removeBranches(p *pass, c *syntax.Block, filtered bool) {
	for _, link := range analysis.Links(c) {
		branch := link.Branch()
		needed := func(s *syntax.Source) bool { return !p.spares(s) }
		if slices.ContainsFunc(branch, needed) || analysis.Shown(p.Query, branch...) {
			continue
		}
		filters := analysis.Filters(p.Query, branch...)
		if filtered != (len(filters) > 0) || slices.ContainsFunc(filters, func(e *syntax.Expr) bool { return analysis.RivalTop(e, p.other) }) {
			continue
		}
		if rows := edit.RowsOf(p.Query, c); rows != nil && rows.Split(branch...) != nil {
			if r := p.offer(rows.Edits()...).keeps(true, link.Near.Source, link.Far.Source); filtered {
				r.ifNo(onlyIf, link.Near.Source, allOf(filters))
			}
		}
	}
}

// spares reports whether this query reads the table of a source more often than the other.
func (p *pass) spares(s *syntax.Source) bool {
	return analysis.Has(p.gap.Extra, analysis.TableKey(s.TableName))
}

// removeJoin takes out the far source of a link if the near one can stand in for all its uses.
func removeJoin(p *pass, link analysis.Link) {
	near, far, c := link.Near.Source, link.Far.Source, link.Near.Source.Block
	if facts.IsOptional(near) {
		return
	}
	pair := slices.DeleteFunc(analysis.Links(c), func(l analysis.Link) bool { return l.Near.Source != near || l.Far.Source != far })
	var edits []syntax.Edit
	for _, use := range analysis.Uses(p.Query, far) {
		at := slices.IndexFunc(pair, func(l analysis.Link) bool { return l.Far.Same(use) })
		switch count := use.Parent; {
		case at >= 0 && (!facts.IsOptional(far) || use.Clause == syntax.InFrom):
			edits = append(edits, use.Replace(edit.Ref(near, pair[at].Near.Name)))
		case p.other != nil && analysis.IsCall(count, "count") && !count.Distinct && !facts.Nullable(use):
			edits = append(edits, use.Replace("*"))
		default:
			return
		}
	}
	rows := edit.RowsOf(p.Query, c, edits...)
	if rows == nil || slices.ContainsFunc(analysis.Links(c), func(l analysis.Link) bool {
		return l.Far.Source == far && l.Near.Source != near && l.Condition.End == 0
	}) {
		return
	}
	rows.Drop(func(e *syntax.Expr) bool {
		return slices.ContainsFunc(pair, func(l analysis.Link) bool { return l.Condition == e })
	})
	if rows.Remove(far) == nil {
		return
	}
	r := p.offer(rows.Edits()...).keeps(true, near, far)
	if !link.ToOne() {
		r.ifYes("Should every %s be %s just once, rather than once for each of its %s?", rowName{near}, aside{fate{near}}, many{far})
	}
	switch {
	case far.Table == nil || near.Table == nil || len(analysis.Filters(p.Query, far)) > 0:
	case !link.ToOne():
		// With DISTINCT or an aggregate, the join is there to be tested for or counted. Without a LIMIT its repeats are missing_distinct.
		if !c.Grouped() && !c.Distinct && c.Select.Limit != nil && analysis.Lists(c.Select) && len(link.Branch()) == 1 {
			r.ask(nil)
		}
	case analysis.Parent(link.Far.Column) != link.Near.Column:
		r.ask(everyHasPartner(link))
	}
}

func joinsForNothing(c *syntax.Block) bool {
	used := slices.Concat(analysis.Outputs(c), slices.DeleteFunc(c.Conditions(), analysis.IsLink), c.Having.Conjuncts())
	for _, term := range c.Select.OrderBy {
		used = append(used, term.Expr)
	}
	links := analysis.Links(c)
	return slices.ContainsFunc(links, func(link analysis.Link) bool {
		needed := func(x *syntax.Expr) bool {
			return x.Kind == syntax.Star || x.Kind == syntax.Column && x.Source == nil && x.Target == nil ||
				x.Source == link.Far.Source && !x.Same(link.Far)
		}
		return len(link.Branch()) == 1 && !slices.ContainsFunc(used, func(e *syntax.Expr) bool { return e.Has(needed) })
	})
}
