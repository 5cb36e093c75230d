package aim

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// So many conversions are searched for a collision, each with this share of a check's effort.
const mostConversions, collisionEffort = 24, 0.3

// conversion is an expression that a step works out from some columns of one old row.
type conversion struct {
	sql     string
	columns []*schema.Column
}

// Collisions asks, for each conversion that makes different values the same, for two rows that have such values.
// The search finds those as it finds any difference: between grouping by the columns and grouping by the expression.
func Collisions(ctx context.Context, setting search.Setting, t *trace.Trace) (aims []string, err error) {
	setting.Rules.Comparison, setting.Rules.SkipProofs = snapshot.Multiset, true
	for _, c := range conversions(setting.DB.Schema, t) {
		var names, present []string
		for _, column := range c.columns {
			names = append(names, schema.Quote(column.Name))
			present = append(present, isOrdinary(column))
		}
		groups := "SELECT count(*) FROM " + schema.Quote(c.columns[0].Table.Name) + " WHERE " + strings.Join(present, " AND ") + " GROUP BY "
		finding, err := search.Find(ctx, setting, groups+strings.Join(names, ", "), groups+c.sql,
			search.Options{Effort: collisionEffort, Depth: search.Quick})
		if err != nil {
			return nil, err
		}
		if finding.Found == nil {
			continue
		}
		if rows := c.rowsIn(finding.Found.Operations); len(rows) > 0 {
			aims = append(aims, rowsWith(c.columns, rows...))
		}
	}
	return aims, nil
}

// isOrdinary returns a condition that leaves out NULL, which has nothing to lose, and the rowids that SQLite never gives out.
func isOrdinary(c *schema.Column) string {
	if c == c.Table.RowID {
		return schema.Quote(c.Name) + " > 0"
	}
	return schema.Quote(c.Name) + " NOT NULL"
}

// rowsIn returns, as constants, what two of a witness's rows have in the conversion's columns.
func (c conversion) rowsIn(operations []operation.Operation) (rows [][]string) {
	for _, o := range operations {
		isNull := func(column *schema.Column) bool { return o.Values[column.Name].IsNull() }
		if o.Table != c.columns[0].Table.Name || slices.ContainsFunc(c.columns, isNull) {
			continue
		}
		var row []string
		for _, column := range c.columns {
			row = append(row, o.Values[column.Name].SQL())
		}
		rows = append(rows, row)
	}
	return rows[:min(len(rows), 2)]
}

func conversions(before *schema.Schema, t *trace.Trace) (found []conversion) {
	for _, sql := range t.Restated {
		q, err := syntax.Parse(sql, before)
		if err != nil {
			continue
		}
		for _, block := range q.Blocks {
			for _, result := range block.Outputs {
				c, converts := conversionOf(q, result.Expr)
				isSame := func(known conversion) bool { return known.sql == c.sql && slices.Equal(known.columns, c.columns) }
				if converts && !slices.ContainsFunc(found, isSame) {
					found = append(found, c)
				}
			}
		}
		if len(found) >= mostConversions {
			return found[:mostConversions]
		}
	}
	return found
}

// conversionOf writes an expression in the columns of its table. It reports false for a plain column, and where there is no one table.
func conversionOf(q *syntax.Query, e *syntax.Expr) (c conversion, converts bool) {
	var edits []syntax.Edit
	dependsOnMore := e.Has(func(x *syntax.Expr) bool {
		if x.Kind != syntax.Column {
			return x.Select != nil || x.SpansRows() || x.Is(function.Unsteady)
		}
		column := x.Origin().Column
		if column == nil || len(c.columns) > 0 && column.Table != c.columns[0].Table {
			return true
		}
		if !slices.Contains(c.columns, column) {
			c.columns = append(c.columns, column)
		}
		edits = append(edits, x.Replace(schema.Quote(column.Name)))
		return false
	})
	if dependsOnMore || len(c.columns) == 0 || e.Kind == syntax.Column {
		return c, false
	}
	c.sql = q.Edited(e.Span, edits...)
	return c, true
}
