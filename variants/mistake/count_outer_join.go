package mistake

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var countOuterJoinEntry = entry{rewrite: countOuterJoin, Info: Info{
	Name:    "count_outer_join",
	Hazard:  true,
	Summary: "After a LEFT JOIN, COUNT(*) gives 1 for a row with no partner, and COUNT of the partner's key gives 0.",
	Title:   "COUNT(*) after a LEFT JOIN counts rows with no match",
	Rule: "When counting the matches of a LEFT JOIN, check what a row with no match should give. If it is 0, count the " +
		"joined table's key instead of *.",
}}

func countOuterJoin(p *pass) {
	const asZero = "Should %s with no %s show a count of 0, rather than 1?"
	for e := range p.calls("count") {
		if len(e.Args) == 1 && !e.Distinct && e.Args[0].Kind == syntax.Column && facts.IsOptional(e.Args[0].Source) {
			p.offer(edit.Call(e, "COUNT", "*")).ifNo(asZero, partnerOf(e.Args[0].Source), rowName{e.Args[0].Source})
		}
		if len(e.Args) == 1 && facts.Nullable(e.Args[0]) || e.Distinct {
			continue
		}
		for _, link := range analysis.Links(e.Block) {
			s := link.Far.Source
			if link.Far != matchColumn(s) {
				continue
			}
			r := p.offer(edit.Call(e, "COUNT", edit.Spelled(p.Query, link.Far))).ifYes(asZero, link.Near.Source, rowName{s})
			if !link.ToOne() && !soughtMissing(p, s) {
				r.ask(everyHasPartner(link))
			}
		}
	}
}

// partnerOf returns the source that another is joined to: an earlier one that it is linked with, or else the first.
func partnerOf(s *syntax.Source) *syntax.Source {
	from := s.Block.From
	for _, link := range analysis.Links(s.Block) {
		if link.Far.Source == s && slices.Index(from, link.Near.Source) < slices.Index(from, s) {
			return link.Near.Source
		}
	}
	return from[0]
}

// matchColumn returns a column of a left-joined source that is NULL only where it found no match.
// It is nil for any other source.
func matchColumn(s *syntax.Source) *syntax.Expr {
	if s == nil || s.Join != syntax.LeftJoin {
		return nil
	}
	for _, link := range analysis.Links(s.Block) {
		if link.Far.Source == s && (slices.Contains(s.On.Conjuncts(), link.Condition) || slices.Contains(s.Implied, link.Condition)) {
			return link.Far
		}
	}
	return nil
}

// soughtMissing reports whether WHERE looks for the rows in which a source found no match.
func soughtMissing(p *pass, s *syntax.Source) bool {
	return s.Block.Where.Has(func(e *syntax.Expr) bool {
		return e.Kind == syntax.IsNull && !e.Not && analysis.Mentions(p.Query, e, s)
	})
}

// everyHasPartner returns the assumption that each row on the near side of a link finds one on the far side.
func everyHasPartner(link analysis.Link) *assume.Assumption {
	near, far := link.Near.Column, link.Far.Column
	switch {
	case near == nil || far == nil:
		return nil
	case analysis.Parent(near) == far:
		return notNull(analysis.Link{Near: link.Far, Far: link.Near}.FarColumns()...)
	case near.NotNull && far.Table.IsKey(far):
		return &assume.Assumption{
			Kind: assume.References, Table: near.Table.Name, Columns: []string{near.Name},
			Parent: far.Table.Name, ParentColumns: []string{far.Name},
		}
	}
	return &assume.Assumption{Kind: assume.NoRows, SQL: fmt.Sprintf("SELECT 1 FROM %s WHERE (%s IN (SELECT %s FROM %s)) IS NOT TRUE",
		syntax.Name(near.Table.Name), syntax.Name(near.Name), syntax.Name(far.Name), syntax.Name(far.Table.Name))}
}
