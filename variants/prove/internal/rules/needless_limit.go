package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// needlessLimit drops a LIMIT of 1 or more, with no offset, from a query that has at most one row.
// LIMIT 0 makes a query empty.
//
//	before: SELECT name FROM player WHERE id = :p LIMIT 1
//	after:  SELECT name FROM player WHERE id = :p
func needlessLimit(b *block) *algebra.Query {
	if b.Limit == nil {
		return nil
	}
	q := b.edit(func(q *algebra.Query) { q.Limit, q.Offset, q.Single = nil, nil, false })
	switch {
	case b.Limit.IsInt(0):
		return emptied(b.Query)
	case keepsFirst(b.Query) && infer.Unique(b.Facts, b.Work, q):
		return q
	}
	return nil
}

// keepsFirst reports whether a query's LIMIT surely keeps its first row.
func keepsFirst(q *algebra.Query) bool {
	return q.Limit.Value.Class == algebra.Int && q.Limit.Value.Int > 0 && q.Offset.IsInt(0)
}
