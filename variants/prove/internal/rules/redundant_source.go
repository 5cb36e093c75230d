package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// redundantSource removes tables, where repeats do not matter, if the other uses of the same tables
// already meet their conditions and give the same values.
//
//	before: SELECT DISTINCT h.n FROM heap h, heap i WHERE h.m = i.m
//	after:  SELECT DISTINCT n FROM heap WHERE m = m
func redundantSource(b *block, p place) *algebra.Query {
	var tables []*algebra.Source
	for _, s := range p.From {
		twin := func(t *algebra.Source) bool { return t.Table == s.Table && t.ID != s.ID }
		if s.Table != nil && (slices.ContainsFunc(p.From, twin) || slices.ContainsFunc(p.rows, twin)) {
			tables = append(tables, s)
		}
	}
	if len(tables) == 0 || !b.ignoresRepeats() {
		return nil
	}
	m := matcher{block: b, place: p, all: p.known(), tries: maxMatches}
	return m.extend(tables, nil)
}

// maxMatches bounds the ways of pairing tables that are tried.
const maxMatches = 64

type matcher struct {
	*block
	place place
	all   []*algebra.Expr
	tries int
}

// pairing says that one table's use gives way to another.
type pairing struct{ gone, kept *algebra.Source }

// extend decides for each of the tables whether it stays, or which other stands for it.
func (m *matcher) extend(tables []*algebra.Source, pairs []pairing) *algebra.Query {
	if len(tables) == 0 {
		m.tries--
		return m.apply(pairs)
	}
	s := tables[0]
	if q := m.extend(tables[1:], pairs); q != nil || slices.ContainsFunc(pairs, func(p pairing) bool { return p.kept == s }) {
		return q
	}
	for _, other := range slices.Concat(m.place.rows, m.place.From) {
		isGone := slices.ContainsFunc(pairs, func(p pairing) bool { return p.gone == other })
		if m.tries <= 0 || other.Table != s.Table || other.ID == s.ID || isGone {
			continue
		}
		if q := m.extend(tables[1:], append(slices.Clip(pairs), pairing{s, other})); q != nil {
			return q
		}
	}
	return nil
}

func (m *matcher) apply(pairs []pairing) *algebra.Query {
	if len(pairs) == 0 {
		return nil
	}
	m.Work.Spend(len(m.all))
	var gone algebra.Set
	j := m.place.Join
	for _, pair := range pairs {
		gone, j = gone.With(pair.gone.IDs()), j.Without(pair.gone)
	}
	rename := algebra.Substitution(gone, func(ref *algebra.Expr) *algebra.Expr {
		pair := pairs[slices.IndexFunc(pairs, func(p pairing) bool { return p.gone.ID == ref.ID })]
		return algebra.Ref(ref.Op, pair.kept.ID, ref.Index, ref.Kinds)
	})
	// Every row of the join must give a row of the smaller join, with the same values.
	for _, c := range j.Where {
		if c.Uses.Meets(gone) && (c.Nested || !infer.Implies(m.all, algebra.Holds(rename(c)))) {
			return nil
		}
	}
	for _, ref := range m.put(m.place, algebra.Join{From: j.From}).Refs(gone) {
		if !rename(ref).In(infer.Identical(m.all, ref)) {
			return nil
		}
	}
	return m.put(m.place, j).Map(rename)
}
