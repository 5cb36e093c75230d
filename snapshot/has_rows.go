package snapshot

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// HasRows reports whether any ordinary table has a row. If none has, the database is only a
// schema, and says nothing about what today's data is like.
func (d *Database) HasRows(ctx context.Context) (bool, error) {
	type hasRows struct{}
	return Fact(ctx, d, hasRows{}, func(conn *sandbox.Conn) (bool, error) {
		for _, t := range d.Schema.Tables {
			if t.View || t.Virtual {
				continue
			}
			result, err := conn.Query("SELECT 1 FROM " + schema.Quote(t.Name) + " LIMIT 1")
			if err != nil && sandbox.AsFailure(err) == nil {
				return false, err
			}
			if err == nil && len(result.Rows) > 0 {
				return true, nil
			}
		}
		return false, nil
	})
}
