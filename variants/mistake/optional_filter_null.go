package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 21, rewrite: optionalFilterNull, Info: Info{
		Name:    "optional_filter_null",
		Hazard:  true,
		Summary: "A NULL parameter means \"any value\" in one query, and \"rows with no value\" or \"no rows\" in the other.",
		Title:   "A NULL filter cannot mean both any and none",
		Rule: "When a filter's parameter can be NULL, check what that should select and whether the column can be NULL too. Use" +
			" IS for the rows with no value, and a separate flag for no filter.",
	}})
}

const nullMeansAny = "When no %s is given, should every row be included, whatever its %[1]s?"

func optionalFilterNull(p *pass) {
	for e := range p.binaries("=", "IS") {
		x, op, parameter := shape.AgainstParameter(e)
		if x == nil {
			fallsBackOnItself(p, e)
			continue
		}
		column, given := p.text(x), p.text(parameter)
		const nullMeansNone = "When no %s is given, should just the rows with no %[1]s be included?"
		switch whole := e.Parent; {
		case shape.IsBinary(whole, "OR") && isNullTest(shape.Sibling(e), parameter):
			if r := p.replace(whole, column+" IS "+given).ifNo(nullMeansAny, noun{x}); shape.Nullable(x) {
				r.ask(nil, "Should a NULL %s pick just the rows with no %s, where it now picks all?", given, p.brief(x))
			}
			if p.other != nil {
				p.replace(whole, p.Text(e.Span)).ifNo(nullMeansAny, noun{x})
			}
		case op == "=" && !shape.IsBinary(whole, "OR") && (shape.Nullable(parameter) || testsParameter(p.other, parameter)):
			r := p.offer(edit.Operator(e, "IS")).ifYes(nullMeansNone, noun{x})
			if anyValue := p.replace(e, "("+given+" IS NULL OR "+p.Text(e.Span)+")").ifYes(nullMeansAny, noun{x}); !shape.Nullable(x) {
				anyValue.ask(nil, "Should a NULL %s mean any %s, where it now matches no row?", given, p.brief(x))
			} else {
				r.ask(nil, "Should a NULL %s match the rows with no %s, where it now matches no row?", given, p.brief(x))
			}
		}
	}
}

// fallsBackOnItself mends x = COALESCE(:p, x), which drops the rows with no x when :p is NULL.
func fallsBackOnItself(p *pass, e *syntax.Expr) {
	for i, x := range e.Args {
		call := e.Args[1-i]
		if e.Op == "=" && shape.IsCall(call, "coalesce", "ifnull") && len(call.Args) == 2 && shape.IsParameter(call.Args[0]) && call.Args[1].Same(x) {
			given := p.text(call.Args[0])
			r := p.replace(e, "("+given+" IS NULL OR "+p.text(x)+" = "+given+")").ifYes("When no %s is given, should %s that has none be included too?", noun{x}, owner{x})
			if shape.Nullable(x) {
				p.askNull(r, x, "should it then be included when "+given+" is NULL")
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
		return shape.IsParameter(e) && e.Name == parameter.Name && e.Parent != nil &&
			(e.Parent.Kind == syntax.IsNull || shape.IsBinary(e.Parent, "IS") || shape.IsCall(e.Parent, "coalesce", "ifnull"))
	})
}
