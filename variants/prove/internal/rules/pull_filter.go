package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// pullFilter moves out of a grouped subquery its HAVING, and each condition whose columns are the same
// throughout a group. A filter that was pushed into the subquery then looks like one that was not.
// No window or limit may follow the groups.
//
//	before: SELECT id, k FROM team JOIN (SELECT n, count(*) AS k FROM heap GROUP BY n HAVING k > 1) ON n < id
//	after:  SELECT id, k FROM team JOIN (SELECT n, count(*) AS k FROM heap GROUP BY n) ON n < id WHERE k > 1
func pullFilter(b *block, p place) *algebra.Query {
	if p.id == 0 && len(b.From) == 1 && !b.Grouped && len(b.Windows) == 0 {
		return nil // merge has the last word on these.
	}
	for _, s := range p.From {
		if s.Derived() == nil || !s.Derived().Grouped || !s.Derived().Streams() {
			continue
		}
		inner := *s.Derived()
		var c *algebra.Expr
		if len(inner.Having) > 0 {
			c, inner.Having = inner.Having[0], inner.Having[1:]
		} else {
			c = b.filterOnKeys(&inner)
		}
		if c == nil {
			continue
		}
		c = exported(&inner, s.ID, c)
		return b.put(p, replaced(p.Join, &algebra.Source{ID: s.ID, Arms: []*algebra.Query{&inner}}).Filter(c))
	}
	return nil
}

// filterOnKeys takes such a condition out of the query, and adds its columns to the keys.
func (b *block) filterOnKeys(q *algebra.Query) *algebra.Expr {
	if len(q.Keys) == 0 || len(q.Where) == 0 {
		return nil
	}
	fixed := infer.Closure(b.Facts, b.Work, q.ID, q.Join, q.Keys...)
	for _, c := range q.Where {
		joins := (c.Op == algebra.OpEq || c.Op == algebra.OpIs) && c.Args[0].Uses.Meets(q.IDs()) && c.Args[1].Uses.Meets(q.IDs())
		if joins || c.Open || c.Uses.Meets(q.Optionals()) {
			continue
		}
		columns := refsOf(q.IDs(), c)
		if !slices.ContainsFunc(columns, func(column *algebra.Expr) bool { return !fixed.Has(column) || !column.Kinds.Exact() }) {
			q.Join, q.Keys = q.Drop(c), slices.Concat(q.Keys, columns)
			return c
		}
	}
	return nil
}

// exported adds to a subquery the columns that an expression of its own needs, and returns
// the expression as the outer query reads it.
func exported(inner *algebra.Query, source algebra.ID, e *algebra.Expr) *algebra.Expr {
	inner.Out = slices.Clone(inner.Out)
	return algebra.Substitution(inner.IDs().With(algebra.Only(inner.ID)), func(ref *algebra.Expr) *algebra.Expr {
		i := slices.IndexFunc(inner.Out, ref.Equal)
		if i < 0 {
			i = len(inner.Out)
			inner.Out = append(inner.Out, ref)
		}
		return algebra.Ref(algebra.OpColumn, source, i, ref.Kinds)
	})(e)
}
