package translate

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// SQLite writes rows in an order of its own choosing. These functions report whether that order may
// change the effect, in which case only a write of one row can be proved.

// cascadesInOrder reports whether the table's foreign key actions reach a trigger, or reach a table twice.
func cascadesInOrder(table *schema.Table, reached map[*schema.Table]bool) bool {
	if reached == nil {
		reached = map[*schema.Table]bool{}
	}
	if table.HasTriggers() || reached[table] {
		return true
	}
	reached[table] = true
	return slices.ContainsFunc(table.Children, func(key *schema.ForeignKey) bool {
		acts := key.OnDelete != "NO ACTION" || key.OnUpdate != "NO ACTION"
		// A default may collide with a key, as may the same default from another row.
		return key.OnDelete == "SET DEFAULT" || acts && cascadesInOrder(key.Child, reached)
	})
}

// conflictsInOrder reports whether a conflict may do something other than undo the statement.
func conflictsInOrder(table *schema.Table, action ast.ConflictAction) bool {
	return action != ast.ConflictDefault && action != ast.ConflictAbort || strings.Contains(schema.Fold(table.SQL), "conflict")
}

// updatesInOrder reports whether there are triggers, or a key may change: keys are checked row by row.
func updatesInOrder(table *schema.Table, columns []int) bool {
	changes := func(c *schema.Column) bool { return c.Generated || slices.Contains(columns, c.Index) }
	return len(table.Guards()) > 0 || slices.ContainsFunc(slices.Concat(table.Keys...), changes)
}

// insertsInOrder reports whether there are triggers, computed defaults, or keys of which only some are automatic.
func insertsInOrder(table *schema.Table, values map[int]*algebra.Expr) bool {
	return table.HasTriggers() || slices.ContainsFunc(table.Columns, func(c *schema.Column) bool {
		if value := values[c.Index]; value != nil {
			return c.PrimaryKey && value.Kinds.May(algebra.Null)
		}
		return strings.Contains(c.Default, "(")
	})
}
