package edit

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// A chain of CTEs that each read the last one twice doubles with every merge.
const maxMerges, maxMergedSources, maxGrowth = 12, 12, 4

// Flat returns the query with each CTE and subquery that only picks and joins rows merged into
// the block that reads it. It returns the query itself if there is none.
func Flat(q *syntax.Query) *syntax.Query {
	most := maxGrowth * len(q.SQL)
	for range maxMerges {
		edits := firstMerge(q)
		if edits == nil {
			break
		}
		merged, err := syntax.Parse(q.Apply(Spaced(q, edits)...), q.Schema)
		if err != nil || len(merged.SQL) > most {
			break
		}
		q = merged
	}
	return q
}

func firstMerge(q *syntax.Query) []syntax.Edit {
	for _, c := range q.Blocks {
		for _, s := range c.From {
			if !mergeable(q, s) {
				continue
			}
			if edits := merge(q, s); edits != nil {
				return append(edits, dropCTE(q, s)...)
			}
		}
	}
	return nil
}

func mergeable(q *syntax.Query, s *syntax.Source) bool {
	inner, outer := analysis.Only(s.Select), s.Block
	if inner == nil || inner.Grouped() || inner.Distinct || len(inner.From)+len(outer.From) > maxMergedSources || outer.Write != nil {
		return false
	}
	body := s.Select
	if body.Limit != nil || len(body.OrderBy) > 0 || len(body.With) > 0 || body.Recursive || body.Correlated || outer.Select.Recursive {
		return false
	}
	unnamed := func(x *syntax.Source) bool { return x.Name == "" || len(x.Args) > 0 }
	if slices.ContainsFunc(inner.From, unnamed) ||
		slices.ContainsFunc(outer.From, func(x *syntax.Source) bool { return x != s && unnamed(x) }) {
		return false
	}
	for _, r := range inner.Outputs {
		// Behind an outer join, a constant would have to become NULL.
		if r.Expr.Has(func(x *syntax.Expr) bool { return x.Window != nil || x.Kind == syntax.Star }) ||
			s.Join == syntax.LeftJoin && r.Expr.Kind != syntax.Column {
			return false
		}
	}
	return (s.Join != syntax.LeftJoin || len(inner.From) == 1) &&
		!slices.ContainsFunc(outer.From, func(x *syntax.Source) bool { return len(x.Implied) > 0 }) &&
		!slices.ContainsFunc(outer.Outputs, func(r *syntax.Result) bool { return r.Expr.Kind == syntax.Star }) &&
		!slices.ContainsFunc(analysis.Uses(q, s), func(e *syntax.Expr) bool { return e.Target == nil })
}

// merge puts the rows of a subquery in its place, and its expressions in the place of its columns.
func merge(q *syntax.Query, s *syntax.Source) []syntax.Edit {
	inner, outer := s.Select.Blocks[0], s.Block
	taken := func(x *syntax.Source) bool {
		return slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool {
			near := c == outer || c.Pos > outer.Pos && c.End <= outer.Select.End && (c.Pos < s.Pos || c.End > s.End)
			return near && slices.ContainsFunc(c.From, func(y *syntax.Source) bool {
				return y != s && schema.Fold(y.Name) == schema.Fold(x.Name)
			})
		})
	}
	body, renames, twin := copyOf(q, inner, taken)
	if body == nil {
		return nil
	}
	spell := func(e *syntax.Expr) string {
		switch x := e.Target; {
		case e.Source != s:
			return Ref(e.Source, e.Name)
		case x.End == 0:
			return Ref(twin[x.Source], x.Name)
		}
		return Operand(e.Target, Spelled(q, e.Target, renames...))
	}
	var edits []syntax.Edit
	for _, e := range analysis.Uses(q, outer.From...) {
		edits = append(edits, e.Replace(spell(e)))
	}
	rows := RowsOf(q, outer, edits...)
	if rows == nil {
		return nil
	}
	rows.splice(s, body)
	results := make([]string, len(outer.Outputs))
	for i, r := range outer.Outputs {
		if e := r.Expr; e.End == 0 {
			results[i] = spell(e)
		} else {
			results[i] = q.Edited(e.Outer, edits...)
		}
		if e := r.Expr; r.Alias != "" || e.Source == s && (e.Target.Kind != syntax.Column || e.Target.Name != e.Name) {
			results[i] += " AS " + syntax.Name(r.Name())
		}
	}
	return rows.Edits(Results(outer).Replace(strings.Join(results, ", ")))
}

// splice puts other rows in the place of a source.
func (r *Rows) splice(s *syntax.Source, body *Rows) {
	at := slices.IndexFunc(r.Items, func(item Item) bool { return item.Source == s })
	item, last := r.Items[at], &body.Items[len(body.Items)-1]
	switch {
	case item.Left:
		last.Left, last.On = true, slices.Concat(item.On, body.Where)
	case last.Left:
		r.Where = slices.Concat(item.On, body.Where, r.Where)
	default:
		last.On, r.Where = append(last.On, item.On...), slices.Concat(body.Where, r.Where)
	}
	r.Items = slices.Replace(r.Items, at, at+1, body.Items...)
}

// dropCTE removes the CTE of a source if nothing else reads it.
func dropCTE(q *syntax.Query, s *syntax.Source) []syntax.Edit {
	if s.CTE == nil || slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool {
		return slices.ContainsFunc(c.From, func(x *syntax.Source) bool { return x != s && x.CTE == s.CTE })
	}) {
		return nil
	}
	for _, owner := range q.Selects {
		switch at := slices.Index(owner.With, s.CTE); {
		case at < 0:
		case len(owner.With) == 1:
			return []syntax.Edit{syntax.Span{Pos: owner.Pos, End: owner.Blocks[0].Pos}.Replace("")}
		case at == 0:
			return []syntax.Edit{syntax.Span{Pos: s.CTE.Pos, End: owner.With[1].Pos}.Replace("")}
		default:
			return []syntax.Edit{syntax.Span{Pos: owner.With[at-1].End, End: s.CTE.End}.Replace("")}
		}
	}
	return nil
}
