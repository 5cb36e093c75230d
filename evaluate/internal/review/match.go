package review

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// sharedLines is how much of its text a whole file must keep to be followed under a new name, as in git.
const sharedLines = 0.5

// match gives each old statement the place of its new version. A statement is known by its file and
// name, by its name wherever it moved, or by its text under whatever name.
func match(before, after []project.Statement) []int {
	partners := align.Pair(statementKeys(before), statementKeys(after))
	gone, fresh := align.Leftovers(partners, len(after))
	for _, i := range gone {
		best, score := -1, 0.0
		for place, k := range fresh {
			if s := kinship(before[i], after[k]); s >= sharedLines && s > score {
				best, score = place, s
			}
		}
		if best >= 0 {
			partners[i] = fresh[best]
			fresh = slices.Delete(fresh, best, best+1)
		}
	}
	return partners
}

func statementKeys(statements []project.Statement) [][]string {
	items := make([][]string, len(statements))
	for i, s := range statements {
		key := func(parts ...string) string { return strings.Join(parts, "\x00") }
		text, schema, moved := syntax.Normal(s.SQL), key(s.Schema...), ""
		if s.Block {
			moved = key(s.Name, schema)
		}
		items[i] = []string{key(s.File, s.Name, schema, text), key(s.File, s.Name, schema), key(s.File, s.Name), key(s.Name, text), moved, text}
	}
	return items
}

// kinship says, from 0 to 1, how likely two statements in different places are to be one.
// Two folders can each have a list.sql, so there a name counts only with a table in common.
func kinship(old, now project.Statement) float64 {
	if old.Name == now.Name {
		tables := align.Tables(now.SQL)
		if slices.ContainsFunc(align.Tables(old.SQL), func(name string) bool { return slices.Contains(tables, name) }) {
			return 1
		}
	}
	if old.Block || now.Block {
		return 0
	}
	unclaimed, shared := map[string]int{}, 0
	for line := range strings.Lines(old.SQL) {
		unclaimed[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(now.SQL) {
		if key := strings.TrimSpace(line); unclaimed[key] > 0 {
			unclaimed[key]--
			shared += len(line)
		}
	}
	return float64(shared) / float64(max(len(old.SQL), len(now.SQL), 1))
}
