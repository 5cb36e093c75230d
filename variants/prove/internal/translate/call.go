package translate

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

var synonyms = map[string]string{
	"substring": "substr", "ifnull": "coalesce", "if": "iif", "power": "pow", "ceiling": "ceil", "format": "printf",
	"string_agg": "group_concat",
}

func nameOf(n *ast.FuncCall) string {
	name := schema.Fold(n.Name.Name)
	return cmp.Or(synonyms[name], name)
}

func isAggregate(n *ast.FuncCall) bool {
	switch nameOf(n) {
	case "count", "sum", "avg", "total", "group_concat":
		return true
	case "min", "max":
		return len(n.Args) == 1
	}
	return false
}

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
func isScalar(name string) bool {
	return algebra.Lookup(name).Gives != 0 || name == "coalesce" || name == "iif" || name == "nullif"
}

// known calls a function that is deterministic and fails on no ordinary value.
func known(name string, args ...*algebra.Expr) *algebra.Expr {
	if algebra.Lookup(name).Gives == 0 {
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
		args, collation = append(args, o.value), cmp.Or(collation, o.collation)
	}
	name := nameOf(n)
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
		if cmp.Or(collation, binary) != binary {
			algebra.Refuse("%s under a collation", name)
		}
	case "abs":
		if args[0].Kinds.May(algebra.OtherInt) && !args[0].Small() {
			t.overflows |= absOverflows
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
	if s.grouped = true; s.outerHits() != outer && !call.Args[0].Uses.Meets(s.query.IDs()) {
		algebra.Refuse("an aggregate of an outer query")
	}
	if call.Picks() && n.Filter != nil {
		call.Detail += " filtered"
	}
	t.calls, t.picks = t.calls+1, t.picks || call.Picks()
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
	call, x := &algebra.Call{Name: nameOf(n), Distinct: n.Distinct}, plain(algebra.True)
	if len(n.Args) > 0 {
		x = t.expr(s, n.Args[0])
	}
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
	if call.Name == "sum" || call.Name == "avg" || call.Name == "total" {
		if call.Name == "sum" && !x.value.Kinds.Within(algebra.Real) && !x.value.Small() {
			t.overflows |= sumOverflows
		}
		t.rounds = t.rounds || !x.value.Kinds.Within(algebra.Int)
	}
	if call.Name == "group_concat" {
		separator := t.text(",")
		if len(n.Args) > 1 {
			separator = t.value(s, n.Args[1])
		}
		call.Args, call.Order, call.Site = append(call.Args, separator), t.sorts(s, n.OrderBy), t.site(n)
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
	return algebra.Sort{Key: key, Descending: descending, NullsLast: term.Nulls == ast.NullsLast || term.Nulls == ast.NullsDefault && descending}
}
