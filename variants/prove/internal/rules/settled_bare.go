package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// settledBare finds that it does not matter which row of a group is read: the keys fix all that is
// read outside the aggregates. Equal is not enough, as 1 equals 1.0 and, under NOCASE, 'a' equals 'A'.
//
//	before: SELECT id, name, count(*) FROM team JOIN heap ON n = id GROUP BY id
//	after:  SELECT id, name, count(*) FROM team JOIN heap ON n = id GROUP BY id, name
func settledBare(b *block) *algebra.Query {
	if !b.Bare {
		return nil
	}
	settled := !slices.ContainsFunc(b.Aggregates, func(c *algebra.Call) bool { return c.Name == algebra.BareCall })
	if !b.Keyless() {
		fixed := b.closure(b.Join, b.Keys...)
		fixed.Rows = fixed.Rows.With(algebra.Only(b.ID))
		after := algebra.Query{Having: b.Having, Windows: b.Windows, Out: b.Out}
		after.Each(func(e *algebra.Expr) { settled = settled && fixed.Has(e) })
		for _, term := range b.Order {
			settled = settled && fixed.Alike(term.Key)
		}
	}
	if !settled {
		return nil
	}
	return b.edit(func(q *algebra.Query) { q.Bare = false })
}
