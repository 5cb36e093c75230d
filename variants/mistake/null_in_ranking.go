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

var nullInRankingEntry = entry{suspect: comparesWithLowest, rewrite: nullInRanking, Info: Info{
	Name:    "null_in_ranking",
	Hazard:  true,
	Summary: "Sorting ranks the rows that hold NULL too, and puts them first in ascending order; MIN and MAX skip them.",
	Title:   "NULL sorts before every value",
	Rule: "When taking the lowest rows with ORDER BY and LIMIT, check whether the sort key can be NULL. If it can, filter " +
		"with IS NOT NULL or sort NULLS LAST.",
}}

const ranked, rankedLowest = "Should %s with no %s be ranked too, as the lowest, rather than left out?", "Should %s with no %s rank as the lowest, rather than the highest?"

func nullInRanking(p *pass) {
	for s := range p.selects() {
		c := analysis.Only(s)
		if c == nil {
			continue
		}
		if len(s.OrderBy) == 0 {
			sortForExtreme(p, c)
			continue
		}
		term := s.OrderBy[0]
		key := term.Expr.Unaliased()
		for _, e := range append(c.Where.Conjuncts(), c.Having.Conjuncts()...) {
			if tested := notNullTest(e); tested != nil && tested.Same(key) {
				p.offer(edit.Drop(e)).ifYes(ranked, aRow{key}, noun{key})
			}
		}
		direction := syntax.Span{Pos: term.Expr.Outer.End, End: term.End}
		switch placed := strings.Index(strings.ToUpper(p.Text(direction)), "NULLS"); {
		case !facts.Nullable(key):
		case placed >= 0:
			p.offer(direction.Replace(strings.TrimRight(p.Text(direction)[:placed], " "))).ifYes(rankedLowest, aRow{key}, noun{key})
		case s.Limit != nil && (p.other != nil || !term.Desc):
			withoutNulls(p, c, term)
		}
		if p.other != nil && !term.Desc && strings.Contains(strings.ToUpper(p.other.SQL), "NULLS") {
			p.offer(syntax.Insert(term.End, " NULLS LAST")).ifNo(rankedLowest, aRow{key}, noun{key})
		}
	}
	for e := range p.callsThat(function.Ranks) {
		if e.Window == nil || len(e.Window.OrderBy) == 0 {
			continue
		}
		term := e.Window.OrderBy[0]
		if facts.Nullable(term.Expr) && (p.other != nil || !term.Desc) && !strings.Contains(strings.ToUpper(p.Text(term.Span)), "NULLS") {
			withoutNulls(p, e.Block, term)
		}
	}
}

// withoutNulls ranks only the rows that have a value. Descending, a NULL wins only if there is nothing else.
func withoutNulls(p *pass, c *syntax.Block, term *syntax.Term) {
	key := term.Expr.Unaliased()
	r := p.offer(edit.Require(p.Query, c, key, edit.Operand(key, edit.Spelled(p.Query, key))+" IS NOT NULL")).
		ifNo(ranked, aRow{key}, noun{key})
	if !term.Desc {
		askNull(r, key)
	}
}

// sortForExtreme sorts where a query that keeps one row compares with the extreme of the same rows.
func sortForExtreme(p *pass, c *syntax.Block) {
	s := c.Select
	if s.Limit == nil {
		return
	}
	for _, e := range append(c.Conditions(), c.Having.Conjuncts()...) {
		if x, highest := analysis.Extreme(e); x != nil && (e.Clause == syntax.InHaving || analysis.SameScope(e)) {
			p.offer(edit.Drop(e), edit.OrderBy(s, p.text(x)+either(highest, " DESC", ""))).ifYes(ranked, aRow{x}, noun{x})
		}
	}
}

func comparesWithLowest(c *syntax.Block) bool {
	return slices.ContainsFunc(c.Conditions(), func(e *syntax.Expr) bool {
		x, highest := analysis.Extreme(e)
		return x != nil && !highest
	})
}
