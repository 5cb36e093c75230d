package syntax

import (
	"hash/maphash"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// ExprSet holds expressions of one query, of which no two are the [Expr.Same]. The zero set is empty and takes none.
type ExprSet struct{ buckets map[uint64][]*Expr }

// NewExprSet returns a set of the expressions.
func NewExprSet(list ...*Expr) ExprSet {
	s := ExprSet{map[uint64][]*Expr{}}
	for _, e := range list {
		s.Add(e)
	}
	return s
}

// Has reports whether the set holds the same expression.
func (s ExprSet) Has(e *Expr) bool {
	return len(s.buckets) > 0 && slices.ContainsFunc(s.buckets[e.hash(hashDepth)], e.Same)
}

// Add adds an expression, and reports whether it is new.
func (s ExprSet) Add(e *Expr) bool {
	if s.Has(e) {
		return false
	}
	hash := e.hash(hashDepth)
	s.buckets[hash] = append(s.buckets[hash], e)
	return true
}

// Only the top of an expression is hashed, so that asking about each of its parts stays linear.
const hashDepth = 4

var hashSeed = maphash.MakeSeed()

func (e *Expr) hash(depth int) uint64 {
	e = e.Unaliased()
	var operands uint64
	for i := 0; depth > 0 && i < len(e.Args); i++ {
		operands = 31*operands + e.Args[i].hash(depth-1)
	}
	return maphash.Comparable(hashSeed, struct {
		kind     Kind
		op, name string
		value    value.Value
		source   *Source
		operands uint64
	}{e.Kind, e.Op, schema.Fold(e.Name), e.Value, e.Source, operands})
}
