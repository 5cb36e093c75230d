package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// merge moves a query into its only source, where its steps can follow the source's own: a filter
// becomes a HAVING, and a sort or limit is taken over. Nothing but columns may follow a limit, and
// no filter may follow a window. A query that joined or grouped, however needlessly, has lost its source's order.
//
//	before: SELECT * FROM (SELECT n, count(*) AS k FROM heap GROUP BY n) WHERE k > 1 ORDER BY k LIMIT 2
//	after:  SELECT n, count(*) AS k FROM heap GROUP BY n HAVING k > 1 ORDER BY k LIMIT 2
func merge(b *block) *algebra.Query {
	if len(b.From) != 1 || b.From[0].Derived() == nil || b.Grouped || len(b.Windows) > 0 {
		return nil
	}
	s, inner := b.From[0], *b.From[0].Derived()
	outer := b.Map(columnsOf(s, inner.Out))
	if len(outer.Where) > 0 {
		if !inner.Streams() || !inner.Grouped {
			return nil
		}
		inner.Having = algebra.Conjuncts(slices.Concat(inner.Having, outer.Where)...)
	}
	switch {
	case len(inner.Order) > 0 && b.seesOrder() && !b.Follows:
		return nil
	case len(outer.Order) == 0:
	case inner.Limit == nil, slices.EqualFunc(outer.Order, inner.Order, sameSort):
		inner.Order = outer.Order
	default:
		return nil
	}
	switch {
	case outer.Limit == nil:
	case inner.Limit == nil:
		inner.Limit, inner.Offset = outer.Limit, outer.Offset
	case !keepsFirst(outer) || !keepsFirst(&inner):
		return nil
	case outer.Limit.Value.Int < inner.Limit.Value.Int:
		inner.Limit = outer.Limit
	}
	if !inner.Bare && s.Derived().Limit == nil {
		inner.Site = outer.Site
	}
	inner.Out = outer.Out
	inner.Single = inner.Single || outer.Single
	inner.Follows = inner.Follows && outer.Follows
	return &inner
}

func sameSort(x, y algebra.Sort) bool {
	return x.Key.Equal(y.Key) && x.Descending == y.Descending && x.NullsLast == y.NullsLast
}
