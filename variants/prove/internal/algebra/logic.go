package algebra

import "slices"

// Eq returns a = b.
func Eq(a, b *Expr) *Expr { return compare(OpEq, a, b) }

// Lt returns a < b.
func Lt(a, b *Expr) *Expr { return compare(OpLt, a, b) }

func compare(op Op, a, b *Expr) *Expr {
	switch {
	case a.Kinds == Null || b.Kinds == Null:
		return Unknown
	case a.Op == OpConst && b.Op == OpConst:
		order := a.Value.Compare(b.Value)
		return Bool(op == OpEq && order == 0 || op == OpLt && order < 0)
	case a.Equal(b):
		return Case(Not(IsNull(a)), Bool(op == OpEq), Unknown)
	}
	return node(op, Bit|(a.Kinds|b.Kinds)&Null, suited(a, b), suited(b, a))
}

// suited writes a whole number as the other operand of a comparison would hold it.
func suited(e, other *Expr) *Expr {
	switch {
	case e.Op != OpConst:
	case e.Kinds == Whole && other.Kinds.May(Int):
		return Integer(int64(e.Value.Real))
	case e.Value.Class == Int && other.Kinds.May(Whole) && !other.Kinds.May(Int):
		if r := Func(CastReal, e); r.Op == OpConst {
			return r
		}
	}
	return e
}

// Is returns a IS b.
func Is(a, b *Expr) *Expr {
	switch {
	case a.Kinds == Null:
		return IsNull(b)
	case b.Kinds == Null:
		return IsNull(a)
	case a.Equal(b):
		return True
	case !(a.Kinds | b.Kinds).May(Null):
		return Eq(a, b)
	}
	return node(OpIs, Bit, a, b)
}

// IsNull returns a IS NULL.
func IsNull(a *Expr) *Expr {
	switch {
	case a.Kinds == Null || !a.Kinds.May(Null):
		return Bool(a.Kinds == Null)
	case a.Op == OpCase:
		return Case(a.Args[0], IsNull(a.Args[1]), IsNull(a.Args[2]))
	case a.Op == OpEq, a.Op == OpLt, a.Op == OpNot, a.Op == OpFunc && Lookup(a.Name).Nulls == Total:
		return Or(mapped(a.Args, IsNull)...)
	}
	return node(OpIsNull, Bit, a)
}

// Not returns NOT a.
func Not(a *Expr) *Expr {
	a = Func(Truth, a)
	switch {
	case a.Kinds == Null:
		return Unknown
	case a.Op == OpConst:
		return Bool(a.IsInt(0))
	case a.Op == OpNot:
		return a.Args[0]
	}
	return node(OpNot, a.Kinds, a)
}

// And returns the three-valued conjunction.
func And(args ...*Expr) *Expr { return connect(OpAnd, 1, args) }

// Or returns the three-valued disjunction.
func Or(args ...*Expr) *Expr { return connect(OpOr, 0, args) }

func connect(op Op, neutral int64, args []*Expr) *Expr {
	kept, kinds := make([]*Expr, 0, len(args)), Bit
	for _, a := range args {
		a = Func(Truth, a)
		switch {
		case a.IsInt(neutral):
		case a.IsInt(1 - neutral):
			return a
		case a.Op == op:
			kept = append(kept, a.Args...)
		default:
			kept = append(kept, a)
		}
		kinds |= a.Kinds
	}
	switch len(kept) {
	case 0:
		return Bool(neutral == 1)
	case 1:
		return kept[0]
	}
	if !slices.ContainsFunc(kept, func(a *Expr) bool { return a.Kinds != Null }) {
		return Unknown
	}
	return node(op, kinds, kept...)
}

// Case returns then if the condition is true, and otherwise if it is false or NULL.
func Case(condition, then, otherwise *Expr) *Expr {
	condition = Holds(condition)
	switch {
	case condition.IsInt(1), then.Equal(otherwise):
		return then
	case condition.IsInt(0):
		return otherwise
	case !condition.Kinds.May(Null) && then.IsInt(1) && otherwise.IsInt(0):
		return condition
	case !condition.Kinds.May(Null) && then.IsInt(0) && otherwise.IsInt(1):
		return Not(condition)
	}
	return node(OpCase, then.Kinds|otherwise.Kinds, condition, then, otherwise)
}

// Holds returns a condition that is true exactly where e is, with NOT pushed inwards.
// Where e is not true, it may be either false or NULL.
func Holds(e *Expr) *Expr { return when(e, true) }

// Untrue returns a condition that is true where e is false or NULL, and false elsewhere.
func Untrue(e *Expr) *Expr { return Case(e, False, True) }

// when returns a condition that is true exactly where e has the given truth.
func when(e *Expr, truth bool) *Expr {
	e = Func(Truth, e)
	switch e.Op {
	case OpConst:
		return Bool(e.Kinds != Null && e.IsInt(1) == truth)
	case OpNot:
		if inner := e.Args[0].Op; truth && (inner == OpEq || inner == OpLt || inner == OpIsNull || inner == OpExists) {
			return e
		}
		return when(e.Args[0], !truth)
	case OpAnd, OpOr:
		parts := mapped(e.Args, func(a *Expr) *Expr { return when(a, truth) })
		switch {
		case truth && same(parts, e.Args):
			return e
		case (e.Op == OpAnd) == truth:
			return And(parts...)
		}
		return Or(parts...)
	case OpIs:
		if truth && !(e.Args[0].Kinds & e.Args[1].Kinds).May(Null) {
			return Eq(e.Args[0], e.Args[1])
		}
	case OpCase:
		return whenCase(e, truth)
	case OpAny:
		q, test := *e.Query, e.Query.Out[0]
		if !truth {
			test = unless(test, false)
		}
		q.Out = nil
		q.Where = Conjuncts(append(slices.Clip(q.Where), test)...)
		e = Subquery(OpExists, &q)
	}
	if truth {
		return e
	}
	return Not(e)
}

func whenCase(e *Expr, truth bool) *Expr {
	condition := e.Args[0]
	then := when(e.Args[1], truth)
	otherwise := when(e.Args[2], truth)
	switch {
	case otherwise.IsInt(0):
		return And(condition, then)
	case then.IsInt(1):
		return Or(condition, otherwise)
	case then.IsInt(0):
		return And(unless(condition, true), otherwise)
	case then == e.Args[1] && otherwise == e.Args[2]:
		return e
	}
	return Case(condition, then, otherwise)
}

// unless returns a condition that is true exactly where e lacks the given truth.
func unless(e *Expr, truth bool) *Expr {
	if e.Op != OpAnd && e.Op != OpOr {
		return Or(when(e, !truth), IsNull(e))
	}
	parts := mapped(e.Args, func(a *Expr) *Expr { return unless(a, truth) })
	if (e.Op == OpAnd) == truth {
		return Or(parts...)
	}
	return And(parts...)
}

// Conjuncts returns conditions, none of them an AND, that all hold exactly where the given ones do.
func Conjuncts(conditions ...*Expr) []*Expr {
	var list []*Expr
	for _, c := range conditions {
		c = Holds(c)
		parts := []*Expr{c}
		if c.Op == OpAnd {
			parts = c.Args
		}
		for _, part := range parts {
			if part.IsInt(0) {
				return []*Expr{False}
			}
			if !part.IsInt(1) && !part.In(list) {
				list = append(list, part)
			}
		}
	}
	return list
}

// Never reports whether conjuncts are plainly false.
func Never(conjuncts []*Expr) bool { return len(conjuncts) == 1 && conjuncts[0].IsInt(0) }
