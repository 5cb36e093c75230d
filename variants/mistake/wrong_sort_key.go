package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongSortKeyEntry = entry{generic: true, rewrite: wrongSortKey, Info: Info{
	Name:    "wrong_sort_key",
	Summary: "The rows are sorted by something else, or not at all.",
	Title:   "Sort by what the question ranks on",
	Rule: "When order matters or a LIMIT follows, check what the question ranks by and how it breaks ties. Put exactly that " +
		"in ORDER BY; without it any order may come back.",
}}

func wrongSortKey(p *pass) {
	for s := range p.selects() {
		if n := len(s.OrderBy); p.other == nil && n > 1 {
			p.offer(syntax.Span{Pos: s.OrderBy[n-2].End, End: s.OrderBy[n-1].End}.Replace(""))
		}
		if len(analysis.With(p.gap.Missing, analysis.SortKey)) == 0 {
			continue
		}
		for _, theirs := range p.other.Selects {
			if terms, ok := p.borrowTerms(theirs.OrderBy, s.Blocks[0]); ok && terms != "" {
				p.offer(edit.OrderBy(s, terms)).choice = sortedAs(s, theirs)
			}
		}
	}
}

// sortedAs asks whether a select should be sorted as another is.
func sortedAs(mine, theirs *syntax.Select) *choice {
	rows := aside{many{mine.Blocks[0]}}
	if len(mine.OrderBy) == 0 {
		return &choice{"Should the %s be sorted by %s, rather than come in any order?", []any{rows, theirs.OrderBy}, true}
	}
	return &choice{
		"Should the %s be sorted by %s, rather than by %s?", []any{rows, theirs.OrderBy, option{mine.OrderBy, theirs.OrderBy}}, true,
	}
}
