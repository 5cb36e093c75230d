package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: generic + 12, rewrite: wrongLimit, Info: Info{
		Name:    "wrong_limit",
		Summary: "LIMIT or OFFSET keeps another number of rows, or only one of the queries has it.",
		Title:   "Return as many rows as the question asks for",
		Rule: "When a question asks for the top, the first or all rows, check how many that is. Set LIMIT to that number, or " +
			"leave it out.",
	}})
}

const atMost = "Should the list stop after %s?"

func (r *Rewrite) limitedAs(limit *syntax.Limit) {
	if r.ifYes(atMost, limit.Count); limit.Offset != nil {
		r.ifYes("Should the list skip %s and then stop after %s?", limit.Offset, limit.Count)
	}
}

func wrongLimit(p *pass) {
	for s := range p.selects() {
		if s.Limit != nil {
			p.offer(edit.DropLimit(s)).ifNo(atMost, s.Limit.Count)
		}
		if s.Limit != nil && p.other == nil {
			p.replace(s.Limit.Count, p.text(s.Limit.Count)+" + 1")
		}
		for _, part := range shape.With(p.gap.Missing, shape.Count) {
			theirs := part.Expr.Core.Select.Limit
			limit := p.other.Text(theirs.Span)
			if s.Limit != nil {
				p.offer(s.Limit.Replace(limit)).limitedAs(theirs)
			} else if s.Role == part.Expr.Core.Select.Role {
				p.offer(syntax.Insert(s.End, " "+limit)).limitedAs(theirs)
			}
		}
	}
}
