package syntax

import (
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Trigger is what one of a table's triggers asks of a row.
type Trigger struct {
	// Event is INSERT, UPDATE or DELETE.
	Event string
	// Refusals are the conditions, on NEW and OLD, under which it calls RAISE.
	Refusals []string
	// Steps are the statements of its body, which run if When holds.
	Steps []string
	When  string
	// Uses says what it calls, reads and writes.
	Uses Definition
}

// Triggers describes the triggers of a table that parse. They are parsed once, and must not be changed.
func Triggers(t *schema.Table) []Trigger { return schema.Derived(t, parseTriggers) }

func parseTriggers(t *schema.Table) []Trigger {
	var triggers []Trigger
	for _, sql := range t.Triggers {
		statement, _ := parser.ParseStatement(sql)
		n, ok := statement.(*ast.CreateTriggerStmt)
		if !ok {
			continue
		}
		trigger := Trigger{Event: strings.ToUpper(n.Event), When: allOf(sql, n.When)}
		trigger.Uses, _ = define(sql, n)
		for _, step := range n.Body {
			trigger.Steps = append(trigger.Steps, sql[step.Pos():step.End()])
			if query, ok := step.(*ast.SelectStmt); ok {
				for _, condition := range raises(sql, query) {
					trigger.Refusals = append(trigger.Refusals, trigger.When+" AND "+condition)
				}
			}
		}
		triggers = append(triggers, trigger)
	}
	return triggers
}

// allOf returns the conjunction of those conditions that are not nil.
func allOf(sql string, conditions ...ast.Expr) string {
	texts := []string{"1"}
	for _, e := range conditions {
		if e != nil {
			texts = append(texts, "("+sql[e.Pos():e.End()]+")")
		}
	}
	return strings.Join(texts, " AND ")
}

// raises returns the conditions under which a SELECT in a trigger calls RAISE.
func raises(sql string, query *ast.SelectStmt) []string {
	block, ok := query.Cores[0].(*ast.SelectQuery)
	if !ok {
		return nil
	}
	var conditions []string
	add := func(then, when ast.Expr) {
		if _, raises := then.(*ast.RaiseExpr); !raises {
			return
		}
		condition := allOf(sql, block.Where, when)
		if n := len(block.From); n > 0 {
			condition = "EXISTS (SELECT 1 FROM " + sql[block.From[0].Pos():block.From[n-1].End()] + " WHERE " + condition + ")"
		}
		conditions = append(conditions, condition)
	}
	for _, column := range block.Columns {
		switch e := column.Expr.(type) {
		case *ast.CaseExpr:
			for i := 0; i < len(e.Whens) && e.Operand == nil; i++ {
				add(e.Whens[i].Then, e.Whens[i].When)
			}
		case *ast.FuncCall:
			if len(e.Args) > 1 {
				add(e.Args[1], e.Args[0]) // iif(condition, RAISE(...))
			}
		default:
			add(e, nil)
		}
	}
	return conditions
}
