package judge_test

import (
	"fmt"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
)

// Two results that differ in one value are compared and described at two widths, ten times apart.
func BenchmarkWideResults(b *testing.B) {
	for _, width := range []int{200, 2000} {
		var results [2]*value.Result
		for side := range results {
			results[side] = &value.Result{Columns: make([]string, width)}
			for row := range 20 {
				values := make([]value.Value, width)
				for i := range values {
					values[i] = value.Real(float64(row*i) / 3)
				}
				values[0] = value.Integer(int64(row * (1 + side)))
				results[side].Rows = append(results[side].Rows, value.NewRow(values...))
			}
		}
		rules := judge.Equality{Comparison: snapshot.Multiset, Tolerance: 1e-9}
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			for b.Loop() {
				equal, err := rules.Equal(results[0], results[1])
				if equal || err != nil || rules.Describe(results[0], results[1]) != judge.Values || len(rules.DifferingColumns(results[0], results[1])) != 1 {
					b.Fatal("the difference was not found", err)
				}
			}
		})
	}
}
