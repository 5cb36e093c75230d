package mistake

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 46, suspect: usesLike, rewrite: likeVsEquals, Info: Info{
		Name:    "like_vs_equals",
		Hazard:  true,
		Summary: "LIKE ignores letter case and reads % and _ as wildcards, and = matches the text exactly.",
		Title:   "LIKE is not equality",
		Rule: "When matching text, check whether part of it, or another letter case, should match. Use = for the exact value " +
			"and LIKE for a pattern, with ESCAPE for a literal _ or %.",
	}})
}

func likeVsEquals(p *pass) {
	const onlyExactly = "Should only a %s of exactly %s match?"
	for e := range p.exprs(syntax.Like) {
		x, pattern := e.Args[0], e.Args[1]
		if e.Op != "LIKE" || !shape.IsText(pattern) || len(e.Args) > 2 {
			continue
		}
		text := pattern.Value.String()
		exact := sandbox.Text(strings.Trim(text, "%")).SQL()
		r := p.replace(e, p.text(x)+map[bool]string{false: " = ", true: " <> "}[e.Not]+exact).ifYes(onlyExactly, noun{x}, exact)
		switch {
		case !strings.ContainsAny(text, "%_") && hasLetters(text):
			r.ask(check(x.Column, "%[1]s NOT LIKE %[2]s OR %[1]s = %[2]s", exact), "Can %s hold %s in another letter case, and should that match?", p.brief(x), exact)
		case underscoreInWord.MatchString(text) && !strings.Contains(text, `\`):
			escaped := sandbox.Text(strings.ReplaceAll(text, "_", `\_`)).SQL() + ` ESCAPE '\'`
			p.replace(pattern, escaped).ifYes("Should the _ in %s match only an underscore?", pattern).ask(check(x.Column, "%[1]s NOT LIKE %[2]s OR %[1]s LIKE %[3]s", pattern.Value.SQL(), escaped),
				"Should the _ in %s match any character of %s, or only an underscore?", pattern.Value.SQL(), p.brief(x))
		case !e.Not && wholeWords.MatchString(text) && x.Column != nil:
			// A pattern that finds only its own text today is an equality that was written loosely.
			whole := p.replace(pattern, exact).ifYes(onlyExactly, noun{x}, exact)
			whole.ask(check(x.Column, "%[1]s NOT LIKE %[2]s OR %[1]s LIKE %[3]s", pattern.Value.SQL(), exact),
				"Can a longer value of %s contain %s, and should that match too?", p.brief(x), exact).OnlyIfAlike = true
		}
	}
	for e := range p.binaries("=") {
		if x, _, literal := shape.AgainstLiteral(e); x != nil && shape.IsText(literal) && p.other == nil {
			p.replace(e, p.text(x)+" LIKE "+sandbox.Text("%"+literal.Value.String()+"%").SQL())
		}
	}
	for _, m := range p.gap.Mismatches {
		mine, theirs := m.Mine, m.Theirs
		if (mine.Kind == syntax.Like && shape.IsBinary(theirs, "=", "<>") || shape.IsBinary(mine, "=", "<>") && theirs.Kind == syntax.Like) &&
			shape.Canon(mine.Args[0]) == shape.Canon(theirs.Args[0]) && strings.EqualFold(bareText(mine.Args[1]), bareText(theirs.Args[1])) {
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

func usesLike(c *syntax.Core) bool {
	return c.Where.Has(func(e *syntax.Expr) bool { return e.Kind == syntax.Like && e.Op == "LIKE" })
}
