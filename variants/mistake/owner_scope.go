package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var ownerScopeEntry = entry{suspect: scopesOneSide, rewrite: ownerScope, Info: Info{
	Name:    "owner_scope",
	Hazard:  true,
	Summary: "Only one of a statement and its subquery is limited to one owner's rows, so other owners' rows have a part.",
	Title:   "Scope the statement as well as its subquery",
	Rule: "When a statement or its subquery filters by an owner, such as a user or a tenant, check that the other has the " +
		"same filter. Repeat it there.",
}}

func ownerScope(p *pass) {
	for c := range p.filtering() {
		for _, e := range c.Where.Conjuncts() {
			x, inner := tested(e)
			if inner == nil || x.Source == nil || x.Source.Block != c || len(inner.From) != 1 {
				continue
			}
			outer, s := x.Source, inner.From[0]
			_, excludes := analysis.Negation(x.Parent)
			// A read may well compare everyone's rows with one owner's. A write that does is seldom meant.
			suspect := c.Write != nil || excludes && s.Table == outer.Table
			if filter := ownerFilter(s, outer); filter != nil && (s.Table == outer.Table || analysis.Parent(filter.Args[0].Column) != nil) {
				r := p.offer(edit.Where(p.Query, c, edit.Moved(p.Query, filter, outer))).
					ifYes("Should it apply only to the %s where %s?", many{outer}, allOf{filter})
				if suspect && !leftToKey(x, inner, excludes) {
					r.ask(nil)
				}
			}
			if filter := ownerFilter(outer, s); filter != nil && s.Table == outer.Table &&
				(inner.Select.Limit != nil || inner.Grouped()) && !inner.Select.Correlated {
				r := p.offer(edit.Where(p.Query, inner, edit.Moved(p.Query, filter, s))).
					ifYes("Should only the %s where %s be compared with each other?", many{s}, allOf{filter})
				if suspect {
					r.ask(nil)
				}
			}
		}
	}
}

// tested returns what a condition holds against a subquery, and that subquery's block, or nil.
func tested(e *syntax.Expr) (*syntax.Expr, *syntax.Block) {
	switch e, _ = analysis.Head(e); {
	case e.Kind == syntax.In:
		return e.Args[0], analysis.Only(e.Select)
	case e.IsComparison() && e.Args[1].Kind == syntax.Subquery:
		return e.Args[0], analysis.Only(e.Args[1].Select)
	}
	return nil, nil
}

// leftToKey reports whether a statement only takes the rows that its subquery picks, which are the owner's already.
func leftToKey(x *syntax.Expr, inner *syntax.Block, excludes bool) bool {
	return !excludes && (x.Parent.Kind == syntax.In || x.Parent.Op == "=") && inner.From[0].Table != x.Source.Table
}

// ownerFilter returns a condition that ties a reference of one source to a given value, where the
// other source has a column of that name and no condition on it. It is nil if there is none.
func ownerFilter(from, to *syntax.Source) *syntax.Expr {
	for _, e := range from.Block.Where.Conjuncts() {
		if !analysis.IsBinary(e, "=") || !analysis.OnlyOf(e, from) || to.Table == nil {
			continue
		}
		c, given := e.Args[0].Column, e.Args[1]
		if c == nil || c.Table.IsKey(c) || !analysis.IsParameter(given) && (given.Kind != syntax.Literal || analysis.Parent(c) == nil) {
			continue
		}
		own := to.Table.Column(c.Name)
		if own != nil && !to.Block.Where.Has(func(x *syntax.Expr) bool { return x.Source == to && x.Column == own }) {
			return e
		}
	}
	return nil
}

// scopesOneSide reports whether a write and its subquery on the same table do not both pick rows by a parameter.
func scopesOneSide(c *syntax.Block) bool {
	scoped := func(c *syntax.Block) bool {
		return slices.ContainsFunc(c.Where.Conjuncts(), func(e *syntax.Expr) bool {
			_, op, _ := analysis.AgainstParameter(e)
			return op == "="
		})
	}
	return c.Write != nil && slices.ContainsFunc(c.Where.Conjuncts(), func(e *syntax.Expr) bool {
		_, inner := tested(e)
		return inner != nil && strings.EqualFold(inner.From[0].TableName, c.Write.Target.TableName) && scoped(c) != scoped(inner)
	})
}
