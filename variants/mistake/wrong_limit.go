package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var wrongLimitEntry = entry{generic: true, rewrite: wrongLimit, Info: Info{
	Name:    "wrong_limit",
	Summary: "LIMIT or OFFSET keeps another number of rows, or only one of the queries has it.",
	Title:   "Return as many rows as the question asks for",
	Rule: "When a question asks for the top, the first or all rows, check how many that is. Set LIMIT to that number, or " +
		"leave it out.",
}}

// stretch words the rows that a limit, which may be nil, keeps.
func stretch(limit *syntax.Limit) string {
	var s english.Sentence
	switch {
	case limit == nil:
		return "all of them"
	case limit.Offset != nil:
		return s.Of(limit.Count) + " after skipping " + s.Of(limit.Offset)
	case analysis.IsNumber(limit.Count, 1):
		return "only the first"
	case limit.Count.Kind == syntax.Literal:
		return "the first " + s.Of(limit.Count)
	}
	return "as many as " + s.Of(limit.Count)
}

// limitedAs asks whether a select should have another limit, which may be nil.
func (r *Rewrite) limitedAs(s *syntax.Select, limit *syntax.Limit) {
	const question = "Of the %s, should it take %s, rather than %s?"
	if rows := (aside{many{s.Blocks[0]}}); limit == nil {
		r.ifNo(question, rows, stretch(s.Limit), stretch(nil))
	} else {
		r.ifYes(question, rows, stretch(limit), option{stretch(s.Limit), stretch(limit)})
	}
}

func wrongLimit(p *pass) {
	for s := range p.selects() {
		if s.Limit != nil {
			p.offer(edit.DropLimit(s)).limitedAs(s, nil)
		}
		if s.Limit != nil && p.other == nil {
			p.replace(s.Limit.Count, p.text(s.Limit.Count)+" + 1")
		}
		for _, part := range analysis.With(p.gap.Missing, analysis.Count) {
			theirs := part.Expr.Block.Select.Limit
			limit := p.other.Text(theirs.Span)
			if s.Limit != nil {
				p.offer(s.Limit.Replace(limit)).limitedAs(s, theirs)
			} else if s.Role == part.Expr.Block.Select.Role {
				p.offer(syntax.Insert(s.End, " "+limit)).limitedAs(s, theirs)
			}
		}
	}
}
