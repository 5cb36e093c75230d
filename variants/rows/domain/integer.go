package domain

import "github.com/counterfactual-agent/cf/snapshot/sql/value"

// integer holds whole numbers. With Fractions it takes others too, as a parameter that is a factor does.
type integer struct{ number }

func newInteger(f Format, c Column) *integer {
	d := &integer{number{Format: f, column: c}}
	d.fit = d.Fit
	return d
}

func (d *integer) Ordinary(k int) value.Value { return value.Integer(d.serial(k)) }

func (d *integer) Fit(v value.Value) (value.Value, bool) {
	n, ok := d.read(v)
	switch {
	case !ok:
		return v, false
	case isWhole(n):
		return value.Integer(n.Int()), true
	}
	return n, d.Fractions
}
