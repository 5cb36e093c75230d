package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongColumnEntry = entry{generic: true, rewrite: wrongColumn, Info: Info{
	Name:    "wrong_column",
	Summary: "Another column is used.",
	Title:   "Check that the column means what the question asks",
	Rule: "When several columns look alike or agree on today's rows, check what each one means. Use the one that the " +
		"question names.",
}}

func wrongColumn(p *pass) {
	for _, m := range p.gap.Mismatches {
		if m.Role == analysis.Joining || m.Mine.Kind != syntax.Column || m.Theirs.Kind != syntax.Column {
			continue
		}
		for _, column := range edit.Borrow(p.other, m.Theirs, m.Mine.Block.From) {
			p.replace(m.Mine, column).borrowed(m.Mine, m.Theirs)
			var everywhere []syntax.Edit
			for _, use := range analysis.Uses(p.Query, m.Mine.Source) {
				if use.Same(m.Mine) && (use.Parent == nil || !analysis.IsLink(use.Parent)) {
					everywhere = append(everywhere, use.Replace(column))
				}
			}
			p.offer(everywhere...).borrowed(m.Mine, m.Theirs)
		}
	}
	if p.other != nil {
		return
	}
	for e := range p.exprs(syntax.Column) {
		if e.Column == nil || e.Clause == syntax.InFrom || e.Clause == syntax.InOrderBy && len(e.Block.Select.Blocks) > 1 || e.Column.PrimaryKey {
			continue
		}
		// Of the columns of the same type, the nearest is the likeliest to be mixed up with it.
		var twin *schema.Column
		for _, c := range e.Column.Table.Columns {
			if c != e.Column && c.Type == e.Column.Type && !c.PrimaryKey && !c.Hidden &&
				(twin == nil || c.Index-e.Column.Index < e.Column.Index-twin.Index) {
				twin = c
			}
		}
		if twin != nil {
			p.replace(e, edit.Ref(e.Source, twin.Name))
		}
	}
}
