// Package judge decides whether two statements differ on one state of a database.
//
// They differ only if the reference has one answer there and the candidate can give another,
// or if they disagree however the choices that SQL leaves open fall.
package judge

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Equality says when two results are the same answer.
type Equality struct {
	Comparison snapshot.Comparison
	Tolerance  float64
	// smallest, if not 0, is the smallest real that the statements spell out. Nothing of its size is rounding error.
	smallest float64
}

// as returns the equality under another comparison.
func (eq Equality) as(comparison snapshot.Comparison) Equality {
	eq.Comparison = comparison
	return eq
}

// Equal reports whether two results are the same answer. Where SQLite chose the keys of the first one's
// new rows, the second may have them in another order. Two writes give the same if a constraint refuses
// both or neither, every table ends the same, and they return the same rows, in any order. The error is a *sandbox.Failure,
// for reals so dense that pairing them off would take too long.
func (eq Equality) Equal(a, b *value.Result) (bool, error) {
	switch {
	case len(a.Columns) != len(b.Columns):
		return false, nil
	case isWrite(a, b):
		return eq.equalWrites(a, b)
	case slices.Equal(a.Rows, b.Rows):
		return true, nil
	case eq.Comparison != snapshot.Set && len(a.Rows) != len(b.Rows):
		return false, nil
	case eq.Comparison == snapshot.Ordered:
		return slices.EqualFunc(a.Rows, b.Rows, eq.nearRows), nil
	}
	x, y := slices.Clone(a.Rows), slices.Clone(b.Rows)
	slices.Sort(x)
	slices.Sort(y)
	if eq.Comparison == snapshot.Set {
		x, y = slices.Compact(x), slices.Compact(y)
	}
	if slices.Equal(x, y) {
		return true, nil
	}
	return eq.equalWithinTolerance(x, y)
}

func (eq Equality) nearRows(a, b value.Row) bool {
	if a == b {
		return true
	}
	var x, y [16]value.Value
	return slices.EqualFunc(a.AppendValues(x[:0]), b.AppendValues(y[:0]), eq.near)
}

func (eq Equality) near(a, b value.Value) bool {
	if a == b || !a.IsNumber() || !b.IsNumber() || a.Kind() == value.KindInteger && b.Kind() == value.KindInteger {
		return a == b
	}
	if eq.Tolerance == 0 && a.Kind() != b.Kind() {
		// A real cannot hold every integer, so both must survive the round trip.
		return a.Float() == b.Float() && a.Int() == b.Int() && a.Float() < 1<<63
	}
	return eq.nearFloats(a.Float(), b.Float())
}

// Terms that cancel, as in 1000.1 + 0.2 - 1000.3, leave an error that is large beside their result. So reals
// may also differ by a residue: this many times the tolerance, but no more than maxResidue. Below 1 the residue
// shrinks with the reals, except against an exact zero, and two reals that are far below it both count as zero.
const (
	residueTolerances = 10_000
	maxResidue        = 1e-9
	zeroShare         = 1e-6
)

func (eq Equality) nearFloats(a, b float64) bool {
	size := max(math.Abs(a), math.Abs(b))
	switch {
	case a == b:
		return true
	case math.IsInf(size, 0):
		return false
	case a == 0 || b == 0:
		return size <= eq.residue()
	}
	return math.Abs(a-b) <= max(eq.Tolerance*size, eq.residue()*min(size, 1)) || size <= eq.residue()*zeroShare
}

func (eq Equality) residue() float64 {
	residue := min(eq.Tolerance*residueTolerances, maxResidue)
	if eq.smallest > 0 {
		return min(residue, eq.smallest/2)
	}
	return residue
}
