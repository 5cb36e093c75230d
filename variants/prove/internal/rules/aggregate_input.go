package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// aggregateInput moves into the join what the one aggregate of a subquery does to its input: it skips
// NULLs, so a CASE with no ELSE is a filter; DISTINCT is a grouping; and zeros add nothing to a sum,
// so that a sum of ones and zeros is a count.
//
//	before: SELECT (SELECT max(CASE WHEN m > 1 THEN n END) FROM heap)
//	after:  SELECT (SELECT max(n) FROM heap WHERE m > 1)
func aggregateInput(b *block) *algebra.Query {
	call := soleAggregate(b.Query)
	if call == nil || !b.scalar {
		return nil
	}
	x := call.Args[0]
	with := func(j algebra.Join, arg *algebra.Expr, distinct bool) *algebra.Query {
		return aggregateOf(b.ID, j, &algebra.Call{Name: call.Name, Distinct: distinct, Args: []*algebra.Expr{arg}})
	}
	switch {
	case x.Op == algebra.OpCase && x.Args[2].Kinds == algebra.Null:
		return with(b.Filter(x.Args[0]), x.Args[1], call.Distinct)
	case call.Name == "count" && !call.Distinct && !x.IsInt(1):
		return with(b.Filter(notNull(x)), algebra.True, false)
	case (!call.Distinct || call.Picks()) && x.Kinds.May(algebra.Null) && notNull(x).In(b.Where):
		return with(b.Drop(notNull(x)), x, call.Distinct)
	case call.Distinct && !call.Picks() && (x.Kinds.Exact() || call.Name == "count"):
		values := &algebra.Query{ID: b.Work.Fresh(), Join: b.Filter(notNull(x)), Grouped: true, Keys: call.Args, Out: call.Args}
		if call.Name == "count" {
			values.Out = []*algebra.Expr{algebra.True}
		}
		all := b.Work.Select(values)
		return with(all.Join, all.Out[0], false)
	case call.Name == "sum" && !call.Distinct && x.Natural() && b.mayAddZeros(x):
		some := func(condition *algebra.Expr) *algebra.Expr {
			return b.exists(b.Work.Copy(&algebra.Query{ID: b.ID, Join: b.Filter(condition)}).Join)
		}
		sum := with(b.Filter(positive(x)), x, false)
		if x.Kinds.Within(algebra.Bit) {
			sum = aggregateOf(b.ID, b.Filter(x), countRows)
		}
		zero := algebra.Case(some(notNull(x)), algebra.False, algebra.Unknown)
		value := algebra.Case(some(positive(x)), algebra.Subquery(algebra.OpScalar, sum), zero)
		return &algebra.Query{ID: b.Work.Fresh(), Out: []*algebra.Expr{value}}
	}
	return nil
}

// mayAddZeros reports whether a sum of x is a count, or has not yet been cut down to its positive terms.
func (b *block) mayAddZeros(x *algebra.Expr) bool {
	return x.Kinds.Within(algebra.Bit) || x.Op != algebra.OpConst && !positive(x).In(b.Where)
}

func positive(x *algebra.Expr) *algebra.Expr { return algebra.Lt(algebra.False, x) }
