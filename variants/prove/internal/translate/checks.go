package translate

import (
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// checks returns conditions that hold on every row of a table's source, from its CHECKs and from assumptions.
func (t *translator) checks(source *algebra.Source) (conditions []*algebra.Expr) {
	table := source.Table
	add := func(n ast.Expr, sql string, assumed bool) {
		if t.facts.Check(table, sql[n.Pos():n.End()], assumed) {
			conditions = append(conditions, t.check(source, n)...)
		}
	}
	if strings.Contains(schema.Fold(table.SQL), "check") {
		ast.Walk(t.definitions.parse(table.SQL), func(n ast.Node) bool {
			if c, ok := n.(*ast.ColumnConstraint); ok && c.Kind == ast.ColumnCheck {
				add(c.Expr, table.SQL, false)
			}
			if c, ok := n.(*ast.TableConstraint); ok && c.Kind == ast.TableCheck {
				add(c.Expr, table.SQL, false)
			}
			return true
		})
	}
	for _, rule := range t.facts.Rules {
		if rule.Kind != assume.Check || rule.Table != table {
			continue
		}
		sql := "SELECT " + rule.SQL
		if n, ok := t.definitions.parse(sql).(*ast.SelectStmt); ok && len(n.Cores) == 1 {
			if core := n.Cores[0].(*ast.SelectQuery); len(core.Columns) == 1 && core.Columns[0].Alias == nil && len(core.From) == 0 && core.Where == nil {
				add(core.Columns[0].Expr, sql, true)
			}
		}
	}
	return conditions
}

// check gives no condition for one that it cannot translate. NULL passes a CHECK.
func (t *translator) check(source *algebra.Source, n ast.Expr) (conditions []*algebra.Expr) {
	defer func() { _ = recover() }()
	own := &translator{facts: t.facts, definitions: t.definitions, work: t.work, sites: map[ast.Node]int{}}
	s := &scope{query: &algebra.Query{}, items: []*item{{name: source.Table.Name, id: source.ID, table: source.Table}}}
	if e := own.value(s, n); !e.Nested && len(s.query.Windows) == 0 {
		return algebra.Conjuncts(algebra.Untrue(algebra.Not(e)))
	}
	return nil
}
