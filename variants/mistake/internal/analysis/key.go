package analysis

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Key names the columns that tell the rows of a table apart. It is empty for any other source.
func Key(s *syntax.Source) []string {
	switch t := s.Table; {
	case t == nil || t.View:
		return nil
	case len(t.PrimaryKey) > 0:
		return schema.Names(t.PrimaryKey)
	}
	return []string{"rowid"}
}

// RowKey is Key, and for a grouped subquery names the result columns that hold its keys.
func RowKey(s *syntax.Source) []string {
	inner := Only(s.Select)
	if inner == nil {
		return Key(s)
	}
	var key []string
	names := s.ColumnNames()
	for _, group := range inner.GroupBy {
		at := slices.IndexFunc(Outputs(inner), group.Same)
		if at < 0 || at >= len(names) || names[at] == "" {
			return nil
		}
		key = append(key, names[at])
	}
	return key
}

// Known reports whether the keys of a source can be told: it is in the schema, or a subquery.
func Known(s *syntax.Source) bool { return s.Table != nil || s.Select != nil }

// Fix follows keys and equalities outwards, as the author of a query would, from the given expressions and rows.
func Fix(c *syntax.Block, known []*syntax.Expr, sources ...*syntax.Source) facts.Fixed {
	return facts.Lenient.Fix(c, known, sources...)
}

// Subjects is Fix for the groups of a block as its author sees them, for whom a name stands for its row.
func Subjects(c *syntax.Block, sources ...*syntax.Source) facts.Fixed {
	for _, s := range c.From {
		if slices.ContainsFunc(ColumnsOf(s, c.GroupBy), IsLabel) {
			sources = append(sources, s)
		}
	}
	return Fix(c, c.GroupBy, sources...)
}

// Identify reports whether no two result rows of a block can agree on the expressions.
func Identify(c *syntax.Block, known []*syntax.Expr) bool { return Fix(c, known).Identifies() }

// OfOneTable returns the table columns that the expressions are, and their source.
// It is nil unless they all are plain columns of one table.
func OfOneTable(list []*syntax.Expr) (*syntax.Source, []*schema.Column) {
	var source *syntax.Source
	var columns []*schema.Column
	for _, e := range list {
		e = e.Unaliased()
		if e.Column == nil || source != nil && e.Source != source {
			return nil, nil
		}
		source = e.Source
		if !slices.Contains(columns, e.Column) {
			columns = append(columns, e.Column)
		}
	}
	return source, columns
}

// ColumnsOf lists the columns of a source that are among the expressions or inside those that are no aggregates.
func ColumnsOf(s *syntax.Source, list []*syntax.Expr) []*schema.Column {
	var columns []*schema.Column
	for _, e := range list {
		e.Unaliased().Walk(func(x *syntax.Expr) bool {
			if x.Source == s && x.Column != nil && !slices.Contains(columns, x.Column) {
				columns = append(columns, x.Column)
			}
			return !x.Aggregate
		})
	}
	return columns
}
