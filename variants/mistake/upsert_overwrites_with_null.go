package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 23, suspect: storesWhatIsGiven, rewrite: upsertOverwritesWithNull, Info: Info{
		Name:    "upsert_overwrites_with_null",
		Hazard:  true,
		Summary: "An upsert or an update writes a NULL over a stored value, where a missing value should have left it alone.",
		Title:   "An upsert writes its NULLs too",
		Rule: "When an upsert sets a column from a value that can be NULL, check whether NULL means clear it or not given. For " +
			"not given, write COALESCE(excluded.column, column).",
	}})
}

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
	const keeps = "When no %s is given, should the stored one be kept?"
	var edits []syntax.Edit
	var columns []*schema.Column
	for _, a := range set {
		given := a.Expr.Unaliased()
		if a.Column == nil || a.Column.NotNull || !shape.IsParameter(given) && (!a.Expr.IsExcluded() || !shape.Nullable(given)) {
			continue
		}
		keep := a.Expr.Replace("COALESCE(" + p.Text(a.Expr.Span) + ", " + edit.Ref(target, a.Name) + ")")
		// An UPDATE of one column is how that column is cleared.
		if suspect := upsert || len(set) > 1 && shape.Nullable(given); p.other == nil && suspect || p.other != nil && keepsOnNull(p.other, a.Column) {
			edits, columns = append(edits, keep), append(columns, a.Column)
		}
	}
	if len(edits) > 0 {
		p.offer(edits...).ifYes(keeps, columns[0]).ask(nil,
			"Can the new %s be NULL, and should the stored value then be kept?", strings.Join(schema.Names(columns), " or "))
	}
}

// keepsOnNull reports whether a query sets a column to its own value in some case, and to a given one otherwise.
func keepsOnNull(q *syntax.Query, c *schema.Column) bool {
	return slices.ContainsFunc(slices.Concat(setClauses(q)...), func(a *syntax.Assignment) bool {
		last := len(a.Expr.Args) - 1
		fallsBack := shape.IsCall(a.Expr, "coalesce", "ifnull") && last > 0 && a.Expr.Args[last].Column == c
		chooses := (a.Expr.Kind == syntax.Case || shape.IsCall(a.Expr, "iif")) && last > 0 && a.Expr.Args[0].Kind == syntax.IsNull && a.Expr.Args[0].Args[0].Column != c
		return a.Column == c && (fallsBack || chooses)
	})
}

// storesWhatIsGiven reports whether an upsert stores a new value as it is, or an update one that may be NULL.
func storesWhatIsGiven(c *syntax.Core) bool {
	return c.Write != nil && (slices.ContainsFunc(c.Write.Set, func(a *syntax.Assignment) bool { return a.Expr.Op == syntax.Nullable }) ||
		c.Select.Role == syntax.RoleUpsert && slices.ContainsFunc(shape.Outputs(c), (*syntax.Expr).IsExcluded))
}
