package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
)

// reducer walks from a state that passes a test to simpler ones that still do.
type reducer struct {
	*Generator
	state State
	test  Test
	err   error
	// adopted counts the steps that it has taken, and cells the values of all states that it has tried.
	adopted, cells int
}

// tired reports whether so much was tried that the rest of the values stay as they are. Each try
// costs as much as the state has values, so without this the cost would grow with the square of a table's width.
func (r *reducer) tired() bool { return r.cells > polishedCells }

// passes reports whether a state is valid and passes the test. The first error ends all further tries.
func (r *reducer) passes(s State) bool {
	if r.err != nil || slices.ContainsFunc(s.rows, s.orphanTest()) {
		return false
	}
	// Tables that no statement reads are not loaded, so SQLite does not see to their keys.
	var d draft
	for _, one := range s.rows {
		if r.cells += len(one.values); !one.table.read {
			if d.clash(one) != nil || failedCheck(one) != nil {
				return false
			}
			d.done = append(d.done, one)
		}
	}
	var passed bool
	passed, r.err = r.Try(s, r.test)
	return passed
}

func (r *reducer) adopt(s State) bool {
	s = r.loader.derive(s)
	passed := r.passes(s)
	if passed {
		r.state = s
		r.adopted++
	}
	return passed
}

// drop adopts a state if it has fewer rows.
func (r *reducer) drop(s State) bool { return len(s.rows) < len(r.state.rows) && r.adopt(s) }

// neverSeen reports whether today's data keeps an assumption.
func (r *reducer) neverSeen(a assume.Assumption) bool {
	holds, err := r.today.keeps(a)
	if r.err == nil {
		r.err = err
	}
	return holds
}

// Shrink returns a state that passes the test and from which no row can go. Of one with hundreds of
// rows it drops only as many as a fixed amount of work allows.
func (g *Generator) Shrink(s State, test Test) (State, error) {
	r, start := &reducer{Generator: g, state: s}, g.loader.work()
	r.test = func() (bool, error) {
		if len(r.state.rows) > maxThorough && g.loader.work()-start > largeShrinkWork {
			return false, nil
		}
		return test()
	}
	r.shrink()
	return r.state, r.err
}

func (r *reducer) shrink() {
	for size := len(r.state.rows) / 2; size > 1 || size == 1 && len(r.state.rows) > maxThorough; size /= 2 {
		r.dropRuns(size)
	}
	for before := -1; before != len(r.state.rows) && len(r.state.rows) <= maxThorough; {
		before = len(r.state.rows)
		for i := before - 1; i >= 0; i = min(i, len(r.state.rows)) - 1 {
			rest := r.state.without(i, i+1)
			// A row that no statement reads matters only through its children, which get their own turn.
			if r.state.rows[i].table.read {
				rest = rest.pruned()
			}
			if !r.drop(rest) {
				r.bypass(i)
			}
		}
		if before == len(r.state.rows) && before <= maxIntricate {
			r.dropPair()
		}
	}
}

// dropRuns removes runs of rows of one size. The rows of a large state are there to reach a count,
// so once a few runs cannot go, none can.
func (r *reducer) dropRuns(size int) {
	const patience = 3
	failures := 0
	for from := len(r.state.rows) - size; from >= 0; from = min(from, len(r.state.rows)) - size {
		if !r.state.rows[from].table.read && !r.state.rows[from+size-1].table.read || r.drop(r.state.without(from, from+size).pruned()) {
			continue
		}
		if failures++; failures == patience && len(r.state.rows) > maxThorough {
			return
		}
	}
}

// bypass removes a parent and keeps its children, by giving them another parent or none.
func (r *reducer) bypass(i int) {
	gone, rest := r.state.rows[i], r.state.without(i, i+1)
	const maxHeirs = 4
	heirs := []row{{gone.table, make([]sandbox.Value, len(gone.values))}}
	for _, other := range rest.rows {
		if other.table == gone.table && len(heirs) <= maxHeirs && (len(heirs) == 1 || len(rest.rows) <= maxIntricate) {
			heirs = append(heirs, other)
		}
	}
	for _, heir := range heirs {
		if s, ok := r.reparent(rest, gone, heir); ok && r.adopt(s) {
			return
		}
	}
}

func (r *reducer) reparent(s State, gone, heir row) (State, bool) {
	moved := false
	s.rows = slices.Clone(s.rows)
	for _, k := range slices.Concat(gone.table.children, r.model.joins) {
		for i, child := range s.rows {
			if k.child != child.table || k.parent != gone.table || !child.agrees(k.from, gone, k.to) {
				continue
			}
			for j, c := range k.from {
				v, ok := c.fit(heir.values[k.to[j].slot])
				if !ok || v.IsNull() && c.read && r.neverSeen(notNull(c)) {
					return s, false
				}
				s.rows[i], moved = s.rows[i].with(c, v), true
			}
		}
	}
	return s, moved
}

// dropPair removes two rows at once, for differences that rest on a balance between them.
func (r *reducer) dropPair() {
	const few = 9
	for i := range min(len(r.state.rows), few) {
		for j := range i {
			if r.state.rows[i].table.read && r.state.rows[j].table.read && r.state.Len() > 3 &&
				r.drop(r.state.without(i, i+1).without(j, j+1).pruned()) {
				return
			}
		}
	}
}
