package workspace

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// reordered names each function in which a write has changed places with another statement.
// Both statements are as they were, so no comparison would show it.
func reordered(old, now []project.Statement) (gaps []Gap) {
	type function struct{ file, name string }
	before := map[function][]string{}
	for _, group := range byHolder(old) {
		before[function{group[0].File, group[0].Name}] = normalTexts(group)
	}
	for _, group := range byHolder(now) {
		first := group[0]
		if first.InProgram && len(group) > 1 && writeMoved(before[function{first.File, first.Name}], normalTexts(group)) {
			gaps = append(gaps,
				Gap{File: first.File, Line: first.Line, Name: first.Name, Reason: "its statements are in another order, and each is checked alone"})
		}
	}
	return gaps
}

func normalTexts(statements []project.Statement) (texts []string) {
	for _, s := range statements {
		texts = append(texts, syntax.Normal(s.SQL))
	}
	return texts
}

// writeMoved reports whether a write has another place among the statements that both lists have once.
func writeMoved(before, after []string) bool {
	counts := map[string][2]int{}
	for side, texts := range [][]string{before, after} {
		for _, text := range texts {
			n := counts[text]
			n[side]++
			counts[text] = n
		}
	}
	unshared := func(text string) bool { return counts[text] != [2]int{1, 1} }
	before = slices.DeleteFunc(slices.Clone(before), unshared)
	after = slices.DeleteFunc(slices.Clone(after), unshared)
	for i, text := range after {
		if text != before[i] && isWrite(text) {
			return true
		}
	}
	return false
}

func isWrite(sql string) bool {
	return slices.ContainsFunc(syntax.Code(sql), func(t syntax.Token) bool {
		return t.Text == "into" || t.Text == "update" || t.Text == "delete"
	})
}
