package domain

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
)

// untyped takes any value as it is, as a column with no declared type does. Most of its values are those of a usual domain.
type untyped struct{ Domain }

func (untyped) Fit(v value.Value) (value.Value, bool) { return v, true }

func (d untyped) Around(h Hints) []value.Value { return d.usual(d.Domain.Around(h)) }

func (d untyped) Edge(r *rand.Rand, ordinary value.Value, now time.Time) value.Value {
	v, _ := d.Domain.Fit(d.Domain.Edge(r, ordinary, now))
	return v
}

// Near may be the same number in another class.
func (d untyped) Near(r *rand.Rand, v value.Value) (value.Value, bool) {
	if v.Kind() != value.KindInteger || r.IntN(2) == 0 {
		return d.Domain.Near(r, v)
	}
	return dice.Pick(r, []value.Value{value.Real(v.Float()), value.Text(v.String())}), true
}

var ofEachClass = []value.Value{value.Integer(1), value.Text("1"), value.Real(1.5), value.Text("a"), value.Real(1), value.Integer(10)}

func (d untyped) Unusual(v value.Value, c Constants) []value.Value {
	others := slices.Clone(ofEachClass)
	for _, n := range c.Numbers {
		others = append(others, numberValue(n), value.Text(numberValue(n).String()), value.Real(n), tidy(n+0.5))
	}
	others = append(others, value.Blob([]byte("a")))
	return interleave(others, d.usual(d.Domain.Unusual(v, c)))
}

// usual keeps the values that fit the usual domain.
func (d untyped) usual(values []value.Value) []value.Value {
	var fitted []value.Value
	for _, v := range values {
		if v, ok := d.Domain.Fit(v); ok {
			fitted = append(fitted, v)
		}
	}
	return fitted
}
