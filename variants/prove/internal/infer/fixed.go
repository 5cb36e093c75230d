package infer

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// FuncDeps is what any two rows of a join have in common, if they are equal in some keys.
// Whatever is read from outside the join is the same for both.
type FuncDeps struct {
	// Rows holds the sources of which both have the very same row.
	Rows algebra.Set
	// Equal holds expressions that are equal in both, or NULL in both.
	Equal []*algebra.Expr

	facts *premise.Base
	work  *algebra.Work
	// varying holds the IDs that are not read from outside.
	varying algebra.Set
}

// Closure follows equalities and unique keys from the given keys of a query's join.
func Closure(base *premise.Base, work *algebra.Work, owner algebra.ID, j algebra.Join, keys ...*algebra.Expr) *FuncDeps {
	f := &FuncDeps{facts: base, work: work, varying: j.IDs().With(algebra.Only(owner))}
	for _, key := range keys {
		f.add(key)
	}
	f.follow(j)
	return f
}

func (f *FuncDeps) add(e *algebra.Expr) {
	if !e.In(f.Equal) {
		f.Equal = append(f.Equal, e)
	}
}

// Covers reports whether all the sources of a join are fixed.
func (f *FuncDeps) Covers(j algebra.Join) bool { return j.IDs().Without(f.Rows) == algebra.Set{} }

// Alike reports whether e is equal in both rows, or NULL in both.
func (f *FuncDeps) Alike(e *algebra.Expr) bool { return e.In(f.Equal) || f.Computes(e) }

// Has reports whether e is identical in both rows.
func (f *FuncDeps) Has(e *algebra.Expr) bool {
	return e.Kinds.Exact() && e.In(f.Equal) || f.Computes(e)
}

// Computes reports whether e is identical in both rows because its parts are.
func (f *FuncDeps) Computes(e *algebra.Expr) bool {
	f.work.Spend(1)
	switch {
	case !e.Uses.Meets(f.varying):
		return true
	case e.Open && e.Query != nil:
		return false
	case e.Query != nil:
		all := true
		e.Refs(f.varying, func(ref *algebra.Expr) { all = all && f.Has(ref) })
		return all
	case len(e.Args) == 0:
		return f.Rows.Has(e.ID)
	}
	return !slices.ContainsFunc(e.Args, func(a *algebra.Expr) bool { return !f.Has(a) })
}

func (f *FuncDeps) follow(j algebra.Join) {
	for {
		rows, known := f.Rows, len(f.Equal)
		for _, c := range j.Where {
			switch {
			case c.Open:
			case c.Op == algebra.OpIsNull && !f.Alike(c.Args[0]):
				f.add(c.Args[0])
			case c.Op == algebra.OpEq || c.Op == algebra.OpIs:
				if a, b := f.Alike(c.Args[0]), f.Alike(c.Args[1]); a && !b {
					f.add(c.Args[1])
				} else if b && !a {
					f.add(c.Args[0])
				}
			}
		}
		for _, s := range j.From {
			if !f.Rows.Has(s.ID) && f.fixes(s, j.Where) {
				f.Rows = f.Rows.With(s.IDs())
			}
		}
		if rows == f.Rows && known == len(f.Equal) {
			return
		}
	}
}

// column returns a source's column if it is among the equal expressions.
func (f *FuncDeps) column(s *algebra.Source, index int) *algebra.Expr {
	for _, e := range f.Equal {
		if e.IsColumn(s.ID, index) {
			return e
		}
	}
	return nil
}

// collated returns a table's column if it is equal under the collation by which the table's keys compare it.
func (f *FuncDeps) collated(s *algebra.Source, c *schema.Column) *algebra.Expr {
	if c.Collation == "" || c.Recollated {
		return nil
	}
	for _, e := range f.Equal {
		if e.Op == algebra.OpFunc && e.Name == algebra.Collate+schema.Fold(c.Collation) && e.Args[0].IsColumn(s.ID, c.Index) {
			return e.Args[0]
		}
	}
	return nil
}

func (f *FuncDeps) fixes(s *algebra.Source, conditions []*algebra.Expr) bool {
	f.work.Spend(1 + len(f.Equal))
	switch {
	case s.Table != nil:
		return f.column(s, algebra.RowID) != nil || f.facts.HasKey(s.Table, func(key []*schema.Column) bool {
			return !slices.ContainsFunc(key, func(c *schema.Column) bool {
				e := cmp.Or(f.column(s, c.Index), f.collated(s, c))
				return e == nil || !NotNull(conditions, e)
			})
		})
	case s.Optional != nil:
		return f.fixesOptional(s)
	case s.Derived() == nil:
		return false
	}
	q := s.Derived()
	var keys []*algebra.Expr
	for i, out := range q.Out {
		if f.column(s, i) != nil && !out.Open {
			keys = append(keys, out)
		}
	}
	return Unique(f.facts, f.work, q, keys...)
}

// fixesOptional first needs both rows to have a partner or both to have none. It then reasons about the first case.
func (f *FuncDeps) fixesOptional(s *algebra.Source) bool {
	inner := *f
	inner.Equal = slices.Clone(f.Equal)
	settled := algebra.Present(s.ID).In(f.Equal)
	for _, e := range f.Equal {
		if id, value := e.Guard(); id == s.ID {
			inner.add(value)
			settled = settled || NotNull(s.Optional.Where, value)
		}
	}
	if !settled {
		refs := (&algebra.Query{Join: *s.Optional}).Refs(f.varying.Without(s.IDs()))
		if slices.ContainsFunc(refs, func(ref *algebra.Expr) bool { return !f.Has(ref) }) {
			return false
		}
	}
	inner.follow(*s.Optional)
	return inner.Covers(*s.Optional)
}

// Unique reports whether no two rows of a query's result are equal in the keys.
// With no keys, that is whether it has at most one row.
func Unique(base *premise.Base, work *algebra.Work, q *algebra.Query, keys ...*algebra.Expr) bool {
	if q.Keyless() || q.Single || q.Limit != nil && q.Limit.IsInt(1) {
		return true
	}
	f := Closure(base, work, q.ID, q.Join, keys...)
	return f.Covers(q.Join) || q.Grouped && !slices.ContainsFunc(q.Keys, func(key *algebra.Expr) bool { return !f.Alike(key) })
}
