package mistake

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var likeVsEqualsEntry = entry{suspect: usesLike, rewrite: likeVsEquals, Info: Info{
	Name:    "like_vs_equals",
	Hazard:  true,
	Summary: "LIKE ignores letter case and reads % and _ as wildcards, and = matches the text exactly.",
	Title:   "LIKE is not equality",
	Rule: "When matching text, check whether part of it, or another letter case, should match. Use = for the exact value " +
		"and LIKE for a pattern, with ESCAPE for a literal _ or %.",
}}

const onlyUnderscore = "In %s, should the _ of %s match only an underscore, rather than any character?"

func likeVsEquals(p *pass) {
	const onlyExactly = "Should it look for %s whose %s is exactly %s, rather than any that %s?"
	for e := range p.exprs(syntax.Like) {
		x, pattern := e.Args[0], e.Args[1]
		if e.Op != "LIKE" || !analysis.IsText(pattern) || len(e.Args) > 2 {
			continue
		}
		text := pattern.Value.String()
		exact := value.Text(strings.Trim(text, "%")).SQL()
		about := []any{aside{many{x}}, noun{x}, english.Literal(value.Text(bareText(pattern))), aside{likeness{e}}}
		r := p.replace(e, p.text(x)+either(e.Not, " <> ", " = ")+exact).ifYes(onlyExactly, about...)
		switch {
		case !strings.ContainsAny(text, "%_") && hasLetters(text):
			r.ask(check(x.Column, "%[1]s NOT LIKE %[2]s OR %[1]s = %[2]s", exact))
		case underscoreInWord.MatchString(text) && !strings.Contains(text, `\`):
			escaped := value.Text(strings.ReplaceAll(text, "_", `\_`)).SQL() + ` ESCAPE '\'`
			p.replace(pattern, escaped).ifYes(onlyUnderscore,
				aside{x}, pattern).ask(check(x.Column, "%[1]s NOT LIKE %[2]s OR %[1]s LIKE %[3]s", pattern.Value.SQL(), escaped))
		case !e.Not && wholeWords.MatchString(text) && x.Column != nil:
			// A pattern that finds only its own text today is an equality that was written loosely.
			whole := p.replace(pattern, exact).ifYes(onlyExactly, about...)
			whole.ask(check(x.Column, "%[1]s NOT LIKE %[2]s OR %[1]s LIKE %[3]s", pattern.Value.SQL(), exact)).OnlyIfAlike = true
		}
	}
	for e := range p.binaries("=") {
		if x, _, literal := analysis.AgainstLiteral(e); x != nil && analysis.IsText(literal) && p.other == nil {
			p.replace(e, p.text(x)+" LIKE "+value.Text("%"+literal.Value.String()+"%").SQL())
		}
	}
	for _, m := range p.gap.Mismatches {
		mine, theirs := m.Mine, m.Theirs
		if (mine.Kind == syntax.Like && analysis.IsBinary(theirs, "=", "<>") ||
			analysis.IsBinary(mine, "=", "<>") && theirs.Kind == syntax.Like) &&
			analysis.Canon(mine.Args[0]) == analysis.Canon(theirs.Args[0]) &&
			strings.EqualFold(bareText(mine.Args[1]), bareText(theirs.Args[1])) {
			p.borrow(m)
		}
	}
}

var (
	underscoreInWord = regexp.MustCompile(`[\pL\pN]_[\pL\pN%]`)
	wholeWords       = regexp.MustCompile(`^%[\pL ]+%$`)
)

func bareText(e *syntax.Expr) string { return strings.Trim(e.Value.String(), "%") }

func hasLetters(text string) bool { return strings.ToLower(text) != strings.ToUpper(text) }

func usesLike(c *syntax.Block) bool {
	return c.Where.Has(func(e *syntax.Expr) bool { return e.Kind == syntax.Like && e.Op == "LIKE" })
}
