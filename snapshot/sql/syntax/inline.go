package syntax

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/counterfactual-agent/cf/snapshot/internal/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Inlined returns the query with the body of each view that it reads in the place of its name,
// or the query itself if it reads no view or one does not parse.
func (q *Query) Inlined() *Query {
	// Views that each read the last twice double the text at every level, and a circular one never ends.
	const usualNesting, maxNesting = 16, 200
	for depth := 0; depth < usualNesting || depth < maxNesting && len(q.SQL) < value.MaxSQLBytes/4; depth++ {
		edits := q.viewEdits()
		if len(edits) == 0 {
			break
		}
		inlined, err := Parse(q.Apply(edits...), q.Schema)
		if err != nil {
			break
		}
		inlined.written, inlined.edits = q.written, append(slices.Clip(q.edits), edits)
		q = inlined
	}
	return q
}

func (q *Query) viewEdits() []Edit {
	ctes := map[string]bool{}
	for _, s := range q.Selects {
		for _, cte := range s.With {
			ctes[schema.Fold(cte.Name)] = true
		}
	}
	var edits []Edit
	for _, c := range q.Cores {
		for i, s := range c.From {
			if s.Table == nil || !s.Table.View || c.Write != nil && i == 0 { // A view is written through its triggers.
				continue
			}
			if body := viewBody(s.Table, ctes); body != "" && s.Aliased {
				edits = append(edits, s.NameSpan.Replace(body))
			} else if body != "" {
				edits = append(edits, s.NameSpan.Replace(body+" AS "+schema.Quote(s.Name)))
			}
		}
	}
	return edits
}

// viewBody returns a subquery that stands for a view among CTEs of the given names, or "".
func viewBody(t *schema.Table, ctes map[string]bool) string {
	statement, _ := parser.ParseStatement(t.SQL)
	view, ok := statement.(*ast.CreateViewStmt)
	if !ok {
		return ""
	}
	q, err := Parse(t.SQL[view.Select.Pos():view.Select.Cores[len(view.Select.Cores)-1].End()], nil)
	if err != nil {
		return ""
	}
	// A view cannot see the CTEs of the query that reads it, but a subquery can.
	var edits []Edit
	for _, table := range q.unqualified {
		if ctes[schema.Fold(table.name)] {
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
