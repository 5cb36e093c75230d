package shape

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Nullable reports whether e may be NULL in a row that the other conditions of its core let through.
func Nullable(e *syntax.Expr) bool { return NewFuel().nullable(e) }

// Stored reports whether a column may be NULL in its source itself, joins aside.
func Stored(e *syntax.Expr) bool { return NewFuel().stored(e) }

func (f *Fuel) nullable(e *syntax.Expr) bool {
	switch e = e.Unaliased(); {
	case e.Kind == syntax.Literal:
		return e.Value.IsNull()
	case e.Kind == syntax.Parameter:
		return e.Op == syntax.Nullable
	case f.Spent():
		return true
	case e.Kind == syntax.Column:
		return (Optional(e.Source) || f.stored(e)) && !required(e)
	case e.Kind == syntax.IsNull, e.Kind == syntax.Exists, IsBinary(e, "IS"),
		IsCall(e, "count", "total", "rank", "dense_rank", "row_number"):
		return false
	case IsCall(e, "coalesce", "ifnull"):
		return !slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return !f.nullable(x) })
	case e.Select != nil, e.Kind == syntax.Case, IsCall(e, "nullif", "lag", "lead"), e.Aggregate && (Total(e.Core) || e.Filter != nil):
		return true
	}
	return slices.ContainsFunc(e.Args, f.nullable)
}

func (f *Fuel) stored(e *syntax.Expr) bool {
	switch {
	case e.Column != nil:
		return !e.Column.NotNull
	case e.Target != nil:
		return len(e.Target.Core.Select.Cores) > 1 || f.nullable(e.Target)
	}
	return !slices.Contains([]string{"id", "rowid"}, schema.Fold(e.Name))
}

// NullableColumns lists the table columns that can make e NULL.
func NullableColumns(e *syntax.Expr) []*schema.Column {
	var columns []*schema.Column
	for _, x := range Columns(e.Origin()) {
		if c := x.Origin().Column; c != nil && !c.NotNull && Nullable(x) {
			columns = append(columns, c)
		}
	}
	return columns
}

// Optional reports whether an outer join may put NULLs in the place of a source, which may be nil.
func Optional(s *syntax.Source) bool {
	if s == nil {
		return false
	}
	later := s.Core.From[slices.Index(s.Core.From, s)+1:]
	return s.Join == syntax.LeftJoin || s.Join == syntax.FullJoin ||
		slices.ContainsFunc(later, func(x *syntax.Source) bool { return x.Join >= syntax.RightJoin })
}

// required reports whether a condition other than the one that holds column e rejects its NULLs.
func required(e *syntax.Expr) bool {
	conditions := e.Core.Where.Conjuncts()
	for _, s := range e.Core.From {
		if s.Join == syntax.InnerJoin {
			conditions = append(append(conditions, s.On.Conjuncts()...), s.Implied...)
		}
	}
	return slices.ContainsFunc(conditions, func(c *syntax.Expr) bool {
		return !c.Has(func(x *syntax.Expr) bool { return x == e }) && Rejects(c, e.Same)
	})
}

// Rejects reports whether a condition fails when the columns that pass the test are NULL.
func Rejects(c *syntax.Expr, null func(*syntax.Expr) bool) bool {
	switch {
	case c.Kind == syntax.Column:
		return null(c)
	case IsBinary(c, "OR"):
		return Rejects(c.Args[0], null) && Rejects(c.Args[1], null)
	case c.Kind == syntax.IsNull:
		return c.Not && Rejects(c.Args[0], null)
	case c.Kind == syntax.Unary && c.Args[0].Kind == syntax.IsNull:
		return !c.Args[0].Not && Rejects(c.Args[0].Args[0], null)
	case c.Kind == syntax.In:
		return (!c.Not || c.Select == nil) && Rejects(c.Args[0], null)
	case c.Kind == syntax.Case, IsBinary(c, "IS"), IsCall(c, "coalesce", "ifnull", "iif", "typeof"):
		return false
	}
	return slices.ContainsFunc(c.Args, func(x *syntax.Expr) bool { return Rejects(x, null) })
}
