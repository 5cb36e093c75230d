package missing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// index drops a plain index that cannot be kept up, since it decides nothing. A unique one on a
// collation stays, and fails only where two texts are compared. One on a function gets a guard.
func (f *finder) index(d syntax.Definition) {
	t, names := f.schema.Table(d.Table), lacked(d)
	call := slices.IndexFunc(d.Calls, lacksFunction)
	switch {
	case t == nil:
	case !d.Unique:
		if len(names) > 0 || slices.ContainsFunc(d.Columns, func(name string) bool { return lacksCollation(t.Column(name)) }) {
			f.Indexes = append(f.Indexes, d.Name)
		}
	case call < 0:
		d.Kind = "unique index"
		f.add(d, names, nil, false)
	default:
		d.Kind, f.Indexes = "unique index", append(f.Indexes, d.Name)
		f.add(d, names, f.guard(t, d, d.Calls[call]), false)
	}
}

func lacksCollation(c *schema.Column) bool {
	return c != nil && c.Collation != "" && sandbox.Lacks(sandbox.Name{Kind: sandbox.CollationName, Name: schema.Fold(c.Collation)})
}

// guard adds the triggers that stand for a unique index, and returns their names. They make the
// call that cannot be made as soon as two rows agree on all of the index that can be worked out.
func (f *finder) guard(t *schema.Table, d syntax.Definition, call syntax.Invocation) (names []string) {
	same := func(name string) string { return schema.Quote(name) + " = new." + schema.Quote(name) }
	rivals := []string{"1"}
	for _, name := range d.Plain {
		if t.Column(name) != nil {
			rivals = append(rivals, same(name))
		}
	}
	table, covered := schema.Quote(t.Name), ""
	if d.Where != "" && !slices.ContainsFunc(d.Calls, func(c syntax.Invocation) bool {
		return lacksFunction(c) && strings.Contains(d.Where, c.SQL)
	}) {
		rivals = append(rivals, "("+d.Where+")")
		if rowID := t.RowIDName(); rowID != "" {
			covered = fmt.Sprintf("EXISTS (SELECT 1 FROM %s WHERE %s AND (%s)) AND ", table, same(rowID), d.Where)
		}
	}
	for _, event := range []string{"INSERT", "UPDATE" + watched(t, d)} {
		name := fmt.Sprintf("cf_guard_%d", len(f.guards))
		names, f.guards = append(names, name), append(f.guards, fmt.Sprintf(
			"CREATE TRIGGER %s AFTER %s ON %s WHEN %sEXISTS (SELECT 1 FROM %[3]s WHERE %[5]s LIMIT 1 OFFSET 1) BEGIN SELECT %s FROM %[3]s; END",
			name, event, table, covered, strings.Join(rivals, " AND "), call.SQL))
	}
	return names
}

// watched returns the clause that narrows an UPDATE trigger to the columns of an index, or "" if any column may bear on it.
func watched(t *schema.Table, d syntax.Definition) string {
	var columns []string
	for _, name := range d.Columns {
		if c := t.Column(name); c != nil && (c.Generated || c.PrimaryKey) {
			return "" // It can change under another name.
		} else if c != nil {
			columns = append(columns, schema.Quote(c.Name))
		}
	}
	if len(columns) == 0 {
		return ""
	}
	return " OF " + strings.Join(columns, ", ")
}

// Adapt returns a view of the image that follows the plan. The image itself is not changed.
func (p Plan) Adapt(ctx context.Context, image *sandbox.Image) (*sandbox.Image, error) {
	if len(p.Needs)+len(p.Indexes) == 0 {
		return image, nil
	}
	if image = image.WithNeeds(p.Needs); len(p.Indexes) == 0 {
		return image, nil
	}
	return sandbox.Run(ctx, image, sandbox.Options{}, func(conn *sandbox.Conn) (*sandbox.Image, error) {
		var statements []string
		for _, name := range p.Indexes {
			statements = append(statements, "DROP INDEX "+schema.Quote(name))
		}
		for _, sql := range append(statements, p.guards...) {
			if err := conn.Exec(sql); err != nil {
				return nil, fmt.Errorf("set aside the indexes that need the database's application: %w", err)
			}
		}
		return conn.Image(), nil
	})
}
