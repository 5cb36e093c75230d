package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongJoinColumnEntry = entry{generic: true, rewrite: wrongJoinColumn, Info: Info{
	Name:    "wrong_join_column",
	Summary: "The tables are joined on other columns.",
	Title:   "Join on the columns that relate the tables",
	Rule: "When two tables can be related in more than one way, check which relation the question means. Join on that " +
		"foreign key, not on a column that only looks alike.",
}}

const matchedBy = "Should %s be matched by its %s, rather than by its %s?"

// linkedAs asks whether tables should be joined by the other query's pair of columns.
func linkedAs(mine, theirs [2]*syntax.Expr) *choice {
	for i := range mine {
		for j := range theirs {
			old, now := mine[1-i].Origin().Column, theirs[1-j].Origin().Column
			if old != nil && now != nil && old.Table == now.Table && mine[i].Origin().Column == theirs[j].Origin().Column {
				return &choice{matchedBy, []any{old.Table, now, option{old, now}}, true}
			}
		}
	}
	return &choice{"Should records go together when %s, rather than when %s?", []any{equal(theirs), option{equal(mine), equal(theirs)}}, true}
}

func wrongJoinColumn(p *pass) {
	for _, m := range p.gap.Mismatches {
		if m.Role == analysis.Joining && m.Mine.Column != nil && m.Theirs.Column != nil && m.Mine.Column.Table == m.Theirs.Column.Table {
			p.replace(m.Mine, edit.Ref(m.Mine.Source, m.Theirs.Column.Name)).
				ifYes(matchedBy, m.Mine.Column.Table, m.Theirs.Column, m.Mine.Column)
		}
	}
	for _, mine := range analysis.With(p.gap.Extra, analysis.Joining) {
		for _, theirs := range analysis.With(p.gap.Missing, analysis.Joining) {
			if analysis.IsLink(mine.Expr) && mine.Expr.End > 0 {
				relink(p, mine, theirs)
			}
		}
	}
	if p.other != nil {
		return
	}
	for c := range p.blocks() {
		for _, link := range analysis.Links(c) {
			if analysis.Parent(link.Near.Column) == nil || link.Near.End == 0 {
				continue
			}
			for _, column := range link.Near.Column.Table.Columns {
				if column != link.Near.Column && analysis.Parent(column) == analysis.Parent(link.Near.Column) {
					p.replace(link.Near, edit.Ref(link.Near.Source, column.Name))
				}
			}
		}
	}
}

// relink replaces a join condition with the other query's, wherever its tables stand.
func relink(p *pass, link, theirs analysis.Part) {
	x, y := theirs.Ends[0].Origin().Column, theirs.Ends[1].Origin().Column
	for _, a := range link.Expr.Block.From {
		for _, b := range link.Expr.Block.From {
			if x != nil && y != nil && a != b && a.Table == x.Table && b.Table == y.Table && analysis.Mentions(p.Query, link.Expr, a, b) {
				p.replace(link.Expr, edit.Ref(a, x.Name)+" = "+edit.Ref(b, y.Name)).choice = linkedAs(link.Ends, theirs.Ends)
			}
		}
	}
}
