package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// scope is one row of a core being satisfied: a row for each table in FROM, and a scope for each subquery.
type scope struct {
	draft *draft
	core  *syntax.Core
	outer *scope
	rows  []*sketch
	inner []*scope
	// nested holds the subqueries of its conditions that were satisfied.
	nested []*scope
	// decided is the condition that was constrained for the aim, and is to be left as it is.
	decided *syntax.Expr
}

// find returns the scope that holds a source, and the source's place in it.
func (s *scope) find(source *syntax.Source) (*scope, int) {
	for ; s != nil && source != nil; s = s.outer {
		if s.core == source.Core {
			return s, slices.Index(s.core.From, source)
		}
	}
	return nil, -1
}

// follow returns the cell of an atom's input, or nil if its row was not added.
func (s *scope) follow(in input) *cell {
	if in.column.table.role != stored {
		return s.draft.parameter(in.column)
	}
	for _, e := range in.path {
		if e.Source == nil {
			continue // An alias, which stays in this scope.
		}
		owner, i := s.find(e.Source)
		switch {
		case owner == nil:
			return nil
		case owner.rows[i] != nil:
			return owner.rows[i].cell(in.column)
		case owner.inner[i] != nil && owner.inner[i].core != e.Source.Select.Cores[0]:
			return owner.cell(e)
		}
		s = owner.inner[i]
	}
	return nil
}

// cell returns the cell whose value an expression passes on, or nil.
func (s *scope) cell(e *syntax.Expr) *cell {
	switch e = e.Unaliased(); {
	case e.Kind == syntax.Parameter:
		return s.draft.parameter(s.draft.model.parameters[e.Name])
	case carrier(e) != nil:
		return s.cell(carrier(e))
	case e.Select != nil:
		if cells := s.cells(e); len(cells) > 0 {
			return cells[0]
		}
		return nil
	}
	owner, i := s.find(e.Source)
	switch {
	case owner == nil:
		return nil
	case owner.rows[i] != nil:
		return owner.rows[i].cell(s.draft.model.columnOf(e))
	case owner.inner[i] == nil:
		return nil
	}
	inner := owner.inner[i]
	place := slices.IndexFunc(e.Source.Select.Cores[0].Outputs, func(r *syntax.Result) bool { return r.Expr == e.Target })
	if place < 0 || place >= len(inner.core.Outputs) {
		return nil
	}
	return inner.cell(inner.core.Outputs[place].Expr)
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
		for _, inner := range s.nested {
			if inner.core.Select == e.Select && cells == nil {
				for _, r := range inner.core.Outputs {
					cells = append(cells, inner.cell(r.Expr))
				}
			}
		}
	default:
		cells = append(cells, s.cell(e))
	}
	return cells
}
