package translate

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// cteFrame is one WITH. Each of its tables can see all the others.
type cteFrame struct {
	with  *ast.With
	outer *cteFrame
	open  []*ast.CTE
}

// named reads a CTE or a view in place, or returns a table.
func (t *translator) named(outer *scope, ref *ast.TableRef) (relation, *schema.Table) {
	if ref.HasArgs {
		algebra.Refuse("a table function")
	}
	for frame := t.ctes; frame != nil && ref.Name.Schema == nil; frame = frame.outer {
		for _, cte := range frame.with.CTEs {
			if sameName(cte.Name.Name, ref.Name.Name.Name) {
				return t.cte(outer, frame, cte), nil
			}
		}
	}
	table := t.table(ref.Name)
	if table.View {
		return t.view(table), nil
	}
	t.tables = append(t.tables, table)
	return relation{}, table
}

func (t *translator) table(n *ast.QualifiedName) *schema.Table {
	table := t.facts.Schema.Table(n.Name.Name)
	if table == nil || table.Virtual || n.Schema != nil && !sameName(n.Schema.Name, "main") {
		algebra.Refuse("%s is no ordinary table", n.Name.Name)
	}
	return table
}

func (t *translator) cte(outer *scope, frame *cteFrame, cte *ast.CTE) relation {
	if slices.Contains(frame.open, cte) {
		algebra.Refuse("a recursive query")
	}
	saved := t.ctes
	t.ctes = frame
	frame.open = append(frame.open, cte)
	r := t.nested(outer, cte.Select)
	t.ctes, frame.open = saved, frame.open[:len(frame.open)-1]
	for i, id := range cte.Columns {
		r.columns[i].name, r.columns[i].namedBySQL = id.Name, false
	}
	return r
}

func (t *translator) view(view *schema.Table) relation {
	definition := syntax.CreatedOf(view).View
	if definition == nil || len(view.Columns) == 0 {
		algebra.Refuse("the view %s", view.Name)
	}
	sql, inView, ctes, sites := t.sql, t.inView, t.ctes, t.sites
	t.sql, t.inView, t.ctes, t.sites = view.SQL, true, nil, map[ast.Node]int{}
	r := t.nested(nil, definition.Select)
	t.sql, t.inView, t.ctes, t.sites = sql, inView, ctes, sites
	for i, c := range view.Columns {
		r.columns[i].name, r.columns[i].namedBySQL = c.Name, false
	}
	return r
}
