package dice_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
)

func TestWeightedFollowsTheWeights(t *testing.T) {
	r := dice.New(1)
	var counts [3]int
	for range 1000 {
		counts[dice.Weighted(r, []int{1, 0, 9})]++
	}
	if counts[1] > 0 || counts[0] < 50 || counts[0] > 150 {
		t.Errorf("got %v, want about 100, 0 and 900", counts)
	}
	if got := dice.Weighted(r, []int{0, 0}); got != -1 {
		t.Errorf("with no weight: got %d, want -1", got)
	}
}

func TestPickWhereTakesEachThatPasses(t *testing.T) {
	r, picked := dice.New(1), map[int]bool{}
	for range 50 {
		picked[dice.PickWhere(r, []int{2, 3, 4}, func(n int) bool { return n%2 == 0 })] = true
	}
	if len(picked) != 2 || picked[1] {
		t.Errorf("got %v, want the positions 0 and 2", picked)
	}
}
