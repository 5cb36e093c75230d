package mistake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var unescapedLikeEntry = entry{rewrite: unescapedLike, Info: Info{
	Name:    "unescaped_like",
	Hazard:  true,
	Summary: "Text that is put into a LIKE or GLOB pattern as it is has its %, _, * or ? read as a wildcard.",
	Title:   "Escape what goes into a pattern",
	Rule: "When a parameter or a column becomes part of a pattern, check whether it can hold a wildcard. If it can, escape " +
		"it and add ESCAPE, or use instr() or substr().",
}}

// escapes gives, for each kind of pattern, the SQL that makes # stand for itself.
var escapes = map[string]string{
	"LIKE": `replace(replace(replace(#, '\', '\\'), '%', '\%'), '_', '\_')`,
	"GLOB": `replace(replace(replace(#, '[', '[[]'), '*', '[*]'), '?', '[?]')`,
}

func unescapedLike(p *pass) {
	const literally = "Should a sign such as %% or * in %s match only that very sign, rather than act as a wildcard?"
	var all []syntax.Edit
	var first *syntax.Expr
	for e := range p.exprs(syntax.Like) {
		terms := rawTerms(e)
		if len(terms) == 0 {
			continue
		}
		// A pattern that is one parameter may be meant as a pattern, unless the other query says otherwise.
		if len(analysis.Pieces(e.Args[1])) > 1 {
			first = cmp.Or(first, terms[0])
			for _, term := range terms {
				all = append(all, term.Replace(strings.Replace(escapes[e.Op], "#", p.Text(term.Span), 1)))
			}
			if e.Op == "LIKE" {
				all = append(all, syntax.Insert(e.End, ` ESCAPE '\'`))
			}
		}
		p.borrowFilter(e, func(theirs *syntax.Expr) bool {
			return analysis.Says(terms[0])(theirs) && analysis.Says(e.Args[0])(theirs) &&
				!analysis.IsBinary(theirs, "OR") && theirs.Has(matchesLiterally)
		}, literally, terms[0])
	}
	if first != nil {
		p.offer(all...).ifYes(literally, first).ask(nil)
	}
}

// rawTerms lists the pieces of a pattern that come from outside the query and are not escaped.
func rawTerms(e *syntax.Expr) []*syntax.Expr {
	if escapes[e.Op] == "" || len(e.Args) > 2 {
		return nil
	}
	return slices.DeleteFunc(analysis.Pieces(e.Args[1]), func(piece *syntax.Expr) bool {
		return piece.Has(func(x *syntax.Expr) bool { return analysis.IsCall(x, "replace") }) ||
			!piece.Has(func(x *syntax.Expr) bool { return analysis.IsParameter(x) || isText(x) })
	})
}

func matchesLiterally(e *syntax.Expr) bool {
	return e.Kind == syntax.Like && len(e.Args) > 2 || analysis.IsCall(e, "instr", "substr")
}
