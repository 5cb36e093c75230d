package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var whereUndoesLeftJoinEntry = entry{rewrite: whereUndoesLeftJoin, Info: Info{
	Name:   "where_undoes_left_join",
	Hazard: true,
	Summary: "A WHERE condition on a left-joined table also drops the rows that found no match; in ON it only chooses the " +
		"matches.",
	Title: "WHERE turns a LEFT JOIN into an inner join",
	Rule: "When filtering on a left-joined table, check whether rows with no match should stay. If they should, move the " +
		"condition from WHERE into ON.",
}}

const stays = "Should %s still be listed when it has no %s where %s?"

func whereUndoesLeftJoin(p *pass) {
	for c := range p.blocks() {
		for i, s := range c.From {
			if s.Join != syntax.LeftJoin {
				continue
			}
			filterIntoOn(p, i, s)
			for _, e := range s.On.Conjuncts() {
				if !analysis.IsLink(e) && e != s.On && analysis.Mentions(p.Query, e, s) {
					p.offer(edit.Drop(e), edit.Where(p.Query, c, edit.Conjunct(e, p.Text(e.Span)))).ifNo(stays, partnerOf(s), rowName{s}, allOf{e})
				}
			}
			keepLaterJoinsLeft(p, i, s)
		}
	}
}

func filterIntoOn(p *pass, i int, s *syntax.Source) {
	c := s.Block
	rows := edit.RowsOf(p.Query, c)
	if rows == nil {
		return
	}
	moved := rows.Drop(func(e *syntax.Expr) bool {
		return e.Clause == syntax.InWhere && facts.RejectsNull(e, func(x *syntax.Expr) bool { return x.Source == s }) &&
			notNullTest(e) == nil && !analysis.Mentions(p.Query, e, c.From[i+1:]...)
	})
	if len(moved) > 0 {
		rows.Items[i].On = append(rows.Items[i].On, moved...)
		p.offer(rows.Edits()...).ifYes(stays, partnerOf(s), rowName{s}, allOf{moved[0].Expr}).ask(nil)
	}
}

// keepLaterJoinsLeft mends the other way to undo a left join: an inner join on its columns.
func keepLaterJoinsLeft(p *pass, i int, s *syntax.Source) {
	optional := []*syntax.Source{s}
	var edits []syntax.Edit
	for _, later := range s.Block.From[i+1:] {
		if later.Join == syntax.InnerJoin && later.On != nil && !later.Nested &&
			facts.RejectsNull(later.On, func(x *syntax.Expr) bool { return slices.Contains(optional, x.Source) }) {
			optional, edits = append(optional, later), append(edits, edit.JoinKind(later, "LEFT JOIN"))
		}
	}
	if len(edits) > 0 {
		p.offer(edits...).keeps(true, partnerOf(s), s).ask(nil)
	}
}
