package syntax

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Created is the CREATE statement of a table or a view, in the parser's own tree. Its positions are in Table.SQL.
// It is empty if the statement does not parse.
type Created struct {
	Checks    []ast.Expr
	Generated map[*schema.Column]ast.Expr
	View      *ast.CreateViewStmt
}

// CreatedOf parses the definition of a table or a view, once.
func CreatedOf(t *schema.Table) *Created { return schema.Derived(t, parseCreate) }

func parseCreate(t *schema.Table) *Created {
	created := &Created{Generated: map[*schema.Column]ast.Expr{}}
	statement, _ := parser.ParseStatement(t.SQL)
	created.View, _ = statement.(*ast.CreateViewStmt)
	table, ok := statement.(*ast.CreateTableStmt)
	if !ok {
		return created
	}
	for _, column := range table.Columns {
		for _, c := range column.Constraints {
			switch c.Kind {
			case ast.ColumnCheck:
				created.Checks = append(created.Checks, c.Expr)
			case ast.ColumnGenerated:
				created.Generated[t.Column(column.Name.Name)] = c.Expr
			}
		}
	}
	for _, c := range table.Constraints {
		if c.Kind == ast.TableCheck {
			created.Checks = append(created.Checks, c.Expr)
		}
	}
	return created
}

// Constraints returns the text of a table's CHECK conditions, and of the expression behind each generated column.
func Constraints(t *schema.Table) (checks []string, generated map[*schema.Column]string) {
	created := CreatedOf(t)
	for _, e := range created.Checks {
		checks = append(checks, t.SQL[e.Pos():e.End()])
	}
	generated = map[*schema.Column]string{}
	for c, e := range created.Generated {
		generated[c] = t.SQL[e.Pos():e.End()]
	}
	return checks, generated
}

// Module is what a virtual table is made with.
type Module struct {
	// Name is folded, as in "fts5".
	Name string
	// Options holds the arguments of the form name=value, by folded name and without quotes.
	Options map[string]string
}

// IsFullText reports whether the module is one of FTS3, FTS4 and FTS5.
func (m Module) IsFullText() bool { return slices.Contains([]string{"fts3", "fts4", "fts5"}, m.Name) }

// ModuleOf returns the module of a virtual table, parsed once. It is the zero Module for any other table.
func ModuleOf(t *schema.Table) Module {
	if !t.Virtual {
		return Module{}
	}
	return schema.Derived(t, func(t *schema.Table) Module { return ParseModule(t.SQL) })
}

// ParseModule reads a CREATE VIRTUAL TABLE statement. It returns the zero Module for anything else.
func ParseModule(sql string) Module {
	statement, _ := parser.ParseStatement(sql)
	table, ok := statement.(*ast.CreateVirtualTableStmt)
	if !ok {
		return Module{}
	}
	m := Module{Name: schema.Fold(table.Module.Name), Options: map[string]string{}}
	for _, argument := range table.Args {
		if name, text, ok := strings.Cut(argument, "="); ok {
			m.Options[schema.Fold(strings.TrimSpace(name))] = strings.Trim(text, " \t\r\n'\"`[]")
		}
	}
	return m
}
