package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 13, rewrite: keysetNullKey, Info: Info{
		Name:   "keyset_null_key",
		Hazard: true,
		Summary: "A comparison with NULL is never true, so paging by a key that can be NULL never gets to or past the rows without" +
			" one.",
		Title: "A keyset cursor loses rows whose key is NULL",
		Rule: "When paging by a column, check whether it can be NULL. If it can, sort and compare by COALESCE of it, or give " +
			"the NULLs a branch of their own in the cursor.",
	}})
}

func keysetNullKey(p *pass) {
	const reached = "Should paging reach %s with no %s, and go on after it?"
	for s := range p.selects() {
		cursor := shape.CursorOf(shape.Only(s))
		if cursor.Whole == nil || !shape.Nullable(cursor.Key) || testsForNull(cursor.Whole, cursor.Key) {
			continue
		}
		key, term := p.text(cursor.Key), s.OrderBy[0]
		rest := key + " IS NULL"
		if last := term.Nulls == "LAST" || term.Nulls == "" && term.Desc; !last {
			// The NULLs come first, and a page that ends among them leaves NULL as the cursor.
			rest = p.text(cursor.Parameter) + " IS NULL AND " + key + " IS NOT NULL"
		}
		r := p.replace(cursor.Condition, "("+p.Text(cursor.Condition.Span)+" OR "+rest+")").ifYes(reached, owner{cursor.Key}, noun{cursor.Key})
		p.askNull(r, cursor.Key, "should paging then reach it and go on after it")
		p.borrowFilter(cursor.Whole, func(theirs *syntax.Expr) bool {
			return shape.Says(cursor.Parameter)(theirs) && testsForNull(theirs, cursor.Key)
		}, reached, owner{cursor.Key}, noun{cursor.Key})
	}
}

// testsForNull reports whether a condition, of any query, sees to a NULL in x.
func testsForNull(condition, x *syntax.Expr) bool {
	return condition.Has(func(e *syntax.Expr) bool {
		return (e.Kind == syntax.IsNull || shape.IsCall(e, "coalesce", "ifnull")) && len(e.Args) > 0 && shape.Canon(e.Args[0]) == shape.Canon(x)
	})
}
