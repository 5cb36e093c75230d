// Package today answers questions about the user's rows: how their values look, and which rules they keep.
// No other part of the generator reads them. Only formats and yes-or-no answers leave it; the format of
// a date includes, roughly, the year in the middle of a sample.
package today

import (
	"context"
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Data is today's rows of one database.
type Data struct {
	ctx  context.Context
	db   *snapshot.Database
	memo func(ctx context.Context, rule string, find func() (bool, error)) (bool, error)
}

// New returns the data of a database. Memo remembers which rules it keeps, and may be nil.
func New(ctx context.Context, db *snapshot.Database, memo func(context.Context, string, func() (bool, error)) (bool, error)) *Data {
	return &Data{ctx: ctx, db: db, memo: memo}
}

// Keeps reports whether today's rows keep an assumption.
func (d *Data) Keeps(a assume.Assumption) (bool, error) {
	if hasRows, err := d.db.HasRows(d.ctx); !hasRows {
		return err == nil, err
	}
	rules, err := assume.Resolve(d.db.Schema, []assume.Assumption{a})
	if err != nil {
		return false, err
	}
	key := rules[0].Violations("")
	holds, err := snapshot.Fact(d.ctx, d.db, key, func(conn *sandbox.Conn) (bool, error) {
		find := func() (bool, error) { return keeps(conn, rules[0]) }
		if d.memo != nil {
			return d.memo(d.ctx, key, find)
		}
		return find()
	})
	return holds, sandbox.UnlessFailure(err)
}

func keeps(conn *sandbox.Conn, rule assume.Rule) (bool, error) {
	if rule.Kind == assume.Unique {
		// Looking for a repeat sorts the whole table, and most columns show one in their first rows.
		const earlyRepeat = "SELECT 1 FROM (SELECT %s AS c FROM %s LIMIT 2000) WHERE c NOT NULL GROUP BY c HAVING count(*) > 1 LIMIT 1"
		repeats, err := conn.Query(fmt.Sprintf(earlyRepeat, schema.Quote(rule.Columns[0].Name), schema.Quote(rule.Table.Name)))
		if err != nil || len(repeats.Rows) > 0 {
			return false, sandbox.UnlessFailure(err)
		}
	}
	holds, err := rule.Holds(conn, "")
	return holds, sandbox.UnlessFailure(err)
}

// HasOrphans reports whether a row has no parent under a foreign key. It is false if the rows are too many to read.
func (d *Data) HasOrphans(key *schema.ForeignKey) bool {
	found, err := d.db.HasOrphans(d.ctx, key)
	return found && err == nil
}

// Strays returns invented values that a column's declaration rules out, and that today's rows or the
// schema let in all the same: NULL in a primary key, and values of another class.
func (d *Data) Strays(c *schema.Column) []value.Value {
	strays, _ := d.db.Mistyped(d.ctx, c) // What cannot be read keeps its declaration.
	if found, err := d.db.HasNullKey(d.ctx, c); found && err == nil {
		return append(slices.Clip(strays), value.Value{})
	}
	return strays
}
