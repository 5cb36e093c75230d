package mistake

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 7, rewrite: integerDivision, Info: Info{
		Name:    "integer_division",
		Hazard:  true,
		Summary: "Dividing one integer by another drops the fraction.",
		Title:   "Integer division drops the fraction",
		Rule: "When dividing, check whether both sides can be integers, as counts and sums of integers are. If the fraction " +
			"matters, multiply by 1.0 or CAST one side to REAL first.",
	}})
}

const keepsFraction = "Should %s keep its fraction, so that 7 divided by 2 is 3.5?"

func integerDivision(p *pass) {
	positions := shape.Positions(p.Query)
	for e := range p.binaries("/") {
		if positions[e] && p.other == nil {
			continue
		}
		if !mayBeInteger(e.Args[0]) || !mayBeInteger(e.Args[1]) {
			truncate(p, e)
			continue
		}
		r := p.offer(edit.Operator(e, "* 1.0 /")).ifYes(keepsFraction, e)
		// Whole numbers are the point of a bucket, such as year / 10 * 10.
		bucket := e.Args[1].Kind == syntax.Literal && (shape.IsBinary(e.Parent, "*") && shape.Sibling(e).Same(e.Args[1]) ||
			slices.ContainsFunc(e.Core.GroupBy, func(key *syntax.Expr) bool { return key.Unaliased().Has(e.Same) }))
		if !bucket {
			r.ask(nil, "Should %s keep its fraction when both sides are whole numbers?", p.brief(e))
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
		case e.Value.Kind() == sandbox.KindReal && e.Value.Float() == float64(e.Value.Int()):
			edits = append(edits, e.Replace(strconv.FormatInt(e.Value.Int(), 10)))
		}
		return true
	})
	p.offer(edits...).ifNo(keepsFraction, division)
}

func mayBeInteger(e *syntax.Expr) bool { return integral(e, shape.NewFuel()) }

func integral(e *syntax.Expr, fuel *shape.Fuel) bool {
	switch e = e.Origin(); {
	case fuel.Spent():
		return true
	case e.Kind == syntax.Literal:
		return e.Value.Kind() != sandbox.KindReal
	case e.Column != nil:
		return e.Column.Affinity != schema.Real
	case e.Kind == syntax.Cast:
		return !realType.MatchString(e.Name)
	case shape.IsCall(e, "avg", "total", "round", "julianday"):
		return false
	case shape.IsBinary(e, "+", "-", "*", "/"), shape.IsCall(e, "sum", "min", "max", "abs", "nullif"):
		return !slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return !integral(x, fuel) })
	}
	return true
}

var realType = regexp.MustCompile(`real|float|double`)
