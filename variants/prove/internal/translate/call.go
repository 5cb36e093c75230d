package translate

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

func functionOf(n *ast.FuncCall) *function.Function {
	return function.Lookup(schema.Fold(n.Name.Name), len(n.Args))
}

// nameOf gives synonyms one name.
func nameOf(n *ast.FuncCall) string { return cmp.Or(functionOf(n).Name, schema.Fold(n.Name.Name)) }

func isAggregate(n *ast.FuncCall) bool { return functionOf(n).Is(function.Aggregate) }

// aggregates reports whether a result column makes its query an aggregate.
func aggregates(c *ast.ResultColumn) (found bool) {
	ast.Walk(c, func(n ast.Node) bool {
		call, ok := n.(*ast.FuncCall)
		found = found || ok && call.Over == nil && isAggregate(call)
		_, subquery := n.(*ast.SelectStmt)
		return !found && !subquery
	})
	return found
}

// isScalar reports whether a function is known to depend on nothing but its arguments.
func isScalar(name string) bool { return algebra.Lookup(name).Gives != 0 }

// known calls a function that is deterministic and fails on no ordinary value.
func known(name string, args ...*algebra.Expr) *algebra.Expr {
	if !isScalar(name) {
		algebra.Refuse("the function %s", name)
	}
	return algebra.Func(name, args...)
}

func (t *translator) call(s *scope, n *ast.FuncCall) *algebra.Expr {
	switch {
	case n.Over != nil:
		return t.window(s, n)
	case isAggregate(n):
		return t.aggregate(s, n)
	case n.Star || n.Filter != nil || len(n.OrderBy) > 0:
		algebra.Refuse("the aggregate %s", n.Name.Name)
	}
	var args []*algebra.Expr
	var collation string
	for _, arg := range n.Args {
		o := t.expr(s, arg)
		args = append(args, o.value)
		collation = firstCollation(collation, o.collation)
	}
	name := nameOf(n)
	if functionOf(n).Is(function.Overflows) {
		t.noteOverflow(name, args[0])
	}
	switch name {
	case "iif":
		return chain(args)
	case "coalesce":
		result := args[len(args)-1]
		for _, arg := range slices.Backward(args[:len(args)-1]) {
			result = algebra.Case(algebra.IsNull(arg), result, arg)
		}
		return result
	case "nullif":
		return algebra.Case(algebra.Eq(collated(args[0], collation), collated(args[1], collation)), algebra.Unknown, args[0])
	case "like", "glob":
		return matching(name, args)
	case "min", "max":
		if !isBinary(collation) {
			algebra.Refuse("%s under a collation", name)
		}
	case "round":
		if len(args) == 1 {
			args = append(args, algebra.False)
		}
	}
	return known(name, args...)
}

func (t *translator) aggregate(s *scope, n *ast.FuncCall) *algebra.Expr {
	if !s.grouped {
		algebra.Refuse("an aggregate of another query")
	}
	outer := s.outerHits()
	s.grouped = false
	call, kinds := t.aggregateCall(s, n)
	// The parser folds some columns away before SQLite decides whose aggregate it is, and the algebra folds more.
	s.grouped = true
	if s.outerHits() != outer && !call.Args[0].Uses.Meets(s.query.IDs()) {
		algebra.Refuse("an aggregate of an outer query")
	}
	if call.Picks() && n.Filter != nil {
		call.Detail += " filtered"
	}
	t.calls++
	t.picks = t.picks || call.Picks()
	if len(s.query.Keys) == 0 && call.Name != "count" {
		kinds |= algebra.Null
	}
	return s.aggregate(call, kinds)
}

func (s *scope) outerHits() (hits int) {
	for s = s.outer; s != nil; s = s.outer {
		hits += s.hits
	}
	return hits
}

// aggregateCall returns the call and the kinds of its result on one row or more.
func (t *translator) aggregateCall(s *scope, n *ast.FuncCall) (*algebra.Call, algebra.Kinds) {
	if functionOf(n).Is(function.Fails) {
		algebra.Refuse("the aggregate %s", n.Name.Name)
	}
	x := plain(algebra.True)
	if len(n.Args) > 0 {
		x = t.expr(s, n.Args[0])
	}
	call := &algebra.Call{Name: nameOf(n), Distinct: n.Distinct, Args: []*algebra.Expr{x.value}}
	switch collates := x.key() != x.value; {
	case call.Name == "count" && call.Distinct:
		x.value = x.key()
	case collates && (call.Distinct || call.Picks()):
		// Which of two equal texts is kept depends on the order of the rows.
		call.Detail, call.Site = x.collation, t.site(n)
	case (call.Distinct || call.Picks()) && !x.value.Kinds.Exact():
		call.Detail = algebra.Inexact
	}
	if n.Filter != nil {
		x.value = algebra.Case(t.value(s, n.Filter), x.value, algebra.Unknown)
	}
	call.Args = []*algebra.Expr{x.value}
	if call.Is(function.Overflows) {
		t.noteOverflow(call.Name, x.value)
	}
	t.rounds = t.rounds || call.Is(function.Sums) && !x.value.Kinds.Within(algebra.Int)
	if call.Name == "group_concat" {
		separator := t.text(",")
		if len(n.Args) > 1 {
			separator = t.value(s, n.Args[1])
		}
		call.Args = append(call.Args, separator)
		call.Order = t.sorts(s, n.OrderBy)
		call.Site = t.site(n)
		return call, algebra.Text | algebra.Null
	}
	if len(n.OrderBy) > 0 {
		algebra.Refuse("a sorted %s", call.Name)
	}
	return call, call.Kinds()
}

// sorts translates sort terms that are plain expressions.
func (t *translator) sorts(s *scope, terms []*ast.OrderingTerm) (order []algebra.Sort) {
	for _, term := range terms {
		order = append(order, sorted(term, t.expr(s, term.Expr).key()))
	}
	return order
}

func sorted(term *ast.OrderingTerm, key *algebra.Expr) algebra.Sort {
	descending := term.Order == ast.SortDesc
	nullsLast := term.Nulls == ast.NullsLast || term.Nulls == ast.NullsDefault && descending
	return algebra.Sort{Key: key, Descending: descending, NullsLast: nullsLast}
}
