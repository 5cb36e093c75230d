package choice

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Variability is how far the inner choices can move one column of the result.
type Variability int

// The degrees of variability.
const (
	// Still columns hold no open choice of their own.
	Still Variability = iota
	// Permuted columns are a concatenation: the same bytes in any order.
	Permuted
	// Loose columns may take other values.
	Loose
)

// Variabilities returns the variability of each column. It is nil for a write, and if an inner choice
// may decide which rows there are.
func (q *Query) Variabilities() []Variability {
	root := q.query.Root
	c := root.Cores[0]
	if len(q.query.Writes) > 0 || len(root.Cores) > 1 || len(c.Outputs) != len(q.Stmt.Columns()) || c.Distinct {
		return nil
	}
	deciding := append(append(c.Conditions(), c.Having), c.GroupBy...)
	if root.Limit != nil && q.SortsByChoice() || slices.ContainsFunc(deciding, q.moves) || slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return q.holdsChoice(s.Select) }) {
		return nil
	}
	degrees := make([]Variability, len(c.Outputs))
	for i, r := range c.Outputs {
		switch e := r.Expr; {
		case e.Aggregate && concatenates(e) && !e.Has(q.nestsChoice):
			degrees[i] = Permuted
		case q.moves(e):
			degrees[i] = Loose
		}
	}
	return degrees
}

// SortsByChoice reports whether an inner choice may decide the order of the result's rows.
func (q *Query) SortsByChoice() bool {
	return slices.ContainsFunc(q.query.Root.OrderBy, func(term *syntax.Term) bool { return q.moves(term.Expr) })
}

// moves reports whether an expression of the outermost core may hold an inner choice.
func (p *plan) moves(e *syntax.Expr) bool {
	found := false
	e.Walk(func(x *syntax.Expr) bool {
		if x != x.Unaliased() {
			found = found || p.moves(x.Unaliased())
		}
		afterGrouping := x.Core.Grouped() && x.Clause != syntax.InWhere && x.Clause != syntax.InFrom && x.Clause != syntax.InGroupBy
		key := p.groupKeys[x.Core].Has(x)
		found = found || slices.Contains(p.calls, x) || picksValue(x) || x.Has(p.nestsChoice) ||
			afterGrouping && (x.Has(collates) || !key && (x.Source != nil || x.Select != nil && x.Select.Correlated))
		return !found && !x.Aggregate && !key
	})
	return found
}

func (p *plan) nestsChoice(e *syntax.Expr) bool { return p.holdsChoice(e.Select) }

// holdsChoice reports whether a subquery, which may be nil, may hold an inner choice.
func (p *plan) holdsChoice(s *syntax.Select) bool {
	if s == nil {
		return false
	}
	// A CTE's text stands elsewhere, so any choice in the WITH clause counts too.
	within := func(pos int) bool { return pos >= s.Pos && pos < s.End || pos < p.query.Root.Cores[0].Pos }
	return p.shuffle ||
		slices.ContainsFunc(p.cuts, func(cut *syntax.Select) bool { return within(cut.Pos) }) ||
		slices.ContainsFunc(p.bare, func(b bareCore) bool { return within(b.core.Pos) }) ||
		slices.ContainsFunc(p.calls, func(e *syntax.Expr) bool { return within(e.Pos) })
}
