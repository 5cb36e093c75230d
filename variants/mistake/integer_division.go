package mistake

import (
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var integerDivisionEntry = entry{rewrite: integerDivision, Info: Info{
	Name:    "integer_division",
	Hazard:  true,
	Summary: "Dividing one integer by another drops the fraction.",
	Title:   "Integer division drops the fraction",
	Rule: "When dividing, check whether both sides can be integers, as counts and sums of integers are. If the fraction " +
		"matters, multiply by 1.0 or CAST one side to REAL first.",
}}

const keepsFraction = "When %s is divided by %s, should the fraction be kept, so that 7 by 2 gives 3.5 rather than 3?"

func integerDivision(p *pass) {
	positions := analysis.Positions(p.Query)
	for e := range p.binaries("/") {
		if positions[e] && p.other == nil {
			continue
		}
		if !mayBeInteger(e.Args[0]) || !mayBeInteger(e.Args[1]) {
			truncate(p, e)
			continue
		}
		r := p.offer(edit.Operator(e, "* 1.0 /")).ifYes(keepsFraction, e.Args[0], e.Args[1])
		// Whole numbers are the point of a bucket, such as year / 10 * 10, and of minutes beside their seconds.
		bucket := e.Args[1].Kind == syntax.Literal && (analysis.IsBinary(e.Parent, "*") && analysis.Sibling(e).Same(e.Args[1]) ||
			slices.ContainsFunc(e.Block.GroupBy, func(key *syntax.Expr) bool { return key.Unaliased().Has(e.Same) }))
		if !bucket && !analysis.TakesRemainder(p.Query, e.Args[1]) {
			r.ask(nil)
		}
	}
}

// truncate removes whatever makes a division real.
func truncate(p *pass, division *syntax.Expr) {
	var edits []syntax.Edit
	division.Walk(func(e *syntax.Expr) bool {
		switch {
		case e.Kind == syntax.Cast && !mayBeInteger(e):
			edits = append(edits, edit.Unwrap(p.Query, e))
		case e.Value.Kind() == value.KindReal && e.Value.Float() == float64(e.Value.Int()):
			edits = append(edits, e.Replace(strconv.FormatInt(e.Value.Int(), 10)))
		}
		return true
	})
	p.offer(edits...).ifNo(keepsFraction, division.Args[0], division.Args[1])
}

func mayBeInteger(e *syntax.Expr) bool { return integral(e, facts.NewBudget()) }

func integral(e *syntax.Expr, budget *facts.Budget) bool {
	switch e = e.Origin(); {
	case budget.Spent():
		return true
	case e.Kind == syntax.Literal:
		return e.Value.Kind() != value.KindReal
	case e.Column != nil:
		return e.Column.Affinity != schema.Real
	case e.Kind == syntax.Cast:
		return schema.AffinityOf(e.Name) != schema.Real
	case e.Function().Result == function.Real:
		return false
	case analysis.IsBinary(e, "+", "-", "*", "/"), analysis.IsCall(e, "sum", "min", "max", "abs", "nullif"):
		return !slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return !integral(x, budget) })
	}
	return true
}
