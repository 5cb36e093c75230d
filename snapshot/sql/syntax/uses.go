package syntax

import (
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Definition is what a CREATE statement makes and what that relies on. All names but Name are folded.
type Definition struct {
	// Kind is table, virtual table, view, index or trigger.
	Kind, Name string
	// Table is the one that an index or a trigger is on, or else the object itself.
	Table      string
	Module     string
	Calls      []Invocation
	Collations []string

	// These describe an index. Plain lists the terms that are bare columns, and Columns every word that may be a column.
	Unique         bool
	Plain, Columns []string
	Where          string

	// These describe a trigger. Event is insert, update or delete. Reads lists the tables in FROM clauses and after IN.
	Event  string
	Raises bool
	Reads  []string
	Writes []TriggerWrite
}

// Invocation is one call of a function in a definition.
type Invocation struct {
	Function, SQL string
	// OverRows is set within a SELECT that has a FROM clause, where the function might be an aggregate.
	OverRows bool
}

// TriggerWrite is an INSERT, UPDATE or DELETE in a trigger.
type TriggerWrite struct {
	// Verb is insert, update or delete, and Set lists the columns of an update.
	Verb, Table string
	Set         []string
	// Resolves is set if a conflict makes it change or delete other rows.
	Resolves bool
	// RowID holds the words of the expression that it gives to rowid or docid, such as "new . id".
	// It is "" if it gives none, and "?" if that is not one expression.
	RowID string
}

// Define describes a CREATE statement. It reports false if the statement does not parse.
func Define(sql string) (d Definition, ok bool) {
	statement, _ := parser.ParseStatement(sql)
	return define(sql, statement)
}

func define(sql string, statement ast.Stmt) (d Definition, ok bool) {
	switch s := statement.(type) {
	case *ast.CreateTableStmt:
		d = Definition{Kind: "table", Name: s.Name.Name.Name, Table: s.Name.Name.Name}
	case *ast.CreateVirtualTableStmt:
		d = Definition{Kind: "virtual table", Name: s.Name.Name.Name, Table: s.Name.Name.Name, Module: schema.Fold(s.Module.Name)}
	case *ast.CreateViewStmt:
		d = Definition{Kind: "view", Name: s.Name.Name.Name, Table: s.Name.Name.Name}
	case *ast.CreateTriggerStmt:
		d = Definition{Kind: "trigger", Name: s.Name.Name.Name, Table: s.Table.Name.Name, Event: schema.Fold(s.Event)}
	case *ast.CreateIndexStmt:
		d = Definition{Kind: "index", Name: s.Name.Name.Name, Table: s.Table.Name, Unique: s.Unique}
		d.Columns, _ = Words(sql[s.Table.End():])
		for _, term := range s.Columns {
			if column, bare := term.Expr.(*ast.Ident); bare {
				d.Plain = append(d.Plain, schema.Fold(column.Name))
			}
		}
		if s.Where != nil {
			d.Where = sql[s.Where.Pos():s.Where.End()]
		}
	default:
		return d, false
	}
	d.Table = schema.Fold(d.Table)
	d.gather(sql, statement)
	return d, true
}

func (d *Definition) gather(sql string, statement ast.Node) {
	var selectEnd int // Nodes come in the order of the text, outer ones first.
	ast.Walk(statement, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.SelectQuery:
			if len(n.From) > 0 {
				selectEnd = max(selectEnd, n.End())
			}
		case *ast.FuncCall:
			d.Calls = append(d.Calls, Invocation{schema.Fold(n.Name.Name), sql[n.Pos():n.End()], n.Pos() < selectEnd})
		case *ast.CollateExpr:
			d.Collations = append(d.Collations, schema.Fold(n.Name.Name))
		case *ast.ColumnConstraint:
			if n.Collation != nil {
				d.Collations = append(d.Collations, schema.Fold(n.Collation.Name))
			}
		case *ast.RaiseExpr:
			d.Raises = true
		case *ast.TableRef:
			if n.Name != nil {
				d.Reads = append(d.Reads, schema.Fold(n.Name.Name.Name))
			}
		case *ast.InExpr:
			if n.Table != nil {
				d.Reads = append(d.Reads, schema.Fold(n.Table.Name.Name))
			}
		case *ast.InsertStmt:
			d.Writes = append(d.Writes, TriggerWrite{
				Verb: "insert", Table: schema.Fold(n.Table.Name.Name), RowID: insertedRowID(sql, n),
				Resolves: n.Replace || n.OrConflict == ast.ConflictReplace || len(n.Upserts) > 0,
			})
		case *ast.UpdateStmt:
			d.Writes = append(d.Writes, describeUpdate(sql, n))
		case *ast.DeleteStmt:
			d.Writes = append(d.Writes, TriggerWrite{Verb: "delete", Table: schema.Fold(n.Table.Name.Name)})
		}
		return true
	})
}

func namesRowID(column *ast.Ident) bool {
	return schema.Fold(column.Name) == "docid" || schema.IsRowIDName(column.Name)
}

func wordsOf(sql string, e ast.Expr) string {
	names, literals := Words(sql[e.Pos():e.End()])
	if len(literals) > 0 {
		return "?"
	}
	return strings.Join(names, " ")
}

func insertedRowID(sql string, s *ast.InsertStmt) string {
	for i, column := range s.Columns {
		if !namesRowID(column) {
			continue
		}
		if s.Select != nil && len(s.Select.Cores) == 1 {
			if values, ok := s.Select.Cores[0].(*ast.ValuesClause); ok && len(values.Rows) == 1 && i < len(values.Rows[0]) {
				return wordsOf(sql, values.Rows[0][i])
			}
		}
		return "?"
	}
	return ""
}

func describeUpdate(sql string, s *ast.UpdateStmt) TriggerWrite {
	w := TriggerWrite{Verb: "update", Table: schema.Fold(s.Table.Name.Name), Resolves: s.OrConflict == ast.ConflictReplace}
	for _, pair := range s.Set {
		for _, column := range pair.Columns {
			w.Set = append(w.Set, schema.Fold(column.Name))
			if namesRowID(column) {
				w.RowID = wordsOf(sql, pair.Value)
			}
		}
	}
	return w
}
