package facts

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// IsLogic reports whether e is an AND, an OR or a NOT.
func IsLogic(e *syntax.Expr) bool {
	return e.Op == "AND" || e.Op == "OR" || e.Kind == syntax.Unary && e.Op == "NOT"
}

// IsPredicate reports whether e compares values.
func IsPredicate(e *syntax.Expr) bool {
	return e.IsComparison() || e.Kind == syntax.Like || e.Kind == syntax.Between || e.Kind == syntax.In
}

// IsBoolean reports whether e, by its own form, is true or false rather than a quantity.
func IsBoolean(e *syntax.Expr) bool {
	return IsLogic(e) || IsPredicate(e) || e.Kind == syntax.IsNull || e.Kind == syntax.Exists
}

// IsBranch reports whether e is the whole condition of a WHEN or of iif().
func IsBranch(e *syntax.Expr) bool {
	parent := e.Parent
	branches := parent != nil && (parent.Kind == syntax.Case && parent.Op != "OF" || parent.Is(function.Branches))
	if !branches {
		return false
	}
	place := slices.Index(parent.Args, e)
	return place%2 == 0 && place+1 < len(parent.Args)
}

// IsCondition reports whether e is one test, with no AND, OR or NOT on top: a boolean, or any other value whose truth is asked.
func IsCondition(e *syntax.Expr) bool {
	switch {
	case IsBoolean(e):
		return !IsLogic(e)
	case e.Parent != nil:
		return IsLogic(e.Parent) || IsBranch(e) || e.Parent.Filter == e
	}
	return e == e.Block.Where || e == e.Block.Having
}

// Readers returns, for each select, the blocks that read it or hold it in an expression.
func Readers(q *syntax.Query) map[*syntax.Select][]*syntax.Block {
	readers := map[*syntax.Select][]*syntax.Block{}
	for _, s := range q.Selects {
		if s.Owner != nil {
			readers[s] = append(readers[s], s.Owner.Block)
		}
	}
	for _, c := range q.Blocks {
		for _, source := range c.From {
			if source.Select != nil {
				readers[source.Select] = append(readers[source.Select], c)
			}
		}
	}
	return readers
}
