package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var optionalFilterNullEntry = entry{rewrite: optionalFilterNull, Info: Info{
	Name:    "optional_filter_null",
	Hazard:  true,
	Summary: "A NULL parameter means \"any value\" in one query, and \"rows with no value\" or \"no rows\" in the other.",
	Title:   "A NULL filter cannot mean both any and none",
	Rule: "When a filter's parameter can be NULL, check what that should select and whether the column can be NULL too. Use" +
		" IS for the rows with no value, and a separate flag for no filter.",
}}

const nullMeansAny = "When no %s is given, should all %s be included, whatever their %[1]s?"

const nullMeansNone = "When no %s is given, should just the %s with no %[1]s be included?"

func optionalFilterNull(p *pass) {
	for e := range p.binaries("=", "IS") {
		x, op, parameter := analysis.AgainstParameter(e)
		if x == nil {
			fallsBackOnItself(p, e)
			continue
		}
		column, given := p.text(x), p.text(parameter)
		switch whole := e.Parent; {
		case analysis.IsBinary(whole, "OR") && isNullTest(analysis.Sibling(e), parameter):
			if r := p.replace(whole, column+" IS "+given).ifNo(nullMeansAny, noun{x}, aside{many{x}}); facts.Nullable(x) {
				r.ask(nil)
			}
			if p.other != nil {
				p.replace(whole, p.Text(e.Span)).ifNo(nullMeansAny, noun{x}, aside{many{x}})
			}
		case op == "=" && !analysis.IsBinary(whole, "OR") && (facts.Nullable(parameter) || testsParameter(p.other, parameter)):
			r := p.offer(edit.Operator(e, "IS")).ifYes(nullMeansNone, noun{x}, aside{many{x}})
			anyValue := p.replace(e, "("+given+" IS NULL OR "+p.Text(e.Span)+")").ifYes(nullMeansAny, noun{x}, aside{many{x}})
			if !facts.Nullable(x) {
				anyValue.ask(nil)
			} else {
				r.ask(nil)
			}
		}
	}
}

// fallsBackOnItself mends x = COALESCE(:p, x), which drops the rows with no x when :p is NULL.
func fallsBackOnItself(p *pass, e *syntax.Expr) {
	for i, x := range e.Args {
		call := e.Args[1-i]
		if e.Op == "=" && call.Is(function.Defaults) && len(call.Args) == 2 && analysis.IsParameter(call.Args[0]) && call.Args[1].Same(x) {
			given := p.text(call.Args[0])
			r := p.replace(e, "("+given+" IS NULL OR "+p.text(x)+" = "+given+")").
				ifYes("When no %s is given, should %s that has none be included too?", noun{x}, aRow{x})
			if facts.Nullable(x) {
				askNull(r, x)
			}
		}
	}
}

func isNullTest(e, of *syntax.Expr) bool {
	return e.Kind == syntax.IsNull && !e.Not && e.Args[0].Same(of)
}

// testsParameter reports whether a query, which may be nil, gives a NULL in the parameter a meaning.
func testsParameter(q *syntax.Query, parameter *syntax.Expr) bool {
	return q != nil && slices.ContainsFunc(q.Exprs, func(e *syntax.Expr) bool {
		return analysis.IsParameter(e) && e.Name == parameter.Name && e.Parent != nil &&
			(e.Parent.Kind == syntax.IsNull || analysis.IsBinary(e.Parent, "IS") || e.Parent.Is(function.Defaults))
	})
}
