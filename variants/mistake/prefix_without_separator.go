package mistake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var prefixWithoutSeparatorEntry = entry{rewrite: prefixWithoutSeparator, Info: Info{
	Name:    "prefix_without_separator",
	Hazard:  true,
	Summary: "A match on the start of a path does not end at a separator, so /4 takes in /42 as well as /4/2.",
	Title:   "End a path prefix with its separator",
	Rule: "When selecting a subtree by the start of a path, check whether a sibling's name can begin the same. Match the " +
		"path itself, or the path followed by its separator.",
}}

var pathNames = regexp.MustCompile(`(?i)path|trail|folder|dir|ancest|lineage|url|uri|route|namespace`)

func prefixWithoutSeparator(p *pass) {
	for e := range p.exprs(syntax.Like, syntax.Binary) {
		x, prefix, match := prefixTest(p, e)
		if x == nil {
			continue
		}
		for _, separator := range separators(p, x, prefix) {
			const sibling = "Should %s whose %s merely begins the same, with no %s after that, be left alone?"
			r := p.replace(e, match(p.text(x)+" || "+separator, prefix+" || "+separator)).ifYes(sibling, aRow{x}, noun{x}, separator)
			if p.other == nil {
				r.ask(nil)
				continue
			}
			below := match(p.text(x), prefix+" || "+separator)
			p.replace(e, "("+p.text(x)+" = "+prefix+" OR "+below+")").ifYes(sibling, aRow{x}, noun{x}, separator)
			p.replace(e, below).ifYes(sibling, aRow{x}, noun{x}, separator)
		}
	}
}

// prefixTest recognises a test that column x starts with some text, and returns how to spell another like it.
func prefixTest(p *pass, e *syntax.Expr) (x *syntax.Expr, prefix string, match func(x, prefix string) string) {
	cut := e.Args[0]
	if analysis.IsBinary(e, "=") && analysis.IsCall(cut, "substr") && len(cut.Args) == 3 && analysis.IsNumber(cut.Args[1], 1) {
		return cut.Args[0], p.text(e.Args[1]), func(x, prefix string) string {
			return "substr(" + x + ", 1, length(" + prefix + ")) = " + prefix
		}
	}
	wildcard := map[string]string{"LIKE": "%", "GLOB": "*"}[e.Op]
	if wildcard == "" || e.Not || e.Args[0].Kind != syntax.Column {
		return nil, "", nil
	}
	pattern := e.Args[1]
	switch text, open := strings.CutSuffix(pattern.Value.String(), wildcard); {
	case analysis.IsText(pattern) && open && text != "" && !strings.Contains(text, wildcard):
		prefix = value.Text(text).SQL()
	case analysis.IsBinary(pattern, "||") && pattern.Args[1].Value.String() == wildcard &&
		!strings.Contains(analysis.Pieces(pattern)[0].Value.String(), wildcard):
		prefix = p.text(pattern.Args[0])
	default:
		return nil, "", nil
	}
	return e.Args[0], prefix, func(x, prefix string) string {
		return x + " " + e.Op + " " + prefix + " || '" + wildcard + "'" + p.SQL[pattern.Outer.End:e.End]
	}
}

// separators lists, as literals, what may part the steps of a path: those that the other query
// adds, or else a slash where the column or the prefix looks like a path.
func separators(p *pass, x *syntax.Expr, prefix string) (list []string) {
	for _, separator := range []string{"/", ".", ":", ",", "-"} {
		added := func(e *syntax.Expr) bool {
			return analysis.IsText(e) && strings.HasSuffix(strings.TrimRight(e.Value.String(), "%*"), separator)
		}
		switch {
		case strings.HasSuffix(prefix, separator+"'"):
			return nil
		case p.other != nil && slices.ContainsFunc(p.other.Exprs, added),
			p.other == nil && separator == "/" && (pathNames.MatchString(x.Name) || strings.HasPrefix(prefix, "'/")):
			list = append(list, "'"+separator+"'")
		}
	}
	return list
}
