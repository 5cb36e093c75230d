package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// emptied returns the one form of a query that has no rows.
func emptied(q *algebra.Query) *algebra.Query {
	out := slices.Repeat([]*algebra.Expr{algebra.Unknown}, len(q.Out))
	return &algebra.Query{ID: q.ID, Join: nothing, Out: out, Site: q.Site}
}

var nothing = algebra.Join{Where: []*algebra.Expr{algebra.False}}

// IsEmpty reports whether a query plainly has no rows.
func IsEmpty(q *algebra.Query) bool {
	return algebra.Never(q.Having) || algebra.Never(q.Where) && !q.Keyless()
}

// emptyQuery simplifies a query whose conditions cannot hold. An aggregate with no GROUP BY still has its row.
//
//	before: SELECT count(*), max(n) FROM heap WHERE 1 = 0
//	after:  SELECT 0, NULL
func emptyQuery(b *block) *algebra.Query {
	if IsEmpty(b.Query) {
		if len(b.From) == 0 && b.Plain() && !slices.ContainsFunc(b.Out, func(e *algebra.Expr) bool { return e.Kinds != algebra.Null }) {
			return nil
		}
		return emptied(b.Query)
	}
	if !algebra.Never(b.Where) {
		return nil
	}
	return ungrouped(b.WithJoin(algebra.Join{}), func(call *algebra.Call) *algebra.Expr {
		switch call.Name {
		case "count":
			return algebra.False
		case "total":
			return algebra.Func(algebra.CastReal, algebra.False)
		}
		return algebra.Unknown
	})
}

// emptySource removes an empty arm from a UNION ALL. A join with an empty source is empty,
// and an optional source that is empty is never present.
//
//	before: SELECT name, n FROM team LEFT JOIN heap ON 1 = 0
//	after:  SELECT name, NULL FROM team
func emptySource(b *block, p place) *algebra.Query {
	for _, s := range p.From {
		if s.Optional != nil && algebra.Never(s.Optional.Where) {
			return absent(b.put(p, p.Without(s)), s)
		}
		if len(s.Arms) > 1 && slices.ContainsFunc(s.Arms, IsEmpty) {
			i := slices.IndexFunc(s.Arms, IsEmpty)
			return b.put(p, replaced(p.Join, &algebra.Source{ID: s.ID, Arms: slices.Delete(slices.Clone(s.Arms), i, i+1)}))
		}
	}
	return nil
}

// absent returns a query, from which an optional source was taken, as it is where that found no row.
func absent(q *algebra.Query, s *algebra.Source) *algebra.Query {
	return q.Map(algebra.Substitution(s.IDs(), func(ref *algebra.Expr) *algebra.Expr {
		if ref.Op == algebra.OpPresent {
			return algebra.False
		}
		return algebra.Unknown
	}))
}
