package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 32, rewrite: nullOperand, Info: Info{
		Name:    "null_operand",
		Hazard:  true,
		Summary: "One NULL operand makes a whole sum or concatenation NULL, and an aggregate then skips that row.",
		Title:   "One NULL makes the whole expression NULL",
		Rule: "When adding, subtracting or concatenating columns, check whether one can be NULL. If the other parts should " +
			"still count, wrap it in COALESCE.",
	}})
}

func nullOperand(p *pass) {
	const restCounts = "When %s is missing, should the other parts still count?"
	for e := range p.binaries("+", "-", "||") {
		if shape.IsBinary(e.Parent, "+", "-", "||") || e.Clause != syntax.InResult && !shape.IsCall(e.Parent, "sum") {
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
			if x.Kind == syntax.Column && shape.Nullable(x) && !shape.IsTime(x.Name, x.Column) {
				nullable, edits = append(nullable, x), append(edits, x.Replace("COALESCE("+p.Text(x.Span)+", "+neutral+")"))
			}
			if shape.IsCall(x, "coalesce", "ifnull") && len(x.Args) == 2 && shape.IsText(x.Args[1]) {
				p.offer(edit.Unwrap(p.Query, x)).ifNo(restCounts, x.Args[0])
			}
			return shape.IsBinary(x, "+", "-", "||")
		})
		if len(nullable) > 0 && (columns > 1 || len(shape.Columns(e)) > 1) {
			p.askNulls(p.offer(edits...).ifYes(restCounts, nullable[0]), nullable, "should all of "+p.brief(e)+" then be NULL")
		}
		if sum := e.Parent; shape.IsCall(sum, "sum") && sum.Aggregate && e.Op != "||" && len(nullable) > 0 && p.other != nil {
			p.replace(sum, "(SUM("+p.text(e.Args[0])+") "+e.Op+" SUM("+p.text(e.Args[1])+"))").ifYes(restCounts, nullable[0])
		}
	}
}
