package canon

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/diagram"
)

// call prints a call as it is written. holds is True on the rows that it sees.
func (s *Printer) call(c *algebra.Call, holds *diagram.Node) string {
	text := c.Name + "@" + s.path + "(" + c.Detail
	if c.Distinct && !c.Picks() {
		text += " distinct"
	}
	for i, a := range c.Args {
		n := s.expr(a)
		if i == 0 && c.Name == "count" && !c.Distinct {
			n = s.Is(n, s.Null)
		}
		text += " " + s.Within(holds, n).Name()
	}
	var partition []string
	for _, key := range c.Partition {
		partition = append(partition, s.Within(holds, s.expr(key)).Name())
	}
	text += set(partition) + s.order(c.Order, holds)
	if c.Site != 0 {
		text += s.site(c.Site)
	}
	return text + ")"
}

func (s *Printer) window(c *algebra.Call, holds *diagram.Node) *diagram.Node {
	name := "window " + s.call(c, holds)
	switch {
	case c.Name == "count":
		return s.Count(name, 0)
	case c.Is(function.CountsRows):
		return s.Count(name, 1)
	}
	return s.opaque(name, algebra.Anything)
}

// aggregate prints each aggregate through counts where it can: a sum of ones and zeros is a count,
// an average is a sum over a count, and most are NULL exactly if a count is 0.
func (s *Printer) aggregate(c *algebra.Call, holds *diagram.Node, keyed bool) *diagram.Node {
	if c.Name == algebra.BareCall || c.Name == "group_concat" {
		return s.opaque(s.call(c, holds), algebra.Anything)
	}
	rows := s.Count("count@"+s.path, 0)
	if keyed {
		rows = s.Count("count@"+s.path, 1)
	}
	count := func(where *diagram.Node) *diagram.Node {
		where = s.Within(holds, where)
		switch where {
		case s.False:
			return where
		case s.True:
			return rows
		}
		return s.If(s.Compare(algebra.OpLt, s.False, rows), s.Count("count@"+s.path+"("+where.Name()+")", 0), s.False)
	}
	value := s.expr(c.Args[0])
	values := count(s.Not(s.Is(value, s.Null)))
	leaves := s.Leaves(s.Within(holds, value))
	only := func(allowed ...*diagram.Node) bool {
		return !slices.ContainsFunc(leaves, func(leaf *diagram.Node) bool { return leaf != s.Null && !slices.Contains(allowed, leaf) })
	}
	term := func(name string) *diagram.Node {
		inner := *c
		inner.Name = name
		inner.Args = []*algebra.Expr{{Kinds: s.kinds(s.Within(holds, value)) &^ algebra.Null}}
		kinds := inner.Kinds()
		inner.Args = c.Args
		return s.opaque(s.call(&inner, holds), kinds)
	}
	sum := func() *diagram.Node {
		one := s.function(algebra.CastReal, s.True)
		switch {
		case c.Distinct:
		case only(s.False, s.True):
			return count(s.Is(value, s.True))
		case only(s.function(algebra.CastReal, s.False), one):
			return s.function(algebra.CastReal, count(s.Is(value, one)))
		}
		return term("sum")
	}
	var result *diagram.Node
	switch {
	case c.Name == "count" && (!c.Distinct || values == s.False):
		return values
	case c.Name == "count":
		return s.If(s.Compare(algebra.OpLt, s.False, values), s.Count(s.call(c, holds), 1), s.False)
	case c.Name == "total":
		return term(c.Name)
	case c.Name == "sum":
		result = sum()
	case c.Name == "avg" && !c.Distinct:
		result = s.function("/", s.function(algebra.CastReal, sum()), values)
	case c.Picks() && s.sole(s.Within(holds, value)) != nil && s.sole(s.Within(holds, value)).Leaf.Op == algebra.OpConst:
		result = s.sole(s.Within(holds, value))
	default:
		result = term(c.Name)
	}
	return s.If(s.Compare(algebra.OpLt, s.False, values), result, s.Null)
}
