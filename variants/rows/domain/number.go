package domain

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// largest bounds the numbers that are made up, so that each is exact as a real too.
const largest = 1e15

// number is what integers, reals and numerals share.
type number struct {
	Format
	column Column
	// fit is the Fit of the type.
	fit func(value.Value) (value.Value, bool)
}

// serial returns the kth ordinary number.
func (d number) serial(k int) int64 {
	const firstYear = 2001
	name := strings.ToLower(d.column.Name)
	switch {
	case d.Flag:
		return int64(k+1) % 2
	case strings.Contains(name, "year") && !strings.Contains(name, "years") && !d.column.InKey && !d.column.Linked:
		return int64(firstYear + k)
	}
	return int64(k + 1)
}

// read returns the number that v is or spells, if the format has room for it.
func (d number) read(v value.Value) (value.Value, bool) {
	n, ok := NumberOf(v)
	return n, ok && (!d.Flag || n.Float() == 0 || n.Float() == 1)
}

func (d number) hasFractions() bool { return d.Kind == Real || d.Fractions }

func (d number) Around(h Hints) []value.Value {
	values := numbersAround(h.Literals, d.hasFractions())
	if d.hasFractions() {
		values = append(values, middlesOf(h.Literals)...)
	}
	if h.Shapes() {
		values = append(values, textsAround(h, d.column.Label)...)
	}
	return values
}

func (d number) Relaxed(h Hints) []value.Value {
	if !d.Mixed {
		return nil
	}
	return words(h, d.column)
}

// words returns texts for a column that mostly holds numbers.
func words(h Hints, c Column) []value.Value {
	texts := append(textsAround(h, "1"), value.Text(c.Name+" A"))
	return lists.Filter(lists.Distinct(texts), func(v value.Value) bool { return !isNumeral(v.String()) })
}

var edgeNumbers = []float64{0, 0, 0, -1, 10, 10, 25, 100, 1000, 100000, 0.5, 1.126, 0.0625}

func (number) Edge(r *rand.Rand, _ value.Value, _ time.Time) value.Value {
	return numberValue(dice.Pick(r, edgeNumbers))
}

func (number) Near(r *rand.Rand, v value.Value) (value.Value, bool) {
	return Add(v, sign(r)), v.IsNumber()
}

func sign(r *rand.Rand) float64 { return float64(2*r.IntN(2) - 1) }

func (d number) Unusual(v value.Value, c Constants) []value.Value {
	n, _ := NumberOf(v)
	numbers := wholeNumbers(n.Float(), c)
	if d.hasFractions() {
		numbers = interleave(numbers, fractions(n.Float(), c))
	}
	values := make([]value.Value, 0, len(numbers))
	for _, f := range lists.Distinct(numbers) {
		if math.Abs(f) <= largest {
			values = append(values, numberValue(f))
		}
	}
	return values
}

// wholeNumbers begins with those that collide when they are joined or packed: 1 and 11, or 1 and a factor.
func wholeNumbers(x float64, c Constants) []float64 {
	numbers := []float64{1, 0, 2, 11}
	for _, n := range c.Numbers {
		numbers = append(numbers, math.Floor(n), math.Floor(n)+1)
	}
	for _, n := range c.sizes(40) {
		bits := math.Exp2(float64(n))
		numbers = append(numbers, bits, bits+1, math.Pow10(n))
	}
	numbers = append(numbers, -1, 3, x+1, x-1, -x, 2*x, 10*x, 5, 7, 9, 10, -2, -3, -7)
	for step := 2.0; step < 8; step++ { // These pass through every remainder of a small divisor.
		numbers = append(numbers, x+step)
	}
	for _, n := range c.Numbers {
		n = math.Ceil(n)
		numbers = append(numbers, n-1, math.Floor(n/2), math.Floor(n*3/2), 2*n, 2*n-1, -n, -n-1, x+n, x-n, x*n, x*n-1, 10*n, n*n)
		for _, m := range lists.First(c.Numbers, 3) {
			numbers = append(numbers, x+n*math.Ceil(m)) // This has the x / n % m of x.
		}
	}
	for _, n := range c.sizes(15) {
		numbers = append(numbers, math.Pow10(n)-1, math.Pow10(n-1))
	}
	return append(numbers, 59, 99, 100, 256, 999, 1000, -1000, 12345, 1234567, 123456789, 1<<31, 1<<32+1, 1234567890123)
}

// fractions has halves, which rounding treats in several ways, and numbers with more places than any constant.
func fractions(x float64, c Constants) []float64 {
	numbers := []float64{0.5, 1.5, 2.5, -0.5, -1.5, x + 0.25, x + 0.75, 0.1, 0.99, 19.99, x / 10, 0.125}
	for _, n := range c.sizes(12) {
		last := math.Pow10(-n - 1)
		numbers = append(numbers, 4*last, x+4*last, x+6*last, -6*last)
	}
	for _, n := range c.Numbers {
		numbers = append(numbers, n, n+0.5, n-0.5, n*1.001, n*0.999, 0.4/n, x+0.6/n, x*n, x/n)
	}
	return append(numbers, 1.126, 1.23456789, 0.001, 0.000001, -1.75, 1234.5678, -1.23456789)
}

func interleave[T any](a, b []T) []T {
	both := make([]T, 0, len(a)+len(b))
	for i := range max(len(a), len(b)) {
		if i < len(a) {
			both = append(both, a[i])
		}
		if i < len(b) {
			both = append(both, b[i])
		}
	}
	return both
}

func (d number) Line() Line { return d }

func (d number) At(x float64) (value.Value, bool) {
	switch {
	case math.IsNaN(x) || math.Abs(x) > largest:
		return value.Value{}, false
	case d.Kind == Real:
		return d.fit(tidy(x))
	}
	return d.fit(value.Integer(int64(math.Round(x))))
}

func (number) Position(v value.Value) (float64, bool) {
	n, ok := NumberOf(v)
	return n.Float(), ok
}

func (d number) Step() float64 {
	if d.Kind == Real {
		return 0.25
	}
	return 1
}

// numbersAround returns the numbers among some constants, each with its neighbours.
func numbersAround(constants []value.Value, withHalves bool) []value.Value {
	var numbers []value.Value
	for _, v := range constants {
		n, ok := NumberOf(v)
		if !ok {
			continue
		}
		numbers = append(numbers, v, Add(n, 1), Add(n, -1))
		f := n.Float()
		if f != math.Trunc(f) {
			numbers = append(numbers, tidy(math.Floor(f)), tidy(math.Ceil(f)), tidy(f*1.01), tidy(f*0.99), tidy(f/2))
		} else if withHalves {
			numbers = append(numbers, Add(n, 0.5), Add(n, -0.5))
		}
	}
	return numbers
}

// middlesOf returns a number between each two constants that lie so close that their neighbours pass each other.
func middlesOf(constants []value.Value) []value.Value {
	var numbers []float64
	for _, v := range lists.Filter(lists.Thin(constants), value.Value.IsNumber) {
		numbers = append(numbers, v.Float())
	}
	slices.Sort(numbers)
	var middles []value.Value
	for i := 1; i < len(numbers); i++ {
		if gap := numbers[i] - numbers[i-1]; gap > 0 && gap < 1 {
			middles = append(middles, tidy(numbers[i]-gap/2))
		}
	}
	return middles
}

// NumberOf reads a number, or a text that spells one.
func NumberOf(v value.Value) (value.Value, bool) {
	if v.Kind() != value.KindText {
		return v, v.IsNumber() && !math.IsInf(v.Float(), 0)
	}
	text := strings.TrimSpace(v.String())
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" {
		return v, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value.Integer(n), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return value.Real(f), err == nil
}

func isNumeral(text string) bool {
	_, ok := NumberOf(value.Text(text))
	return ok
}

func isWhole(n value.Value) bool {
	return n.Kind() == value.KindInteger || n.Float() == math.Trunc(n.Float()) && math.Abs(n.Float()) < 1<<62
}

// Add returns a number plus a step, as an integer if both are.
func Add(n value.Value, step float64) value.Value {
	if n.Kind() == value.KindInteger && step == math.Trunc(step) {
		return value.Integer(n.Int() + int64(step))
	}
	return tidy(n.Float() + step)
}

func numberValue(f float64) value.Value {
	if f == math.Trunc(f) {
		return value.Integer(int64(f))
	}
	return tidy(f)
}

// tidy rounds away the noise of arithmetic, so that 0.1 + 0.2 reads as 0.3.
func tidy(f float64) value.Value {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', 12, 64), 64)
	return value.Real(rounded)
}
