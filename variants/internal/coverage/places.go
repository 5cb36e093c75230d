package coverage

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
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

// IsBranch reports whether e is the whole condition of a WHEN or of iif().
func IsBranch(e *syntax.Expr) bool {
	parent := e.Parent
	if parent == nil || (parent.Kind != syntax.Case || parent.Op == "OF") && (parent.Kind != syntax.Call || parent.Name != "iif" && parent.Name != "if") {
		return false
	}
	i := slices.Index(parent.Args, e)
	return i%2 == 0 && i+1 < len(parent.Args)
}

// IsCondition reports whether e is a predicate, or any other value whose truth is tested, with no AND, OR or NOT on top.
func IsCondition(e *syntax.Expr) bool {
	switch {
	case IsLogic(e):
		return false
	case IsPredicate(e), e.Kind == syntax.IsNull, e.Kind == syntax.Exists:
		return true
	case e.Parent != nil:
		return IsLogic(e.Parent) || IsBranch(e) || e.Parent.Filter == e
	}
	return e == e.Core.Where || e == e.Core.Having
}

// liveSelects leaves out the CTEs that nothing reads, and all that is within them.
func liveSelects(q *syntax.Query) map[*syntax.Select]bool {
	users := Users(q)
	live := map[*syntax.Select]bool{}
	var isLive func(s *syntax.Select) bool
	isLive = func(s *syntax.Select) bool {
		if _, known := live[s]; !known {
			live[s] = false // A recursion does not keep itself alive.
			live[s] = len(users[s]) == 0 && s.Role != syntax.RoleCTE || slices.ContainsFunc(users[s], func(c *syntax.Core) bool { return isLive(c.Select) })
		}
		return live[s]
	}
	for _, s := range q.Selects {
		isLive(s)
	}
	return live
}

// Users returns, for each select, the cores that read it or hold it in an expression.
func Users(q *syntax.Query) map[*syntax.Select][]*syntax.Core {
	users := map[*syntax.Select][]*syntax.Core{}
	for _, s := range q.Selects {
		if s.Owner != nil {
			users[s] = append(users[s], s.Owner.Core)
		}
	}
	for _, c := range q.Cores {
		for _, source := range c.From {
			if source.Select != nil {
				users[source.Select] = append(users[source.Select], c)
			}
		}
	}
	return users
}

// isEvaluated is false where SQLite computes nothing: in the results of EXISTS, and in the sort terms of a compound.
func isEvaluated(e *syntax.Expr) bool {
	s := e.Core.Select
	return (s.Role != syntax.RoleExists || e.Clause != syntax.InResult && e.Clause != syntax.InOrderBy) &&
		(len(s.Cores) == 1 || e.Clause != syntax.InOrderBy) && e.Clause != syntax.InLimit
}

// filtersRows reports whether a core has, or can be given, a WHERE clause that some row must pass.
func filtersRows(c *syntax.Core) bool {
	if w := c.Write; w != nil {
		for _, u := range w.Upserts {
			if u.Select == c.Select {
				return len(u.Set) > 0
			}
		}
		return w.Kind != syntax.InsertRows
	}
	return len(c.From) > 0 && !slices.ContainsFunc(c.Where.Conjuncts(), func(e *syntax.Expr) bool { return isConstant(e) && !isPlainlyTrue(e) })
}

// isPlainlyTrue knows the ways in which people write a condition that filters nothing.
func isPlainlyTrue(e *syntax.Expr) bool {
	return e.Kind == syntax.Literal && e.Value.Float() != 0 || e.Op == "=" && e.Args[0].Same(e.Args[1])
}

// guidesPlan finds the conditions that must stay as they are: a join of two columns, without which
// a probe would go through every pairing of rows, and whatever a virtual table answers.
// The goal of their core shows that they were met.
func guidesPlan(e *syntax.Expr) bool {
	top := e
	for top.Parent != nil && top.Parent.Op == "AND" {
		top = top.Parent
	}
	joins := top.Parent == nil && (e.Clause == syntax.InWhere || e.Clause == syntax.InFrom) && e.Op == "=" &&
		e.Args[0].Source != nil && e.Args[1].Source != nil && e.Args[0].Source != e.Args[1].Source
	return joins || e.Op == "MATCH" || slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return x.Column != nil && x.Column.Hidden })
}

func isConstant(e *syntax.Expr) bool {
	return !e.Has(func(x *syntax.Expr) bool {
		return x.Kind == syntax.Column || x.Kind == syntax.Parameter || x.Kind == syntax.Other || x.Select != nil || x.Aggregate || x.Window != nil
	})
}

func isVector(e *syntax.Expr) bool {
	return e.Kind == syntax.Vector || e.Kind == syntax.Subquery && len(e.Select.Cores[0].Outputs) > 1
}

// canBe is false for an outcome that the schema or SQL plainly rules out.
func canBe(e *syntax.Expr, outcome bool) bool {
	switch {
	case e.Kind == syntax.IsNull:
		return outcome == e.Not || !neverNull(e.Args[0])
	case e.IsComparison() && e.Op != "IS":
		return !slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return x.Kind == syntax.Literal && x.Value.IsNull() })
	}
	return true
}

func neverNull(e *syntax.Expr) bool {
	return e.Column != nil && e.Column.NotNull && !isOptional(e.Source)
}

// isOptional reports whether an outer join may leave a source without a row.
func isOptional(s *syntax.Source) bool {
	return s.Join == syntax.LeftJoin || s.Nested ||
		slices.ContainsFunc(s.Core.From, func(other *syntax.Source) bool { return other.Join > syntax.LeftJoin })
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
	return neverNull(child) && slices.ContainsFunc(child.Column.Table.ForeignKeys, func(k *schema.ForeignKey) bool {
		return len(k.Columns) == 1 && k.Columns[0] == child.Column && k.ParentColumns[0] == parent.Column
	})
}

// groupsByKey reports whether each group of a core is one row of its one table.
func groupsByKey(c *syntax.Core) bool {
	var columns []*schema.Column
	for _, key := range c.GroupBy {
		if key = key.Unaliased(); neverNull(key) {
			columns = append(columns, key.Column)
		}
	}
	return len(c.From) == 1 && c.From[0].Table != nil && c.From[0].Table.IsKey(columns...)
}

// canCut is false for a LIMIT that keeps every row that there can be, and for one that may be all that ends a recursion.
func canCut(q *syntax.Query, c *syntax.Core) bool {
	s := c.Select
	return len(c.From) > 0 && (len(c.GroupBy) > 0 || !c.Grouped()) && s.Role != syntax.RoleExists && s.Limit.Count.Value.Int() >= 0 &&
		!findsOneRow(c) && !slices.ContainsFunc(q.Selects, func(other *syntax.Select) bool { return other.Recursive })
}

// findsOneRow reports whether equalities fix a key of every source, as in WHERE id = ? LIMIT 1.
func findsOneRow(c *syntax.Core) bool {
	fixed := map[*syntax.Source]bool{}
	known := func(e *syntax.Expr) bool {
		return !e.Has(func(x *syntax.Expr) bool {
			return x.Select != nil && x.Select.Correlated || x.Kind == syntax.Column && (x.Source == nil || x.Source.Core == c && !fixed[x.Source])
		})
	}
	for range c.From {
		for _, s := range c.From {
			var columns []*schema.Column
			for _, e := range c.Conditions() {
				for i, side := range e.Args {
					if e.Op == "=" && side.Source == s && known(e.Args[1-i]) {
						columns = append(columns, side.Column)
					}
				}
			}
			fixed[s] = fixed[s] || s.Table != nil && s.Table.IsKey(columns...)
		}
	}
	return !slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return !fixed[s] })
}
