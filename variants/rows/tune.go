package rows

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
)

// Some boundaries depend on several rows, such as sum(quantity) > 5000 or the time since the row
// before, and no atom can express them. They are found on a whole state, by moving one value.

// maxTuned is the size up to which a state is tuned.
const maxTuned = 120

// spansRows reports whether a goal is about a comparison of values that come from several rows.
func spansRows(goal *coverage.Goal) bool {
	e := goal.Expr
	if e == nil || !e.IsComparison() && e.Kind != syntax.Between {
		return false
	}
	return model.FlowsFrom(e, func(x *syntax.Expr) bool { return x.SpansRows() && (len(x.Args) > 0 || x.Filter != nil) })
}

// tune returns states like s in which the two sides of the aim's comparison meet, or nearly.
func (g *Generator) tune(s model.State, aim Aim) []model.State {
	const chanceByRows = 0.4
	isMovable := func(c *model.Column) bool { return c.Domain().Line() != nil && !c.Linked && !c.Referenced }
	columns := lists.Filter(g.model.ColumnsIn(aim.Goal.Expr), isMovable)
	if len(columns) == 0 {
		return nil
	}
	c := dice.Pick(g.rand, columns)
	i := dice.PickWhere(g.rand, s.Rows, func(r model.Row) bool { return r.Table == c.Table && !r.Get(c).IsNull() })
	if i < 0 {
		return nil
	}
	if !c.IsParameter() && dice.Chance(g.rand, chanceByRows) {
		s = g.grown(s, i, aim) // The rows that it had keep their places.
	}
	x, ok := g.meetingPoint(s, i, c, aim)
	if !ok {
		return nil
	}
	var states []model.State
	for _, v := range solve.Around(c, x) {
		states = append(states, s.WithValue(i, c, v))
	}
	return states
}

func (g *Generator) gapsOn(s model.State, aim Aim) []float64 {
	var gaps []float64
	// An error here recurs when the next state is tried, and is reported then.
	_, _ = g.loader.Try(s, func() (_ bool, err error) {
		gaps, err = aim.Gaps()
		return true, err
	})
	return gaps
}

// meetingPoint returns the position on its number line at which one value closes a gap.
func (g *Generator) meetingPoint(s model.State, i int, c *model.Column, aim Aim) (float64, bool) {
	line := c.Domain().Line()
	start, ok := line.Position(s.Rows[i].Get(c))
	measured := map[float64][]float64{}
	gapsAt := func(x float64) []float64 {
		if v, fits := line.At(x); fits && measured[x] == nil {
			measured[x] = g.gapsOn(s.WithValue(i, c, v), aim)
		}
		return measured[x]
	}
	if !ok || len(gapsAt(start)) == 0 {
		return 0, false
	}
	// The gaps that the value does not move belong to other rows and groups.
	next := gapsAt(start + 1)
	still := lists.Filter(gapsAt(start), func(gap float64) bool { return slices.Contains(next, gap) })
	return solve.Root(func(x float64) float64 { return nearestNew(gapsAt(x), still) }, start, start+1)
}

// grown returns the state with as many copies of a row as close a gap, for a sum that no one value may make up.
func (g *Generator) grown(s model.State, i int, aim Aim) model.State {
	withCopies := func(n int) model.State {
		d := g.builder.Draft(s)
		for range n {
			d.Duplicate(i)
		}
		return d.Finish()
	}
	before, after := g.gapsOn(s, aim), g.gapsOn(withCopies(1), aim)
	from, to := nearestNew(before, after), nearestNew(after, before)
	if n := math.Ceil(from / (from - to)); n >= 1 && n < maxTuned {
		if grown := withCopies(int(n)); len(grown.Rows) > len(s.Rows) && grown.Rows[i].Table == s.Rows[i].Table {
			return grown
		}
	}
	return s
}

// nearestNew returns the gap nearest to zero that is not among the old ones, or NaN.
func nearestNew(gaps, old []float64) float64 {
	nearest := math.NaN()
	for _, gap := range gaps {
		if !slices.Contains(old, gap) && (math.IsNaN(nearest) || math.Abs(gap) < math.Abs(nearest)) {
			nearest = gap
		}
	}
	return nearest
}
