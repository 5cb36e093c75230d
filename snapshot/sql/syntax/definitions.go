package syntax

import (
	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/counterfactual-agent/cf/snapshot/internal/schema"
)

// Constraints returns the text of a table's CHECK conditions, and of the expression behind
// each generated column. Both are empty if the definition does not parse.
func Constraints(t *schema.Table) (checks []string, generated map[*schema.Column]string) {
	statement, _ := parser.ParseStatement(t.SQL)
	table, ok := statement.(*ast.CreateTableStmt)
	if !ok {
		return nil, nil
	}
	text := func(e ast.Expr) string { return t.SQL[e.Pos():e.End()] }
	generated = map[*schema.Column]string{}
	for _, column := range table.Columns {
		for _, c := range column.Constraints {
			switch c.Kind {
			case ast.ColumnCheck:
				checks = append(checks, text(c.Expr))
			case ast.ColumnGenerated:
				generated[t.Column(column.Name.Name)] = text(c.Expr)
			}
		}
	}
	for _, c := range table.Constraints {
		if c.Kind == ast.TableCheck {
			checks = append(checks, text(c.Expr))
		}
	}
	return checks, generated
}

// Refusals returns the conditions on NEW under which a table's triggers refuse an inserted row.
func Refusals(t *schema.Table) []string {
	var conditions []string
	for _, trigger := range Triggers(t) {
		if trigger.Event == "INSERT" {
			conditions = append(conditions, trigger.Refusals...)
		}
	}
	return conditions
}
