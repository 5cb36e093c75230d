package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// sameRow removes a table that is joined on a key to another use of itself, here or in an outer query.
// The key's columns must be identical and not NULL: UNIQUE allows many NULLs.
//
//	before: SELECT s.name, t.city FROM team s JOIN team t ON s.id = t.id
//	after:  SELECT name, city FROM team
func sameRow(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Table == nil {
			continue
		}
		for _, other := range slices.Concat(p.rows, p.From) {
			if other.Table == s.Table && other.ID != s.ID && b.sharesKey(p, s, other) {
				return b.put(p, p.Without(s)).Map(renamed(s.ID, other.ID))
			}
		}
	}
	return nil
}

func (b *block) sharesKey(p place, s, other *algebra.Source) bool {
	known := p.known()
	shared := func(index int) bool {
		column := columnIn(known, s.ID, index)
		return column != nil && infer.Implies(known, algebra.Eq(column, renamed(s.ID, other.ID)(column)))
	}
	return shared(algebra.RowID) || b.Facts.HasKey(s.Table, func(key []*schema.Column) bool {
		return !slices.ContainsFunc(key, func(c *schema.Column) bool { return !shared(c.Index) })
	})
}

// columnIn returns a column, if one of the conditions equates it to something.
func columnIn(conditions []*algebra.Expr, id algebra.ID, index int) *algebra.Expr {
	for _, c := range conditions {
		for _, a := range c.Args {
			if (c.Op == algebra.OpEq || c.Op == algebra.OpIs) && a.IsColumn(id, index) {
				return a
			}
		}
	}
	return nil
}

// renamed returns a function for Map that reads another use of the same table.
func renamed(from, to algebra.ID) func(*algebra.Expr) *algebra.Expr {
	return algebra.Substitution(algebra.Only(from), func(ref *algebra.Expr) *algebra.Expr {
		return algebra.Ref(ref.Op, to, ref.Index, ref.Kinds)
	})
}
