package today

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Value is a constant that a statement looks for in a table that has rows.
type Value struct {
	// Unmatched is set if no row has it.
	Unmatched bool

	table *schema.Table
	// test holds operand against literal. Stored and condition spell the operand and the match for the table alone.
	test, operand, literal *syntax.Expr
	stored, condition      string
}

func (d *Data) values(q *syntax.Query) (values []Value) {
	for _, e := range q.Exprs {
		for _, v := range soughtBy(q, e) {
			rows := "SELECT 1 FROM " + syntax.Name(v.table.Name)
			if len(values) == maxProbes || slices.ContainsFunc(values, v.same) || d.rows(rows) != some {
				continue
			}
			if found := d.rows(rows + " WHERE " + v.condition); found != unknown {
				v.Unmatched = found == none
				values = append(values, v)
			}
		}
	}
	return values
}

// soughtBy lists the literals that a condition or a CASE looks for.
func soughtBy(q *syntax.Query, e *syntax.Expr) (values []Value) {
	const mostInList = 20
	args, op := e.Args, "="
	switch {
	case e.Kind == syntax.Binary && (e.Op == "=" || e.Op == "<>" || e.Op == "IS"):
		if args[0].Kind == syntax.Literal {
			args = []*syntax.Expr{args[1], args[0]}
		}
	case e.Kind == syntax.Like && len(args) == 2 && (e.Op == "LIKE" || e.Op == "GLOB"):
		op = e.Op
	case e.Kind == syntax.Case && e.Op == "OF":
		args = args[:1:1]
		for i := 1; i+1 < len(e.Args); i += 2 {
			args = append(args, e.Args[i])
		}
	case e.Kind != syntax.In || len(args) > mostInList:
		return nil
	}
	table, x := overOneTable(q, args[0])
	if table == nil {
		return nil
	}
	operand := x
	if stored(args[0]).Kind != syntax.Column && stored(args[0]).Kind != syntax.Call {
		operand = "(" + x + ")"
	}
	for _, literal := range args[1:] {
		// Nobody misspells '' or 0, and to rule them out is a precaution.
		if text := literal.Value.String(); literal.Kind != syntax.Literal || literal.Value.IsNull() || text == "" || text == "0" {
			continue
		}
		values = append(values, Value{
			table: table, test: e, operand: args[0], literal: literal, stored: x, condition: operand + " " + op + " " + literal.Value.SQL(),
		})
	}
	return values
}

func (v Value) same(other Value) bool {
	return v.table == other.table && v.condition == other.condition
}

func (v Value) warning() verb.Warning {
	message := fmt.Sprintf("no row of %s meets %.200s today; check how the column spells that value", v.table.Name, v.condition)
	return verb.Warning{Code: NoSuchValue, Message: message}
}

// overOneTable spells an expression for a query on the one table whose row it depends on.
// The table is nil if there is none, or if the expression may have a value that no such row gives.
func overOneTable(q *syntax.Query, e *syntax.Expr) (*schema.Table, string) {
	var source *syntax.Source
	var edits []syntax.Edit
	e = stored(e)
	foreign := e.Has(func(x *syntax.Expr) bool {
		if x.Kind != syntax.Column {
			return x.SpansRows() || x.Select != nil || x.Kind == syntax.Parameter || x.Kind == syntax.Case ||
				x.Kind == syntax.IsNull || x.Is(function.Defaults|function.Branches)
		}
		column := stored(x)
		if column.Column == nil || column.Column.Table.Virtual || source != nil && source != column.Source {
			return true
		}
		source, edits = column.Source, append(edits, x.Replace(syntax.Name(column.Column.Name)))
		return false
	})
	switch {
	case foreign || source == nil:
		return nil, ""
	case e.Kind == syntax.Column:
		return source.Table, edits[0].Text
	}
	return source.Table, q.Edited(e.Span, edits...)
}

// stored follows a column through subqueries, but not into one branch of several.
func stored(e *syntax.Expr) *syntax.Expr {
	for e.Target != nil && len(e.Target.Block.Select.Blocks) == 1 {
		e = e.Target
	}
	return e
}
