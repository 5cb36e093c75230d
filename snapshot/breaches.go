package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// SQLite does not enforce all that a schema declares. The methods here tell where a declaration is already broken,
// by today's rows or by the schema itself. Such a declaration carries no proof, and a valid state may break it too.
// Each may read a whole table, once for the database, so ask only what is needed. No value of a row leaves them.
// An error is a *sandbox.Failure if the rows are too many to read.

// HasOrphans reports whether one of today's rows has no parent under a foreign key.
func (d *Database) HasOrphans(ctx context.Context, key *schema.ForeignKey) (bool, error) {
	return d.hasRow(ctx, key.Child, "SELECT 1 "+key.Orphans())
}

// HasNullKey reports whether a column of a primary key is NULL in one of today's rows.
func (d *Database) HasNullKey(ctx context.Context, c *schema.Column) (bool, error) {
	t := c.Table
	if !c.PrimaryKey || c == t.RowID || t.WithoutRowID || t.Strict {
		return false, nil
	}
	return d.hasRowWhere(ctx, t, schema.Quote(c.Name)+" IS NULL")
}

// BreaksCheck reports whether one of today's rows makes a CHECK false, as it may if it was written with the checks off.
func (d *Database) BreaksCheck(ctx context.Context, t *schema.Table, condition string) (bool, error) {
	return d.hasRowWhere(ctx, t, "NOT ("+condition+"\n)")
}

// Mistyped returns values of another class than a column's type promises, which the column may yet hold: those that
// its DEFAULT, CHECKs and triggers give it, and an invented one of each other class that today's rows have there.
func (d *Database) Mistyped(ctx context.Context, c *schema.Column) ([]value.Value, error) {
	if facts.DeclaredKind(c) == value.KindNull || c.Table.Strict || c == c.Table.RowID {
		return nil, nil
	}
	var examples []value.Value
	columns := []*schema.Column{c}
	for i := 0; i < len(columns); i++ {
		inflow := d.inflowOf(columns[i])
		for _, source := range inflow.Sources {
			if !slices.Contains(columns, source) {
				columns = append(columns, source)
			}
		}
		today, err := d.otherClasses(ctx, columns[i])
		if err != nil {
			return nil, err
		}
		examples = slices.Concat(examples, inflow.Examples, today)
	}
	return facts.Mistyped(c, examples), nil
}

type inflowKey struct{ *schema.Column }

func (d *Database) inflowOf(c *schema.Column) facts.Inflow {
	known, ok := d.facts.Load(inflowKey{c})
	if !ok {
		known, _ = d.facts.LoadOrStore(inflowKey{c}, facts.InflowOf(d.Schema, c))
	}
	return known.(facts.Inflow)
}

// otherClasses returns an invented value of each class, besides the declared one, that a column has today.
func (d *Database) otherClasses(ctx context.Context, c *schema.Column) ([]value.Value, error) {
	if facts.DeclaredKind(c) == value.KindNull || c == c.Table.RowID || c.Table.View || c.Table.Virtual {
		return nil, nil
	}
	sql := fmt.Sprintf("SELECT DISTINCT typeof(%[1]s) FROM %[2]s WHERE typeof(%[1]s) NOT IN ('null', '%[3]s') ORDER BY 1",
		schema.Quote(c.Name), schema.Quote(c.Table.Name), strings.ToLower(string(c.Affinity)))
	return Fact(ctx, d, sql, func(conn *sandbox.Conn) (examples []value.Value, err error) {
		result, err := conn.Query(sql)
		if err != nil {
			return nil, err
		}
		for _, row := range result.Rows {
			examples = append(examples, facts.ExampleOf(row.Values()[0].String()))
		}
		return examples, nil
	})
}

func (d *Database) hasRowWhere(ctx context.Context, t *schema.Table, condition string) (bool, error) {
	return d.hasRow(ctx, t, "SELECT 1 FROM "+schema.Quote(t.Name)+" WHERE "+condition)
}

func (d *Database) hasRow(ctx context.Context, t *schema.Table, sql string) (bool, error) {
	if t.View || t.Virtual {
		return false, nil
	}
	sql += " LIMIT 1"
	return Fact(ctx, d, sql, func(conn *sandbox.Conn) (bool, error) {
		result, err := conn.Query(sql)
		return err == nil && len(result.Rows) > 0, err
	})
}
