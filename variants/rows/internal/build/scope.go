package build

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// scope is one row of a block being satisfied.
type scope struct {
	draft *Draft
	block *syntax.Block
	outer *scope
	// from has an entry for each source of the block.
	from []sourceRow
	// nested holds the subqueries of its conditions that were satisfied.
	nested []*scope
	// decided is the condition that was constrained for the goal, and is to be left as it is.
	decided *syntax.Expr
}

// sourceRow is the row of a table, the scope of a subquery, or neither if the source was left without a row.
type sourceRow struct {
	row   *sketch
	inner *scope
}

// find returns what a source, here or further out, was given.
func (s *scope) find(source *syntax.Source) sourceRow {
	for ; s != nil && source != nil; s = s.outer {
		if s.block != source.Block {
			continue
		}
		if i := slices.Index(s.block.From, source); i >= 0 {
			return s.from[i]
		}
	}
	return sourceRow{}
}

// follow returns the cell of an atom's input, or nil if its row was not added.
func (s *scope) follow(in model.Input) *cell {
	if in.Column.IsParameter() {
		return s.draft.parameter(in.Column)
	}
	for _, e := range in.Path {
		if e.Source == nil {
			continue // An alias, which stays in this scope.
		}
		switch found := s.find(e.Source); {
		case found.row != nil:
			return found.row.cell(in.Column)
		case found.inner == nil:
			return nil
		case found.inner.block != e.Source.Select.Blocks[0]:
			return s.cell(e) // The path leads through another branch of a compound.
		default:
			s = found.inner
		}
	}
	return nil
}

// cell returns the cell whose value an expression passes on, or nil.
func (s *scope) cell(e *syntax.Expr) *cell {
	e = e.Unaliased()
	switch {
	case e.Kind == syntax.Parameter:
		return s.draft.parameter(s.draft.model.Parameters[e.Name])
	case model.Carrier(e) != nil:
		return s.cell(model.Carrier(e))
	case e.Select != nil:
		if cells := s.cells(e); len(cells) > 0 {
			return cells[0]
		}
		return nil
	}
	found := s.find(e.Source)
	if found.row != nil {
		return found.row.cell(s.draft.model.ColumnOf(e))
	}
	if found.inner == nil {
		return nil
	}
	outputs := found.inner.block.Outputs
	place := slices.IndexFunc(e.Source.Select.Blocks[0].Outputs, func(r *syntax.Result) bool { return r.Expr == e.Target })
	if place < 0 || place >= len(outputs) {
		return nil
	}
	return found.inner.cell(outputs[place].Expr)
}

// cells is cell for a row value or a subquery, which have several.
func (s *scope) cells(e *syntax.Expr) []*cell {
	var cells []*cell
	switch {
	case e.Kind == syntax.Vector:
		for _, part := range e.Args {
			cells = append(cells, s.cell(part))
		}
	case e.Select != nil:
		if i := slices.IndexFunc(s.nested, func(inner *scope) bool { return inner.block.Select == e.Select }); i >= 0 {
			for _, r := range s.nested[i].block.Outputs {
				cells = append(cells, s.nested[i].cell(r.Expr))
			}
		}
	default:
		cells = append(cells, s.cell(e))
	}
	return cells
}
