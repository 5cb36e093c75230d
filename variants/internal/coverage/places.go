package coverage

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// liveSelects leaves out the CTEs that nothing reads, and all that is within them.
func liveSelects(q *syntax.Query) map[*syntax.Select]bool {
	readers := facts.Readers(q)
	live := map[*syntax.Select]bool{}
	var isLive func(s *syntax.Select) bool
	isLive = func(s *syntax.Select) bool {
		if _, known := live[s]; !known {
			live[s] = false // A recursion does not keep itself alive.
			isOutermost := len(readers[s]) == 0 && s.Role != syntax.RoleCTE
			live[s] = isOutermost || slices.ContainsFunc(readers[s], func(c *syntax.Block) bool { return isLive(c.Select) })
		}
		return live[s]
	}
	for _, s := range q.Selects {
		isLive(s)
	}
	return live
}

// isEvaluated is false where SQLite computes nothing: in the results of EXISTS, and in the sort terms of a compound.
func isEvaluated(e *syntax.Expr) bool {
	s := e.Block.Select
	return (s.Role != syntax.RoleExists || e.Clause != syntax.InResult && e.Clause != syntax.InOrderBy) &&
		(len(s.Blocks) == 1 || e.Clause != syntax.InOrderBy) && e.Clause != syntax.InLimit
}

// filtersRows reports whether a block has, or can be given, a WHERE clause that some row must pass.
func filtersRows(c *syntax.Block) bool {
	if w := c.Write; w != nil {
		for _, u := range w.Upserts {
			if u.Select == c.Select {
				return len(u.Set) > 0
			}
		}
		return w.Kind != syntax.InsertRows
	}
	mayLetNothingThrough := func(e *syntax.Expr) bool { return isConstant(e) && !isPlainlyTrue(e) }
	return len(c.From) > 0 && !slices.ContainsFunc(c.Where.Conjuncts(), mayLetNothingThrough)
}

// isPlainlyTrue knows the ways in which people write a condition that filters nothing.
func isPlainlyTrue(e *syntax.Expr) bool {
	return e.Kind == syntax.Literal && e.Value.Float() != 0 || e.Op == "=" && e.Args[0].Same(e.Args[1])
}

// guidesPlan finds the conditions that must stay as they are: a join of two columns, without which
// a probe would go through every pairing of rows, and whatever a virtual table answers.
// The goal of their block shows that they were met.
func guidesPlan(e *syntax.Expr) bool {
	top := e
	for top.Parent != nil && top.Parent.Op == "AND" {
		top = top.Parent
	}
	joins := top.Parent == nil && (e.Clause == syntax.InWhere || e.Clause == syntax.InFrom) && e.Op == "=" &&
		e.Args[0].Source != nil && e.Args[1].Source != nil && e.Args[0].Source != e.Args[1].Source
	isHidden := func(x *syntax.Expr) bool { return x.Column != nil && x.Column.Hidden }
	return joins || e.Op == "MATCH" || slices.ContainsFunc(e.Args, isHidden)
}

// isConstant reports whether an expression has one value on every trial, whatever the clock.
func isConstant(e *syntax.Expr) bool {
	return readsNoInput(e) && !e.Has(func(x *syntax.Expr) bool { return x.Is(function.Clock) })
}

// readsNoInput reports whether an expression depends on no row and no parameter.
func readsNoInput(e *syntax.Expr) bool {
	return !e.Has(func(x *syntax.Expr) bool {
		return x.Kind == syntax.Column || x.Kind == syntax.Parameter || x.Kind == syntax.Other || x.Select != nil || x.SpansRows()
	})
}

func isVector(e *syntax.Expr) bool {
	return e.Kind == syntax.Vector || e.Kind == syntax.Subquery && len(e.Select.Blocks[0].Outputs) > 1
}

// canBe is false for an outcome that the schema or SQL plainly rules out.
func canBe(e *syntax.Expr, outcome bool) bool {
	switch {
	case e.Kind == syntax.IsNull:
		return outcome == e.Not || !facts.IsNotNullColumn(e.Args[0])
	case e.IsComparison() && e.Op != "IS":
		return !slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return x.Kind == syntax.Literal && x.Value.IsNull() })
	}
	return true
}

// hasBoundary is false for an equality, whose boundary is its truth, and for a whole number beside a fraction.
func hasBoundary(e, left, right *syntax.Expr) bool {
	misses := func(x, constant *syntax.Expr) bool {
		x = x.Origin()
		whole := x.Column != nil && x.Column.Affinity == schema.Integer || x.Kind == syntax.Call && x.Name == "count"
		return whole && constant.Value.Float() != float64(constant.Value.Int())
	}
	return e.Op != "=" && e.Op != "<>" && e.Op != "IS" && canBe(e, true) && !misses(left, right) && !misses(right, left)
}

// alwaysHasPartner reports whether a join only follows a foreign key that cannot be NULL.
func alwaysHasPartner(s *syntax.Source) bool {
	conditions := append(s.On.Conjuncts(), s.Implied...)
	if s.Join != syntax.LeftJoin || len(conditions) != 1 || conditions[0].Op != "=" {
		return false
	}
	child, parent := conditions[0].Args[0], conditions[0].Args[1]
	if child.Source == s {
		child, parent = parent, child
	}
	for child.Target != nil && !facts.IsOptional(child.Source) && (child.Source == nil || passesRowsOn(child.Source.Select)) {
		child = child.Target
	}
	return facts.IsNotNullColumn(child) && slices.ContainsFunc(child.Column.Table.ForeignKeys, func(k *schema.ForeignKey) bool {
		return len(k.Columns) == 1 && k.Columns[0] == child.Column && k.ParentColumns[0] == parent.Column
	})
}

// passesRowsOn reports whether each row of a subquery comes from a row of its one block's sources.
func passesRowsOn(s *syntax.Select) bool {
	return s != nil && len(s.Blocks) == 1 && (!s.Blocks[0].Grouped() || len(s.Blocks[0].GroupBy) > 0)
}

// groupsByKey reports whether each group of a block is one row of its one table.
func groupsByKey(c *syntax.Block) bool {
	keys := slices.DeleteFunc(slices.Clone(c.GroupBy), func(key *syntax.Expr) bool { return !facts.IsNotNullColumn(key.Unaliased()) })
	return len(c.From) == 1 && c.From[0].Table != nil && facts.Lenient.Fix(c, keys).All(c.From)
}

// canCut is false for a LIMIT that keeps every row that there can be, and for one that may be all that ends a recursion.
func canCut(q *syntax.Query, c *syntax.Block) bool {
	s := c.Select
	if s.Role == syntax.RoleExists || s.Limit.Count.Value.Int() < 0 {
		return false
	}
	hasOneRow := len(c.From) == 0 || c.Grouped() && len(c.GroupBy) == 0 || facts.Lenient.Fix(c, nil).All(c.From)
	return !hasOneRow && !slices.ContainsFunc(q.Selects, func(other *syntax.Select) bool { return other.Recursive })
}
