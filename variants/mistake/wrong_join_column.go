package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: generic + 0, rewrite: wrongJoinColumn, Info: Info{
		Name:    "wrong_join_column",
		Summary: "The tables are joined on other columns.",
		Title:   "Join on the columns that relate the tables",
		Rule: "When two tables can be related in more than one way, check which relation the question means. Join on that " +
			"foreign key, not on a column that only looks alike.",
	}})
}

const linkedBy = "Should the rows be matched by %s rather than %s?"

func wrongJoinColumn(p *pass) {
	for _, m := range p.gap.Mismatches {
		if m.Role == shape.Joining && m.Mine.Column != nil && m.Theirs.Column != nil && m.Mine.Column.Table == m.Theirs.Column.Table {
			p.replace(m.Mine, edit.Ref(m.Mine.Source, m.Theirs.Column.Name)).ifYes(linkedBy, m.Theirs, m.Mine)
		}
	}
	for _, mine := range shape.With(p.gap.Extra, shape.Joining) {
		for _, theirs := range shape.With(p.gap.Missing, shape.Joining) {
			if shape.IsLink(mine.Expr) && mine.Expr.End > 0 {
				relink(p, mine, theirs.Ends[0].Origin().Column, theirs.Ends[1].Origin().Column)
			}
		}
	}
	if p.other != nil {
		return
	}
	for c := range p.cores() {
		for _, link := range shape.Links(c) {
			if shape.Parent(link.Near.Column) == nil || link.Near.End == 0 {
				continue
			}
			for _, column := range link.Near.Column.Table.Columns {
				if column != link.Near.Column && shape.Parent(column) == shape.Parent(link.Near.Column) {
					p.replace(link.Near, edit.Ref(link.Near.Source, column.Name))
				}
			}
		}
	}
}

// relink replaces a join condition with an equality of x and y, wherever their tables stand.
func relink(p *pass, link shape.Part, x, y *schema.Column) {
	for _, a := range link.Expr.Core.From {
		for _, b := range link.Expr.Core.From {
			if x != nil && y != nil && a != b && a.Table == x.Table && b.Table == y.Table && shape.Mentions(p.Query, link.Expr, a, b) {
				p.replace(link.Expr, edit.Ref(a, x.Name)+" = "+edit.Ref(b, y.Name)).ifYes(linkedBy, []*schema.Column{x, y}, link.Ends[:])
			}
		}
	}
}
