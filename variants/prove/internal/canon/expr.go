package canon

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/diagram"
)

// maxCases bounds the cases into which a function of CASEs is split. Past it, each CASE is one term.
const maxCases = 32

// all returns True where all the conditions hold, and False elsewhere.
func (s *Printer) all(conditions []*algebra.Expr) *diagram.Node {
	var searches []*algebra.Expr
	n := s.True
	for _, c := range conditions {
		if searched(c) != nil {
			searches = append(searches, c)
		} else {
			n = s.Both(s.holds(c), n)
		}
	}
	return s.Both(s.searches(searches), n)
}

func (s *Printer) holds(c *algebra.Expr) *diagram.Node {
	switch c.Op {
	case algebra.OpAnd:
		return s.all(c.Args)
	case algebra.OpOr:
		n := s.False
		for _, a := range c.Args {
			n = s.If(s.holds(a), s.True, n)
		}
		return n
	}
	return s.Is(s.expr(c), s.True)
}

// expr returns the diagram of an expression. A condition's leaves are all True, False or Null.
func (s *Printer) expr(e *algebra.Expr) *diagram.Node {
	s.work.Spend(1)
	n := s.value(e)
	if e.Op != algebra.OpConst && len(e.Args) == 0 && e.Kinds.Within(algebra.Bit) {
		return s.function(algebra.Truth, n)
	}
	return n
}

func (s *Printer) value(e *algebra.Expr) *diagram.Node {
	switch e.Op {
	case algebra.OpConst:
		return s.Const(e)
	case algebra.OpParam:
		return s.opaque("p"+strconv.Quote(e.Name), e.Kinds)
	case algebra.OpColumn, algebra.OpAggregate:
		if b := s.bound[e.ID]; b != nil && b.columns != nil {
			return s.recalled(b.columns[e.Index])
		}
		return s.opaque(s.label(e)+"."+strconv.Itoa(e.Index), e.Kinds)
	case algebra.OpWindow:
		if b := s.bound[e.ID]; b != nil {
			return s.recalled(b.windows[e.Index])
		}
		return s.opaque(s.label(e)+" window "+strconv.Itoa(e.Index), e.Kinds)
	case algebra.OpPresent:
		return s.opaque(s.label(e)+" present", algebra.Bit)
	case algebra.OpEq, algebra.OpLt:
		return s.Compare(e.Op, s.expr(e.Args[0]), s.expr(e.Args[1]))
	case algebra.OpIs:
		x, y := s.expr(e.Args[0]), s.expr(e.Args[1])
		return s.If(s.Is(x, s.Null), s.Is(y, s.Null), s.Is(s.Compare(algebra.OpEq, x, y), s.True))
	case algebra.OpIsNull:
		return s.Is(s.expr(e.Args[0]), s.Null)
	case algebra.OpNot:
		return s.Not(s.expr(e.Args[0]))
	case algebra.OpAnd, algebra.OpOr:
		n := s.expr(e.Args[0])
		for _, a := range e.Args[1:] {
			n = s.Connect(s.Bool(e.Op == algebra.OpOr), s.expr(a), n)
		}
		return n
	case algebra.OpCase:
		return s.If(s.holds(e.Args[0]), s.expr(e.Args[1]), s.expr(e.Args[2]))
	case algebra.OpFunc:
		args := make([]*diagram.Node, len(e.Args))
		for i, a := range e.Args {
			args[i] = s.expr(a)
		}
		return s.If(s.dividesByZero(e), s.Null, s.function(e.Name, args...))
	}
	return s.subquery(e)
}

func (s *Printer) dividesByZero(e *algebra.Expr) *diagram.Node {
	if e.Name != "/" {
		return s.False
	}
	divisor := e.Args[1]
	if divisor.Op == algebra.OpFunc && divisor.Name == algebra.CastReal {
		divisor = divisor.Args[0]
	}
	return s.Is(s.Compare(algebra.OpEq, s.expr(divisor), s.False), s.True)
}

func (s *Printer) subquery(e *algebra.Expr) *diagram.Node {
	b := s.block(e.Query, s.path+"s", true)
	switch {
	case searched(e) != nil:
		return s.finds(b.search)
	case e.Op == algebra.OpExists:
		return s.opaque("exists"+b.body, algebra.Bit)
	case e.Op == algebra.OpAny:
		return s.opaque("any("+b.body+b.names[0]+")", e.Kinds)
	}
	name, kinds := "scalar("+b.body+b.names[0], s.kinds(s.Within(b.holds, b.out[0]))
	if !e.Query.Single && !e.Query.Keyless() {
		name += s.site(e.Query.Site)
	}
	q := e.Query
	if !q.Total() {
		kinds |= algebra.Null
	}
	if !q.Total() || q.Out[0].Op != algebra.OpAggregate || q.Out[0].ID != q.ID {
		return s.opaque(name+")", kinds)
	}
	// An aggregate of no rows is known, which ties it to EXISTS.
	call, some := q.Aggregates[q.Out[0].Index], s.finds(b.search)
	always := !call.Args[0].Kinds.May(algebra.Null)
	switch {
	case call.Name == "count" && always:
		return s.If(some, s.Count(name+")", 1), s.False)
	case call.Name == "count":
		return s.If(some, s.Count(name+")", 0), s.False)
	case call.Name == "total":
		return s.opaque(name+")", kinds)
	case call.Picks() && always:
		kinds &^= algebra.Null
	}
	return s.If(some, s.opaque(name+")", kinds), s.Null)
}

// kinds returns the kinds of a diagram's leaves.
func (s *Printer) kinds(n *diagram.Node) (kinds algebra.Kinds) {
	for _, leaf := range s.Leaves(n) {
		kinds |= leaf.Leaf.Kinds
	}
	return kinds
}

// function applies a function in each case of its arguments.
func (s *Printer) function(name string, args ...*diagram.Node) *diagram.Node {
	strict := algebra.Lookup(name).Nulls != algebra.Loose
	cases := 1
	for _, a := range args {
		leaves := s.Leaves(a)
		if strict && len(leaves) > 1 && slices.Contains(leaves, s.Null) {
			leaves = leaves[1:]
		}
		cases = min(cases*len(leaves), maxCases+1)
	}
	if cases > maxCases {
		names := make([]string, len(args))
		for i, a := range args {
			names[i] = a.Name()
		}
		kinds := algebra.Anything
		if algebra.Lookup(name).Gives == algebra.Bit {
			kinds = algebra.Bit | algebra.Null
		}
		return s.opaque(name+"("+strings.Join(names, ",")+")", kinds)
	}
	var split func(leaves []*algebra.Expr) *diagram.Node
	split = func(leaves []*algebra.Expr) *diagram.Node {
		if len(leaves) == len(args) {
			return s.applied(algebra.Func(name, leaves...))
		}
		return s.Map(args[len(leaves)], func(leaf *diagram.Node) *diagram.Node {
			if strict && leaf == s.Null {
				return leaf
			}
			return split(append(slices.Clip(leaves), leaf.Leaf))
		})
	}
	return split(nil)
}

// applied returns the diagram of a function of leaves.
func (s *Printer) applied(e *algebra.Expr) *diagram.Node {
	switch {
	case e.Op == algebra.OpConst:
		return s.Const(e)
	case e.Op == algebra.OpParam:
		return s.Term(e.Name, e.Kinds)
	case e.Name == algebra.Truth && e.Args[0].Kinds.Within(algebra.Number):
		return s.Not(s.Compare(algebra.OpEq, s.applied(e.Args[0]), s.False))
	}
	names := make([]string, len(e.Args))
	for i, a := range e.Args {
		names[i] = s.applied(a).Name()
	}
	if algebra.Commutes(e.Name) {
		slices.Sort(names)
	}
	return s.opaque(e.Name+"("+strings.Join(names, ",")+")", e.Kinds)
}
