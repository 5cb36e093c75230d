package algebra

import "slices"

// Every Map returns its receiver, and allocates nothing, if f changes nothing.

// mapped applies f to each element, and returns the same slice if none changes.
func mapped[T comparable](list []T, f func(T) T) []T {
	out := list
	for i, old := range list {
		if now := f(old); now != old {
			if same(out, list) {
				out = slices.Clone(list)
			}
			out[i] = now
		}
	}
	return out
}

// same reports whether two slices are one.
func same[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func mappedConjuncts(list []*Expr, f func(*Expr) *Expr) []*Expr {
	if out := mapped(list, f); !same(out, list) {
		return Conjuncts(out...)
	}
	return list
}

func mappedSorts(list []Sort, f func(*Expr) *Expr) []Sort {
	return mapped(list, func(s Sort) Sort {
		s.Key = f(s.Key)
		return s
	})
}

// Map applies f to the arguments, or to the outermost expressions of a subquery.
func (e *Expr) Map(f func(*Expr) *Expr) *Expr {
	if e.Query != nil {
		if q := e.Query.Map(f); q != e.Query {
			return Subquery(e.Op, q)
		}
		return e
	}
	args := mapped(e.Args, f)
	if same(args, e.Args) {
		return e
	}
	switch e.Op {
	case OpEq, OpLt:
		return compare(e.Op, args[0], args[1])
	case OpIs:
		return Is(args[0], args[1])
	case OpIsNull:
		return IsNull(args[0])
	case OpNot:
		return Not(args[0])
	case OpAnd:
		return And(args...)
	case OpOr:
		return Or(args...)
	case OpCase:
		return Case(args[0], args[1], args[2])
	}
	return Func(e.Name, args...)
}

// Map applies f to the call's expressions.
func (c *Call) Map(f func(*Expr) *Expr) *Call {
	args := mapped(c.Args, f)
	partition := mapped(c.Partition, f)
	order := mappedSorts(c.Order, f)
	if same(args, c.Args) && same(partition, c.Partition) && same(order, c.Order) {
		return c
	}
	return &Call{c.Name, c.Distinct, args, c.Detail, partition, order, c.Site}
}

// Map applies f to the conditions, and to the outermost expressions within the sources.
func (j Join) Map(f func(*Expr) *Expr) Join {
	return j.Rebuild(func(s *Source) *Source {
		if s.Optional != nil {
			return s.WithOptional(s.Optional.Map(f))
		}
		return s.MapArms(func(arm *Query) *Query { return arm.Map(f) })
	}, f)
}

// Rebuild applies one function to the sources and another to the conditions.
func (j Join) Rebuild(source func(*Source) *Source, condition func(*Expr) *Expr) Join {
	return Join{mapped(j.From, source), mappedConjuncts(j.Where, condition)}
}

// Same reports whether two joins are one.
func (j Join) Same(k Join) bool { return same(j.From, k.From) && same(j.Where, k.Where) }

// WithOptional returns the optional source with another join.
func (s *Source) WithOptional(j Join) *Source {
	if j.Same(*s.Optional) {
		return s
	}
	return &Source{ID: s.ID, Optional: &Join{j.From, j.Where}}
}

// MapArms applies f to the arms.
func (s *Source) MapArms(f func(*Query) *Query) *Source {
	if arms := mapped(s.Arms, f); !same(arms, s.Arms) {
		return &Source{ID: s.ID, Arms: arms}
	}
	return s
}

// Map applies f to the outermost expressions of the query and of those in its FROM.
func (q *Query) Map(f func(*Expr) *Expr) *Query { return q.WithJoin(q.Join.Map(f)).MapResults(f) }

// WithJoin returns the query with another join.
func (q *Query) WithJoin(j Join) *Query {
	if j.Same(q.Join) {
		return q
	}
	r := *q
	r.Join = j
	return &r
}

// MapResults applies f to every expression that is not part of the join.
func (q *Query) MapResults(f func(*Expr) *Expr) *Query {
	call := func(c *Call) *Call { return c.Map(f) }
	keys := mapped(q.Keys, f)
	aggregates := mapped(q.Aggregates, call)
	having := mappedConjuncts(q.Having, f)
	windows := mapped(q.Windows, call)
	out := mapped(q.Out, f)
	order := mappedSorts(q.Order, f)
	limit, offset := q.Limit, q.Offset
	if limit != nil {
		limit, offset = f(limit), f(offset)
	}
	if same(keys, q.Keys) && same(aggregates, q.Aggregates) && same(having, q.Having) && same(windows, q.Windows) &&
		same(out, q.Out) && same(order, q.Order) && limit == q.Limit && offset == q.Offset {
		return q
	}
	r := *q
	r.Keys = keys
	r.Aggregates = aggregates
	r.Having = having
	r.Windows = windows
	r.Out = out
	r.Order = order
	r.Limit = limit
	r.Offset = offset
	return &r
}

// Substitution returns a function for Map that replaces the references to the given IDs, in subqueries too.
func Substitution(ids Set, replace func(ref *Expr) *Expr) func(*Expr) *Expr {
	var walk func(e *Expr) *Expr
	var brought Set
	walk = func(e *Expr) *Expr {
		switch {
		case !e.Uses.Meets(ids):
			return e
		case e.Query == nil && len(e.Args) == 0:
			e = replace(e)
			brought = brought.With(e.Uses)
			return e
		case e.Query == nil:
			return e.Map(walk)
		}
		// Copies of a subquery share their IDs, so one might hide or capture a reference.
		before := brought
		brought = Set{}
		now := e.Map(walk)
		e.Query.Blocks(func(b *Query) {
			if b.IDs().With(Only(b.ID)).Meets(ids.With(brought)) {
				Refuse("a reference would be captured")
			}
		})
		brought = brought.With(before)
		return now
	}
	return walk
}

// Assuming returns a function for Map that settles whether an optional source found a row.
func Assuming(id ID, present *Expr) func(*Expr) *Expr {
	return Substitution(Only(id), func(*Expr) *Expr { return present })
}

// Copy returns the query with new IDs for itself and for everything that it defines.
func (w *Work) Copy(q *Query) *Query {
	return copier{w, map[ID]ID{}}.query(q)
}

type copier struct {
	work *Work
	ids  map[ID]ID
}

func (c copier) query(q *Query) *Query {
	hidden := map[ID]ID{q.ID: c.ids[q.ID]}
	q.Sources(func(s *Source) { hidden[s.ID], c.ids[s.ID] = c.ids[s.ID], c.work.Fresh() })
	c.ids[q.ID] = c.work.Fresh()
	r := *q.WithJoin(q.Rebuild(c.source, c.expr)).MapResults(c.expr)
	r.ID = c.ids[q.ID]
	for id, outer := range hidden {
		c.ids[id] = outer
	}
	return &r
}

func (c copier) source(s *Source) *Source {
	t := &Source{ID: c.ids[s.ID], Table: s.Table, Arms: mapped(s.Arms, c.query)}
	if s.Optional != nil {
		t.Optional = new(s.Optional.Rebuild(c.source, c.expr))
	}
	return t
}

func (c copier) expr(e *Expr) *Expr {
	c.work.Spend(1)
	if e.Query != nil {
		return Subquery(e.Op, c.query(e.Query))
	}
	if id := c.ids[e.ID]; e.ID != 0 && id != 0 {
		return Ref(e.Op, id, e.Index, e.Kinds)
	}
	return e.Map(c.expr)
}

// Select returns a query of all the columns of a UNION ALL, which may have one arm.
func (w *Work) Select(arms ...*Query) *Query {
	s := &Source{ID: w.Fresh(), Arms: arms}
	q := &Query{ID: w.Fresh(), Join: Join{From: []*Source{s}}}
	for i := range arms[0].Out {
		q.Out = append(q.Out, s.Column(i))
	}
	return q
}
