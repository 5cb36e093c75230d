package translate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/facts"
)

// operand is a value with what SQLite attaches to its spelling.
type operand struct {
	value *algebra.Expr
	// affinity is "" for none.
	affinity schema.Affinity
	// doubts holds other affinities that it may have: in a compound, that depends on the plan.
	doubts []schema.Affinity
	// collation is in lower case, and "" for none. One that is explicit wins over the other operand's.
	collation string
	explicit  bool
	// keyword is set for TRUE and FALSE, after which IS tests truth.
	keyword bool
}

const (
	binary = "binary"
	// doubtful stands for a collation that the prover does not work out.
	doubtful = "?"
)

// collationOf returns a column's collation. One that names the rowid has none.
func collationOf(c *schema.Column) string {
	if c == c.Table.RowID {
		return ""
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
	case collation == "" || collation == binary || !value.Kinds.May(algebra.Text):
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
	collation := cmp.Or(a.collation, b.collation)
	if b.explicit && !a.explicit {
		collation = b.collation
	}
	if !x.Kinds.May(algebra.Text) || !y.Kinds.May(algebra.Text) {
		return x, y
	}
	return collated(x, collation), collated(y, collation)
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
	if a.explicit || b.explicit || cmp.Or(a.collation, binary) != cmp.Or(b.collation, binary) {
		a.collation, a.explicit = doubtful, a.explicit || b.explicit
	}
	return a
}

// mustSurviveStorage refuses a column of a subquery that would change if SQLite stored it, as some plans do.
func (o operand) mustSurviveStorage() {
	for _, affinity := range append(slices.Clip(o.doubts), o.affinity) {
		if !o.value.Kinds.Within(facts.Stored(affinity) | algebra.Overflowed) {
			algebra.Refuse("a subquery's column has values that its affinity would change")
		}
	}
}

// affinityOf follows SQLite's rules for the type in a CAST.
func affinityOf(name string) schema.Affinity {
	name = schema.Fold(name)
	for _, rule := range affinityRules {
		if slices.ContainsFunc(rule.parts, func(part string) bool { return strings.Contains(name, part) }) {
			return rule.affinity
		}
	}
	return schema.Numeric
}

var affinityRules = []struct {
	affinity schema.Affinity
	parts    []string
}{
	{schema.Integer, []string{"int"}},
	{schema.Text, []string{"char", "clob", "text"}},
	{schema.Blob, []string{"blob"}},
	{schema.Real, []string{"real", "floa", "doub"}}, //nolint:misspell // SQLite looks for these four letters.
}
