package lists_test

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

func TestDistinctKeepsTheFirstOfEach(t *testing.T) {
	want := []int{3, 1, 2}
	for _, repeats := range []int{2, 50} {
		if got := lists.Distinct(slices.Repeat(want, repeats)); !slices.Equal(got, want) {
			t.Errorf("of %d repeats: got %v, want %v", repeats, got, want)
		}
	}
}

func TestThinKeepsBothEnds(t *testing.T) {
	long := make([]int, 10*lists.Long)
	long[0], long[len(long)-1] = 1, 2
	if got := lists.Thin(long); len(got) != lists.Long || got[0] != 1 || got[len(got)-1] != 2 {
		t.Errorf("got %v, want %d entries from 1 to 2", got, lists.Long)
	}
}
