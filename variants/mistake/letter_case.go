package mistake

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 44, rewrite: letterCase, Info: Info{
		Name:    "letter_case",
		Hazard:  true,
		Summary: "Text is compared with regard to letter case in one query and without it, or in another case, in the other.",
		Title:   "= on text minds letter case",
		Rule: "When comparing text with a literal, check how the column spells it and whether every row spells it alike. Use " +
			"that spelling, or COLLATE NOCASE if it varies.",
	}})
}

func letterCase(p *pass) {
	const anyCase = "Should %s match whether it is in capitals or not?"
	for _, m := range p.gap.Mismatches {
		if shape.IsText(m.Mine) && shape.IsText(m.Theirs) && strings.EqualFold(m.Mine.Value.String(), m.Theirs.Value.String()) {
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
		if e.Parent != nil && e.Parent.IsComparison() && e == e.Parent.Args[0] && shape.IsCall(shape.Sibling(e), e.Name) && len(shape.Sibling(e).Args) == 1 {
			p.offer(edit.Unwrap(p.Query, e), edit.Unwrap(p.Query, shape.Sibling(e))).ifNo(anyCase, e.Args[0])
		}
		for _, m := range p.gap.Mismatches {
			if e.Parent != nil && e.Parent.IsComparison() && m.Mine == shape.Sibling(e) && shape.IsText(m.Theirs) {
				p.offer(edit.Unwrap(p.Query, e), m.Mine.Replace(m.Theirs.Value.SQL())).ifNo(anyCase, e.Args[0])
			}
		}
	}
	if p.other != nil && !foldsCase.MatchString(p.other.SQL) {
		return
	}
	for e := range p.binaries("=", "<>") {
		x, _, literal := shape.AgainstLiteral(e)
		if x == nil || !shape.IsText(literal) || !hasLetters(literal.Value.String()) || x.Kind != syntax.Column || x.Column != nil && x.Column.Collation != "" {
			continue
		}
		value := literal.Value.SQL()
		p.offer(syntax.Insert(literal.Outer.End, " COLLATE NOCASE")).ifYes(anyCase, x).ask(check(x.Column, "%[1]s <> %[2]s COLLATE NOCASE OR %[1]s = %[2]s", value),
			"Does %s mean %s when it holds that text in another letter case?", p.brief(x), value).OnlyIfTriggered = true
	}
}

var foldsCase = regexp.MustCompile(`(?i)\b(lower|upper|nocase)\b`)
