package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var upsertOverwritesWithNullEntry = entry{suspect: storesWhatIsGiven, rewrite: upsertOverwritesWithNull, Info: Info{
	Name:    "upsert_overwrites_with_null",
	Hazard:  true,
	Summary: "A NULL overwrites the stored value in one write, and leaves it alone in the other.",
	Title:   "An upsert writes its NULLs too",
	Rule: "When an upsert sets a column from a value that can be NULL, check whether NULL means clear it or not given. For " +
		"not given, write COALESCE(excluded.column, column).",
}}

func upsertOverwritesWithNull(p *pass) {
	for _, w := range p.Writes {
		keepStored(p, w.Target, w.Set, false)
		for _, u := range w.Upserts {
			keepStored(p, w.Target, u.Set, true)
		}
	}
}

// keepStored lets a NULL leave the columns of some assignments as they are.
func keepStored(p *pass, target *syntax.Source, set []*syntax.Assignment, upsert bool) {
	const keeps = "When %s is saved with no %s, should the stored one be kept, rather than cleared?"
	var edits []syntax.Edit
	var columns []*schema.Column
	for _, a := range set {
		given := a.Expr.Unaliased()
		if a.Column == nil || a.Column.NotNull || !analysis.IsParameter(given) && (!a.Expr.IsExcluded() || !facts.Nullable(given)) {
			continue
		}
		keep := a.Expr.Replace("COALESCE(" + p.Text(a.Expr.Span) + ", " + edit.Ref(target, a.Name) + ")")
		// An UPDATE of one column is how that column is cleared.
		suspect := upsert || len(set) > 1 && facts.Nullable(given)
		if p.other == nil && suspect || p.other != nil && keepsOnNull(p.other, a.Column) {
			edits, columns = append(edits, keep), append(columns, a.Column)
		}
	}
	if len(edits) > 0 {
		p.offer(edits...).ifYes(keeps, aside{target}, columns[0]).ask(nil)
	}
}

// keepsOnNull reports whether a query sets a column to its own value in some case, and to a given one otherwise.
func keepsOnNull(q *syntax.Query, c *schema.Column) bool {
	return slices.ContainsFunc(slices.Concat(setClauses(q)...), func(a *syntax.Assignment) bool {
		last := len(a.Expr.Args) - 1
		fallsBack := a.Expr.Is(function.Defaults) && last > 0 && a.Expr.Args[last].Column == c
		chooses := (a.Expr.Kind == syntax.Case || a.Expr.Is(function.Branches)) &&
			last > 0 && a.Expr.Args[0].Kind == syntax.IsNull && a.Expr.Args[0].Args[0].Column != c
		return a.Column == c && (fallsBack || chooses)
	})
}

// storesWhatIsGiven reports whether an upsert stores a new value as it is, or an update one that may be NULL.
func storesWhatIsGiven(c *syntax.Block) bool {
	return c.Write != nil && (slices.ContainsFunc(c.Write.Set, func(a *syntax.Assignment) bool { return a.Expr.Op == syntax.Nullable }) ||
		c.Select.Role == syntax.RoleUpsert && slices.ContainsFunc(analysis.Outputs(c), (*syntax.Expr).IsExcluded))
}
