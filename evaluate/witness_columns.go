package evaluate

import (
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// OperationsFor returns the rows and columns of the witness that matter to some statements.
// They are for reading: without the rest, the schema may refuse them. It goes by the text
// alone, so a table keeps every column wherever the statements could use one without naming it.
func (w *Witness) OperationsFor(statements ...string) []operation.Operation {
	named, hasRows := map[string]bool{}, map[string]bool{}
	for _, op := range w.Operations {
		hasRows[schema.Fold(op.Table)] = true
	}
	// A source with no rows may be a view, and a write may reach further tables.
	indirect := false
	for _, sql := range statements {
		q, err := syntax.Parse(sql, nil)
		if err != nil || usesUnnamedColumns(q) {
			return w.Operations
		}
		names, _ := syntax.Words(sql)
		for _, name := range names {
			named[name] = true
		}
		indirect = indirect || len(q.Writes) > 0 || slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool {
			return slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return s.Select == nil && !hasRows[schema.Fold(s.TableName)] })
		})
	}
	operations := slices.Clone(w.Operations)
	for i, op := range operations {
		if op.Kind == operation.Insert && (!indirect || named[schema.Fold(op.Table)]) {
			operations[i].Values = maps.Clone(op.Values)
			maps.DeleteFunc(operations[i].Values, func(column string, _ value.Value) bool { return !named[schema.Fold(column)] })
		}
	}
	// What is left of a row that is there only for a foreign key says nothing.
	return slices.DeleteFunc(operations, func(op operation.Operation) bool {
		return !indirect && len(op.Values) == 0 && !named[schema.Fold(op.Table)]
	})
}

// usesUnnamedColumns reports whether a statement compares whole rows, or has a NATURAL join.
func usesUnnamedColumns(q *syntax.Query) bool {
	names, _ := syntax.Words(q.SQL)
	return slices.Contains(names, "natural") || slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool {
		return (c.Distinct || len(c.Select.Blocks) > 1) &&
			slices.ContainsFunc(c.Results, func(r *syntax.Result) bool { return r.Expr.Kind == syntax.Star })
	})
}
