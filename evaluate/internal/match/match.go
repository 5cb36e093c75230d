// Package match finds the new version of each old statement.
package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// How alike two statements must be to count as one, where their names do not settle it.
const (
	inOneFunction = 0.3
	inOneFile     = 0.6
	anywhere      = 0.75
	// onOtherTables allows for a table that was renamed too.
	onOtherTables = 0.85
)

// Statements gives each old statement the place of its new version, or [align.Unpaired].
// A statement is known by its file and name, by its name wherever it moved, by its text under whatever name,
// and last by a text that is much like its own.
func Statements(before, after []project.Statement) []int {
	m := matching{before: before, after: after, partners: slices.Repeat([]int{align.Unpaired}, len(before))}
	m.byKeys(func(s project.Statement) []string {
		return []string{key(s.File, s.Name, key(s.Schema...), syntax.Normal(s.SQL))}
	})
	m.byLikeness(inFunction)
	m.byKeys(func(s project.Statement) []string {
		text, schema := syntax.Normal(s.SQL), key(s.Schema...)
		switch {
		case s.InProgram: // A function may hold several, so its name alone says too little.
			return []string{"", "", key(s.Name, text), "", text}
		case s.Block && !s.Local:
			return []string{key(s.File, s.Name, schema), key(s.File, s.Name), key(s.Name, text), key(s.Name, schema), text}
		}
		return []string{key(s.File, s.Name, schema), key(s.File, s.Name), key(s.Name, text), "", text}
	})
	m.byLikeness(renamed)
	m.byKeys(soleInHolder(before, after))
	return m.partners
}

// soleInHolder gives a key to a program's statement if its function or constant has no other in either version.
func soleInHolder(before, after []project.Statement) func(project.Statement) []string {
	counts := map[string]int{}
	for _, s := range slices.Concat(before, after) {
		counts[key(s.File, s.Name)]++
	}
	return func(s project.Statement) []string {
		if !s.InProgram || counts[key(s.File, s.Name)] != 2 {
			return nil
		}
		return []string{key(s.File, s.Name)}
	}
}

func key(parts ...string) string { return strings.Join(parts, "\x00") }

type matching struct {
	before, after []project.Statement
	partners      []int
}

// byKeys pairs the statements that are left and share a key.
func (m matching) byKeys(keysOf func(project.Statement) []string) {
	gone, fresh := align.Leftovers(m.partners, len(m.after))
	keysAt := func(statements []project.Statement, places []int) (keys [][]string) {
		for _, i := range places {
			keys = append(keys, keysOf(statements[i]))
		}
		return keys
	}
	for i, k := range align.Pair(keysAt(m.before, gone), keysAt(m.after, fresh)) {
		if k != align.Unpaired {
			m.partners[gone[i]] = fresh[k]
		}
	}
}

// A version is a statement that still has no partner.
type version struct {
	*project.Statement
	sketch
	place int
}

// byLikeness pairs the statements that are left, the best scores first. A score of 0 is no match.
func (m matching) byLikeness(score func(old, now version) float64) {
	gone, fresh := align.Leftovers(m.partners, len(m.after))
	if len(gone) == 0 || len(fresh) == 0 {
		return
	}
	type candidate struct {
		old, now int
		score    float64
	}
	var candidates []candidate
	newer := versionsAt(m.after, fresh)
	for _, old := range versionsAt(m.before, gone) {
		for _, now := range newer {
			if s := score(old, now); s > 0 {
				candidates = append(candidates, candidate{old.place, now.place, s})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	taken := map[int]bool{}
	for _, c := range candidates {
		if m.partners[c.old] == align.Unpaired && !taken[c.now] {
			m.partners[c.old], taken[c.now] = c.now, true
		}
	}
}

func versionsAt(statements []project.Statement, places []int) []version {
	versions := make([]version, len(places))
	for i, place := range places {
		versions[i] = version{&statements[place], sketchOf(statements[place].SQL), place}
	}
	return versions
}

// inFunction scores two strings of one function or constant.
func inFunction(old, now version) float64 {
	if !old.InProgram || old.File != now.File || old.Name != now.Name || (old.verb == "select") != (now.verb == "select") {
		return 0
	}
	likeness := old.likeness(now.sketch)
	if old.sharesTable(now.sketch) || old.verb == now.verb && likeness >= anywhere {
		return max(likeness, inOneFunction)
	}
	return 0
}

// renamed scores two statements in different places. Two folders can each have a list.sql,
// so there a name counts only with a table in common.
func renamed(old, now version) float64 {
	likeness, needed := old.likeness(now.sketch), anywhere
	switch {
	case !old.sharesTable(now.sketch):
		needed = onOtherTables
	case old.Name == now.Name && (!old.InProgram || old.verb == now.verb):
		return 1 + likeness
	case old.File == now.File || !old.Block:
		needed = inOneFile
	}
	if old.verb != now.verb || likeness < needed {
		return 0
	}
	return likeness
}
