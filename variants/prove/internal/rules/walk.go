package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// within returns what holds on a row of the join.
func (c Context) within(j algebra.Join) Context {
	c.given, c.rows = slices.Concat(c.given, j.Firm()), slices.Clip(c.rows)
	for _, s := range j.From {
		if s.Table != nil {
			c.rows = append(c.rows, s)
		}
	}
	return c
}

// inside normalises the queries within the block.
func (b *block) inside() *algebra.Query {
	arms := b.Context
	arms.Set = b.ignoresRepeats()
	arms.Ordered = b.seesOrder()
	arms.scalar = false
	q := b.WithJoin(b.join(b.Join, b.Context, arms))
	if !q.Keyless() {
		return q.MapResults(b.subqueries(b.within(q.Join)))
	}
	q = mapRows(q, b.subqueries(b.within(q.Join)))
	rest := *q
	rest.Aggregates = nil
	if now := rest.MapResults(b.subqueries(b.Context)); now != &rest {
		now.Aggregates = q.Aggregates
		return now
	}
	return q
}

func (n *Normalizer) join(j algebra.Join, outer, arms Context) algebra.Join {
	c := outer.within(j)
	return j.Rebuild(func(s *algebra.Source) *algebra.Source {
		if s.Optional != nil {
			return s.WithOptional(n.join(*s.Optional, c, arms))
		}
		return s.MapArms(func(arm *algebra.Query) *algebra.Query { return n.query(arm, arms) })
	}, n.subqueries(c))
}

// subqueries returns a function for Map that normalises subqueries. One that is shared stays so.
func (n *Normalizer) subqueries(c Context) func(*algebra.Expr) *algebra.Expr {
	var done map[*algebra.Query]*algebra.Expr
	var walk func(e *algebra.Expr) *algebra.Expr
	walk = func(e *algebra.Expr) *algebra.Expr {
		switch {
		case !e.Nested:
			return e
		case e.Query == nil:
			return e.Map(walk)
		case done == nil:
			done = map[*algebra.Query]*algebra.Expr{}
		}
		if done[e.Query] == nil {
			done[e.Query] = n.subquery(e, c)
		}
		return done[e.Query]
	}
	return walk
}

func (n *Normalizer) subquery(e *algebra.Expr, c Context) *algebra.Expr {
	if e.Op == algebra.OpAny {
		return inAsValue(e)
	}
	c.Set = e.Op == algebra.OpExists
	c.Ordered = e.Op == algebra.OpScalar
	c.scalar = e.Op == algebra.OpScalar
	if q := n.query(e.Query, c); q != e.Query {
		return algebra.Subquery(e.Op, q)
	}
	b, simplify := &block{e.Query, c, n}, scalar
	if e.Op == algebra.OpExists {
		simplify = splitExists
	}
	if now := simplify(b); now != nil {
		return now
	}
	return e
}

// place is the join of a query, or of one of its optional sources.
type place struct {
	algebra.Join
	// Context says what holds around the join.
	Context
	// id is the optional source's, or 0.
	id algebra.ID
}

// inJoins makes a rewrite of one that looks at one join at a time.
func inJoins(apply func(b *block, p place) *algebra.Query) rewrite {
	var visit func(b *block, p place) *algebra.Query
	visit = func(b *block, p place) *algebra.Query {
		if q := apply(b, p); q != nil {
			return q
		}
		for _, s := range p.From {
			if s.Optional == nil {
				continue
			}
			if q := visit(b, place{*s.Optional, p.within(p.Join), s.ID}); q != nil {
				return q
			}
		}
		return nil
	}
	return func(b *block) *algebra.Query { return visit(b, place{b.Join, b.Context, 0}) }
}

// put returns the query with another join in the place.
func (b *block) put(p place, j algebra.Join) *algebra.Query {
	if p.id == 0 {
		return b.WithJoin(j)
	}
	keep := func(e *algebra.Expr) *algebra.Expr { return e }
	var source func(s *algebra.Source) *algebra.Source
	source = func(s *algebra.Source) *algebra.Source {
		switch {
		case s.ID == p.id:
			return s.WithOptional(j)
		case s.Optional != nil:
			return s.WithOptional(s.Optional.Rebuild(source, keep))
		}
		return s
	}
	return b.WithJoin(b.Rebuild(source, keep))
}

// known returns the conditions that hold on the rows of the place.
func (p place) known() []*algebra.Expr { return slices.Concat(p.given, p.Where) }

// lateral reports whether a subquery in the FROM of j reads one of the IDs. It then cannot stand beside them.
func lateral(j algebra.Join, ids algebra.Set) (found bool) {
	j.Sources(func(s *algebra.Source) {
		for _, arm := range s.Arms {
			found = found || arm.Summary().Uses.Meets(ids)
		}
	})
	return found
}
