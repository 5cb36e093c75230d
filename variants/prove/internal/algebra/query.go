package algebra

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Join is the product of sources, filtered. With no source it has one row.
type Join struct {
	From []*Source
	// Where holds conjuncts.
	Where []*Expr
}

// Source is a table, a UNION ALL of queries, or the optional side of an outer join.
type Source struct {
	ID    ID
	Table *schema.Table
	// Arms never read the sources beside this one. With no arms, and no table, the source is empty.
	Arms []*Query
	// Optional gives its rows or, if it has none, one row that is not Present.
	// Its conditions may read the sources beside it.
	Optional *Join
}

// Query is one SELECT. Its steps come in the order of the fields.
type Query struct {
	ID ID
	Join
	// Grouped with no Keys has exactly one group. With Keys, a column read outside an aggregate
	// is that of one row of the group.
	Grouped    bool
	Keys       []*Expr
	Aggregates []*Call
	// Bare is set until it is known not to matter which row of its group is read.
	Bare    bool
	Having  []*Expr
	Windows []*Call
	Out     []*Expr
	Order   []Sort
	// Offset is nil if Limit is.
	Limit, Offset *Expr
	// Single is set once it is known that there is at most one row.
	Single bool
	// Follows is set if the query, as written, only computes columns from one source, and so keeps its order.
	Follows bool
	// Site tells this query's open choices from those of another that is written alike.
	Site int
}

// Sort is one key of an ORDER BY.
type Sort struct {
	Key                   *Expr
	Descending, NullsLast bool
	// Partial is set if tied rows keep the order of their source, as those of one arm of UNION ALL do.
	Partial bool
	// Route lists the joins, groupings and windows through which the sorted rows pass, as the statement is written.
	Route string
}

// Unseen is the Route of a sort that only chooses the rows of a LIMIT, and whose order nobody sees.
const Unseen = " unseen"

// BareCall is the aggregate that stands for a bare column where there is no GROUP BY.
const BareCall = "bare"

// Call is a call of an aggregate or window function. count(*) is count(1).
type Call struct {
	Name     string
	Distinct bool
	Args     []*Expr
	// Detail holds what else tells calls apart: a collation, a frame.
	Detail    string
	Partition []*Expr
	Order     []Sort
	// Site is not 0 if the result depends on the order of tied rows.
	Site int
}

// Inexact is the Detail of a call that may have to choose between 1 and 1.0.
const Inexact = "inexact"

// Kinds returns the kinds of the result of count, sum, total, avg, min or max, on one row or more.
func (c *Call) Kinds() Kinds {
	arg := c.Args[0].Kinds
	switch {
	case c.Name == "count":
		return Int
	case c.Picks():
		return arg
	case c.Name == "sum" && arg.Within(Int):
		return Int | arg&Null
	case c.Name == "sum" && arg.Within(Int|Overflowed):
		return Int | Overflowed | Null
	case c.Name == "sum" && !arg.Within(Real):
		return Number | Null
	}
	return Real | Null
}

// Picks reports whether the call steers the choice of the row behind bare columns.
func (c *Call) Picks() bool { return c.Is(function.Extreme) }

// Is reports whether the called function has any of the traits.
func (c *Call) Is(traits function.Trait) bool { return function.Lookup(c.Name, len(c.Args)).Is(traits) }

// Total reports whether the query is an aggregate that has exactly one row on every state.
func (q *Query) Total() bool { return q.Keyless() && len(q.Having) == 0 && q.Limit == nil }

// Keyless reports whether the query is an aggregate with no GROUP BY. Its group may be empty,
// so its conditions say nothing about what follows the aggregates.
func (q *Query) Keyless() bool { return q.Grouped && len(q.Keys) == 0 }

// Plain reports whether the query only joins, filters and computes.
func (q *Query) Plain() bool { return !q.Grouped && q.Streams() }

// Streams reports whether no window, sort or limit follows the query's groups or rows.
func (q *Query) Streams() bool { return len(q.Windows) == 0 && len(q.Order) == 0 && q.Limit == nil }

// Derived returns the one query of a derived table, or nil.
func (s *Source) Derived() *Query {
	if len(s.Arms) == 1 {
		return s.Arms[0]
	}
	return nil
}

// Column returns a column of a source that has arms.
func (s *Source) Column(i int) *Expr {
	var kinds Kinds
	for _, arm := range s.Arms {
		kinds |= arm.Out[i].Kinds
	}
	return Ref(OpColumn, s.ID, i, kinds)
}

// IDs returns the source's ID and those within it that the rest of its query can read.
func (s *Source) IDs() Set {
	if s.Optional != nil {
		return s.Optional.IDs().With(Only(s.ID))
	}
	return Only(s.ID)
}

// IDs returns the IDs of the sources.
func (j Join) IDs() (ids Set) {
	for _, s := range j.From {
		ids = ids.With(s.IDs())
	}
	return ids
}

// Without returns the join less one source.
func (j Join) Without(s *Source) Join {
	j.From = slices.DeleteFunc(slices.Clone(j.From), func(t *Source) bool { return t.ID == s.ID })
	return j
}

// Drop returns the join less one condition.
func (j Join) Drop(c *Expr) Join {
	j.Where = slices.DeleteFunc(slices.Clone(j.Where), c.Equal)
	return j
}

// With returns the product of two joins.
func (j Join) With(k Join) Join {
	return Join{slices.Concat(j.From, k.From), Conjuncts(slices.Concat(j.Where, k.Where)...)}
}

// Filter returns the join with more conditions.
func (j Join) Filter(conditions ...*Expr) Join { return j.With(Join{Where: conditions}) }

// Summary is what holds of a query as a whole.
type Summary struct {
	// Uses holds what it reads from outside itself.
	Uses Set
	Size int
	// Open is set if SQL may allow it several answers.
	Open bool
}

// Summary looks the whole query over.
func (q *Query) Summary() Summary {
	var s Summary
	var bound Set
	q.Each(func(e *Expr) {
		s.Uses = s.Uses.With(e.Uses)
		s.Size += e.Size
		s.Open = s.Open || e.Open
	})
	q.Blocks(func(b *Query) {
		bound, s.Size = bound.With(b.IDs()).With(Only(b.ID)), s.Size+1+len(b.From)
		open := func(c *Call) bool { return c.Site != 0 }
		s.Open = s.Open || b.Bare || b.Limit != nil || slices.ContainsFunc(b.Aggregates, open) || slices.ContainsFunc(b.Windows, open)
	})
	s.Uses = s.Uses.Without(bound)
	return s
}

// Summary looks the whole join over.
func (j Join) Summary() Summary { return (&Query{Join: j}).Summary() }

// Blocks visits the query and those in its FROM, at any depth.
func (q *Query) Blocks(visit func(*Query)) {
	visit(q)
	q.Sources(func(s *Source) {
		for _, arm := range s.Arms {
			arm.Blocks(visit)
		}
	})
}

// Sources visits the sources of the join, and those of its optional sources.
func (j Join) Sources(visit func(*Source)) {
	for _, s := range j.From {
		visit(s)
		if s.Optional != nil {
			s.Optional.Sources(visit)
		}
	}
}

// Each visits the outermost expressions of the query and of those in its FROM.
func (q *Query) Each(visit func(*Expr)) {
	q.Map(func(e *Expr) *Expr {
		visit(e)
		return e
	})
}

// Refs returns the different references that the query makes to the given IDs.
func (q *Query) Refs(ids Set) (refs []*Expr) {
	q.Each(func(e *Expr) {
		e.Refs(ids, func(ref *Expr) {
			if !ref.In(refs) {
				refs = append(refs, ref)
			}
		})
	})
	return refs
}

// Optionals returns the IDs of the optional sources, and those within them.
func (j Join) Optionals() (ids Set) {
	for _, s := range j.From {
		if s.Optional != nil {
			ids = ids.With(s.IDs())
		}
	}
	return ids
}

// Firm returns the conditions that read no optional source and hold no subquery. They may be
// taken for granted in the join's subqueries and in the conditions of its optional sources.
func (j Join) Firm() []*Expr {
	optionals := j.Optionals()
	loose := func(c *Expr) bool { return c.Nested || c.Uses.Meets(optionals) }
	if !slices.ContainsFunc(j.Where, loose) {
		return j.Where
	}
	return slices.DeleteFunc(slices.Clone(j.Where), loose)
}

// Queries visits the query and every query within it.
func (q *Query) Queries(visit func(q *Query, within *Expr)) { q.queries(nil, visit) }

func (q *Query) queries(within *Expr, visit func(*Query, *Expr)) {
	q.Blocks(func(b *Query) {
		visit(b, within)
		within = nil
	})
	var walk func(e *Expr)
	walk = func(e *Expr) {
		if e.Query != nil {
			e.Query.queries(e, visit)
		} else if e.Nested {
			for _, a := range e.Args {
				walk(a)
			}
		}
	}
	q.Each(walk)
}
