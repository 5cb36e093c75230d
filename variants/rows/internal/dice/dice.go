// Package dice makes the generator's random choices. They all follow from one seed.
package dice

import "math/rand/v2"

// New returns the source of choices for a seed.
func New(seed int64) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// Chance is true with the probability p.
func Chance(r *rand.Rand, p float64) bool { return r.Float64() < p }

// Pick returns an item of a list that is not empty.
func Pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// PickWhere returns the position of a random item that passes a test, or -1.
func PickWhere[T any](r *rand.Rand, list []T, test func(T) bool) int {
	chosen, seen := -1, 0
	for i, item := range list {
		if !test(item) {
			continue
		}
		seen++
		if r.IntN(seen) == 0 {
			chosen = i
		}
	}
	return chosen
}

// Weighted returns a position as often as its weight says, or -1 if all weights are 0.
func Weighted(r *rand.Rand, weights []int) int {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	if total == 0 {
		return -1
	}
	n, i := r.IntN(total), 0
	for ; n >= weights[i]; i++ {
		n -= weights[i]
	}
	return i
}
