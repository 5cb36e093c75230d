package mistake

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var limitTiesEntry = entry{rewrite: limitTies, Info: Info{
	Name:   "limit_ties",
	Hazard: true,
	Summary: "When rows tie, LIMIT keeps an arbitrary few of them, while a comparison with the extreme or a rank keeps them " +
		"all.",
	Title: "LIMIT cuts through ties",
	Rule: "When picking the top rows with LIMIT or with = (SELECT MAX ...), check whether rows can tie. Decide between one " +
		"row and all that tie: add a tie-breaker for one, use RANK or the comparison for all.",
}}

const allTies = "When several %s tie on %s, should all of them be listed, rather than %s?"

func limitTies(p *pass) {
	for s := range p.selects() {
		c := analysis.Only(s)
		switch {
		case c == nil || s.Role == syntax.RoleExists || analysis.Total(c):
		case s.Limit == nil:
			keepOneTie(p, c)
		case p.other != nil && len(p.other.Selects) == 1:
			// A query with no subquery cannot be keeping the ties, so the difference is in its LIMIT.
		case len(s.OrderBy) > 0:
			keepAllTies(p, c)
		case analysis.IsNumber(s.Limit.Count, 1) && s.Role != syntax.RoleScalar && !analysis.Identify(c, nil):
			p.offer(edit.Tail(s).Replace("")).ifYes("When several %s match, should all of them be listed, rather than any one?", aside{many{c}}).
				ask(atMostRows(p, s, p.Text(c.Span), "1"))
		}
	}
}

func keepAllTies(p *pass, c *syntax.Block) {
	s := c.Select
	keys := keysOfTerms(s.OrderBy)
	windowed := func(e *syntax.Expr) bool {
		return e.Unaliased().Has(func(x *syntax.Expr) bool { return x.Window != nil || x.Kind == syntax.Star })
	}
	if analysis.Identify(c, keys) || slices.ContainsFunc(keys, windowed) ||
		slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return r.Expr.Kind == syntax.Star }) {
		return
	}
	results, names := edit.Wrapped(p.Query, c)
	order, count := edit.Terms(p.Query, s.OrderBy), p.text(s.Limit.Count)
	ranking, kept := "RANK()", "tie_place <= "+count
	if c.Distinct {
		ranking, names = "DENSE_RANK()", "DISTINCT "+names
	}
	results += ", " + ranking + " OVER (ORDER BY " + order + ") AS tie_place"
	if offset := s.Limit.Offset; offset != nil {
		results += ", COUNT(*) OVER (ORDER BY " + order + ") AS tie_end"
		kept += " + " + p.text(offset) + " AND tie_end > " + p.text(offset)
	}
	ties := "SELECT " + names + " FROM (" + p.Edited(c.Span, edit.Results(c).Replace(results)) + ") WHERE " + kept
	edits := []syntax.Edit{syntax.Span{Pos: c.Pos, End: s.End}.Replace(ties + " ORDER BY tie_place")}
	if s.Role == syntax.RoleScalar {
		// A subquery that yields the sort key itself gives the same value whichever tie it keeps.
		if !analysis.IsBinary(s.Owner.Parent, "=") || s.Owner.Parent.Args[1] != s.Owner ||
			analysis.Fix(c, keys).Has(c.Outputs[0].Expr) || keys[0].Same(c.Outputs[0].Expr) {
			return
		}
		edits = append(edits, edit.Operator(s.Owner.Parent, "IN"))
	}
	settledBy := cmp.Or(uniqueKeys(c, keys), atMostRows(p, s, ties, count))
	few := "only as many as fit"
	if analysis.IsNumber(s.Limit.Count, 1) {
		few = "just one"
	}
	if r := p.offer(edits...).ifYes(allTies, aside{many{c}}, keys[0], aside{few}); !picksValue(c, keys) {
		r.ask(settledBy)
	}
}

// picksValue reports whether a block shows only what it sorts by, and keeps the first value or one at a
// worked-out place, as a median does. Rows that tie there are all alike.
func picksValue(c *syntax.Block, keys []*syntax.Expr) bool {
	limit := c.Select.Limit
	first := analysis.IsNumber(limit.Count, 1) && limit.Offset == nil
	return (first || analysis.HasSubquery(limit.Offset)) &&
		!slices.ContainsFunc(analysis.Outputs(c), func(e *syntax.Expr) bool { return !slices.ContainsFunc(keys, e.Same) })
}

func keepOneTie(p *pass, c *syntax.Block) {
	s := c.Select
	for _, e := range append(c.Conditions(), c.Having.Conjuncts()...) {
		if x, _ := analysis.Extreme(e); x != nil && analysis.Lists(s) && !analysis.Identify(c, []*syntax.Expr{x}) {
			p.offer(syntax.Insert(s.End, " LIMIT 1")).
				ifNo(allTies, aside{many{c}}, x, aside{"just one"}).ask(atMostRows(p, s, p.Text(c.Span), "1"))
		}
	}
}

func atMostRows(p *pass, s *syntax.Select, sql, count string) *assume.Assumption {
	return p.noRows(s, "SELECT 1 FROM ("+sql+") LIMIT 1 OFFSET "+count)
}
