package facts

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Frequency is how often something holds, as far as a statement's text and parameters tell.
type Frequency int

// The frequencies, in rising order.
const (
	Never Frequency = iota
	Sometimes
	Always
)

// Nullable reports whether e may be NULL in a row that the other conditions of its block let through.
// It counts the NULLs of columns, outer joins, empty aggregates and sqlc.narg, and not those that a bad
// operand makes, as in 1 / 0 and date('x').
func Nullable(e *syntax.Expr) bool { return NullFrequency(e, nil) != Never }

// NullFrequency is Nullable with the values of the parameters, if bound is not nil.
func NullFrequency(e *syntax.Expr, bound func(name string) value.Value) Frequency {
	return nullReader{NewBudget(), bound}.of(e)
}

// StoresNull reports whether a column may be NULL in its source itself, joins and conditions aside.
func StoresNull(e *syntax.Expr) bool { return nullReader{budget: NewBudget()}.stored(e) }

// IsNotNullColumn reports whether e is a table's column that has a value in every row of its join.
func IsNotNullColumn(e *syntax.Expr) bool {
	return e.Column != nil && e.Column.NotNull && !IsOptional(e.Source)
}

// IsOptional reports whether an outer join may put NULLs in the place of a source, which may be nil.
func IsOptional(s *syntax.Source) bool { return s != nil && s.Optional }

type nullReader struct {
	budget *Budget
	bound  func(name string) value.Value
}

func when(holds bool, f Frequency) Frequency {
	if holds {
		return f
	}
	return Never
}

func (r nullReader) of(e *syntax.Expr) Frequency {
	e = e.Unaliased()
	switch {
	case e.Kind == syntax.Literal:
		return when(e.Value.IsNull(), Always)
	case e.Kind == syntax.Parameter && r.bound != nil:
		return when(r.bound(e.Name).IsNull(), Always)
	case e.Kind == syntax.Parameter:
		return when(e.Op == syntax.Nullable, Sometimes)
	case r.budget.Spent():
		return Sometimes
	case e.Kind == syntax.Column:
		return when((IsOptional(e.Source) || r.stored(e)) && !isRequired(e), Sometimes)
	case e.Kind == syntax.Call:
		return r.call(e)
	case e.Kind == syntax.IsNull, e.Kind == syntax.Exists, e.Op == "IS":
		return Never
	case e.Select != nil, e.Kind == syntax.Case:
		return Sometimes
	}
	return r.anyOf(e.Args)
}

func (r nullReader) call(e *syntax.Expr) Frequency {
	f := e.Function()
	mayHaveNoRows := e.Aggregate && len(e.Block.GroupBy) == 0 || e.Filter != nil
	lacksElse := f.Is(function.Branches) && len(e.Args)%2 == 0
	switch {
	case f.Nulls == function.Never:
		return Never
	case f.Nulls == function.OnlyForAllNull:
		least := Always
		for _, x := range e.Args {
			least = min(least, r.of(x))
		}
		return least
	case mayHaveNoRows, lacksElse, f.Nulls == function.Sometimes && f.Is(function.Window|function.Compares):
		return Sometimes
	}
	return r.anyOf(e.Args)
}

func (r nullReader) anyOf(list []*syntax.Expr) Frequency {
	return when(slices.ContainsFunc(list, func(x *syntax.Expr) bool { return r.of(x) != Never }), Sometimes)
}

func (r nullReader) stored(e *syntax.Expr) bool {
	switch {
	case e.Column != nil:
		return !e.Column.NotNull
	case e.Target != nil:
		severalValues := len(e.Target.Block.Select.Blocks) > 1 || len(e.Target.Block.Rows) > 1
		return severalValues || r.of(e.Target) != Never
	}
	return schema.Fold(e.Name) != "id" && !schema.IsRowIDName(e.Name)
}

// isRequired reports whether a condition other than the one that holds column e rejects its NULLs.
func isRequired(e *syntax.Expr) bool {
	conditions := e.Block.Where.Conjuncts()
	for _, s := range e.Block.From {
		if s.Join == syntax.InnerJoin && !s.Optional {
			conditions = slices.Concat(conditions, s.On.Conjuncts(), s.Implied)
		}
	}
	isItself := func(x *syntax.Expr) bool { return x == e }
	return slices.ContainsFunc(conditions, func(c *syntax.Expr) bool { return !c.Has(isItself) && RejectsNull(c, e.Same) })
}

// RejectsNull reports whether a condition fails when the columns that pass the test are NULL.
func RejectsNull(c *syntax.Expr, null func(*syntax.Expr) bool) bool {
	rejects := func(x *syntax.Expr) bool { return RejectsNull(x, null) }
	switch {
	case c.Kind == syntax.Column:
		return null(c)
	case c.Op == "OR":
		return rejects(c.Args[0]) && rejects(c.Args[1])
	case c.Kind == syntax.IsNull:
		return c.Not && rejects(c.Args[0])
	case c.Kind == syntax.Unary && c.Args[0].Kind == syntax.IsNull:
		return !c.Args[0].Not && rejects(c.Args[0].Args[0])
	case c.Kind == syntax.In:
		return (!c.Not || c.Select == nil) && rejects(c.Args[0])
	case c.Kind == syntax.Case, c.Op == "IS", c.Is(function.Defaults | function.Branches), c.Function().Nulls == function.Never:
		return false
	}
	return slices.ContainsFunc(c.Args, rejects)
}
