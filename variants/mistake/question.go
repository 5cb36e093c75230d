package mistake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

// ask makes the rewrite a reading.
func (r *Rewrite) ask(settledBy *assume.Assumption, format string, args ...any) *Reading {
	r.Reading = &Reading{Question: fmt.Sprintf(format, args...), Assumption: settledBy}
	return r.Reading
}

// askNull asks whether e can be NULL, and then what should happen.
func (p *pass) askNull(r *Rewrite, e *syntax.Expr, then string) {
	p.askNulls(r, []*syntax.Expr{e}, then)
}

// askNulls is askNull for any of several expressions. It names their columns in the first table that has one.
func (p *pass) askNulls(r *Rewrite, list []*syntax.Expr, then string) {
	var columns []*schema.Column
	for _, e := range list {
		for _, c := range shape.NullableColumns(e) {
			if len(columns) == 0 || c.Table == columns[0].Table && !slices.Contains(columns, c) {
				columns = append(columns, c)
			}
		}
	}
	if len(columns) == 0 {
		r.ask(nil, "Can %s be NULL, and %s?", p.brief(list[0]), then)
		return
	}
	r.ask(notNull(columns...), "Can a row of %s have no %s, and %s?", columns[0].Table.Name, strings.Join(schema.Names(columns), " or no "), then)
}

// askNamesake asks whether columns that stand for the rows of a table can repeat, and then what should happen.
func askNamesake(r *Rewrite, columns []*schema.Column, then string) {
	const ofNames, ofOtherText = 0.5, 0.9
	least := ofOtherText
	measures := func(c *schema.Column) bool {
		return c.Affinity != schema.Text && !shape.IsKeyName(c.Name) || shape.IsTime(c.Name, c)
	}
	if slices.ContainsFunc(columns, shape.IsLabel) {
		least = ofNames
	} else if slices.ContainsFunc(columns, measures) {
		return
	}
	r.ask(unique(columns), "Can two rows of %s have the same %s, and %s?", columns[0].Table.Name, listed(columns), then).MinDistinct = least
}

// askBareNames asks about namesakes where a query works by key but its answer is a list of names and nothing
// else, so that a reader takes what holds for one row to hold for the name.
func askBareNames(r *Rewrite, c *syntax.Core, then string) {
	s, columns := shape.OfOneTable(shape.Outputs(c))
	if s == nil || c.Select.Role != syntax.RoleRoot || s.Table.IsKey(columns...) || !slices.ContainsFunc(columns, shape.IsLabel) {
		return
	}
	askNamesake(r, columns, then+", as the result shows no key")
	r.Reading.Minor = true
}

func notNull(columns ...*schema.Column) *assume.Assumption { return onColumns(assume.NotNull, columns) }

func unique(columns []*schema.Column) *assume.Assumption { return onColumns(assume.Unique, columns) }

// uniqueKeys returns the unique rule under which no two rows of a core tie on the keys. It is nil
// unless they are columns of one table, each row of which gives the core at most one row.
func uniqueKeys(c *syntax.Core, keys []*syntax.Expr) *assume.Assumption {
	if s, columns := shape.OfOneTable(keys); s != nil && !c.Grouped() && shape.Fix(c, nil, s).All(c.From) {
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
	return &assume.Assumption{Kind: assume.Check, Table: c.Table.Name, SQL: fmt.Sprintf(condition, append([]any{syntax.Name(c.Name)}, args...)...)}
}

// noRows returns the assumption that a query made from parts of s has no row. It is nil
// if those parts cannot stand alone.
func (p *pass) noRows(s *syntax.Select, sql string) *assume.Assumption {
	if s.Correlated || len(syntax.Placeholders(p.SQL[p.Root.Pos:p.Root.Cores[0].Pos]+sql)) > 0 || slices.ContainsFunc(p.Selects, func(x *syntax.Select) bool { return x != p.Root && len(x.With) > 0 }) {
		return nil
	}
	return &assume.Assumption{Kind: assume.NoRows, SQL: p.SQL[p.Root.Pos:p.Root.Cores[0].Pos] + sql}
}

func listed(columns []*schema.Column) string { return strings.Join(schema.Names(columns), " and ") }

// brief names an expression in a question.
func (p *pass) brief(e *syntax.Expr) string {
	const most = 60
	if e = e.Unaliased(); e.Origin().Column != nil {
		return e.Origin().Column.String()
	}
	text := []rune(strings.Join(strings.Fields(p.Text(e.Span)), " "))
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}

// tableOf names a source in a question.
func tableOf(s *syntax.Source) string {
	switch {
	case s.Table != nil:
		return s.Table.Name
	case s.TableName != "":
		return s.TableName
	case s.Name != "":
		return s.Name
	}
	return "the subquery"
}
