package syntax

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Views that each read the last twice double the text at every level, and a circular one never ends.
// Beyond these bounds a view keeps its name.
const (
	maxViewNesting  = 200
	maxInlinedBytes = value.MaxSQLBytes
)

// Inlined returns the query with the body of each view that it reads in the place of its name,
// or the query itself if it reads no view or one does not parse.
func (q *Query) Inlined() *Query {
	in := inliner{schema: q.Schema}
	edits := in.viewEdits(q, nil, 0)
	if len(edits) == 0 {
		return q
	}
	inlined, err := Parse(q.Apply(edits...), q.Schema)
	if err != nil {
		return q
	}
	inlined.written = q.written
	inlined.edits = append(slices.Clip(q.edits), edits)
	return inlined
}

// inliner is one call of Inlined.
type inliner struct {
	schema *schema.Schema
	// bytes counts the text of the bodies so far.
	bytes int
}

// viewEdits replaces the views that a query reads. It stands so deep in other views, among CTEs of the given names.
func (in *inliner) viewEdits(q *Query, ctes []string, depth int) []Edit {
	ctes = slices.Clip(ctes)
	for _, s := range q.Selects {
		for _, cte := range s.With {
			ctes = append(ctes, schema.Fold(cte.Name))
		}
	}
	var edits []Edit
	for _, c := range q.Blocks {
		for i, s := range c.From {
			view := in.schema.Table(s.TableName)
			if view == nil || !view.View || s.Select != nil || s.CTE != nil || c.Write != nil && i == 0 { // A view is written through its triggers.
				continue
			}
			switch body := in.viewBody(view, ctes, depth); {
			case body == "":
			case s.Aliased:
				edits = append(edits, s.NameSpan.Replace(body))
			default:
				edits = append(edits, s.NameSpan.Replace(body+" AS "+schema.Quote(s.Name)))
			}
		}
	}
	return edits
}

// parsedView holds a view's SELECT with no name resolved, or nil if it does not parse.
type parsedView struct{ query *Query }

func parseView(t *schema.Table) parsedView {
	view := CreatedOf(t).View
	if view == nil {
		return parsedView{}
	}
	blocks := view.Select.Cores
	q, err := Parse(t.SQL[view.Select.Pos():blocks[len(blocks)-1].End()], nil)
	if err != nil {
		return parsedView{}
	}
	return parsedView{q}
}

// viewBody returns a subquery that stands for a view among CTEs of the given names, or "".
func (in *inliner) viewBody(t *schema.Table, ctes []string, depth int) string {
	view, q := CreatedOf(t).View, schema.Derived(t, parseView).query
	if q == nil || depth == maxViewNesting || in.bytes > maxInlinedBytes {
		return ""
	}
	in.bytes += len(q.SQL)
	edits := in.viewEdits(q, ctes, depth+1)
	// A view cannot see the CTEs of the query that reads it, but a subquery can.
	for _, table := range q.unqualified {
		replaces := func(e Edit) bool { return e.Pos == table.pos }
		if slices.Contains(ctes, schema.Fold(table.name)) && !slices.ContainsFunc(edits, replaces) {
			edits = append(edits, Insert(table.pos, " main."))
		}
	}
	body := "(" + q.Apply(edits...) + ")"
	if len(view.Columns) == 0 {
		return body
	}
	names := make([]string, len(view.Columns))
	for i, column := range view.Columns {
		names[i] = schema.Quote(column.Name.Name)
	}
	return "(WITH cf_view(" + strings.Join(names, ", ") + ") AS " + body + " SELECT * FROM cf_view)"
}

// ViewBody returns a view's SELECT, with its names resolved in a schema. It is nil if the view does not parse.
func ViewBody(t *schema.Table, s *schema.Schema) *Query {
	unresolved := schema.Derived(t, parseView).query
	if unresolved == nil {
		return nil
	}
	q, _ := Parse(unresolved.SQL, s)
	return q
}
