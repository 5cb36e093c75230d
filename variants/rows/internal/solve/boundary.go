package solve

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Boundaries moves one input to where the two sides of each comparison meet, as in price * 1.2 > 100,
// julianday(b) - julianday(a) > 30 or path LIKE :folder || '/%'. It returns the values with that input there and beside it.
func (s *Solver) Boundaries(a *model.Atom, values []value.Value, i int) [][]value.Value {
	c := a.Inputs[i].Column
	var found [][]value.Value
	for _, query := range s.gapQueries(a) {
		if query == nil {
			continue
		}
		proposed := copiesOf(c, sides(query, values))
		if line := c.Domain().Line(); line != nil {
			gap := gapAlong(line, query, values, i)
			if x, ok := Root(gap, 1, 1001); ok {
				proposed = lists.Add(Around(c, append(plateauEnds(gap, x, line.Step()), x)...), proposed...)
			}
		}
		for _, v := range proposed {
			values[i] = v
			found = append(found, slices.Clone(values))
		}
	}
	return found
}

func (s *Solver) gapQueries(a *model.Atom) []*sandbox.Stmt {
	p := s.problems[a.Predicate]
	if p == nil {
		return nil
	}
	for _, comparison := range p.comparisons[len(p.gapQueries):] {
		query, _ := s.Conn.Prepare(fmt.Sprintf("SELECT %s, ?%d", comparison, len(a.Inputs)))
		p.gapQueries = append(p.gapQueries, query)
	}
	return p.gapQueries
}

// sides returns the two sides of a comparison, which are NULL if SQLite refuses the values.
func sides(query *sandbox.Stmt, values []value.Value) [2]value.Value {
	result, err := query.Query(values...)
	if err != nil {
		return [2]value.Value{}
	}
	return [2]value.Value(result.Rows[0].Values())
}

// gapAlong returns the gap between the two sides as a function of one input's position. It is NaN where there is none.
func gapAlong(line domain.Line, query *sandbox.Stmt, values []value.Value, i int) func(float64) float64 {
	return func(x float64) float64 {
		v, ok := line.At(x)
		if !ok {
			return math.NaN()
		}
		values[i] = v
		both := sides(query, values)
		if gap, ok := coverage.Gap(both[0], both[1]); ok {
			return gap
		}
		return math.NaN()
	}
}

// copiesOf returns the sides of a comparison that a column can hold, and the texts that they match as patterns.
// Numbers are left to the number line, where the column has one.
func copiesOf(c *model.Column, sides [2]value.Value) []value.Value {
	var copies []value.Value
	for _, side := range sides {
		text := side.String()
		switch {
		case side.IsNumber() && c.Format().Untyped:
			copies = append(copies, side)
		case side.Kind() != value.KindText:
		case strings.Contains(text, "%"):
			copies = append(copies, matchesOf("LIKE", text)...)
		case strings.Contains(text, "*"):
			copies = append(copies, matchesOf("GLOB", text)...)
		default:
			copies = append(copies, side)
		}
	}
	return lists.Distinct(Accepted(c, copies))
}

func matchesOf(operator, pattern string) []value.Value {
	var matches []value.Value
	for _, text := range domain.ParsePatterns(operator, pattern, "")[0].Examples() {
		matches = append(matches, value.Text(text))
	}
	return matches
}

// Root finds where a function is zero, or nearly, by the secant method.
func Root(f func(float64) float64, x0, x1 float64) (float64, bool) {
	const rounds = 6
	y0, y1 := f(x0), f(x1)
	moved := false
	for n := 0; n < rounds && y1 != 0 && y1 != y0 && !math.IsNaN(y0+y1); n++ {
		next := x1 - y1*(x1-x0)/(y1-y0)
		x0, y0 = x1, y1
		x1, y1 = next, f(next)
		moved = true
	}
	return x1, !math.IsNaN(y1) && (moved || y1 == 0)
}

// plateauEnds returns the last points on either side at which a function still has its value at x.
// There are none unless it rounds, as a week number or a year does.
func plateauEnds(f func(float64) float64, x, step float64) []float64 {
	const widest = 1024
	level := f(x)
	var ends []float64
	for _, direction := range []float64{1, -1} {
		isLevel := func(distance float64) bool { return f(x+direction*distance) == level }
		inside, outside := 0.0, step
		for outside < widest && isLevel(outside) {
			inside, outside = outside, max(2*outside, 1)
		}
		if inside == 0 || outside >= widest {
			continue
		}
		for outside-inside > step {
			middle := inside + math.Ceil((outside-inside)/2/step)*step
			if middle >= outside {
				break
			}
			if isLevel(middle) {
				inside = middle
			} else {
				outside = middle
			}
		}
		ends = append(ends, x+direction*inside)
	}
	return ends
}

// Around returns a column's values at some points of its number line, and next to them.
func Around(c *model.Column, points ...float64) []value.Value {
	line := c.Domain().Line()
	var values []value.Value
	for _, x := range points {
		for _, distance := range lists.Distinct([]float64{0, 1, -1, line.Step(), -line.Step()}) {
			if v, ok := line.At(x + distance); ok && c.Allows(v) {
				values = lists.Add(values, v)
			}
		}
	}
	return values
}
