package rows

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// A boundary such as avg(refunded) > 0.05 is met by no one value, but by one refunded row among twenty. A row of each
// sort leaves a gap between the two sides, and if those have opposite signs they say how many of each it takes.

// mayBlend keeps the large states of two sorts to a small part of the work.
func (g *Generator) mayBlend() bool { return g.blendedRows < 3*g.Work() }

// blend returns states like s whose rows of two sorts stand in the proportion at which the sides of the aim's
// comparison meet, and just beside it. The sorts differ in one column.
func (g *Generator) blend(s model.State, aim Aim) []model.State {
	const mostSorts = 6
	columns := lists.Filter(g.model.ColumnsBehind(aim.Goal.Expr), func(c *model.Column) bool { return !c.IsParameter() })
	if len(columns) == 0 {
		return nil
	}
	c := dice.Pick(g.rand, columns)
	i := dice.PickWhere(g.rand, s.Rows, func(r model.Row) bool { return r.Table == c.Table })
	if i < 0 {
		return nil
	}
	// The comparison may be looked at only in a group that is large enough.
	size := min(slices.Max(append([]int{0}, g.model.Counts...)), maxTuned)
	gapsOfSort := func(v value.Value) []float64 { return g.gapsOn(g.blended(s.WithValue(i, c, v), i, c, v, 1, size), aim) }
	own := gapsOfSort(s.Rows[i].Get(c))
	for _, v := range lists.First(g.otherValues(c), mostSorts) {
		other := gapsOfSort(v)
		firsts, seconds, ok := proportion(nearestNew(own, other), nearestNew(other, own))
		if !ok {
			continue
		}
		var states []model.State
		for _, n := range countsAround(firsts, seconds) {
			states = append(states, g.blended(s, i, c, v, n[0], n[1]))
		}
		return states
	}
	return nil
}

// countsAround returns a proportion in few rows and in many, and the nearest to either side of it that so many rows can have.
func countsAround(firsts, seconds int) [][2]int {
	times := max(1, maxTuned/2/(firsts+seconds))
	counts := [][2]int{{firsts, seconds}, {times * firsts, times * seconds}}
	for a := range firsts + 1 {
		for b := range seconds + 1 {
			if cross := a*seconds - b*firsts; cross == 1 || cross == -1 {
				counts = append(counts, [2]int{times*firsts + a, times*seconds + b})
			}
		}
	}
	return lists.Distinct(counts)
}

// blended returns a state that has a row so many times as it is, and so many times with another value in a column.
func (g *Generator) blended(s model.State, i int, c *model.Column, v value.Value, firsts, seconds int) model.State {
	g.blendedRows += firsts + seconds
	d := g.builder.Draft(s)
	d.Blend(i, firsts-1, c, v, seconds)
	return d.Finish()
}

// share mixes rows of two sorts in any proportion, if the statements differ in what they make of a count or a mean.
// That gives the fractions with many places on which two ways to round part.
func (t *trial) share() bool {
	pair := t.steering.known(t.Statements)
	if pair == nil || len(pair.Shares) == 0 || !t.mayBlend() {
		return false
	}
	c := dice.Pick(t.rand, pair.Shares)
	i := dice.PickWhere(t.rand, t.earlier.Rows, func(r model.Row) bool { return r.Table == c.Table })
	if i < 0 || c.IsParameter() {
		return false
	}
	total := 2 + t.rand.IntN(dice.Pick(t.rand, []int{model.SmallState, maxTuned}))
	others := dice.Pick(t.rand, []int{1, total, t.rand.IntN(total), t.rand.IntN(total)})
	t.blendedRows += total
	t.varied().Blend(i, total-others, c, t.otherValues(c)[0], others)
	return true
}

// otherValues returns what a column may hold, in any order.
func (g *Generator) otherValues(c *model.Column) []value.Value {
	values := append(slices.Clone(c.Pool), c.Ordinary(0), c.Ordinary(1))
	if c.Nullable {
		values = append(values, value.Value{})
	}
	values = lists.Distinct(values)
	g.rand.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

// proportion returns the fewest rows of two sorts whose gaps cancel out.
func proportion(first, second float64) (firsts, seconds int, ok bool) {
	share := second / (second - first)
	n := model.Denominator(share, maxTuned)
	firsts = int(math.Round(share * float64(n)))
	return firsts, n - firsts, n > 0
}
