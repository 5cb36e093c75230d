package syntax

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// ColumnNames lists the columns that a star would take from the source, as far as they are known.
func (s *Source) ColumnNames() []string {
	var names []string
	switch {
	case s.Table != nil:
		for _, c := range s.Table.Columns {
			if !c.Hidden {
				names = append(names, c.Name)
			}
		}
	case s.CTE != nil && len(s.CTE.Columns) > 0:
		names = s.CTE.Columns
	case s.Select != nil && len(s.Select.Blocks) > 0:
		for _, r := range s.Select.Blocks[0].Outputs {
			names = append(names, r.Name())
		}
	}
	return names
}

// bind ties e to the source's column of the same name, if it has one.
func (s *Source) bind(e *Expr) bool {
	if s.Table != nil {
		c := s.Table.Column(e.Name)
		if c != nil {
			e.Source, e.Column = s, c
		}
		return c != nil
	}
	if len(s.places) == 0 {
		s.places = map[string]int{}
		for i, name := range slices.Backward(s.ColumnNames()) {
			s.places[schema.Fold(name)] = i
		}
	}
	i, found := s.places[schema.Fold(e.Name)]
	if found {
		s.bindOutput(e, i)
	}
	return found
}

func (s *Source) bindOutput(e *Expr, i int) {
	e.Source = s
	if s.Select != nil && len(s.Select.Blocks) > 0 && i < len(s.Select.Blocks[0].Outputs) {
		e.Target = s.Select.Blocks[0].Outputs[i].Expr
	}
}

// columnOf returns a reference to a column that is written nowhere, or nil.
func (b *builder) columnOf(s *Source, name string) *Expr {
	e := &Expr{Kind: Column, Name: name, Qualifier: s.Name, Block: b.block, Clause: b.clause}
	if !s.bind(e) {
		return nil
	}
	return e
}

// expand returns the columns that a result stands for. A star over an unknown source stays a star.
func (b *builder) expand(r *Result) []*Result {
	if r.Expr.Kind != Star {
		return []*Result{r}
	}
	var columns []*Result
	for _, s := range b.block.From {
		if r.Expr.Qualifier != "" && schema.Fold(r.Expr.Qualifier) != schema.Fold(s.Name) {
			continue
		}
		names := s.ColumnNames()
		if len(names) == 0 {
			columns = append(columns, r)
		}
		merged := map[string]bool{}
		for _, e := range s.Implied {
			merged[schema.Fold(e.Args[1].Name)] = r.Expr.Qualifier == ""
		}
		for i, name := range names {
			if merged[schema.Fold(name)] {
				continue
			}
			e := &Expr{Kind: Column, Name: name, Qualifier: s.Name, Block: b.block}
			if s.Table == nil {
				s.bindOutput(e, i)
			} else {
				s.bind(e)
			}
			columns = append(columns, &Result{Expr: e})
		}
	}
	return columns
}

// resolve looks for a name where SQLite does: in the sources and then the aliases of each block, inside out.
func (b *builder) resolve(e *Expr, quote ast.QuoteStyle) {
	var doubtful []*Source
	for c := b.block; c != nil; c = c.Select.Outer {
		for _, s := range c.From {
			if e.Qualifier != "" && schema.Fold(e.Qualifier) != schema.Fold(s.Name) {
				continue
			}
			if s.bind(e) || e.Qualifier != "" {
				b.attach(e, s)
				return
			}
			if len(s.places) == 0 && (s.Table == nil || len(s.Table.Columns) == 0) && c == b.block {
				doubtful = append(doubtful, s)
			}
		}
		if r := aliased(c, e); r != nil {
			e.Target = r.Expr
			return
		}
	}
	name := schema.Fold(e.Name)
	switch {
	case b.upserting != nil && e.IsExcluded():
		e.Target = b.upserting.ValueOf(name)
	case quote == ast.QuoteNone && name == "true":
		e.Kind, e.Value = Literal, value.Integer(1)
	case quote == ast.QuoteNone && name == "false":
		e.Kind, e.Value = Literal, value.Integer(0)
	case len(doubtful) == 1:
		b.attach(e, doubtful[0])
	case schema.IsRowIDName(name) && len(b.block.From) == 1:
		b.attach(e, b.block.From[0])
	case len(doubtful) == 0 && quote == ast.QuoteDouble:
		e.Kind, e.Value, e.Name = Literal, value.Text(e.Name), ""
	}
}

// attach gives e its source and marks the selects between the two as correlated.
func (b *builder) attach(e *Expr, s *Source) {
	e.Source = s
	if s.Table != nil && e.Column == nil && schema.IsRowIDName(e.Name) {
		e.Column = s.Table.RowID
	}
	for _, inner := range slices.Backward(b.open) {
		if inner == s.Block.Select {
			break
		}
		inner.Correlated = true
	}
}

func aliased(c *Block, e *Expr) *Result {
	if e.Qualifier != "" || len(c.Outputs) == 0 {
		return nil
	}
	if c.aliases == nil {
		c.aliases = map[string]*Result{}
		for _, r := range slices.Backward(c.Outputs) {
			if r.Alias != "" {
				c.aliases[schema.Fold(r.Alias)] = r
			}
		}
	}
	return c.aliases[schema.Fold(e.Name)]
}

// positional ties a number in GROUP BY or ORDER BY to its result column.
func (b *builder) positional(e *Expr) *Expr {
	if n := e.Value.Int(); e.Kind == Literal && e.Value.Kind() == value.KindInteger && n >= 1 && n <= int64(len(b.block.Outputs)) {
		e.Target = b.block.Outputs[n-1].Expr
	}
	return e
}

// sortKey applies the rule that a whole ORDER BY term names an alias before a column.
func (b *builder) sortKey(e *Expr) {
	for e.Kind == Collate {
		e = e.Args[0]
	}
	if r := aliased(b.block, b.positional(e)); e.Kind == Column && r != nil {
		e.Source, e.Column, e.Target = nil, nil, r.Expr
	}
}
