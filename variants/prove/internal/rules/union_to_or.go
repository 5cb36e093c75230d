package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/canon"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// unionToOr joins two arms of a UNION ALL that give the same columns of the same tables, under different
// conditions. Either repeats must not matter, or no row may meet both conditions.
//
//	before: SELECT id FROM player WHERE age > 1 UNION SELECT id FROM player WHERE score = 0
//	after:  SELECT DISTINCT id FROM player WHERE age > 1 OR score = 0
func unionToOr(b *block, p place) *algebra.Query {
	nested := func(c *algebra.Expr) bool { return c.Nested }
	for _, s := range p.From {
		for i := range s.Arms {
			for j := range i {
				q, own := b.overlaid(s.Arms[j], s.Arms[i])
				if q == nil || !b.ignoresRepeats() && !canon.Impossible(b.Work, slices.DeleteFunc(q.Filter(own...).Where, nested)) {
					continue
				}
				arms := slices.Delete(slices.Clone(s.Arms), i, i+1)
				arms[j] = q.WithJoin(q.Filter(algebra.Or(own...)))
				return b.put(p, replaced(p.Join, &algebra.Source{ID: s.ID, Arms: arms}))
			}
		}
	}
	return nil
}

// overlaid reads arms that give the same columns of the same tables as one query, with the conditions that
// they share. It also returns the rest of each arm's conditions. For any other arms it returns nil.
func (b *block) overlaid(arms ...*algebra.Query) (q *algebra.Query, own []*algebra.Expr) {
	b.Work.Spend(len(arms))
	arms = slices.Clone(arms)
	for i, arm := range arms {
		arms[i] = aligned(arm, arms[0].From)
		if arms[i] == nil {
			return nil, nil
		}
	}
	lacks := func(list func(arm *algebra.Query) []*algebra.Expr) func(*algebra.Expr) bool {
		return func(e *algebra.Expr) bool {
			return slices.ContainsFunc(arms, func(arm *algebra.Query) bool { return !e.In(list(arm)) })
		}
	}
	q = &algebra.Query{ID: arms[0].ID, Join: algebra.Join{From: arms[0].From}}
	for i := range arms[0].Out {
		values := func(arm *algebra.Query) []*algebra.Expr { return infer.Identical(arm.Where, arm.Out[i]) }
		shared := slices.DeleteFunc(values(arms[0]), lacks(values))
		if len(shared) == 0 {
			return nil, nil
		}
		q.Out = append(q.Out, shared[0])
	}
	q.Where = slices.DeleteFunc(slices.Clone(arms[0].Where), lacks(func(arm *algebra.Query) []*algebra.Expr { return arm.Where }))
	for _, arm := range arms {
		own = append(own, algebra.And(slices.DeleteFunc(slices.Clone(arm.Where), func(c *algebra.Expr) bool { return c.In(q.Where) })...))
	}
	return q, own
}

// aligned returns a plain query of tables as it reads other uses of the same tables, or nil.
func aligned(q *algebra.Query, sources []*algebra.Source) *algebra.Query {
	if !q.Plain() || len(sources) == 0 || len(q.From) != len(sources) {
		return nil
	}
	unpaired, pairs := slices.Clone(sources), map[algebra.ID]algebra.ID{}
	for _, s := range q.From {
		i := slices.IndexFunc(unpaired, func(t *algebra.Source) bool { return t.Table == s.Table })
		if i < 0 || s.Table == nil {
			return nil
		}
		pairs[s.ID] = unpaired[i].ID
		unpaired = slices.Delete(unpaired, i, i+1)
	}
	q = q.Map(algebra.Substitution(q.IDs(), func(ref *algebra.Expr) *algebra.Expr {
		if pairs[ref.ID] == ref.ID {
			return ref
		}
		return algebra.Ref(ref.Op, pairs[ref.ID], ref.Index, ref.Kinds)
	}))
	return q.WithJoin(algebra.Join{From: sources, Where: q.Where})
}
