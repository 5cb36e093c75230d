package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// groupToParent reads the different values of a foreign key that is not NULL from its parent:
// they are the keys of those parents that have a child.
//
//	before: SELECT DISTINCT team FROM player WHERE age > 1
//	after:  SELECT id FROM team t WHERE EXISTS (SELECT 1 FROM player WHERE team = t.id AND age > 1)
func groupToParent(b *block) *algebra.Query {
	if len(b.Keys) == 0 || len(b.Aggregates) > 0 || b.Bare {
		return nil
	}
	for _, child := range b.From {
		if child.Table == nil {
			continue
		}
		for _, key := range child.Table.ForeignKeys {
			i := slices.IndexFunc(b.Keys, func(e *algebra.Expr) bool { return e.IsColumn(child.ID, key.Columns[0].Index) })
			if i < 0 || len(key.Columns) > 1 || !infer.NotNull(b.Where, b.Keys[i]) {
				continue
			}
			parent := &algebra.Source{ID: b.Work.Fresh(), Table: key.Parent}
			onKey := algebra.Eq(b.Facts.Column(parent.ID, key.ParentColumns[0]), b.Keys[i])
			joined := b.With(algebra.Join{From: []*algebra.Source{parent}}).Filter(onKey)
			if !b.Facts.HasReference(child.Table, key.Parent, func(k *schema.ForeignKey) bool {
				return k == key && b.inherited(place{Join: joined}, key, child, parent) != nil
			}) {
				continue
			}
			if q := groupToExists(&block{b.WithJoin(joined), b.Context, b.Normalizer}); q != nil {
				return q
			}
		}
	}
	return nil
}
