package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// compareAggregate turns a condition on the count, sum, least or greatest value of a subquery into EXISTS,
// where that says the same: count(*) > 0, min(x) < y, max(x) = y.
//
//	before: SELECT id FROM team WHERE (SELECT count(*) FROM heap WHERE n = id) > 0
//	after:  SELECT id FROM team WHERE EXISTS (SELECT 1 FROM heap WHERE n = id)
func compareAggregate(b *block, p place) *algebra.Query {
	for _, c := range p.Where {
		if now := b.withExists(c); now != c {
			return b.put(p, p.Drop(c).Filter(now))
		}
	}
	return nil
}

func (b *block) withExists(c *algebra.Expr) *algebra.Expr {
	test, negated := c, c.Op == algebra.OpNot
	if negated {
		test = c.Args[0]
	}
	switch {
	case !c.Nested || c.Open:
		return c
	case c.Op == algebra.OpAnd || c.Op == algebra.OpOr:
		return c.Map(b.withExists)
	case test.Op != algebra.OpEq && test.Op != algebra.OpLt:
		return c
	}
	for side, value := range test.Args {
		other := test.Args[1-side]
		addsOne := value.Op == algebra.OpFunc && value.Name == "+" && value.Args[1].IsInt(1)
		if addsOne && value.Args[0].Kinds == algebra.Int && other.Value.Class == algebra.Int {
			value, other = value.Args[0], algebra.Func("-", other, algebra.True)
		}
		call := soleAggregate(value.Query)
		if call == nil || value.Op != algebra.OpScalar {
			continue
		}
		some := func(condition func(x *algebra.Expr) *algebra.Expr) *algebra.Expr {
			q := b.Work.Copy(value.Query)
			return b.exists(q.Filter(condition(q.Aggregates[0].Args[0])))
		}
		var now *algebra.Expr
		if call.Name == "count" || call.Name == "sum" && call.Args[0].Natural() {
			now = zeroTest(call.Name == "count", test.Op, side, other, negated, some)
		} else if call.Picks() && !other.Nested {
			now = extremeTest(test.Op, (side == 0) == (call.Name == "min"), call.Name == "min", other, negated, some)
		}
		if now != nil {
			return now
		}
	}
	return c
}

// A finder returns whether the aggregate's argument meets a condition on some row.
type finder func(condition func(x *algebra.Expr) *algebra.Expr) *algebra.Expr

func notNull(x *algebra.Expr) *algebra.Expr { return algebra.Not(algebra.IsNull(x)) }

// zeroTest handles n = 0, n < 1 and 0 < n, and their negations. n is on the given side, and is a count
// or a sum of natural numbers.
func zeroTest(count bool, op algebra.Op, side int, other *algebra.Expr, negated bool, some finder) *algebra.Expr {
	none := op == algebra.OpEq && other.IsInt(0) || op == algebra.OpLt && side == 0 && other.IsInt(1)
	if !none && (op != algebra.OpLt || side != 1 || !other.IsInt(0)) {
		return nil
	}
	switch {
	case count && none != negated:
		return algebra.Not(some(notNull))
	case count:
		return some(notNull)
	case none != negated:
		return algebra.And(some(notNull), algebra.Not(some(positive)))
	}
	return some(positive)
}

// extremeTest handles a comparison of min or max with y. Outward is set for min < y and for y < max.
func extremeTest(op algebra.Op, outward, least bool, y *algebra.Expr, negated bool, some finder) *algebra.Expr {
	past := func(x, y *algebra.Expr) *algebra.Expr {
		if least {
			return algebra.Lt(x, y)
		}
		return algebra.Lt(y, x)
	}
	beyond := func(x *algebra.Expr) *algebra.Expr { return past(x, y) }
	reaches := func(x *algebra.Expr) *algebra.Expr { return algebra.Not(past(y, x)) }
	switch {
	case op == algebra.OpEq && negated:
		return nil
	case op == algebra.OpEq:
		return algebra.And(some(func(x *algebra.Expr) *algebra.Expr { return algebra.Eq(x, y) }), algebra.Not(some(beyond)))
	case outward && !negated:
		return some(beyond)
	case outward:
		return algebra.And(notNull(y), some(notNull), algebra.Not(some(beyond)))
	case negated:
		return some(reaches)
	}
	return algebra.And(notNull(y), some(notNull), algebra.Not(some(reaches)))
}
