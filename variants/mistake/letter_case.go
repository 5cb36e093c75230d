package mistake

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var letterCaseEntry = entry{rewrite: letterCase, Info: Info{
	Name:    "letter_case",
	Hazard:  true,
	Summary: "The two compare text in another letter case, or only one minds the case.",
	Title:   "= on text minds letter case",
	Rule: "When comparing text with a literal, check how the column spells it and whether every row spells it alike. Use " +
		"that spelling, or COLLATE NOCASE if it varies.",
}}

func letterCase(p *pass) {
	const anyCase = "Should %s match whether it is in capitals or not?"
	for _, m := range p.gap.Mismatches {
		if analysis.IsText(m.Mine) && analysis.IsText(m.Theirs) && strings.EqualFold(m.Mine.Value.String(), m.Theirs.Value.String()) {
			p.borrow(m)
		}
	}
	for e := range p.exprs(syntax.Collate) {
		if strings.EqualFold(e.Name, "nocase") {
			p.offer(edit.Unwrap(p.Query, e)).ifNo(anyCase, e.Args[0])
		}
	}
	for e := range p.calls("lower", "upper") {
		if len(e.Args) != 1 {
			continue
		}
		p.offer(edit.Unwrap(p.Query, e)).ifNo(anyCase, e.Args[0])
		if e.Parent != nil && e.Parent.IsComparison() && e == e.Parent.Args[0] &&
			analysis.IsCall(analysis.Sibling(e), e.Name) && len(analysis.Sibling(e).Args) == 1 {
			p.offer(edit.Unwrap(p.Query, e), edit.Unwrap(p.Query, analysis.Sibling(e))).ifNo(anyCase, e.Args[0])
		}
		for _, m := range p.gap.Mismatches {
			if e.Parent != nil && e.Parent.IsComparison() && m.Mine == analysis.Sibling(e) && analysis.IsText(m.Theirs) {
				p.offer(edit.Unwrap(p.Query, e), m.Mine.Replace(m.Theirs.Value.SQL())).ifNo(anyCase, e.Args[0])
			}
		}
	}
	if p.other != nil && !foldsCase.MatchString(p.other.SQL) {
		return
	}
	for e := range p.binaries("=", "<>") {
		x, _, literal := analysis.AgainstLiteral(e)
		if x == nil || !analysis.IsText(literal) || !hasLetters(literal.Value.String()) ||
			x.Kind != syntax.Column || x.Column != nil && x.Column.Collation != "" {
			continue
		}
		value := literal.Value.SQL()
		p.offer(syntax.Insert(literal.Outer.End, " COLLATE NOCASE")).ifYes(anyCase, x).
			ask(check(x.Column, "%[1]s <> %[2]s COLLATE NOCASE OR %[1]s = %[2]s", value)).OnlyIfTriggered = true
	}
}

var foldsCase = regexp.MustCompile(`(?i)\b(lower|upper|nocase)\b`)
