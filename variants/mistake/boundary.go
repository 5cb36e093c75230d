package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var boundaryEntry = entry{rewrite: boundary, Info: Info{
	Name:    "boundary",
	Summary: "A value exactly on the boundary is included by one query and left out by the other.",
	Title:   "Check which side the boundary is on",
	Rule: "When a question says over, at least, before or up to, check whether the limit itself belongs. Use >= and <= to " +
		"include it, > and < to leave it out; BETWEEN includes both ends.",
}}

func boundary(p *pass) {
	const exactly = "Should %s count when %s is exactly %s?"
	flipped := map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
	for e := range p.binaries("<", "<=", ">", ">=") {
		p.offer(edit.Operator(e, flipped[e.Op])).given(len(e.Op) == 1, exactly, aside{aRow{e}}, e.Args[0], e.Args[1])
		if p.other == nil || !analysis.IsBinary(e.Parent, "AND", "OR") {
			continue
		}
		for end := range p.binaries("<", "<=", ">", ">=") {
			if end.Pos > e.Pos && end.Block == e.Block && end.Args[0].Same(e.Args[0]) { // Both ends of a range.
				p.offer(edit.Operator(e, flipped[e.Op]), edit.Operator(end, flipped[end.Op])).
					given(len(e.Op) == 1, exactly, aside{aRow{e}}, e.Args[0], e.Args[1])
			}
		}
	}
	for e := range p.exprs(syntax.Between) {
		x, not := p.text(e.Args[0]), either(e.Not, "NOT ", "")
		for _, ops := range [][2]string{{" >= ", " < "}, {" > ", " <= "}, {" > ", " < "}} {
			end := e.Args[map[string]int{" > ": 1, " >= ": 2}[ops[0]]]
			p.replace(e, not+"("+x+ops[0]+p.text(e.Args[1])+" AND "+x+ops[1]+p.text(e.Args[2])+")").
				given(e.Not, exactly, aside{aRow{e}}, e.Args[0], end)
		}
	}
}
