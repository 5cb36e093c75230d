package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// windowToSubquery writes two kinds of window call as subqueries: an aggregate of a whole partition, and
// a rank, which is one more than the number of rows before. row_number is a rank if nothing can tie.
//
//	before: SELECT id, max(age) OVER (PARTITION BY team) FROM player
//	after:  SELECT id, (SELECT max(age) FROM player WHERE team IS p.team) FROM player p
func windowToSubquery(b *block) *algebra.Query {
	if b.Grouped {
		return nil
	}
	for i, call := range b.Windows {
		keys := slices.Clone(call.Partition)
		for _, term := range call.Order {
			keys = append(keys, term.Key)
		}
		plain := algebra.Call{Name: call.Name, Args: call.Args, Detail: call.Detail}
		var value *algebra.Expr
		switch {
		case !copiable(b.Join, keys, []*algebra.Call{&plain}):
			continue
		case len(call.Order) == 0 && call.Is(function.Aggregate) && !call.Is(function.OrderSensitive):
			value = b.over(&plain, call.Partition, nil)
		case len(call.Order) > 0 && call.Is(function.Ranks) && (call.Name == "rank" || b.closure(b.Join, keys...).Covers(b.Join)):
			value = algebra.Func("+", b.over(countRows, call.Partition, call.Order), algebra.True)
		default:
			continue
		}
		return b.MapResults(algebra.Substitution(algebra.Only(b.ID), func(ref *algebra.Expr) *algebra.Expr {
			if ref.Index == i {
				return value
			}
			return ref
		}))
	}
	return nil
}

var countRows = &algebra.Call{Name: "count", Args: []*algebra.Expr{algebra.True}}

// before returns whether one row sorts before another, given the keys of each.
func before(first, second []algebra.Sort) *algebra.Expr {
	if len(first) == 0 {
		return algebra.False
	}
	a, b := first[0].Key, second[0].Key
	less, nulls := algebra.Lt(a, b), algebra.And(algebra.IsNull(a), notNull(b))
	if first[0].Descending {
		less = algebra.Lt(b, a)
	}
	if first[0].NullsLast {
		nulls = algebra.And(algebra.IsNull(b), notNull(a))
	}
	return algebra.Or(less, nulls, algebra.And(algebra.Is(a, b), before(first[1:], second[1:])))
}
