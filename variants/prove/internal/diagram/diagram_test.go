package diagram

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

func TestEqualMeaningsAreOneNode(t *testing.T) {
	b := New(&algebra.Work{Left: 1000})
	n, r := b.Term("n", algebra.Int), b.Term("r", algebra.Real)
	number := func(i int64) *Node { return b.Const(algebra.Integer(i)) }
	less := func(x, y *Node) *Node { return b.Compare(algebra.OpLt, x, y) }
	equal := func(x, y *Node) *Node { return b.Compare(algebra.OpEq, x, y) }
	between := func(x *Node) *Node { return b.Both(less(number(1), x), less(x, number(3))) }
	for name, c := range map[string]struct {
		x, y *Node
		same bool
	}{
		"one integer lies between 1 and 3":  {between(n), equal(n, number(2)), true},
		"many reals do":                     {between(r), equal(r, number(2)), false},
		"two terms have one order":          {b.Not(less(n, r)), b.Connect(b.True, less(r, n), equal(r, n)), true},
		"NULL AND x is not x":               {b.Connect(b.False, b.Null, between(n)), between(n), false},
		"a count is not negative":           {less(b.Count("c", 0), number(0)), b.False, true},
		"what is not cared for is left out": {b.Within(between(n), less(n, number(9))), b.True, true},
		"what is cared for stays":           {b.Within(less(n, number(9)), between(n)), b.True, false},
		"a renamed term answers for itself": {b.Rename(between(n), func(term *Node) *Node { return map[*Node]*Node{n: number(2)}[term] }), b.True, true},
	} {
		if c.x == c.y != c.same || c.x.Name() == c.y.Name() != c.same {
			t.Errorf("%s: the nodes are %s and %s; want them to be one: %t", name, c.x.Name(), c.y.Name(), c.same)
		}
	}
}
