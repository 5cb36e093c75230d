package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// certainLeftJoin makes an outer join inner, if it always finds a partner: it follows a foreign key that
// is not NULL and has no other condition, or it has none and reads an aggregate that has exactly one row.
//
//	before: SELECT p.name, t.name FROM player p LEFT JOIN team t ON t.id = p.team
//	after:  SELECT p.name, t.name FROM player p JOIN team t ON t.id = p.team
func certainLeftJoin(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Optional == nil {
			continue
		}
		mayBeEmpty := func(t *algebra.Source) bool { return t.Optional == nil && (t.Derived() == nil || !t.Derived().Total()) }
		hasRow := len(s.Optional.Where) == 0 && !slices.ContainsFunc(s.Optional.From, mayBeEmpty)
		if hasRow || b.findsParent(place{*s.Optional, p.within(p.Join), s.ID}) {
			return b.inner(p, s)
		}
	}
	return nil
}

func (b *block) findsParent(p place) bool {
	if len(p.From) != 1 || p.From[0].Table == nil {
		return false
	}
	parent := p.From[0]
	return slices.ContainsFunc(p.rows, func(child *algebra.Source) bool {
		return b.Facts.HasReference(child.Table, parent.Table, func(key *schema.ForeignKey) bool {
			values := b.inherited(p, key, child, parent)
			unknown := func(ref *algebra.Expr) bool { return ref.Index == algebra.RowID || values[ref.Index] == nil }
			if values == nil || slices.ContainsFunc((&algebra.Query{Join: p.Join}).Refs(parent.IDs()), unknown) {
				return false
			}
			return !slices.ContainsFunc(values, func(v *algebra.Expr) bool { return v != nil && !infer.NotNull(p.given, v) }) &&
				infer.Implies(p.given, algebra.And(p.Map(columnsOf(parent, values)).Where...))
		})
	})
}
