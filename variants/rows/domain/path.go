package domain

import (
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// A path is written as in SQL, without the leading $. Two more stand among a column's paths.
const (
	// AnyElement is a step to any element of a list.
	AnyElement = "[]"
	// AnyKey is the whole path where the keys are searched, or left to a parameter.
	AnyKey = "*"
)

// Steps splits a path into its keys and positions. A key in quotes may hold any character.
func Steps(path string) []string {
	var steps []string
	start, quoted := 0, false
	for i, r := range path + "." {
		if r == '"' {
			quoted = !quoted
		}
		if quoted || r != '.' && r != '[' {
			continue
		}
		if i > start {
			steps = append(steps, path[start:i])
		}
		start = i
		if r == '.' {
			start++
		}
	}
	return steps
}

// AddPath notes that a path is read. The longest comes first, so that a shorter one does not put a plain value in its way.
func (h *Hints) AddPath(path string) {
	h.Paths = lists.Add(h.Paths, path)
	slices.SortStableFunc(h.Paths, func(a, b string) int { return len(b) - len(a) })
}

// ReadsList reports whether the document itself is read as an array.
func (h *Hints) ReadsList() bool {
	return slices.ContainsFunc(h.Paths, func(path string) bool { return strings.HasPrefix(path, "[") })
}

// searchesKeys reports whether all that is read of a document is its members under keys that the statements do not name.
func (h *Hints) searchesKeys() bool {
	return slices.Contains(h.Paths, AnyKey) && lists.All(h.leafPaths(), func(path string) bool { return path == AnyElement })
}

// leafPaths lists the paths that are read, but for those that only lead to others.
func (h *Hints) leafPaths() []string {
	leading := map[string]bool{"": true, AnyKey: true}
	for _, path := range h.Paths {
		steps := Steps(path)
		for n := range steps {
			leading[strings.Join(steps[:n], ".")] = true
		}
	}
	return lists.Filter(h.Paths, func(path string) bool { return !leading[path] })
}

// lastPosition returns the greatest place in a list that a path names, if any does.
func (h *Hints) lastPosition() []int {
	last := -1
	for _, path := range h.Paths {
		for _, step := range Steps(path) {
			if step[0] == '[' {
				last = max(last, positionOf(step, -1))
			}
		}
	}
	if last < 0 {
		return nil
	}
	return []int{last}
}

// positionOf returns the place in a list that a step names, or else the given one.
func positionOf(step string, otherwise int) int {
	if n, ok := NumberOf(value.Text(strings.Trim(step, "[]"))); ok {
		return int(min(max(n.Int(), 0), lists.Long))
	}
	return otherwise
}

// withMember returns a copy of a node in which change has replaced the member at some steps.
// A step that names no position in a list takes the given one.
func withMember(node any, steps []string, element int, change func(old any) any) any {
	if len(steps) == 0 {
		return change(node)
	}
	if steps[0][0] == '[' {
		list, _ := node.([]any)
		at := positionOf(steps[0], min(element, len(list)))
		list = slices.Concat(list, make([]any, max(0, at+1-len(list))))
		list[at] = withMember(list[at], steps[1:], element, change)
		return list
	}
	old, _ := node.(map[string]any)
	object := make(map[string]any, len(old)+1)
	maps.Copy(object, old)
	key := strings.Trim(steps[0], `"`)
	object[key] = withMember(object[key], steps[1:], element, change)
	return object
}
