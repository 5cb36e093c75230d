package coverage

import (
	"math"
)

// interval holds the numbers from low to high, both included. Text and blobs, which sort after every number,
// count as +Inf. It says nothing of NULL, and is empty if low is above high.
type interval struct{ low, high float64 }

var (
	inf      = math.Inf(1)
	anything = interval{-inf, inf}
	nothing  = interval{inf, -inf}
)

func point(n float64) interval { return interval{n, n} }

func atLeast(n float64) interval { return interval{n, inf} }

func (a interval) isEmpty() bool { return a.low > a.high }

func (a interval) isPoint() bool { return a.low == a.high && !math.IsInf(a.low, 0) }

func (a interval) intersect(b interval) interval {
	return interval{max(a.low, b.low), min(a.high, b.high)}
}

// hull is the least interval that holds both.
func (a interval) hull(b interval) interval {
	switch {
	case a.isEmpty():
		return b
	case b.isEmpty():
		return a
	}
	return interval{min(a.low, b.low), max(a.high, b.high)}
}

// whole also holds each number cut or rounded to a whole one.
func (a interval) whole() interval { return interval{math.Floor(a.low), math.Ceil(a.high)} }

// truncated also holds each number cut toward zero, as when integers are divided.
func (a interval) truncated() interval {
	return a.hull(interval{math.Trunc(a.low), math.Trunc(a.high)})
}

func (a interval) negated() interval { return interval{-a.high, -a.low} }

// combine applies + - * or / to reals. Each is monotonic in both operands, so the corners decide.
func (a interval) combine(op string, b interval) interval {
	switch {
	case a.isEmpty() || b.isEmpty():
		return nothing
	case op == "/" && b.low <= 0 && b.high >= 0:
		return anything
	}
	result := nothing
	for _, x := range []float64{a.low, a.high} {
		for _, y := range []float64{b.low, b.high} {
			corner := map[string]float64{"+": x + y, "-": x - y, "*": x * y, "/": x / y}[op]
			switch {
			case op == "*" && (x == 0 || y == 0):
				corner = 0
			case math.IsNaN(corner):
				return anything
			}
			result = result.hull(point(corner))
		}
	}
	return result
}

var (
	// opposite maps a comparison to the one that is true where it is false.
	opposite = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "<>", "<>": "="}
	// mirrored maps a comparison to the same with its operands swapped.
	mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}
)

// solutions returns an interval that holds every x for which "x op y" is true with some y of a.
func (a interval) solutions(op string) interval {
	switch {
	case a.isEmpty():
		return nothing
	case op == "=":
		return a
	case op == "<=", op == "<" && a.high == inf:
		return interval{-inf, a.high}
	case op == "<":
		return interval{-inf, math.Nextafter(a.high, -inf)}
	case op == ">=":
		return atLeast(a.low)
	case op == ">":
		return atLeast(math.Nextafter(a.low, inf))
	}
	return anything
}

// allows reports whether "x op y" can be true with x in a and y in b.
func (a interval) allows(op string, b interval) bool {
	if op == "<>" && a.isPoint() && a == b {
		return false
	}
	return !a.intersect(b.solutions(op)).isEmpty()
}
