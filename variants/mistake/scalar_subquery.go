package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var scalarSubqueryEntry = entry{rewrite: scalarSubquery, Info: Info{
	Name:    "scalar_subquery",
	Hazard:  true,
	Summary: "A subquery used as one value yields only its first row when it has several; IN or a join uses them all.",
	Title:   "A scalar subquery hides its other rows",
	Rule: "When using a subquery as a single value, check that a key or an aggregate limits it to one row. If nothing does, " +
		"use IN or a join, or say which row is meant.",
}}

func scalarSubquery(p *pass) {
	const allUsed = "If there are several %s, should all of them be used, rather than just one?"
	for e := range p.exprs(syntax.Subquery) {
		s := e.Select
		if analysis.OneRow(s) || len(s.Blocks[0].Outputs) != 1 || s.Limit != nil {
			continue
		}
		var r *Rewrite
		switch c := analysis.Only(s); {
		case analysis.IsBinary(e.Parent, "=", "<>"):
			in := map[string]string{"=": " IN (", "<>": " NOT IN ("}[e.Parent.Op]
			r = p.replace(e.Parent, p.text(analysis.Sibling(e))+in+p.Text(s.Span)+")").ifYes(allUsed, picked{s.Blocks[0]})
		case c != nil && len(s.OrderBy) == 0 && !c.Grouped() && !analysis.HasStar(c):
			value := p.text(c.Outputs[0].Expr)
			r = p.offer(c.Results[0].Replace("CASE WHEN COUNT(DISTINCT "+value+") = 1 THEN MAX("+value+") END")).
				ifNo("If there are several %s, is any one of them good enough?", picked{c})
		default:
			continue
		}
		askManyRows(p, r, e)
	}
	for e := range p.exprs(syntax.In) {
		if e.Select != nil && !e.Not && !analysis.OneRow(e.Select) {
			p.replace(e, p.text(e.Args[0])+" = ("+p.Text(e.Select.Span)+")").ifNo(allUsed, picked{e.Select.Blocks[0]})
		}
	}
}

func askManyRows(p *pass, r *Rewrite, e *syntax.Expr) {
	if c := analysis.Only(e.Select); c != nil && len(c.From) == 1 && c.From[0].Table != nil && !c.Grouped() {
		var sought []*syntax.Expr
		for _, condition := range c.Where.Conjuncts() {
			if analysis.IsBinary(condition, "=") {
				sought = append(sought,
					slices.DeleteFunc(slices.Clone(condition.Args), func(x *syntax.Expr) bool { return x.Kind != syntax.Column })...)
			}
		}
		if columns := analysis.ColumnsOf(c.From[0], sought); len(columns) > 0 {
			r.ask(unique(columns))
			return
		}
	}
	r.ask(atMostRows(p, e.Select, p.Text(e.Select.Span), "1"))
}
