package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// Outline counts what a query says: its tables, links, filters, keys and result columns, and what
// they are made of. It ignores aliases, nesting and all order but that of the result columns, and so can
// only guide a search for rewrites.
type Outline struct {
	counts  map[string]int
	results []string
}

// OutlineOf outlines a query.
func OutlineOf(q *syntax.Query) Outline {
	o := Outline{counts: map[string]int{}}
	var atoms func(analysis.Role, *syntax.Expr)
	atoms = func(role analysis.Role, e *syntax.Expr) {
		e, head := analysis.Head(e)
		o.counts[string(role)+":"+head]++
		for _, x := range analysis.Operands(e) {
			atoms(role, x)
		}
	}
	for _, part := range analysis.Parts(q) {
		switch o.counts[part.Key] += 2; part.Role {
		case analysis.Feature, analysis.Count:
		case analysis.Joining:
			atoms(part.Role, part.Ends[0])
			atoms(part.Role, part.Ends[1])
		default:
			atoms(part.Role, part.Expr)
		}
	}
	for _, e := range analysis.Outputs(q.Root.Blocks[0]) {
		o.results = append(o.results, analysis.Canon(e))
	}
	return o
}

// Distance is how much two outlines differ. It is 0 for queries that say the same things.
func (o Outline) Distance(other Outline) int {
	distance := 0
	if !slices.Equal(o.results, other.results) &&
		slices.Equal(slices.Sorted(slices.Values(o.results)), slices.Sorted(slices.Values(other.results))) {
		distance++
	}
	for key, n := range o.counts {
		distance += max(n-other.counts[key], 0)
	}
	for key, n := range other.counts {
		distance += max(n-o.counts[key], 0)
	}
	return distance
}
