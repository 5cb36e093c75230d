package mistake

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var countNullableEntry = entry{rewrite: countNullable, Info: Info{
	Name:    "count_nullable",
	Hazard:  true,
	Summary: "COUNT(column) leaves out the rows in which the column is NULL, and COUNT(*) does not.",
	Title:   "COUNT of a column skips its NULLs",
	Rule: "When counting rows with COUNT(column), check whether the column can be NULL. If it can and every row should " +
		"count, use COUNT(*); keep the column only to count the rows that have a value.",
}}

const countedWithout = "Should %s with no %s be counted?"

func countNullable(p *pass) {
	for e := range p.calls("count") {
		if e.Distinct {
			continue
		}
		if len(e.Args) == 1 && facts.Nullable(e.Args[0]) {
			countEveryRow(p, e)
		} else if p.other == nil {
			countSomeColumn(p, e)
		}
		for theirs := range callsIn(p.other, "count") {
			if len(theirs.Args) == 1 && !theirs.Distinct && facts.StoresNull(theirs.Args[0]) && theirs.Args[0].Kind == syntax.Column {
				for _, column := range edit.Borrow(p.other, theirs.Args[0], e.Block.From) {
					p.offer(edit.Call(e, "COUNT", column)).ifNo(countedWithout, aRow{theirs.Args[0]}, noun{theirs.Args[0]})
				}
			}
		}
	}
	countAllAlike(p)
}

func countEveryRow(p *pass, e *syntax.Expr) {
	x := e.Args[0]
	switch partner := matchColumn(x.Source); {
	case x.Kind == syntax.Case || analysis.IsCall(x, "iif", "nullif") || facts.IsBoolean(x):
		// The author counts the rows that meet a condition.
	case partner == nil && slices.ContainsFunc(e.Block.Aggregates, func(a *syntax.Expr) bool {
		return a.Name == "count" && len(a.Args) == 0 && a.Clause == e.Clause
	}):
		p.offer(edit.Call(e, "COUNT", "*")).ifYes(countedWithout, aRow{x}, noun{x}) // Beside COUNT(*), the author knows the difference.
	case x.Origin().Column != nil && x.Origin().Column.NotNull:
		// Only an outer join makes it NULL, and the author counts the matches.
	case partner == nil:
		askNull(p.offer(edit.Call(e, "COUNT", "*")).ifYes(countedWithout, aRow{x}, noun{x}), x)
	case facts.StoresNull(x) && !partner.Same(x):
		askNull(p.offer(edit.Call(e, "COUNT", edit.Spelled(p.Query, partner))).ifYes(countedWithout, aRow{x}, noun{x}), x)
	}
}

// countSomeColumn counts a nullable column of each table, a reference if it has one.
func countSomeColumn(p *pass, e *syntax.Expr) {
	for _, s := range e.Block.From {
		if s.Table == nil {
			continue
		}
		nullable := slices.DeleteFunc(slices.Clone(s.Table.Columns), func(c *schema.Column) bool { return c.NotNull || c.Hidden })
		if len(nullable) > 0 {
			at := slices.IndexFunc(nullable, func(c *schema.Column) bool { return analysis.Parent(c) != nil })
			p.offer(edit.Call(e, "COUNT", edit.Ref(s, nullable[max(at, 0)].Name)))
		}
	}
}

// countAllAlike mends a count that is written more than once, as in the result and in HAVING.
func countAllAlike(p *pass) {
	var edits []syntax.Edit
	var first *syntax.Expr
	for e := range p.calls("count") {
		if len(e.Args) == 1 && !e.Distinct && e.Args[0].Kind == syntax.Column &&
			facts.Nullable(e.Args[0]) && !facts.IsOptional(e.Args[0].Source) {
			edits = append(edits, edit.Call(e, "COUNT", "*"))
			first = cmp.Or(first, e.Args[0])
		}
	}
	if p.other != nil {
		p.offer(edits...).ifYes(countedWithout, aRow{first}, noun{first})
	}
}
