package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var nullOperandEntry = entry{rewrite: nullOperand, Info: Info{
	Name:    "null_operand",
	Hazard:  true,
	Summary: "One NULL operand makes a whole sum or concatenation NULL, and an aggregate then skips that row.",
	Title:   "One NULL makes the whole expression NULL",
	Rule: "When adding, subtracting or concatenating columns, check whether one can be NULL. If the other parts should " +
		"still count, wrap it in COALESCE.",
}}

func nullOperand(p *pass) {
	const restCounts = "When %s has no %s, should the other parts still be used, rather than the whole value left blank?"
	for e := range p.binaries("+", "-", "||") {
		if analysis.IsBinary(e.Parent, "+", "-", "||") || e.Clause != syntax.InResult && !analysis.IsCall(e.Parent, "sum") {
			continue
		}
		neutral, columns := "0", 0
		if e.Op == "||" {
			neutral = "''"
		}
		var nullable []*syntax.Expr
		var edits []syntax.Edit
		e.Walk(func(x *syntax.Expr) bool {
			if x.Kind == syntax.Column {
				columns++
			}
			if x.Kind == syntax.Column && facts.Nullable(x) && !facts.NamedLikeTime(x.Name, x.Column) {
				nullable, edits = append(nullable, x), append(edits, x.Replace("COALESCE("+p.Text(x.Span)+", "+neutral+")"))
			}
			if x.Is(function.Defaults) && len(x.Args) == 2 && analysis.IsText(x.Args[1]) {
				p.offer(edit.Unwrap(p.Query, x)).ifNo(restCounts, aside{aRow{x.Args[0]}}, noun{x.Args[0]})
			}
			return analysis.IsBinary(x, "+", "-", "||")
		})
		if len(nullable) > 0 && (columns > 1 || len(analysis.Columns(e)) > 1) {
			askNulls(p.offer(edits...).ifYes(restCounts, aside{aRow{nullable[0]}}, noun{nullable[0]}), nullable)
		}
		if sum := e.Parent; analysis.IsCall(sum, "sum") && sum.Aggregate && e.Op != "||" && len(nullable) > 0 && p.other != nil {
			p.replace(sum, "(SUM("+p.text(e.Args[0])+") "+e.Op+" SUM("+p.text(e.Args[1])+"))").
				ifYes(restCounts, aside{aRow{nullable[0]}}, noun{nullable[0]})
		}
	}
}
