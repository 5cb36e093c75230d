// Package lists treats slices as sets that keep their order, so that a search repeats exactly.
package lists

import "slices"

// Long is the length from which a list is thinned. An IN list may have thousands of constants.
const Long = 200

// Add appends the items that a short list lacks.
func Add[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Distinct drops the repeats from a list of any length, in place.
func Distinct[T comparable](list []T) []T {
	const mostScanned = 12
	if len(list) <= mostScanned {
		return Add(list[:0], list...)
	}
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

// Thin keeps the first and the last entries of a long list.
func Thin[T any](list []T) []T {
	if len(list) <= Long {
		return list
	}
	return slices.Concat(list[:Long/2], list[len(list)-Long/2:])
}

// First returns up to n entries.
func First[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// Filter returns a new list of the items that pass a test.
func Filter[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !test(item) })
}

// All reports whether every item passes a test.
func All[T any](list []T, test func(T) bool) bool {
	for _, item := range list {
		if !test(item) {
			return false
		}
	}
	return true
}
