package evaluate

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
)

// cteTime bounds the run of one CTE alone, which may be a recursion that only its reader's LIMIT ends.
const cteTime = time.Second

// firstDifferingCTE names the first CTE of both statements whose rows, in the columns of both, differ
// on a witness. It only guides the reader, so a CTE that cannot be compared is passed over.
func firstDifferingCTE(ctx context.Context, s search.Setting, reference, candidate string, t search.Trial) string {
	theirs, err := syntax.Parse(reference, s.DB.Schema)
	if err != nil {
		return ""
	}
	own, err := syntax.Parse(candidate, s.DB.Schema)
	if err != nil {
		return ""
	}
	s.Rules.Comparison, s.TimeLimit = snapshot.Multiset, cteTime
	for _, cte := range own.Root.With {
		i := slices.IndexFunc(theirs.Root.With, func(c *syntax.CTE) bool { return schema.Fold(c.Name) == schema.Fold(cte.Name) })
		if i < 0 {
			continue
		}
		list := sharedColumns(theirs.Root.With[i], cte)
		ruling, err := search.Replay(ctx, s, t, selectFrom(theirs, cte.Name, list), selectFrom(own, cte.Name, list))
		if err == nil && ruling.Outcome == judge.Different {
			return cte.Name
		}
	}
	return ""
}

// sharedColumns lists the names that both CTEs have. Where a name was changed, the places must do.
func sharedColumns(a, b *syntax.CTE) string {
	names := func(c *syntax.CTE) []string { return (&syntax.Source{CTE: c, Select: c.Select}).ColumnNames() }
	first, second := names(a), names(b)
	var shared []string
	for _, name := range first {
		if name != "" && slices.ContainsFunc(second, func(other string) bool { return schema.Fold(other) == schema.Fold(name) }) {
			shared = append(shared, schema.Quote(name))
		}
	}
	if len(shared) == 0 || len(first) == len(second) && len(shared) < len(first) {
		return "*"
	}
	return strings.Join(shared, ", ")
}

// selectFrom keeps a statement's WITH clause, and reads one entry of it.
func selectFrom(q *syntax.Query, cte, list string) string {
	with := syntax.Span{Pos: q.Root.Pos, End: q.Root.With[len(q.Root.With)-1].End}
	return q.Text(with) + " SELECT " + list + " FROM " + schema.Quote(cte)
}
