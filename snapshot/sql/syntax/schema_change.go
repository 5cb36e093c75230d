package syntax

import (
	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"
)

// ChangeKind is what a statement does to a schema.
type ChangeKind int

// The kinds. CreateTable and DropTable also stand for a virtual table.
const (
	NoChange ChangeKind = iota
	CreateTable
	CreateView
	CreateIndex
	CreateTrigger
	DropTable
	DropView
	DropIndex
	DropTrigger
	RenameTable
	RenameColumn
	AddColumn
	DropColumn
	AddConstraint
	DropConstraint
)

// SchemaChange describes a CREATE, an ALTER or a DROP.
type SchemaChange struct {
	Kind ChangeKind
	// Table is the table or view that it is about. It is "" where an index or a trigger is dropped.
	Table string
	// Name is that of the column, index or trigger, and NewName what a rename gives.
	Name, NewName string
	Temporary     bool
	// Select is the query of CREATE TABLE AS.
	Select string
	// Unique and Terms describe an index. Condition is its WHERE, or what an added constraint asks of a row.
	Unique    bool
	Terms     []string
	Condition string
}

// ChangeOf describes one statement. Its kind is NoChange if it is about rows or settings, or does not parse.
func ChangeOf(sql string) SchemaChange {
	text := func(n ast.Node) string { return sql[n.Pos():n.End()] }
	statement, _ := parser.ParseStatement(sql)
	switch s := statement.(type) {
	case *ast.CreateTableStmt:
		change := SchemaChange{Kind: CreateTable, Table: s.Name.Name.Name, Temporary: s.Temp}
		if s.Select != nil {
			change.Select = text(s.Select)
		}
		return change
	case *ast.CreateVirtualTableStmt:
		return SchemaChange{Kind: CreateTable, Table: s.Name.Name.Name}
	case *ast.CreateViewStmt:
		return SchemaChange{Kind: CreateView, Table: s.Name.Name.Name, Temporary: s.Temp}
	case *ast.CreateTriggerStmt:
		return SchemaChange{Kind: CreateTrigger, Table: s.Table.Name.Name, Name: s.Name.Name.Name, Temporary: s.Temp}
	case *ast.CreateIndexStmt:
		change := SchemaChange{Kind: CreateIndex, Table: s.Table.Name, Name: s.Name.Name.Name, Unique: s.Unique}
		for _, term := range s.Columns {
			change.Terms = append(change.Terms, text(term.Expr))
		}
		if s.Where != nil {
			change.Condition = text(s.Where)
		}
		return change
	case *ast.DropTableStmt:
		return SchemaChange{Kind: DropTable, Table: s.Name.Name.Name}
	case *ast.DropViewStmt:
		return SchemaChange{Kind: DropView, Table: s.Name.Name.Name}
	case *ast.DropIndexStmt:
		return SchemaChange{Kind: DropIndex, Name: s.Name.Name.Name}
	case *ast.DropTriggerStmt:
		return SchemaChange{Kind: DropTrigger, Name: s.Name.Name.Name}
	case *ast.AlterTableStmt:
		return alteration(s, text)
	}
	return SchemaChange{}
}

func alteration(s *ast.AlterTableStmt, text func(ast.Node) string) SchemaChange {
	change := SchemaChange{Table: s.Table.Name.Name}
	if s.Column != nil {
		change.Name = s.Column.Name
	}
	switch s.Action {
	case ast.AlterRenameTable:
		change.Kind, change.NewName = RenameTable, s.NewName.Name
	case ast.AlterRenameColumn:
		change.Kind, change.NewName = RenameColumn, s.NewName.Name
	case ast.AlterAddColumn:
		change.Kind, change.Name = AddColumn, s.ColumnDef.Name.Name
	case ast.AlterDropColumn:
		change.Kind = DropColumn
	case ast.AlterSetNotNull:
		change.Kind, change.Condition = AddConstraint, text(s.Column)+" IS NOT NULL"
	case ast.AlterAddConstraintCheck:
		change.Kind, change.Condition = AddConstraint, text(s.Expr)
	default:
		change.Kind = DropConstraint
	}
	return change
}
