package steer

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Two sides that both take a step between two values of an input may take it at different places, as r > 0.25
// and round(r, 5) > 0.25 do. To close in on the step of one side is to pass between the two.

const (
	mostBrackets = 6
	// narrowest is the width at which a bracket is given up, as a share of its ends. Rounding errors lie far below.
	narrowest = 1e-9
)

// bracket holds two outcomes that differ in one input, and between which the first side takes a step.
type bracket struct {
	input     int
	near, far outcome
}

// openBracket looks for an origin with which an outcome makes a bracket. Each value of the side gets one, for each input.
func (s *search) openBracket(o outcome) {
	result := o.sides[0][0]
	if s.comparesRows() || s.role == limiting || result.IsNull() || len(s.bracketed) == mostBrackets {
		return
	}
	for _, from := range s.origins {
		i := onlyChange(from.inputs, o.inputs)
		if i < 0 || from.sides[0] == nil || from.sides[0][0] == result || !o.guarded || !from.guarded {
			continue
		}
		own := change{input: i, value: result}
		if s.inputs[i].Column.Domain().Line() != nil && !slices.Contains(s.bracketed, own) {
			s.bracketed = append(s.bracketed, own)
			s.brackets = append(s.brackets, &bracket{i, from.outcome, o})
			return
		}
	}
}

// onlyChange returns the one place at which two lists of inputs differ, or -1.
func onlyChange(a, b []value.Value) int {
	place := -1
	for i := range a {
		switch {
		case a[i] == b[i]:
		case place >= 0:
			return -1
		default:
			place = i
		}
	}
	return place
}

// narrow evaluates a value within a bracket, and moves one end there. It returns nil if there is none left.
func (s *search) narrow(b *bracket) []outcome {
	c := s.inputs[b.input].Column
	line := c.Domain().Line()
	near, nearOK := line.Position(b.near.inputs[b.input])
	far, farOK := line.Position(b.far.inputs[b.input])
	if !nearOK || !farOK || math.Abs(near-far) <= narrowest*max(math.Abs(near), math.Abs(far), narrowest) {
		return nil
	}
	v, ok := line.At(roundBetween(min(near, far), max(near, far)))
	if !ok || !c.Allows(v) || v == b.near.inputs[b.input] || v == b.far.inputs[b.input] {
		return nil
	}
	inputs := slices.Clone(b.near.inputs)
	inputs[b.input] = v
	outcomes := s.evaluate(inputs)
	switch {
	case len(outcomes) == 0:
		return nil
	case outcomes[0].sides[0][0] == b.near.sides[0][0]:
		b.near = outcomes[0]
	case b.far.sides[0][0].Kind() == value.KindReal && outcomes[0].sides[0][0] != b.far.sides[0][0]:
		return nil // The side is a slope, with no step to find.
	default:
		b.far = outcomes[0]
	}
	return outcomes
}

// roundBetween returns a number of few digits in the middle half of a range.
func roundBetween(low, high float64) float64 {
	middle, width := (low+high)/2, high-low
	unit := math.Pow10(int(math.Floor(math.Log10(width))))
	if round := math.Round(middle/unit) * unit; math.Abs(round-middle) <= width/4 {
		return round
	}
	return math.Round(middle/unit*10) * unit / 10
}
