package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongGroupingEntry = entry{generic: true, rewrite: wrongGrouping, Info: Info{
	Name:    "wrong_grouping",
	Summary: "The rows are grouped by other keys, or only one of the queries groups them.",
	Title:   "Group by what the answer has one row for",
	Rule:    "When aggregating, check what one row of the answer stands for. Group by exactly the columns that identify that.",
}}

func wrongGrouping(p *pass) {
	for c := range p.blocks() {
		if p.other == nil {
			for i := range c.GroupBy {
				if len(c.GroupBy) > 1 {
					p.offer(edit.GroupBy(c, edit.List(p.Query, slices.Delete(slices.Clone(c.GroupBy), i, i+1))))
				}
			}
			continue
		}
		if len(analysis.With(p.gap.Extra, analysis.GroupKey))+len(analysis.With(p.gap.Missing, analysis.GroupKey)) == 0 {
			return
		}
		for _, theirs := range p.other.Blocks {
			if keys, ok := p.borrowList(theirs.GroupBy, c); ok {
				p.offer(edit.GroupBy(c, keys)).choice = groupedAs(c, theirs)
			}
		}
	}
}

// groupedAs asks whether a block should be grouped as another is.
func groupedAs(mine, theirs *syntax.Block) *choice {
	const question = "Should the %s be grouped by %s, rather than %s?"
	grouped, other := theirs, mine
	if len(theirs.GroupBy) == 0 {
		grouped, other = mine, theirs
	}
	rows := aside{many{ungrouped{grouped}}}
	switch {
	case len(other.GroupBy) > 0:
		return &choice{
			"Should the %s be grouped by %s, rather than by %s?", []any{rows, theirs.GroupBy, option{mine.GroupBy, theirs.GroupBy}}, true,
		}
	case other.Grouped():
		return &choice{question, []any{rows, grouped.GroupBy, "all taken together"}, grouped == theirs}
	}
	return &choice{question, []any{rows, grouped.GroupBy, "taken one by one"}, grouped == theirs}
}
