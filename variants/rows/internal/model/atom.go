package model

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// MaxInputs is how many columns an atom may have.
const MaxInputs = 12

// Atom is a condition on a few columns, at one place in a statement.
// SQLite evaluates it, so any function works; the generator only has to propose values.
type Atom struct {
	Inputs []Input
	*Predicate
}

// Input is a column of an atom, and the references that lead to it through subqueries.
type Input struct {
	Column *Column
	Path   []*syntax.Expr
}

// Predicate is what atoms with the same condition on the same columns share.
type Predicate struct {
	// Written is the condition as its author wrote it.
	Written string
	// Test returns a row if the condition holds. Without one, it holds for the values in Yes.
	Test *sandbox.Stmt
	// Yes and No are values that meet it and that do not; Relaxed meet it too, but not their column's usual format.
	Yes, No, Relaxed [][]value.Value

	// known remembers the outcomes of a predicate with one input.
	known map[value.Value]bool
}

// Holds reports whether values meet the condition. Those on which it raises an error do not.
func (p *Predicate) Holds(values ...value.Value) bool {
	if p.Test == nil {
		return slices.ContainsFunc(p.Yes, func(option []value.Value) bool { return slices.Equal(option, values) })
	}
	if found, known := p.known[values[0]]; known {
		return found
	}
	found, _ := p.Test.Any(values...)
	if len(values) == 1 {
		if p.known == nil {
			p.known = map[value.Value]bool{}
		}
		p.known[values[0]] = found
	}
	return found
}

// Ordinary returns the kth ordinary value of each input. Those of a parameter and of what it meets are made to match.
func Ordinary(inputs []Input, k int) []value.Value {
	values := make([]value.Value, len(inputs))
	for i, in := range inputs {
		values[i] = in.Column.Ordinary(k)
	}
	return values
}

// HoldsFor is Holds for a row that has all of the atom's columns.
func (a *Atom) HoldsFor(r Row) bool {
	var values [MaxInputs]value.Value
	for i, in := range a.Inputs {
		values[i] = r.Get(in.Column)
	}
	return a.Holds(values[:len(a.Inputs)]...)
}

// AllHold reports whether a value meets each of some atoms with one input.
func AllHold(atoms []*Atom, v value.Value) bool {
	for _, a := range atoms {
		if !a.Holds(v) {
			return false
		}
	}
	return true
}
