package operation

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// BrokenKeys are the declared keys that today's rows break, which an invented state may therefore break too.
// A key is looked at only once a state has broken it. A nil BrokenKeys has none.
type BrokenKeys struct {
	ctx context.Context
	db  *snapshot.Database
}

// BrokenIn returns the keys that the rows of a database break. One that cannot be looked at counts as whole.
func BrokenIn(ctx context.Context, db *snapshot.Database) *BrokenKeys { return &BrokenKeys{ctx, db} }

func (b *BrokenKeys) hasOrphans(key *schema.ForeignKey) bool {
	if b == nil {
		return false
	}
	found, _ := b.db.HasOrphans(b.ctx, key)
	return found
}

func (b *BrokenKeys) hasNullKey(c *schema.Column) bool {
	if b == nil {
		return false
	}
	found, _ := b.db.HasNullKey(b.ctx, c)
	return found
}
