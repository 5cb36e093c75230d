package mistake

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 12, rewrite: countOuterJoin, Info: Info{
		Name:   "count_outer_join",
		Hazard: true,
		Summary: "After a LEFT JOIN, COUNT(*) counts a row that found no partner as 1, and COUNT of the partner's key counts it as " +
			"0.",
		Title: "COUNT(*) after a LEFT JOIN counts rows with no match",
		Rule: "When counting the matches of a LEFT JOIN, check what a row with no match should give. If it is 0, count the " +
			"joined table's key instead of *.",
	}})
}

func countOuterJoin(p *pass) {
	const asZero = "Should %s with no %s count as 0 and not as 1?"
	for e := range p.calls("count") {
		if len(e.Args) == 1 && !e.Distinct && e.Args[0].Kind == syntax.Column && shape.Optional(e.Args[0].Source) {
			p.offer(edit.Call(e, "COUNT", "*")).ifNo(asZero, subject{e.Core}, bare{e.Args[0].Source})
		}
		if len(e.Args) == 1 && shape.Nullable(e.Args[0]) || e.Distinct {
			continue
		}
		for _, link := range shape.Links(e.Core) {
			s := link.Far.Source
			if link.Far != matchColumn(s) {
				continue
			}
			r := p.offer(edit.Call(e, "COUNT", edit.Spelled(p.Query, link.Far))).ifYes(asZero, link.Near.Source, bare{s})
			if !link.ToOne() && !soughtMissing(p, s) {
				r.ask(everyHasPartner(link), "Can a row of %s have no row in %s, and should it then count as 0 and not as 1?",
					tableOf(link.Near.Source), tableOf(s))
			}
		}
	}
}

// matchColumn returns a column of a left-joined source that is NULL only where it found no match.
// It is nil for any other source.
func matchColumn(s *syntax.Source) *syntax.Expr {
	if s == nil || s.Join != syntax.LeftJoin {
		return nil
	}
	for _, link := range shape.Links(s.Core) {
		if link.Far.Source == s && (slices.Contains(s.On.Conjuncts(), link.Condition) || slices.Contains(s.Implied, link.Condition)) {
			return link.Far
		}
	}
	return nil
}

// soughtMissing reports whether WHERE looks for the rows in which a source found no match.
func soughtMissing(p *pass, s *syntax.Source) bool {
	return s.Core.Where.Has(func(e *syntax.Expr) bool { return e.Kind == syntax.IsNull && !e.Not && shape.Mentions(p.Query, e, s) })
}

// everyHasPartner returns the assumption that each row on the near side of a link finds one on the far side.
func everyHasPartner(link shape.Link) *assume.Assumption {
	near, far := link.Near.Column, link.Far.Column
	switch {
	case near == nil || far == nil:
		return nil
	case shape.Parent(near) == far:
		return notNull(shape.Link{Near: link.Far, Far: link.Near}.FarColumns()...)
	case near.NotNull && far.Table.IsKey(far):
		return &assume.Assumption{
			Kind: assume.References, Table: near.Table.Name, Columns: []string{near.Name}, Parent: far.Table.Name, ParentColumns: []string{far.Name},
		}
	}
	return &assume.Assumption{Kind: assume.NoRows, SQL: fmt.Sprintf("SELECT 1 FROM %s WHERE (%s IN (SELECT %s FROM %s)) IS NOT TRUE",
		syntax.Name(near.Table.Name), syntax.Name(near.Name), syntax.Name(far.Name), syntax.Name(far.Table.Name))}
}
