package judge

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// TestMain makes the properties repeat; -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func resultOf(width int, values ...value.Value) *value.Result {
	result := &value.Result{Columns: make([]string, width)}
	for row := range slices.Chunk(values, width) {
		result.Rows = append(result.Rows, value.NewRow(row...))
	}
	return result
}

var comparisons = []snapshot.Comparison{snapshot.Multiset, snapshot.Ordered, snapshot.Set}

func TestValues(t *testing.T) {
	integer, float, text := value.Integer, value.Real, value.Text
	for _, c := range []struct {
		a, b      value.Value
		tolerance float64
		want      bool
	}{
		{integer(1), float(1), 0, true},
		{float(0), float(math.Copysign(0, -1)), 0, true},
		{float(0.30000000000000004), float(0.3), 1e-9, true},
		{float(0.30000000000000004), float(0.3), 0, false},
		{float(5.5e-17), integer(0), 1e-9, true},
		{float(1e-12), float(2e-12), 1e-9, false},
		{float(0.005), integer(0), 0.01, false},
		{float(100), float(100.5), 0.01, true},
		{integer(1000), integer(1001), 0.01, false},
		{integer(1<<53 + 1), integer(1 << 53), 1e-9, false},
		{integer(1<<53 + 1), float(1 << 53), 0, false},
		{float(math.Inf(1)), float(math.MaxFloat64), 0.5, false},
		{text("1"), integer(1), 1e-9, false},
		{text(""), value.Value{}, 1e-9, false},
		{text("a"), value.Blob([]byte("a")), 1e-9, false},
	} {
		for _, comparison := range comparisons {
			// The second row makes the column one of reals.
			got, err := Equality{Comparison: comparison, Tolerance: c.tolerance}.Equal(resultOf(1, c.a, float(7.5)), resultOf(1, c.b, float(7.5)))
			if got != c.want || err != nil {
				t.Errorf("%s, %s against %s within %g: got %v, %v", comparison, c.a.SQL(), c.b.SQL(), c.tolerance, got, err)
			}
		}
	}
}

func permutations[T any](items []T) [][]T {
	if len(items) == 0 {
		return [][]T{nil}
	}
	var all [][]T
	for i, first := range items {
		for _, rest := range permutations(slices.Concat(items[:i], items[i+1:])) {
			all = append(all, append(rest, first))
		}
	}
	return all
}

func TestEqualAgreesWithTryingEveryPairing(t *testing.T) {
	r := Equality{Comparison: snapshot.Multiset, Tolerance: 0.011}
	cell := rapid.SampledFrom([]value.Value{value.Integer(100), value.Integer(101), value.Real(100), value.Real(101), value.Real(102)})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			n := 2 * rapid.IntRange(1, 4).Draw(t, "rows")
			a, b := resultOf(2, rapid.SliceOfN(cell, n, n).Draw(t, "a")...), resultOf(2, rapid.SliceOfN(cell, n, n).Draw(t, "b")...)
			want := slices.ContainsFunc(permutations(b.Rows), func(rows []value.Row) bool { return slices.EqualFunc(a.Rows, rows, r.nearRows) })
			if got, err := r.Equal(a, b); got != want || err != nil {
				t.Fatalf("got %v, %v", got, err)
			}
		}
	})
}

// every lists the answers of ties cut to the rows from first up to last, and returns their layout.
func every(eq Equality, ties [][]int, first, last int) ([]*value.Result, layout) {
	sequences := [][]value.Row{nil}
	var up, down []value.Row
	for _, tie := range ties {
		var rows []value.Row
		for _, n := range slices.Sorted(slices.Values(tie)) {
			rows = append(rows, value.NewRow(value.Integer(int64(n))))
		}
		up = append(up, rows...)
		slices.Reverse(rows)
		down = append(down, rows...)
		var longer [][]value.Row
		for _, sequence := range sequences {
			for _, order := range permutations(rows) {
				longer = append(longer, slices.Concat(sequence, order))
			}
		}
		sequences = longer
	}
	last = min(last, len(up))
	first = min(first, last)
	var answers []*value.Result
	for _, sequence := range sequences {
		answers = append(answers, &value.Result{Rows: sequence[first:last]})
	}
	return answers, eq.tiesOf(up, down, first, last, false)
}

// A wrong "no" from meet would be a false alarm. A wrong "yes" is a miss, and must not happen against a single answer.
func TestMeetAgreesWithListingEveryAnswer(t *testing.T) {
	ties := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 2), 1, 3), 1, 2)
	rapid.Check(t, func(t *rapid.T) {
		for _, comparison := range slices.Repeat(comparisons, 5) {
			r, count, offset := Equality{Comparison: comparison}, rapid.IntRange(1, 6).Draw(t, "limit"), rapid.IntRange(0, 1).Draw(t, "offset")
			these, a := every(r, ties.Draw(t, "a"), offset, offset+count)
			those, b := every(r, ties.Draw(t, "b"), 0, count)
			among := func(y *value.Result) bool {
				return slices.ContainsFunc(these, func(x *value.Result) bool { return r.alike(x, y) })
			}
			if slices.ContainsFunc(those, among) && r.meet(a, b) != Match {
				t.Fatalf("%s: a common answer was missed", comparison)
			}
			if comparison != snapshot.Set && offset == 0 && (r.meet(a, fixedLayout(those[0])) == Match) != among(those[0]) {
				t.Fatalf("%s: wrong about a single answer", comparison)
			}
		}
	})
}

func TestDescribe(t *testing.T) {
	numbers := func(width int, values ...float64) *value.Result {
		var list []value.Value
		for _, f := range values {
			list = append(list, value.Real(f))
		}
		return resultOf(width, list...)
	}
	for want, candidate := range map[Difference]*value.Result{
		MissingRows: numbers(2, 1, 2.126), ExtraRows: numbers(2, 1, 2.126, 3, 4, 5, 6), Duplicates: numbers(2, 1, 2.126, 3, 4, 3, 4),
		Order: numbers(2, 3, 4, 1, 2.126), Columns: numbers(2, 2.126, 1, 4, 3), Rounding: numbers(2, 1, 2.13, 3, 4), Values: numbers(2, 1, 9, 3, 4),
	} {
		if got := (Equality{Comparison: snapshot.Ordered, Tolerance: 1e-9}).Describe(numbers(2, 1, 2.126, 3, 4), candidate); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// BenchmarkEqual compares a million shuffled rows whose reals differ in their last bits.
func BenchmarkEqual(b *testing.B) {
	const rows = 1_000_000
	for name, spacing := range map[string]float64{"spread": 0.25, "dense": 1e-4} {
		b.Run(name, func(b *testing.B) {
			x, y := resultOf(2), resultOf(2)
			for i := range rows {
				key, f := value.Integer(int64(i%100)), 1e6+float64(i)*spacing
				x.Rows, y.Rows = append(x.Rows, value.NewRow(key, value.Real(f))), append(y.Rows, value.NewRow(key, value.Real(f*(1+1e-15))))
			}
			rand.New(rand.NewPCG(1, 2)).Shuffle(rows, func(i, j int) { y.Rows[i], y.Rows[j] = y.Rows[j], y.Rows[i] })
			for b.Loop() {
				if !(Equality{Comparison: snapshot.Multiset, Tolerance: 1e-9}).alike(x, y) {
					b.Fatal("the results differ")
				}
			}
		})
	}
}
