package snapshot

import (
	"context"
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/internal/empty"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Next returns the database in an image that was made from one of d's, as a migration makes it.
// It can be used for as long as d is open.
func (d *Database) Next(ctx context.Context, image *sandbox.Image) (*Database, error) {
	return newDatabase(ctx, image, "", d.Limits)
}

// Adopt returns an image that has d's schema with the stand-ins for what that needs of its application.
func (d *Database) Adopt(image *sandbox.Image) *sandbox.Image { return image.WithNeeds(d.needs) }

// Narrow returns d as if it had only some of its tables and views. Its empty database has no others,
// so that work on invented states does not pay for them. Today's rows are still all there.
func (d *Database) Narrow(ctx context.Context, tables []*schema.Table) (*Database, error) {
	kept := &schema.Schema{Encoding: d.Schema.Encoding}
	for _, t := range tables {
		schema.Add(kept, t)
	}
	image, err := empty.Like(ctx, d.Image, kept)
	if err != nil {
		return nil, fmt.Errorf("build the empty database: %w", err)
	}
	narrow := &Database{Image: d.Image, Limits: d.Limits, needs: d.needs, leftOut: d.leftOut, empty: d.Adopt(image)}
	narrow.Schema, err = sandbox.Run(ctx, narrow.empty, sandbox.Options{}, sandbox.ReadSchema)
	return narrow, err
}

// Unconstrained returns an empty database with d's tables and views, whose columns have no type, and no rule but NOT NULL.
func (d *Database) Unconstrained(ctx context.Context) (*Database, error) {
	image, err := sandbox.Run(ctx, d.Adopt(sandbox.NewImage(nil, 0)), sandbox.Options{}, func(conn *sandbox.Conn) (*sandbox.Image, error) {
		for _, t := range d.Schema.Tables {
			if err := conn.Exec(unconstrained(t)); err != nil {
				return nil, err
			}
		}
		return conn.Copy()
	})
	if err != nil {
		return nil, err
	}
	return d.Next(ctx, d.Adopt(image))
}

func unconstrained(t *schema.Table) string {
	if t.View || t.Virtual {
		return t.SQL
	}
	var columns []string
	for _, c := range t.Columns {
		definition := schema.Quote(c.Name)
		if c.NotNull {
			definition += " NOT NULL"
		}
		columns = append(columns, definition)
	}
	return "CREATE TABLE " + schema.Quote(t.Name) + " (" + strings.Join(columns, ", ") + ")"
}
