package mistake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var skippedLookupEntry = entry{rewrite: skippedLookup, Info: Info{
	Name:    "skipped_lookup",
	Summary: "One query uses a key where the other looks up the row that it refers to.",
	Title:   "Look a key up instead of guessing it",
	Rule: "When a question names a thing and the table holds only its key, check where the name is stored. Join that table " +
		"and filter or show the name; do not compare the key with a name or hard-code its value.",
}}

func skippedLookup(p *pass) {
	for c := range p.blocks() {
		for _, l := range p.lookups(c) {
			far, edits := edit.Joined(p.Query, l.near, l.column, l.far.Column)
			isKey := func(e *syntax.Expr) bool { return e.Source == l.near && e.Column != nil && e.Column.Name == l.column }
			own := func(e *syntax.Expr) bool {
				return !slices.ContainsFunc(analysis.Columns(e), func(x *syntax.Expr) bool { return x.Source != l.far.Source })
			}
			var filters []string
			var first *syntax.Expr
			for _, e := range analysis.Filters(p.other, l.far.Source) {
				if spelled := edit.Borrow(p.other, e, []*syntax.Source{far}); len(spelled) > 0 && own(e) {
					filters = append(filters, edit.Conjunct(e, spelled[0]))
					first = cmp.Or(first, e)
				}
			}
			for _, part := range analysis.With(p.gap.Extra, analysis.Filter) {
				if len(filters) > 0 && part.Expr.Has(isKey) && !analysis.HasSubquery(part.Expr) {
					p.offer(append([]syntax.Edit{part.Expr.Replace(strings.Join(filters, " AND "))}, edits...)...).
						ifYes(lookFor, many{l.near}, allOf{first}, option{allOf{part.Expr}, allOf{first}})
				}
			}
			for _, m := range p.gap.Mismatches {
				if m.Role == analysis.Output && isKey(m.Mine) && m.Theirs.Source == l.far.Source && !m.Theirs.Same(l.far) {
					p.offer(append([]syntax.Edit{m.Mine.Replace(edit.Ref(far, m.Theirs.Name))}, edits...)...).borrowed(m.Mine, m.Theirs)
				}
			}
		}
	}
}
