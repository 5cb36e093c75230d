package translate

import (
	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// AssumedChecks holds, by table, the conditions that are assumed of its rows.
type AssumedChecks map[*schema.Table][]assumedCheck

type assumedCheck struct {
	condition ast.Expr
	sql       string
}

// ParseChecks parses the assumptions of kind check. It leaves out one that is more than an expression.
func ParseChecks(rules []assume.Rule) AssumedChecks {
	checks := AssumedChecks{}
	for _, rule := range rules {
		if rule.Kind != assume.Check {
			continue
		}
		sql := "SELECT " + rule.SQL
		if e := soleExpression(sql); e != nil {
			checks[rule.Table] = append(checks[rule.Table], assumedCheck{e, sql[e.Pos():e.End()]})
		}
	}
	return checks
}

func soleExpression(sql string) ast.Expr {
	statement, _ := parser.ParseStatement(sql)
	n, ok := statement.(*ast.SelectStmt)
	if !ok || len(n.Cores) != 1 {
		return nil
	}
	core := n.Cores[0].(*ast.SelectQuery)
	if len(core.Columns) != 1 || core.Columns[0].Alias != nil || len(core.From) > 0 || core.Where != nil {
		return nil
	}
	return core.Columns[0].Expr
}

// checks returns conditions that hold on every row of a table's source, from its CHECKs and from assumptions.
func (t *translator) checks(source *algebra.Source) (conditions []*algebra.Expr) {
	table := source.Table
	for _, n := range syntax.CreatedOf(table).Checks {
		if t.facts.Check(table, table.SQL[n.Pos():n.End()], false) {
			conditions = append(conditions, t.check(source, n)...)
		}
	}
	for _, assumed := range t.assumed[table] {
		if t.facts.Check(table, assumed.sql, true) {
			conditions = append(conditions, t.check(source, assumed.condition)...)
		}
	}
	return conditions
}

// check gives no condition for one that is not modelled: a proof may do without it. NULL passes a CHECK.
func (t *translator) check(source *algebra.Source, n ast.Expr) (conditions []*algebra.Expr) {
	own := &translator{facts: t.facts, work: t.work, sites: map[ast.Node]int{}}
	s := &scope{query: &algebra.Query{}, items: []*item{{name: source.Table.Name, id: source.ID, table: source.Table}}}
	algebra.Try(func() {
		e := own.value(s, n)
		if !e.Nested && len(s.query.Windows) == 0 {
			conditions = algebra.Conjuncts(algebra.Untrue(algebra.Not(e)))
		}
	})
	return conditions
}
