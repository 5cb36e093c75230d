// Package shrink walks from a state that passes a test to simpler ones that still do: first with
// fewer rows, and then with plainer values. What stays unusual in the end is what matters.
package shrink

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/load"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/today"
)

const (
	// The cleverer moves are tried up to maxIntricate rows, and values are made plain up to maxPolished.
	maxIntricate, maxPolished = 24, 64
	// largeStateWork bounds the work on a state that is large, and mostCells the values of all states that are tried.
	largeStateWork, mostCells = 2000, 200_000
)

// Shrinker shrinks the states of one model.
type Shrinker struct {
	Model   *model.Model
	Loader  *load.Loader
	Builder *build.Builder
	Today   *today.Data
}

// walk is the shrinking of one state.
type walk struct {
	*Shrinker
	state model.State
	test  load.Test
	// err is the first error, which ends all further tries.
	err error
	// adopted counts the steps that it has taken, and cells the values of all states that it has tried.
	adopted, cells int
}

// Shrink returns a state that passes the test and from which no row can go. Of one with hundreds of
// rows it drops only as many as a fixed amount of work allows.
func (s *Shrinker) Shrink(state model.State, test load.Test) (model.State, error) {
	w, start := &walk{Shrinker: s, state: state}, s.Loader.Work()
	w.test = func() (bool, error) {
		if w.isLarge() && s.Loader.Work()-start > largeStateWork {
			return false, nil
		}
		return test()
	}
	w.shrink()
	return w.state, w.err
}

// Polish shrinks a state, makes its values as plain as the test allows, and lists the novelties that remain.
func (s *Shrinker) Polish(state model.State, test load.Test) (model.State, []Novelty, error) {
	const rounds = 3
	saved := s.Builder.Mix
	defer func() { s.Builder.Mix = saved }()
	s.Builder.Mix = build.PlainMix
	w := &walk{Shrinker: s, state: state, test: test}
	w.shrink()
	w.cells = 0
	for round := 0; round < rounds && len(w.state.Rows) <= maxPolished; round++ {
		adopted := w.adopted
		w.simplify()
		cured := w.cureNovelty()
		if w.adopted == adopted {
			break
		}
		before := len(w.state.Rows)
		w.shrink()
		if !cured && before == len(w.state.Rows) {
			break
		}
	}
	novelties := w.novelties()
	return w.state, novelties, w.err
}

func (w *walk) isLarge() bool { return len(w.state.Rows) > model.LargeState }

// overBudget reports whether so much was tried that the rest of the values stay as they are. Each try
// costs as much as the state has values, so without this the cost would grow with the square of a table's width.
func (w *walk) overBudget() bool { return w.cells > mostCells }

// passes reports whether a state is valid and passes the test.
func (w *walk) passes(s model.State) bool {
	if w.err != nil || s.HasOrphans() {
		return false
	}
	// Tables that no statement reads are not loaded, so SQLite does not see to their keys.
	var unread []model.Row
	var f model.Finder
	for _, r := range s.Rows {
		w.cells += len(r.Values)
		if r.Table.Read {
			continue
		}
		if f.Clash(unread, r) != nil || r.FailedCheck() != nil {
			return false
		}
		unread = append(unread, r)
	}
	var passed bool
	passed, w.err = w.Loader.Try(s, w.test)
	return passed
}

func (w *walk) adopt(s model.State) bool {
	s = w.Loader.Derive(s)
	if !w.passes(s) {
		return false
	}
	w.state = s
	w.adopted++
	return true
}

// drop adopts a state if it has fewer rows.
func (w *walk) drop(s model.State) bool { return len(s.Rows) < len(w.state.Rows) && w.adopt(s) }

// keptToday reports whether today's data keeps an assumption.
func (w *walk) keptToday(a assume.Assumption) bool {
	holds, err := w.Today.Keeps(a)
	if w.err == nil {
		w.err = err
	}
	return holds
}

func (w *walk) shrink() {
	for size := len(w.state.Rows) / 2; size > 1 || size == 1 && w.isLarge(); size /= 2 {
		w.dropRuns(size)
	}
	for before := -1; before != len(w.state.Rows) && !w.isLarge(); {
		before = len(w.state.Rows)
		for i := before - 1; i >= 0; i = min(i, len(w.state.Rows)) - 1 {
			w.dropRow(i)
		}
		if before == len(w.state.Rows) && before <= maxIntricate {
			w.dropPair()
		}
	}
	if fresh := w.state; fresh.Aged {
		fresh.Aged = false
		w.adopt(fresh)
	}
}

// dropRuns removes runs of rows of one size. The rows of a large state are there to reach a count,
// so once a few runs cannot go, none can.
func (w *walk) dropRuns(size int) {
	const patience = 3
	failures := 0
	for from := len(w.state.Rows) - size; from >= 0; from = min(from, len(w.state.Rows)) - size {
		isRead := w.state.Rows[from].Table.Read || w.state.Rows[from+size-1].Table.Read
		if !isRead || w.drop(w.state.Without(from, from+size).Pruned()) {
			continue
		}
		failures++
		if failures == patience && w.isLarge() {
			return
		}
	}
}

func (w *walk) dropRow(i int) {
	rest := w.state.Without(i, i+1)
	// A row that no statement reads matters only through its children, which get their own turn.
	if w.state.Rows[i].Table.Read {
		rest = rest.Pruned()
	}
	if !w.drop(rest) {
		w.dropParent(i)
	}
}

// dropParent removes a row and keeps its children, by giving them no parent or another.
func (w *walk) dropParent(i int) {
	gone, rest := w.state.Rows[i], w.state.Without(i, i+1)
	mostHeirs := 5
	if len(rest.Rows) > maxIntricate {
		mostHeirs = 2
	}
	heirs := []model.Row{model.NewRow(gone.Table)}
	for _, other := range rest.Rows {
		if other.Table == gone.Table && len(heirs) < mostHeirs {
			heirs = append(heirs, other)
		}
	}
	for _, heir := range heirs {
		if s, ok := w.reparent(rest, gone, heir); ok && w.adopt(s) {
			return
		}
	}
}

// reparent reports false if there is no child to move, or one cannot be moved.
func (w *walk) reparent(s model.State, gone, heir model.Row) (model.State, bool) {
	moved := false
	s.Rows = slices.Clone(s.Rows)
	for _, k := range slices.Concat(gone.Table.Children, w.Model.Joins) {
		for i, child := range s.Rows {
			if !child.IsChildOf(gone, k) {
				continue
			}
			for j, c := range k.From {
				v, ok := c.Fit(heir.Get(k.To[j]))
				if !ok || v.IsNull() && c.Read && w.keptToday(notNull(c)) {
					return s, false
				}
				s.Rows[i] = s.Rows[i].With(c, v)
			}
			moved = true
		}
	}
	return s, moved
}

// dropPair removes two rows at once, for differences that rest on a balance between them.
func (w *walk) dropPair() {
	const mostTried, fewestRows = 9, 4
	s := w.state
	if s.Len() < fewestRows {
		return
	}
	for i := range min(len(s.Rows), mostTried) {
		for j := range i {
			if s.Rows[i].Table.Read && s.Rows[j].Table.Read && w.drop(s.Without(i, i+1).Without(j, j+1).Pruned()) {
				return
			}
		}
	}
}
