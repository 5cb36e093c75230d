package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 35, opposite: "missing_join", suspect: joinsForNothing, rewrite: extraJoin, Info: Info{
		Name:    "extra_join",
		Hazard:  true,
		Summary: "A join that the answer does not need drops the rows with no partner, or repeats those with several.",
		Title:   "An unneeded join changes the rows",
		Rule: "When a joined table gives the answer no column and no filter, check whether a row can lack a partner in it or " +
			"have several. If so, remove the join.",
	}})
}

func extraJoin(p *pass) {
	for c := range p.cores() {
		for _, link := range shape.Links(c) {
			if !shape.HasStar(c) {
				removeJoin(p, link)
			}
		}
		removeBranches(p, c, false)
	}
}

// removeBranches takes out whole chains of tables that the other query does not read, and that
// serve only to filter or, if filtered is false, for nothing at all.
func removeBranches(p *pass, c *syntax.Core, filtered bool) {
	for _, link := range shape.Links(c) {
		branch := link.Branch()
		needed := func(s *syntax.Source) bool { return !p.spares(s) }
		if slices.ContainsFunc(branch, needed) || shape.Shown(p.Query, branch...) {
			continue
		}
		filters := shape.Filters(p.Query, branch...)
		if filtered != (len(filters) > 0) || slices.ContainsFunc(filters, func(e *syntax.Expr) bool { return shape.RivalTop(e, p.other) }) {
			continue
		}
		if rows := edit.RowsOf(p.Query, c); rows != nil && rows.Split(branch...) != nil {
			if r := p.offer(rows.Edits()...).ifYes(withoutMatch, link.Near.Source, bare{link.Far.Source}); filtered {
				r.ifNo(onlyIf, link.Near.Source, filters)
			}
		}
	}
}

// spares reports whether this query reads the table of a source more often than the other.
func (p *pass) spares(s *syntax.Source) bool {
	return shape.Has(p.gap.Extra, shape.TableKey(s.TableName))
}

// removeJoin takes out the far source of a link if the near one can stand in for all its uses.
func removeJoin(p *pass, link shape.Link) {
	near, far, c := link.Near.Source, link.Far.Source, link.Near.Source.Core
	if shape.Optional(near) {
		return
	}
	pair := slices.DeleteFunc(shape.Links(c), func(l shape.Link) bool { return l.Near.Source != near || l.Far.Source != far })
	var edits []syntax.Edit
	for _, use := range shape.Uses(p.Query, far) {
		at := slices.IndexFunc(pair, func(l shape.Link) bool { return l.Far.Same(use) })
		switch count := use.Parent; {
		case at >= 0 && (!shape.Optional(far) || use.Clause == syntax.InFrom):
			edits = append(edits, use.Replace(edit.Ref(near, pair[at].Near.Name)))
		case p.other != nil && shape.IsCall(count, "count") && !count.Distinct && !shape.Nullable(use):
			edits = append(edits, use.Replace("*"))
		default:
			return
		}
	}
	rows := edit.RowsOf(p.Query, c, edits...)
	if rows == nil || slices.ContainsFunc(shape.Links(c), func(l shape.Link) bool {
		return l.Far.Source == far && l.Near.Source != near && l.Condition.End == 0
	}) {
		return
	}
	rows.Drop(func(e *syntax.Expr) bool {
		return slices.ContainsFunc(pair, func(l shape.Link) bool { return l.Condition == e })
	})
	if rows.Remove(far) == nil {
		return
	}
	r := p.offer(rows.Edits()...).ifYes("Should %s count exactly once, even with no matching %s?", near, bare{far})
	switch {
	case far.Table == nil || near.Table == nil || len(shape.Filters(p.Query, far)) > 0:
	case !link.ToOne():
		// With DISTINCT or an aggregate, the join is there to be tested for or counted. Without a LIMIT its repeats are missing_distinct.
		if !c.Grouped() && !c.Distinct && c.Select.Limit != nil && shape.Lists(c.Select) && len(link.Branch()) == 1 {
			r.ask(nil, "Should a row of %s be left out when it has no row in %s, and take several places when it has several?", tableOf(near), tableOf(far))
		}
	case shape.Parent(link.Far.Column) != link.Near.Column:
		r.ask(everyHasPartner(link), "Can the %s of a row of %s match no row of %s, and should the row then be left out?", link.Near.Name, tableOf(near), tableOf(far))
	}
}

func joinsForNothing(c *syntax.Core) bool {
	used := slices.Concat(shape.Outputs(c), slices.DeleteFunc(c.Conditions(), shape.IsLink), c.Having.Conjuncts())
	for _, term := range c.Select.OrderBy {
		used = append(used, term.Expr)
	}
	links := shape.Links(c)
	return slices.ContainsFunc(links, func(link shape.Link) bool {
		needed := func(x *syntax.Expr) bool {
			return x.Kind == syntax.Star || x.Kind == syntax.Column && x.Source == nil && x.Target == nil || x.Source == link.Far.Source && !x.Same(link.Far)
		}
		return len(link.Branch()) == 1 && !slices.ContainsFunc(used, func(e *syntax.Expr) bool { return e.Has(needed) })
	})
}
