package translate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// write translates a write to the query of its target rows and new values. All else is in its role.
func (t *translator) write(statement ast.Stmt) Part {
	switch n := statement.(type) {
	case *ast.DeleteStmt:
		defer t.with(n.With)()
		table, s := t.written(n.Table, n.Limit), t.rows()
		t.target(s, table, n.Alias, n.Where)
		return Part{Role: "delete " + t.describe(table, n.Returning), Query: s.query, OneRow: cascadesInOrder(table, nil)}
	case *ast.UpdateStmt:
		defer t.with(n.With)()
		return t.update(n)
	case *ast.InsertStmt:
		defer t.with(n.With)()
		return t.insert(n)
	}
	algebra.Refuse("a statement of type %T", statement)
	return Part{}
}

func (t *translator) written(n *ast.QualifiedName, limit *ast.Limit) *schema.Table {
	table := t.table(n)
	if table.View || limit != nil {
		algebra.Refuse("a write to a view, or with a limit")
	}
	return table
}

func (t *translator) rows() *scope { return &scope{query: &algebra.Query{ID: t.work.Fresh()}} }

// target adds the written table to the scope, and makes its row the first column.
func (t *translator) target(s *scope, table *schema.Table, alias *ast.Ident, conditions ...ast.Expr) {
	it := &item{name: table.Name, id: t.work.Fresh(), table: table}
	if alias != nil {
		it.name = alias.Name
	}
	q := s.query
	s.items = append([]*item{it}, s.items...)
	q.From = append(q.From, &algebra.Source{ID: it.id, Table: table})
	for _, condition := range conditions {
		if condition != nil {
			q.Join = q.Filter(t.value(s, condition))
		}
	}
	q.Out = []*algebra.Expr{t.read(it, algebra.RowID).value}
}

func (t *translator) update(n *ast.UpdateStmt) Part {
	table, s := t.written(n.Table, n.Limit), t.rows()
	join, conditions := t.from(s, n.From, nil)
	s.query.Join = join
	if len(s.missed) > 0 || slices.ContainsFunc(s.items, func(it *item) bool { return len(it.merged)+len(it.optional) > 0 }) {
		algebra.Refuse("UPDATE FROM with an outer join or USING")
	}
	t.target(s, table, n.Alias, append(conditions, n.Where)...)
	t.tables = nil
	columns := t.set(s, table, n.Set)
	return Part{
		Role:  fmt.Sprint("update ", n.OrConflict, columns, t.describe(table, n.Returning)),
		Query: s.query, OnceEach: len(n.From) > 0,
		// A subquery of SET may see the rows that are already changed.
		OneRow: slices.Contains(t.tables, table) || conflictsInOrder(table, n.OrConflict) || updatesInOrder(table, columns),
	}
}

// set adds the new values to the scope's query, and returns their columns. Those are part of the role
// even where they keep their values, for UPDATE OF sees them.
func (t *translator) set(s *scope, table *schema.Table, pairs []*ast.SetPair) (columns []int) {
	values := map[int]*algebra.Expr{}
	for _, pair := range pairs {
		row := t.row(s, pair.Value)
		for i, id := range pair.Columns {
			assign(values, table, id.Name, row[i].value)
		}
	}
	if len(s.query.Windows) > 0 {
		algebra.Refuse("a window in UPDATE")
	}
	return output(s.query, values)
}

// output adds values to a query in the order of their columns, and returns the columns.
func output(q *algebra.Query, values map[int]*algebra.Expr) (columns []int) {
	columns = slices.Sorted(maps.Keys(values))
	for _, i := range columns {
		q.Out = append(q.Out, values[i])
	}
	return columns
}

func assign(values map[int]*algebra.Expr, table *schema.Table, name string, value *algebra.Expr) {
	c := table.Column(name)
	if c == nil || values[c.Index] != nil {
		algebra.Refuse("a write to the rowid, or twice to one column")
	}
	values[c.Index] = value
}

func (t *translator) insert(n *ast.InsertStmt) Part {
	table := t.written(n.Table, nil)
	q := t.rows().query
	values := map[int]*algebra.Expr{}
	listed := false
	if !n.DefaultValues {
		q = t.selectStatement(n.Select, nil).query
		_, listed = n.Select.Cores[0].(*ast.ValuesClause)
		listed = listed && len(n.Select.Cores) == 1 && len(t.tables) == 0
		for i, name := range insertedColumns(table, n.Columns) {
			assign(values, table, name, q.Out[i])
		}
	}
	q.Out = nil
	columns, conflict := output(q, values), n.OrConflict
	if n.Replace {
		conflict = ast.ConflictReplace
	}
	role := fmt.Sprint("insert ", conflict, columns, t.describe(table, n.Returning))
	for _, upsert := range n.Upserts {
		role += t.upsert(q, table, n.Alias, upsert)
	}
	inOrder := len(n.Upserts) > 0 || conflictsInOrder(table, conflict) || insertsInOrder(table, values)
	return Part{Role: role, Query: q, Ordered: true, OneRow: inOrder && !listed}
}

func insertedColumns(table *schema.Table, listed []*ast.Ident) (names []string) {
	for _, id := range listed {
		names = append(names, id.Name)
	}
	for _, c := range table.Columns {
		if len(listed) == 0 && !c.Generated {
			names = append(names, c.Name)
		}
	}
	return names
}

// describe writes the written table and what is returned of it.
func (t *translator) describe(table *schema.Table, returning []*ast.ResultColumn) string {
	text := schema.Quote(table.Name)
	for _, r := range returning {
		var columns []*schema.Column
		if _, star := r.Expr.(*ast.Star); star {
			columns = table.Columns
		} else if id := lastName(r.Expr); id != nil && table.Column(id.Name) != nil {
			columns = append(columns, table.Column(id.Name))
		} else {
			text += t.verbatim(r.Expr)
		}
		for _, c := range columns {
			text += fmt.Sprint(" returning ", c.Index)
		}
	}
	return text
}

// verbatim writes a clause that is matched word for word. It must depend on nothing but parameters and the written row.
func (t *translator) verbatim(clause ast.Node) string {
	ast.Walk(clause, func(n ast.Node) bool {
		_, subquery := n.(*ast.SelectStmt)
		in, _ := n.(*ast.InExpr)
		call, _ := n.(*ast.FuncCall)
		if subquery || in != nil && in.Table != nil || call != nil && !isScalar(nameOf(call)) {
			algebra.Refuse("a subquery or an unknown function in a clause that is matched word for word")
		}
		return true
	})
	return fmt.Sprintf(" %q", syntax.Normal(t.sql[clause.Pos():clause.End()]))
}
