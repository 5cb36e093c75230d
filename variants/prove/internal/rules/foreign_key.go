package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// foreignKey removes a parent table of which only the key is read, if it is joined to a child on the whole
// of a foreign key. What is left of the join is that the child's columns are not NULL.
//
// The parent's columns must be unique, both sides must use BINARY, and the join must convert the
// child's values as the foreign key does. Equal values must be identical, as 1 and 1.0 are not.
//
//	before: SELECT p.name, t.id FROM player p JOIN team t ON t.id = p.rival
//	after:  SELECT name, rival FROM player WHERE rival IS NOT NULL
func foreignKey(b *block, p place) *algebra.Query {
	for _, parent := range p.From {
		if parent.Table == nil {
			continue
		}
		for _, child := range slices.Concat(p.rows, p.From) {
			if child.Table == nil || child.ID == parent.ID {
				continue
			}
			var values []*algebra.Expr
			if b.Facts.HasReference(child.Table, parent.Table, func(key *schema.ForeignKey) bool {
				values = b.inherited(p, key, child, parent)
				unknown := func(ref *algebra.Expr) bool { return ref.Index == algebra.RowID || values[ref.Index] == nil }
				return values != nil && !slices.ContainsFunc(b.Refs(parent.IDs()), unknown)
			}) {
				j := p.Without(parent)
				for _, value := range values {
					if value != nil {
						j = j.Filter(notNull(value))
					}
				}
				return b.put(p, j).Map(columnsOf(parent, values))
			}
		}
	}
	return nil
}

// inherited returns, by column of the parent, the child's value for it. It returns nil unless
// the two are joined on the key.
func (b *block) inherited(p place, key *schema.ForeignKey, child, parent *algebra.Source) []*algebra.Expr {
	values, known := make([]*algebra.Expr, len(parent.Table.Columns)), p.known()
	for i, c := range key.ParentColumns {
		column := columnIn(p.Where, parent.ID, c.Index)
		if column == nil || c.Collation != "" || key.Columns[i].Collation != "" || values[c.Index] != nil {
			return nil
		}
		value := b.Facts.Column(child.ID, key.Columns[i])
		switch {
		case c.Affinity == schema.Text && value.Kinds.May(algebra.Number):
			return nil
		case c.Affinity != schema.Text && c.Affinity != schema.Blob:
			value = algebra.Func(algebra.AsNumber, value)
		}
		if !(column.Kinds | value.Kinds).Exact() || !infer.Implies(known, algebra.Eq(column, value)) {
			return nil
		}
		values[c.Index] = value
	}
	if !b.Facts.HasKey(parent.Table, func(unique []*schema.Column) bool {
		return !slices.ContainsFunc(unique, func(c *schema.Column) bool { return values[c.Index] == nil })
	}) {
		return nil
	}
	return values
}
