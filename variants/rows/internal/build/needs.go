package build

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// need is an atom that is to come out one way on some cells. Those of rows that were not added are nil.
type need struct {
	*model.Atom
	cells []*cell
	want  bool
	// aimed is set for the atom of the goal, which gets its values first.
	aimed bool
}

// meetNeeds gives values to the cells of every atom. It waits until all joins are known, so that
// a value can be chosen to suit each condition that its cell is under, at whatever depth.
func (f *filler) meetNeeds() {
	// alone holds the needs that have just one cell, by its root.
	alone := map[*cell][]*need{}
	for i, n := range f.needs {
		if len(f.needs) > 1 && len(n.cells) == 1 && n.cells[0] != nil {
			root := n.cells[0].root()
			alone[root] = append(alone[root], &f.needs[i])
		}
	}
	for _, aimed := range []bool{true, false} {
		for _, n := range f.needs {
			if n.aimed == aimed {
				f.meet(n, alone)
			}
		}
	}
	f.needs = nil
}

func (f *filler) optionsFor(n need) [][]value.Value {
	const chanceRelaxed = 0.5
	switch {
	case !n.want:
		return n.No
	case f.Mix.Relaxed && len(n.Relaxed) > 0 && (len(n.Yes) == 0 || f.chance(chanceRelaxed)):
		return n.Relaxed
	}
	return n.Yes
}

// meet gives the open cells of an atom the values that break the fewest of the conditions on single cells.
func (f *filler) meet(n need, alone map[*cell][]*need) {
	// The first option has the condition's own constant, which is the likeliest to meet the other statement too.
	const attempts, chanceFirst = 8, 0.15
	options := f.optionsFor(n)
	if len(options) == 0 || !slices.ContainsFunc(n.cells, (*cell).isOpen) {
		return
	}
	var best []value.Value
	fewest := math.MaxInt
	consider := func(values []value.Value) {
		if faults := f.faults(n, values, alone); faults < fewest {
			best, fewest = values, faults
		}
	}
	if v, ok := f.freshKey(n); ok {
		consider([]value.Value{v})
	}
	for attempt := 0; attempt < attempts && fewest > 0; attempt++ {
		if f.chance(chanceFirst) {
			consider(options[0])
		} else {
			consider(dice.Pick(f.rand, options))
		}
	}
	if fewest > 0 && len(n.cells) > 1 {
		// The atom's own options do not suit the cells that have values already, so it is solved for those.
		open := dice.PickWhere(f.rand, n.cells, (*cell).isOpen)
		for _, solved := range f.solver.Boundaries(n.Atom, n.merged(best), open) {
			consider(solved)
		}
	}
	for i, v := range best {
		if n.cells[i] != nil {
			n.cells[i].assign(v)
		}
	}
}

// freshKey returns a new value that meets an atom on a key, if there are many rows. Its few options would not go round.
func (f *filler) freshKey(n need) (value.Value, bool) {
	if len(n.cells) > 1 || n.Test == nil || n.aimed || f.Len() <= domain.PlainValues || !n.cells[0].root().column.InKey {
		return value.Value{}, false
	}
	v := f.fresh(n.cells[0].root().column)
	return v, n.Holds(v) == n.want
}

// merged returns what an atom's cells would hold if the open ones took some values.
func (n need) merged(values []value.Value) []value.Value {
	values = slices.Clone(values)
	for i, c := range n.cells {
		if c == nil {
			continue
		}
		root := c.root()
		if root.set {
			values[i] = root.value
		} else {
			values[i] = values[slices.IndexFunc(n.cells, func(other *cell) bool { return other != nil && other.root() == root })]
		}
	}
	return values
}

// faults counts what would go wrong if an atom's open cells took some values. Missing the atom itself outweighs the rest.
func (f *filler) faults(n need, values []value.Value, alone map[*cell][]*need) int {
	const missed = 100
	faults := 0
	if len(values) > 1 {
		values = n.merged(values)
		if n.Holds(values...) != n.want {
			faults += missed
		}
	}
	for i, v := range values {
		if !n.cells[i].isOpen() {
			continue
		}
		root := n.cells[i].root()
		isUnwantedNull := v.IsNull() && (f.Mix.Null == 0 || !n.Inputs[i].Column.Nullable || root.shared)
		if isUnwantedNull || root.shared && !root.column.Allows(v) {
			faults++
		}
		for _, other := range lists.First(alone[root], fewConditions) {
			if other.Atom != n.Atom && other.Holds(v) != other.want {
				faults++
			}
		}
	}
	return faults
}
