package mistake

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// ask makes the rewrite a reading, whose question is the rewrite's. The assumption, which may be nil, would settle it.
func (r *Rewrite) ask(settledBy *assume.Assumption) *Reading {
	r.Reading = &Reading{Assumption: settledBy}
	return r.Reading
}

// askNull makes the rewrite a reading that matters only if e can be NULL.
func askNull(r *Rewrite, e *syntax.Expr) { askNulls(r, []*syntax.Expr{e}) }

// askNulls is askNull for any of several expressions. It rules out NULLs in the first table that has such a column.
func askNulls(r *Rewrite, list []*syntax.Expr) {
	var columns []*schema.Column
	for _, e := range list {
		for _, c := range analysis.NullableColumns(e) {
			if len(columns) == 0 || c.Table == columns[0].Table && !slices.Contains(columns, c) {
				columns = append(columns, c)
			}
		}
	}
	r.ask(notNull(columns...))
}

// askNamesake asks whether columns that stand for the rows of a table can repeat.
func askNamesake(r *Rewrite, columns []*schema.Column) {
	const ofNames, ofOtherText = 0.5, 0.9
	least := ofOtherText
	measures := func(c *schema.Column) bool {
		return c.Affinity != schema.Text && !analysis.IsKeyName(c.Name) || facts.NamedLikeTime(c.Name, c)
	}
	if slices.ContainsFunc(columns, analysis.IsLabel) {
		least = ofNames
	} else if slices.ContainsFunc(columns, measures) {
		return
	}
	r.ask(unique(columns)).MinDistinct = least
}

// askBareNames asks about namesakes where a query works by key but its answer is a list of names and nothing
// else, so that a reader takes what holds for one row to hold for the name.
func askBareNames(r *Rewrite, c *syntax.Block) {
	s, columns := analysis.OfOneTable(analysis.Outputs(c))
	if s == nil || c.Select.Role != syntax.RoleRoot || s.Table.IsKey(columns...) || !slices.ContainsFunc(columns, analysis.IsLabel) {
		return
	}
	askNamesake(r, columns)
	r.Reading.Minor = true
}

func notNull(columns ...*schema.Column) *assume.Assumption { return onColumns(assume.NotNull, columns) }

func unique(columns []*schema.Column) *assume.Assumption { return onColumns(assume.Unique, columns) }

// uniqueKeys returns the unique rule under which no two rows of a block tie on the keys. It is nil
// unless they are columns of one table, each row of which gives the block at most one row.
func uniqueKeys(c *syntax.Block, keys []*syntax.Expr) *assume.Assumption {
	if s, columns := analysis.OfOneTable(keys); s != nil && !c.Grouped() && analysis.Fix(c, nil, s).All(c.From) {
		return unique(columns)
	}
	return nil
}

// onColumns returns nil if there are no columns.
func onColumns(kind string, columns []*schema.Column) *assume.Assumption {
	if len(columns) == 0 {
		return nil
	}
	return &assume.Assumption{Kind: kind, Table: columns[0].Table.Name, Columns: schema.Names(columns)}
}

// check returns the assumption that a condition holds, in which %[1]s is the column. It is nil if c is.
func check(c *schema.Column, condition string, args ...any) *assume.Assumption {
	if c == nil {
		return nil
	}
	return &assume.Assumption{
		Kind: assume.Check, Table: c.Table.Name, SQL: fmt.Sprintf(condition, append([]any{syntax.Name(c.Name)}, args...)...),
	}
}

// noRows returns the assumption that a query made from parts of s has no row. It is nil
// if those parts cannot stand alone.
func (p *pass) noRows(s *syntax.Select, sql string) *assume.Assumption {
	if s.Correlated || len(syntax.Placeholders(p.SQL[p.Root.Pos:p.Root.Blocks[0].Pos]+sql)) > 0 ||
		slices.ContainsFunc(p.Selects, func(x *syntax.Select) bool { return x != p.Root && len(x.With) > 0 }) {
		return nil
	}
	return &assume.Assumption{Kind: assume.NoRows, SQL: p.SQL[p.Root.Pos:p.Root.Blocks[0].Pos] + sql}
}
