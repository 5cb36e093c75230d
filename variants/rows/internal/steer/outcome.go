package steer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// outcome is what SQLite makes of some inputs.
type outcome struct {
	inputs  []value.Value
	sides   [2][]value.Value
	guarded bool
	watched []value.Value
}

// evaluate returns an outcome for each element of a document that the sides go through, and otherwise one.
// Inputs on which SQLite raises an error have none.
func (s *search) evaluate(inputs []value.Value) []outcome {
	result, err := s.stmt.Query(inputs...)
	if err != nil {
		return nil
	}
	first := len(s.sides[0].sql)
	both := first + len(s.sides[1].sql)
	outcomes := make([]outcome, len(result.Rows))
	for i, row := range result.Rows {
		values := row.AppendValues(make([]value.Value, 0, len(result.Columns)))
		outcomes[i] = outcome{
			inputs: inputs, sides: [2][]value.Value{values[:first], values[first:both]},
			guarded: values[both].Int() == 1, watched: values[both+1 : len(values)-1],
		}
	}
	return outcomes
}

// way sums up the classes of the inputs, and how the guard and the watched parts came out: by class, or as true or false.
func (o outcome) way() string {
	way := make([]byte, 1, len(o.watched)+1)
	if o.guarded {
		way[0] = 1
	}
	for _, v := range o.watched {
		if v == value.Integer(0) {
			way = append(way, '0')
		} else {
			way = append(way, byte(v.Kind()))
		}
	}
	for _, v := range o.inputs {
		way = append(way, byte(v.Kind()))
	}
	return string(way)
}

// scale returns the greatest size of any number in an outcome.
func (o outcome) scale() float64 {
	scale := 0.0
	for _, values := range [][]value.Value{o.inputs, o.sides[0], o.sides[1], o.watched} {
		for _, v := range values {
			scale = max(scale, math.Abs(v.Float()))
		}
	}
	return scale
}

// judge keeps an outcome that parts the sides, alone or beside an earlier one.
func (s *search) judge(o outcome) {
	switch {
	case o.scale() >= math.MaxInt64, o.scale() >= exactUpTo && !hasWide(o.inputs):
	case s.comparesRows():
		if earlier, found := s.keys.contradicted(s, o); found {
			s.keep(solution{earlier.inputs, o.inputs}, o.guarded && earlier.guarded)
		}
	case s.isParted(o) && !s.hasSolution(o.inputs):
		if nearby := s.partsNearby(o); nearby > 0 {
			s.keep(solution{first: s.withFewestRows(o.inputs)}, o.guarded && nearby == 2)
		}
	}
}

// isParted is parts, but for a LIMIT that keeps no row at all. The rest of a statement mostly hides that.
func (s *search) isParted(o outcome) bool {
	return o.parts() && (s.role != limiting || o.sides[0][0].Size() > 0)
}

// parts reports whether the two values differ by more than rounding error.
func (o outcome) parts() bool {
	const ofResult, ofOperands = 1e-11, 1e-14
	a, b := o.sides[0][0], o.sides[1][0]
	if !a.IsNumber() || !b.IsNumber() || a.Kind() == value.KindInteger && b.Kind() == value.KindInteger {
		return a != b
	}
	gap := math.Abs(a.Float() - b.Float())
	return gap > ofResult*max(math.Abs(a.Float()), math.Abs(b.Float())) && gap > ofOperands*o.scale()
}

// partsNearby moves each real that binary cannot hold exactly a little up and a little down, and counts how often the sides
// still part. Two right ways to round 2.675 may disagree, and nobody means that; two versions of SQLite may too.
func (s *search) partsNearby(o outcome) int {
	const nudge, exactPlaces = 1e-11, 1024
	parted := 0
	for _, factor := range []float64{1 + nudge, 1 - nudge} {
		moved := slices.Clone(o.inputs)
		for i, v := range moved {
			if scaled := v.Float() * exactPlaces; v.Kind() == value.KindReal && scaled != math.Trunc(scaled) {
				moved[i] = value.Real(v.Float() * factor)
			}
		}
		if slices.Equal(moved, o.inputs) || slices.ContainsFunc(s.evaluate(moved), s.isParted) {
			parted++
		}
	}
	return parted
}

// withFewestRows lowers the count among some inputs as far as the sides still part.
func (s *search) withFewestRows(inputs []value.Value) []value.Value {
	i := slices.IndexFunc(s.inputs, func(in model.Input) bool { return in.Column == s.counter })
	if i < 0 {
		return inputs
	}
	fewer := slices.Clone(inputs)
	n := sort.Search(int(inputs[i].Int())-1, func(below int) bool {
		s.left--
		fewer[i] = value.Integer(int64(below + 1))
		return slices.ContainsFunc(s.evaluate(fewer), func(o outcome) bool { return o.guarded && s.isParted(o) })
	})
	fewer[i] = value.Integer(int64(n + 1))
	return fewer
}

// keyMemory holds earlier outcomes of keys that group or sort.
type keyMemory struct {
	// byKey holds, for each side, the latest outcome with each key, under the same parameters.
	byKey [2]map[string]outcome
	// sorted holds the outcomes that can stand in one state, in the order of the first side.
	sorted map[string][]outcome
}

// contradicted returns an earlier outcome that one side puts into a group with o, or sorts before it, and the other does not.
func (m *keyMemory) contradicted(s *search, o outcome) (earlier outcome, found bool) {
	parameters := s.parametersIn(o.inputs)
	var candidates []outcome
	for i := range m.byKey {
		if m.byKey[i] == nil {
			m.byKey[i] = map[string]outcome{}
		}
		key := parameters + keyOf(o.sides[i])
		known, ok := m.byKey[i][key]
		if ok {
			candidates = append(candidates, known)
		}
		if !known.guarded {
			m.byKey[i][key] = o
		}
	}
	if s.role == sorting {
		candidates = append(candidates, m.insert(s, fmt.Sprint(o.guarded, parameters), o)...)
	}
	for _, other := range candidates {
		if s.order(0, other, o) != s.order(1, other, o) {
			return other, true
		}
	}
	return outcome{}, false
}

// insert returns the neighbours of a new outcome. Two orders that differ at all do so between neighbours.
func (m *keyMemory) insert(s *search, list string, o outcome) []outcome {
	if m.sorted == nil {
		m.sorted = map[string][]outcome{}
	}
	sorted := m.sorted[list]
	i, _ := slices.BinarySearchFunc(sorted, o, func(a, b outcome) int { return s.order(0, a, b) })
	neighbours := slices.Clone(sorted[max(0, i-1):min(len(sorted), i+1)])
	m.sorted[list] = slices.Insert(sorted, i, o)
	return neighbours
}

// parametersIn returns the same text for inputs that can stand in one state, as far as parameters go.
func (s *search) parametersIn(inputs []value.Value) string {
	var parameters []value.Value
	for i, in := range s.inputs {
		if in.Column.IsParameter() {
			parameters = append(parameters, inputs[i])
		}
	}
	return keyOf(parameters)
}

func keyOf(values []value.Value) string {
	var key strings.Builder
	for _, v := range values {
		if v.Kind() == value.KindReal && v.Float() == float64(v.Int()) {
			v = value.Integer(v.Int())
		}
		key.WriteByte(byte(v.Kind()))
		key.WriteString(v.String())
		key.WriteByte(0)
	}
	return key.String()
}

// order compares two outcomes by one side's keys. For groups it only tells the same from not the same.
func (s *search) order(side int, a, b outcome) int {
	for i := range a.sides[side] {
		switch order := compare(a.sides[side][i], b.sides[side][i]); {
		case order == 0:
		case s.role == grouping:
			return 1
		case s.sides[side].descending[i]:
			return -order
		default:
			return order
		}
	}
	return 0
}

// compare orders values as SQLite does, with no collation.
func compare(a, b value.Value) int {
	if a.IsNumber() && b.IsNumber() {
		return cmp.Or(cmp.Compare(a.Float(), b.Float()), cmp.Compare(a.Int(), b.Int()))
	}
	return cmp.Or(cmp.Compare(a.Kind(), b.Kind()), strings.Compare(a.String(), b.String()))
}
