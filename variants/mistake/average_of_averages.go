package mistake

import (
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var averageOfAveragesEntry = entry{rewrite: averageOfAverages, Info: Info{
	Name:    "average_of_averages",
	Hazard:  true,
	Summary: "An average of averages or of ratios gives each group the same weight, however many rows it has.",
	Title:   "An average of averages ignores group sizes",
	Rule: "When averaging values that are themselves averages or ratios, check whether the groups differ in size. If each " +
		"row should count alike, divide the overall sum by the overall count.",
}}

func averageOfAverages(p *pass) {
	for e := range p.calls("avg") {
		if !e.Aggregate || e.Distinct || e.Filter != nil || len(e.Args) != 1 {
			continue
		}
		x := e.Args[0]
		columns := analysis.Columns(x)
		if len(columns) == 0 || groupedSource(columns[0]) == nil || !analysis.OnlyOf(x, columns[0].Source) {
			continue
		}
		s, inner := columns[0].Source, groupedSource(columns[0])
		// The ratio is worked out either here, from the subquery's totals, or in the subquery.
		weight, edits := groupSize(p, x), []syntax.Edit{}
		if x.Kind == syntax.Column && edit.TakesColumn(p.Query, s) {
			if size := groupSize(p, x.Target); size != "" {
				weight, edits = edit.Ref(s, "group_size"), append(edits, syntax.Insert(edit.Results(inner).End, ", "+size+" AS group_size"))
			}
		}
		if weight != "" {
			weighted := fmt.Sprintf("(TOTAL(%s * %s) / SUM(iif(%[1]s IS NULL, NULL, %[2]s)))", edit.Operand(x, p.Text(x.Span)), weight)
			const weighs = "Should %s with more %s weigh more in the average, rather than all alike?"
			p.offer(append(edits, e.Replace(weighted))...).ifYes(weighs, aRow{inner}, aside{many{ungrouped{inner}}}).ask(nil)
		}
	}
}

// groupedSource returns the block with a GROUP BY of which x is a result column, or nil.
func groupedSource(x *syntax.Expr) *syntax.Block {
	if x.Source == nil || x.Target == nil {
		return nil
	}
	if inner := analysis.Only(x.Source.Select); inner != nil && len(inner.GroupBy) > 0 && !inner.Distinct {
		return inner
	}
	return nil
}

// isTotal reports whether e is an aggregate, or a column of a subquery that holds one.
func isTotal(e *syntax.Expr) bool { return e.Origin().Has(analysis.IsAggregate) }

// groupSize spells what an average or a ratio divides by. It returns "" for anything else.
func groupSize(p *pass, e *syntax.Expr) string {
	switch {
	case analysis.IsCall(e, "avg") && e.Aggregate && len(e.Args) == 1:
		return p.Edited(e.Span, edit.Rename(p.Query, e, "COUNT"))
	case analysis.IsBinary(e, "/") && e.Args[0].Has(isTotal) && e.Args[1].Has(isTotal):
		return p.text(e.Args[1])
	case analysis.IsCall(e, "round") && len(e.Args) > 0, analysis.IsBinary(e, "*", "/") && e.Args[1].Kind == syntax.Literal:
		return groupSize(p, e.Args[0])
	case analysis.IsBinary(e, "*") && e.Args[0].Kind == syntax.Literal:
		return groupSize(p, e.Args[1])
	}
	return ""
}
