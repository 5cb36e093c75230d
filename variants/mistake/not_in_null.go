package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var notInNullEntry = entry{rewrite: notInNull, Info: Info{
	Name:    "not_in_null",
	Hazard:  true,
	Summary: "NOT IN is never true once its subquery returns a NULL, nor for a NULL on its left; NOT EXISTS ignores NULLs.",
	Title:   "NOT IN fails on a NULL",
	Rule: "When excluding rows with NOT IN (subquery), check whether either column can be NULL. If one can, use NOT EXISTS, " +
		"or keep the NULLs out of the subquery.",
}}

const (
	ignored        = "Should %s with no %s simply be ignored, rather than empty the whole answer?"
	matchesNothing = "Should %s with no %s be treated as matching nothing?"
)

func notInNull(p *pass) {
	for e := range p.exprs(syntax.In) {
		whole, not := analysis.Negation(e)
		if !not || e.Select == nil || e.Args[0].Kind == syntax.Vector {
			continue
		}
		x := e.Args[0]
		var filters []syntax.Edit
		var culprits []*syntax.Expr
		for _, c := range e.Select.Blocks {
			if y := c.Outputs[0].Expr; len(c.From) > 0 && y.Kind != syntax.Star && facts.Nullable(y) {
				culprits = append(culprits, y)
				filters = append(filters, edit.Require(p.Query, c, y, edit.Operand(y, edit.Spelled(p.Query, y))+" IS NOT NULL"))
			}
		}
		switch {
		case len(culprits) > 0 && facts.Nullable(x):
			p.offer(notExists(p, whole, e)...).ifYes(matchesNothing, aside{aRow{culprits[0]}}, noun{culprits[0]})
			askNulls(p.offer(filters...).ifYes(ignored, aRow{culprits[0]}, noun{culprits[0]}), culprits)
			askNull(p.replace(whole, "("+p.Text(whole.Span)+" OR "+p.text(x)+" IS NULL)").ifYes(withoutValue, aRow{x}, noun{x}), x)
		case len(culprits) > 0:
			askNulls(p.offer(notExists(p, whole, e)...).ifYes(ignored, aRow{culprits[0]}, noun{culprits[0]}), culprits)
			p.offer(filters...).ifYes(ignored, aRow{culprits[0]}, noun{culprits[0]})
		case facts.Nullable(x):
			askNull(p.offer(notExists(p, whole, e)...).ifYes(withoutValue, aRow{x}, noun{x}), x)
		}
		allowNulls(p, e.Select)
	}
	for e := range p.exprs(syntax.Exists) {
		if whole, not := analysis.Negation(e); not {
			notIn(p, whole, e.Select)
		}
	}
}

// notExists spells NOT IN so that NULLs do not matter.
func notExists(p *pass, whole, in *syntax.Expr) []syntax.Edit {
	x, s := in.Args[0], in.Select
	c := analysis.Only(s)
	hidden := func(inner *syntax.Source) bool { return schema.Fold(inner.Name) == schema.Fold(x.Source.Name) }
	if c == nil || c.Grouped() || s.Limit != nil || analysis.HasStar(c) || c.Outputs[0].Expr.Kind != syntax.Column ||
		x.Source == nil || x.Source.Name == "" || slices.ContainsFunc(c.From, hidden) {
		return []syntax.Edit{whole.Replace("(" + p.text(x) + " IN (" + p.Text(s.Span) + ")) IS NOT TRUE")}
	}
	match := edit.Where(p.Query, c, p.text(c.Outputs[0].Expr)+" = "+edit.Ref(x.Source, x.Name))
	return []syntax.Edit{whole.Replace("NOT EXISTS (" + p.Edited(s.Span, edit.Results(c).Replace("1"), match) + ")")}
}

// allowNulls removes the guard of a NOT IN that has one.
func allowNulls(p *pass, s *syntax.Select) {
	for _, c := range s.Blocks {
		for _, e := range c.Where.Conjuncts() {
			if tested := notNullTest(e); tested != nil && tested.Same(c.Outputs[0].Expr) {
				p.offer(edit.Drop(e)).ifNo(ignored, aRow{tested}, noun{tested})
			}
		}
	}
}

// notNullTest returns x if e says that x is not NULL, and else nil.
func notNullTest(e *syntax.Expr) *syntax.Expr {
	if test, head := analysis.Head(e); test.Kind == syntax.IsNull && strings.HasPrefix(head, "not ") {
		return test.Args[0]
	}
	return nil
}

func notIn(p *pass, whole *syntax.Expr, s *syntax.Select) {
	if outer, inner, body := uncorrelated(p, s, ""); outer != nil {
		if r := p.replace(whole, p.text(outer)+" NOT IN ("+body+")"); facts.Nullable(outer) {
			r.ifNo(matchesNothing, aside{aRow{outer}}, noun{outer})
		} else {
			r.ifNo(ignored, aRow{inner}, noun{inner})
		}
	}
}

// uncorrelated turns the subquery of an EXISTS into one that returns inner, the column by which it is
// tied to the outer query, followed by suffix. Outer is the column it was tied to, or nil if there is none.
func uncorrelated(p *pass, s *syntax.Select, suffix string) (outer, inner *syntax.Expr, body string) {
	c := analysis.Only(s)
	if c == nil || c.Grouped() || s.Limit != nil {
		return nil, nil, ""
	}
	for _, e := range c.Where.Conjuncts() {
		for i, x := range e.Args {
			if analysis.IsLink(e) && x.Source.Block == c && e.Args[1-i].Source.Block != c {
				return e.Args[1-i], x, p.Edited(s.Span, edit.Results(c).Replace(p.text(x)+suffix), edit.Drop(e))
			}
		}
	}
	return nil, nil, ""
}
