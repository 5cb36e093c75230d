package mistake

import (
	"regexp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var sumOfDistinctCountsEntry = entry{rewrite: sumOfDistinctCounts, Info: Info{
	Name:    "sum_of_distinct_counts",
	Hazard:  true,
	Summary: "Adding up the distinct counts of several groups counts a value once for each group that it is in.",
	Title:   "Distinct counts do not add up",
	Rule: "When summing a COUNT(DISTINCT ...) over days or other groups, check whether a value can be in more than one. If " +
		"it can, count the distinct values again from the rows.",
}}

func sumOfDistinctCounts(p *pass) {
	for e := range p.calls("sum", "total") {
		if e.Distinct || e.Filter != nil || len(e.Args) != 1 || len(e.Block.From) != 1 {
			continue
		}
		inner, count := groupedSource(e.Args[0]), e.Args[0].Target
		if inner == nil || !analysis.IsCall(count, "count") || !count.Distinct || inner.Having != nil || inner.Select.Limit != nil {
			continue
		}
		if recount := countAgain(p, e, inner); recount != "" {
			group := inner.GroupBy[len(inner.GroupBy)-1]
			if e.Aggregate && analysis.Total(e.Block) {
				recount = "iif(" + p.Text(e.Span) + ", " + recount + ", " + p.Text(e.Span) + ")" // One row, and NULL for no groups.
			}
			p.replace(e, recount).ifYes("Should %s with the same %s count only once in all, rather than once for each %s?",
				aside{many{count.Args[0]}}, noun{count.Args[0]}, noun{group}).ask(nil)
		}
	}
}

// countAgain spells a subquery that counts the distinct values in all the groups that a sum covers, or returns "".
func countAgain(p *pass, sum *syntax.Expr, inner *syntax.Block) string {
	c, s := sum.Block, sum.Args[0].Source
	rows, renames, _ := edit.CopyOf(p.Query, inner)
	if rows == nil {
		return ""
	}
	var inRows []syntax.Edit
	for _, use := range analysis.Uses(p.Query, s) {
		if use.Target != nil && use.Target.End > 0 {
			inRows = append(inRows, use.Replace(edit.Operand(use.Target, edit.Spelled(p.Query, use.Target, renames...))))
		}
	}
	keys, ops := covered(p, sum)
	onTotals := func(e *syntax.Expr) bool {
		return e.Unaliased().Has(func(x *syntax.Expr) bool { return x.Origin().Has(analysis.IsAggregate) || x.Origin().Window != nil })
	}
	if ops == nil || c.Where != nil && onTotals(c.Where) || slices.ContainsFunc(keys, onTotals) {
		return ""
	}
	if c.Where != nil {
		rows.And(edit.Conjunct(c.Where, edit.Spelled(p.Query, c.Where, inRows...)))
	}
	for i, key := range keys {
		own := edit.Spelled(p.Query, key, edit.Qualify(p.Query, c)...)
		rows.And(edit.Operand(key, edit.Spelled(p.Query, key, inRows...)) + ops[i] + edit.Operand(key, own))
	}
	return "(SELECT " + edit.Spelled(p.Query, sum.Args[0].Target, renames...) + " FROM " + rows.String() + ")"
}

// covered says which rows a sum takes in: those whose keys stand to the current row's as the operators say.
// The operators are nil for a frame that cannot be put so.
func covered(p *pass, sum *syntax.Expr) (keys []*syntax.Expr, ops []string) {
	w := sum.Window
	if w == nil {
		return sum.Block.GroupBy, slices.Repeat([]string{" IS "}, len(sum.Block.GroupBy))
	}
	if w.Base != nil || len(w.OrderBy) > 1 || sum.Block.Grouped() || w.Frame != "" && !runningFrame.MatchString(p.Text(w.FrameSpan)) {
		return nil, nil
	}
	keys, ops = slices.Clone(w.Partition), slices.Repeat([]string{" IS "}, len(w.Partition))
	for _, term := range w.OrderBy {
		keys, ops = append(keys, term.Expr), append(ops, either(term.Desc, " >= ", " <= "))
	}
	return keys, ops
}

var runningFrame = regexp.MustCompile(`(?i)unbounded\s+preceding(\s+and\s+current\s+row)?\s*$`)
