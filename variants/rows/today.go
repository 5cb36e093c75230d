package rows

import (
	"context"
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Memo remembers, between processes, which rules today's data keeps. It calls find for a rule that it does not know.
type Memo func(ctx context.Context, rule string, find func() (bool, error)) (bool, error)

// today answers questions about the user's data: how its values look, and which rules it keeps.
type today struct {
	ctx  context.Context
	db   *snapshot.Database
	memo Memo
}

// keeps reports whether today's data keeps an assumption.
func (t *today) keeps(a assume.Assumption) (bool, error) {
	if hasRows, err := t.db.HasRows(t.ctx); !hasRows {
		return err == nil, err
	}
	rules, err := assume.Resolve(t.db.Schema, []assume.Assumption{a})
	if err != nil {
		return false, err
	}
	rule, key := rules[0], rules[0].Violations("")
	holds, err := snapshot.Fact(t.ctx, t.db, key, func(conn *sandbox.Conn) (bool, error) {
		find := func() (bool, error) { return keptToday(conn, rule) }
		if t.memo != nil {
			return t.memo(t.ctx, key, find)
		}
		return find()
	})
	return holds, unlessFailure(err)
}

func keptToday(conn *sandbox.Conn, rule assume.Rule) (bool, error) {
	if rule.Kind == assume.Unique {
		// Looking for a repeat sorts the whole table, and most columns show one in their first rows.
		const firstRows = 2000
		repeats, err := conn.Query(fmt.Sprintf("SELECT 1 FROM (SELECT %s AS c FROM %s LIMIT %d) WHERE c NOT NULL GROUP BY c HAVING count(*) > 1 LIMIT 1",
			schema.Quote(rule.Columns[0].Name), schema.Quote(rule.Table.Name), firstRows))
		if err != nil || len(repeats.Rows) > 0 {
			return false, unlessFailure(err)
		}
	}
	holds, err := rule.Holds(conn, "")
	return holds, unlessFailure(err)
}
