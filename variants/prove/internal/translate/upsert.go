package translate

import (
	"cmp"
	"fmt"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// upsert adds to the query of the new rows the condition and the values of a DO UPDATE, and returns the
// rest of the clause for the role. They are to agree for any stored and any excluded row, so the columns
// of both are parameters.
func (t *translator) upsert(q *algebra.Query, table *schema.Table, alias *ast.Ident, n *ast.Upsert) string {
	role := " on conflict"
	for _, term := range n.Target {
		role += t.verbatim(term)
	}
	if n.TargetWhere != nil {
		role += " where" + t.verbatim(n.TargetWhere)
	}
	if n.DoNothing {
		return role + " do nothing"
	}
	stored := &item{name: cmp.Or(alias, &ast.Ident{Name: table.Name}).Name}
	excluded := &item{name: "excluded"}
	for _, c := range table.Columns {
		o := operand{value: algebra.Param(fmt.Sprint("stored ", c.Index)), affinity: c.Affinity, collation: collationOf(c)}
		stored.columns = append(stored.columns, column{operand: o, name: c.Name})
		// SQLite reads an excluded value from a register, which may have lost the column's traits.
		o.value = algebra.Param(fmt.Sprint("excluded ", c.Index))
		o.doubts = []schema.Affinity{""}
		o.collation = ""
		if c.Collation != "" {
			o.collation = doubtful
		}
		excluded.columns = append(excluded.columns, column{operand: o, name: c.Name})
	}
	s := &scope{query: &algebra.Query{Out: []*algebra.Expr{algebra.True}}, items: []*item{stored, excluded}}
	if n.Where != nil {
		s.query.Out[0] = algebra.Case(t.value(s, n.Where), algebra.True, algebra.False)
	}
	columns := t.set(s, table, n.Set)
	for _, e := range s.query.Out {
		q.Out = append(q.Out, e)
		if e.Nested {
			algebra.Refuse("a subquery in ON CONFLICT")
		}
	}
	return fmt.Sprint(role, " do update ", columns)
}
