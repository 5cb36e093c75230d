package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var nullKeysAsDuplicatesEntry = entry{suspect: deletesByGroup, rewrite: nullKeysAsDuplicates, Info: Info{
	Name:    "null_keys_as_duplicates",
	Hazard:  true,
	Summary: "Grouping puts all NULLs together, so a clean-up takes rows with no key for duplicates.",
	Title:   "Rows with no key are not duplicates",
	Rule: "When deleting all but one row of each group, check whether a grouped column can be NULL. If such rows are " +
		"different things, leave them out with IS NOT NULL.",
}}

func nullKeysAsDuplicates(p *pass) {
	for _, w := range p.Writes {
		if w.Kind == syntax.InsertRows {
			continue
		}
		var guards []string
		var keys []*syntax.Expr
		for _, key := range groupingKeys(p, w) {
			own := func(e *syntax.Expr) bool { return e.Kind == syntax.IsNull && e.Args[0].Column == key.Column }
			if key.Column != nil && key.Column.Table == w.Target.Table &&
				facts.Nullable(key) && !w.Block().Where.Has(own) && !slices.ContainsFunc(keys, key.Same) {
				guards, keys = append(guards, edit.Ref(w.Target, key.Name)+" IS NOT NULL"), append(keys, key)
			}
		}
		if len(keys) > 0 {
			r := p.offer(edit.Where(p.Query, w.Block(), strings.Join(guards, " AND ")))
			askNulls(r.ifNo("Are two %s with no %s duplicates of each other?", many{w.Target}, noun{keys[0]}), keys)
		}
	}
}

// groupingKeys lists what the subqueries of a write group or number their rows by.
func groupingKeys(p *pass, w *syntax.Write) (keys []*syntax.Expr) {
	for c := range p.blocks() {
		if c.Pos > w.Pos && c.End <= w.End && slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool { return e.Is(function.Extreme) }) {
			keys = append(keys, c.GroupBy...)
		}
	}
	for e := range p.calls("row_number") {
		if e.Window != nil && analysis.Within(e, w.Span) {
			keys = append(keys, e.Window.Partition...)
		}
	}
	for i, key := range keys {
		keys[i] = key.Unaliased()
	}
	return keys
}

// deletesByGroup reports whether a block groups or partitions rows for a DELETE.
func deletesByGroup(c *syntax.Block) bool {
	groups := len(c.GroupBy) > 0 ||
		slices.ContainsFunc(analysis.Outputs(c), func(e *syntax.Expr) bool { return e.Window != nil && len(e.Window.Partition) > 0 })
	for c.Select.Outer != nil {
		c = c.Select.Outer
	}
	return groups && c.Write != nil && c.Write.Kind == syntax.DeleteRows
}
