package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var keysetNullKeyEntry = entry{rewrite: keysetNullKey, Info: Info{
	Name:    "keyset_null_key",
	Hazard:  true,
	Summary: "Paging by a key that can be NULL never gets to or past the rows without one.",
	Title:   "A keyset cursor loses rows whose key is NULL",
	Rule: "When paging by a column, check whether it can be NULL. If it can, sort and compare by COALESCE of it, or give " +
		"the NULLs a branch of their own in the cursor.",
}}

func keysetNullKey(p *pass) {
	const reached = "Should paging reach %s with no %s, and go on after it?"
	for s := range p.selects() {
		cursor := analysis.CursorOf(analysis.Only(s))
		if cursor.Whole == nil || !facts.Nullable(cursor.Key) || testsForNull(cursor.Whole, cursor.Key) {
			continue
		}
		key, term := p.text(cursor.Key), s.OrderBy[0]
		rest := key + " IS NULL"
		if last := term.Nulls == "LAST" || term.Nulls == "" && term.Desc; !last {
			// The NULLs come first, and a page that ends among them leaves NULL as the cursor.
			rest = p.text(cursor.Parameter) + " IS NULL AND " + key + " IS NOT NULL"
		}
		r := p.replace(cursor.Condition, "("+p.Text(cursor.Condition.Span)+" OR "+rest+")").ifYes(reached, aRow{cursor.Key}, noun{cursor.Key})
		askNull(r, cursor.Key)
		p.borrowFilter(cursor.Whole, func(theirs *syntax.Expr) bool {
			return analysis.Says(cursor.Parameter)(theirs) && testsForNull(theirs, cursor.Key)
		}, reached, aRow{cursor.Key}, noun{cursor.Key})
	}
}

// testsForNull reports whether a condition, of any query, sees to a NULL in x.
func testsForNull(condition, x *syntax.Expr) bool {
	return condition.Has(func(e *syntax.Expr) bool {
		return (e.Kind == syntax.IsNull || e.Is(function.Defaults)) && len(e.Args) > 0 && analysis.Canon(e.Args[0]) == analysis.Canon(x)
	})
}
