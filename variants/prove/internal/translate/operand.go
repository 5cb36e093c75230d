package translate

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// operand is a value with what SQLite attaches to the way it is written.
type operand struct {
	value *algebra.Expr
	// affinity is "" for none.
	affinity schema.Affinity
	// doubts holds other affinities that it may have: in a compound, that depends on the plan.
	doubts []schema.Affinity
	// collation is in lower case, and "" for none. One that is explicit wins over the other operand's.
	collation string
	explicit  bool
	// keyword is set for TRUE and FALSE.
	keyword bool
	// typedLate is set for a result column that reads a subquery in an outer query's FROM.
	typedLate bool
}

const (
	binary = "binary"
	// doubtful stands for a collation that the prover does not work out.
	doubtful = "?"
	// binaryOrNone is the collation of a rowid, and of an aggregate or window call. They have none, until SQLite
	// splits a query with windows into subqueries: there they may become columns, which have BINARY.
	binaryOrNone = "binary?"
)

func isBinary(collation string) bool {
	return collation == "" || collation == binary || collation == binaryOrNone
}

// firstCollation returns the collation of the first of two operands that has one.
func firstCollation(a, b string) string {
	if a == binaryOrNone && !isBinary(b) {
		return doubtful
	}
	return cmp.Or(a, b)
}

// collationOf returns a column's collation.
func collationOf(c *schema.Column) string {
	if c == c.Table.RowID {
		return binaryOrNone
	}
	return cmp.Or(schema.Fold(c.Collation), binary)
}

func plain(value *algebra.Expr) operand { return operand{value: value} }

func (o operand) with(value *algebra.Expr) operand {
	o.value = value
	return o
}

// key returns what sorts and groups under BINARY as the operand does under its own collation.
func (o operand) key() *algebra.Expr { return collated(o.value, o.collation) }

func collated(value *algebra.Expr, collation string) *algebra.Expr {
	switch {
	case isBinary(collation) || !value.Kinds.May(algebra.Text):
		return value
	case collation == doubtful:
		algebra.Refuse("a collation is in doubt")
	}
	return algebra.Func(algebra.Collate+collation, value)
}

// compared returns the two values that a comparison of a with b really compares.
func compared(a, b operand) (x, y *algebra.Expr) {
	convert := func(first, second schema.Affinity) (x, y *algebra.Expr) {
		if name := conversion(first, second); name != "" {
			return algebra.Func(name, a.value), algebra.Func(name, b.value)
		}
		return a.value, b.value
	}
	x, y = convert(a.affinity, b.affinity)
	if len(a.doubts)+len(b.doubts) > 0 {
		for _, first := range append(slices.Clip(a.doubts), a.affinity) {
			for _, second := range append(slices.Clip(b.doubts), b.affinity) {
				if p, q := convert(first, second); !p.Equal(x) || !q.Equal(y) {
					algebra.Refuse("an affinity is in doubt")
				}
			}
		}
	}
	collation := firstCollation(a.collation, b.collation)
	if b.explicit && !a.explicit {
		collation = b.collation
	}
	if !x.Kinds.May(algebra.Text) || !y.Kinds.May(algebra.Text) {
		return x, y
	}
	return collated(x, collation), collated(y, collation)
}

// roundsIntegers reports whether IN (SELECT ...) may turn an integer of a into a real before it meets b.
// Unlike =, it does so where only b has an affinity, and that is REAL. Past 2^53 the integer then changes.
func roundsIntegers(a, b operand) bool {
	return a.mayHave("") && b.mayHave(schema.Real) && a.value.Kinds.May(algebra.OtherInt|algebra.Digits) && !a.value.Small()
}

func (o operand) mayHave(affinity schema.Affinity) bool {
	return o.affinity == affinity || slices.Contains(o.doubts, affinity)
}

func equal(a, b operand) *algebra.Expr { return algebra.Eq(compared(a, b)) }

// conversion names the function that a comparison applies to both its operands.
func conversion(a, b schema.Affinity) string {
	numeric := func(a schema.Affinity) bool { return a == schema.Integer || a == schema.Real || a == schema.Numeric }
	switch {
	case numeric(a) || numeric(b):
		return algebra.AsNumber
	case a == schema.Text && b == "", a == "" && b == schema.Text:
		return algebra.AsText
	}
	return ""
}

// merged returns the traits of a compound's column, given those of two arms.
func merged(a, b operand) operand {
	if a.affinity != b.affinity || len(b.doubts) > 0 {
		a.doubts = slices.Concat(a.doubts, b.doubts, []schema.Affinity{b.affinity, schema.Blob})
		slices.Sort(a.doubts)
		a.doubts = slices.Compact(a.doubts)
	}
	a.typedLate = a.typedLate || b.typedLate
	if a.explicit || b.explicit || a.collation != b.collation && (!isBinary(a.collation) || !isBinary(b.collation)) {
		a.collation, a.explicit = doubtful, a.explicit || b.explicit
	}
	return a
}

// asSourceColumn returns the traits that a result column has for the query in whose FROM it stands.
func (o operand) asSourceColumn(value *algebra.Expr) operand {
	c := operand{value: value, affinity: o.affinity, doubts: o.doubts, collation: o.collation}
	if isBinary(c.collation) {
		c.collation = binary
	}
	// SQLite settles the traits of subqueries' columns from the inside out, so those of an outer one are not yet known.
	if o.typedLate && c.affinity != "" {
		c.doubts = append(slices.Clip(c.doubts), "", schema.Blob)
	}
	if o.typedLate && c.collation != binary {
		c.collation = doubtful
	}
	return c
}

// mustSurviveStorage refuses a column of a subquery that would change if SQLite stored it, as some plans do.
func (o operand) mustSurviveStorage() {
	for _, affinity := range append(slices.Clip(o.doubts), o.affinity) {
		if !o.value.Kinds.Within(premise.Stored(affinity) | algebra.Overflowed) {
			algebra.Refuse("a subquery's column has values that its affinity would change")
		}
	}
}
