package sandbox

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// To name a view's columns, SQLite expands every view below it, as often as it is read. So views that each
// read the last twice cost twice as much at every level. Above this many expansions the parser names them.
const mostExpansions = 32

// viewReader gives each view its columns, after those of the views that it reads.
type viewReader struct {
	*schemaReader
	schema *schema.Schema
	// expansions counts, for each view that has been read, itself and all below it, up to one more than the most.
	expansions map[*schema.Table]int
}

func (r *schemaReader) readViews(s *schema.Schema) {
	views := viewReader{schemaReader: r, schema: s, expansions: map[*schema.Table]int{}}
	for _, t := range s.Tables {
		views.read(t)
	}
}

// read returns the expansions of a view, and 0 for anything else.
func (r viewReader) read(t *schema.Table) int {
	if known, seen := r.expansions[t]; seen || t == nil || !t.View {
		return known
	}
	r.expansions[t] = 0 // The view's own name is among its words, and a circle must end.
	count := 1
	words, _ := syntax.Words(t.SQL)
	for _, word := range words {
		count += r.read(r.schema.Table(word))
	}
	if count > mostExpansions {
		t.Columns = parsedColumns(t, r.schema)
	}
	if t.Columns == nil {
		r.readColumns(t)
	}
	r.expansions[t] = min(count, mostExpansions+1)
	return r.expansions[t]
}

// parsedColumns returns the columns of a view as the parser sees them, or nil if it cannot name them all.
// Only one that copies another column has a type.
func parsedColumns(t *schema.Table, s *schema.Schema) []*schema.Column {
	body := syntax.ViewBody(t, s)
	if body == nil {
		return nil
	}
	outputs, declared := body.Root.Blocks[0].Outputs, syntax.CreatedOf(t).View.Columns
	var columns []*schema.Column
	for i, output := range outputs {
		c := &schema.Column{Table: t, Index: i, Name: output.Name(), Affinity: schema.Blob}
		if len(declared) == len(outputs) {
			c.Name = declared[i].Name.Name
		} else if c.Name == "" {
			c.Name = body.Text(output.Expr.Outer)
		}
		repeats := func(earlier *schema.Column) bool { return schema.Fold(earlier.Name) == schema.Fold(c.Name) }
		if output.Expr.Kind == syntax.Star || slices.ContainsFunc(columns, repeats) {
			return nil
		}
		if copied := output.Expr.Origin().Column; copied != nil {
			c.Type, c.Affinity = copied.Type, copied.Affinity
		}
		columns = append(columns, c)
	}
	return columns
}
