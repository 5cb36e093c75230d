package domain

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// realNumber holds reals. A column of numeric affinity stores the whole ones as integers.
type realNumber struct{ number }

func newReal(f Format, c Column) *realNumber {
	d := &realNumber{number{Format: f, column: c}}
	d.fit = d.Fit
	return d
}

// ordinaryFractions add up exactly in any order.
var ordinaryFractions = []float64{0, 0.5, 0, 0.25}

func (d *realNumber) Ordinary(k int) value.Value {
	const mostWithFraction = 2000 // Years lie beyond.
	n := float64(d.serial(k))
	if d.Flag || n > mostWithFraction || d.column.InKey || d.column.Linked {
		return value.Real(n)
	}
	return value.Real(n + ordinaryFractions[k%len(ordinaryFractions)])
}

func (d *realNumber) Fit(v value.Value) (value.Value, bool) {
	n, ok := d.read(v)
	keepsReals := d.column.Affinity == schema.Real || d.column.Affinity == schema.Blob
	switch {
	case !ok:
		return v, false
	case isWhole(n) && !keepsReals:
		return value.Integer(n.Int()), true
	}
	return value.Real(n.Float()), true
}
