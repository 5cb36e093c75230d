package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 28, rewrite: unionVsUnionAll, Info: Info{
		Name:    "union_vs_union_all",
		Hazard:  true,
		Summary: "UNION removes repeated rows, also within one branch, and UNION ALL keeps them.",
		Title:   "UNION removes duplicates and UNION ALL keeps them",
		Rule: "When combining results, check whether the same row can come twice and whether both should count. Use UNION ALL " +
			"to keep both, as before a sum, and UNION to list each once.",
	}})
}

func unionVsUnionAll(p *pass) {
	for s := range places(p.Selects, func(s *syntax.Select) bool { return s.Recursive }) {
		visitOnce(p, s)
	}
	for s := range p.selects() {
		if !shape.Lists(s) {
			continue
		}
		for _, kind := range []string{"UNION", "UNION ALL"} {
			var edits []syntax.Edit
			overlap := false
			for i, op := range s.Ops {
				if op.Op == kind {
					edits = append(edits, op.Replace(map[string]string{"UNION": "UNION ALL", "UNION ALL": "UNION"}[kind]))
					overlap = overlap || sameRows(s.Cores[i], s.Cores[i+1])
				}
			}
			r := p.offer(edits...).given(kind == "UNION ALL", listedOnce)
			switch {
			case kind == "UNION ALL" && overlap:
				r.ask(repeatsNoRow(p, s), "Can the same row come from two branches of UNION ALL, and should it then be there only once?")
			case kind == "UNION" && slices.ContainsFunc(s.Cores[0].Outputs, isAmount):
				// A UNION of keys, names or days is a way to list each once.
				r.ask(repeatsNoRow(p, s, edits...), "Can UNION meet two rows with the same values, and should both then be kept?")
			}
		}
	}
}

// visitOnce makes a recursion skip what it has seen. The reverse is not tried, as it might never end.
func visitOnce(p *pass, s *syntax.Select) {
	if len(s.Ops) == 0 || s.Ops[len(s.Ops)-1].Op != "UNION ALL" {
		return
	}
	step := s.Cores[len(s.Cores)-1]
	for _, link := range shape.Links(step) {
		edges := link.Far.Source
		if link.Near.Source.Select != s || edges.Table == nil {
			continue
		}
		r := p.offer(s.Ops[len(s.Ops)-1].Replace("UNION")).ifYes("Should something that is reached in two ways count only once?")
		// In a tree each row has one way to it, and a depth or a path tells two ways apart on purpose.
		plain := !slices.ContainsFunc(shape.Outputs(step), func(e *syntax.Expr) bool { return e.Kind != syntax.Column })
		if plain && !link.ToOne() && !edges.Table.IsKey(shape.ColumnsOf(edges, shape.Outputs(step))...) {
			r.ask(nil, "Can two paths through %s lead to the same row, and should it then be there only once?", tableOf(edges))
		}
	}
}

// isAmount reports whether a result column is a quantity, which two different rows can well share.
func isAmount(r *syntax.Result) bool {
	return r.Expr.Origin().Has(func(e *syntax.Expr) bool {
		c := e.Origin().Column
		return shape.IsCall(e, "count") ||
			c != nil && c.Affinity != schema.Text && !c.PrimaryKey && shape.Parent(c) == nil && !shape.IsKeyName(c.Name) && !shape.IsTime(c.Name, c)
	})
}

// sameRows reports whether two branches list rows of the same tables by their keys, so that a repeat
// is one row twice. Rows that only look alike are what UNION ALL is there to keep.
func sameRows(a, b *syntax.Core) bool {
	byKey := func(c *syntax.Core) bool {
		return len(c.From) > 0 && !c.Grouped() && shape.Fix(c, shape.Outputs(c)).All(c.From)
	}
	return byKey(a) && byKey(b) && slices.EqualFunc(a.Outputs, b.Outputs, func(x, y *syntax.Result) bool { return shape.Canon(x.Expr) == shape.Canon(y.Expr) })
}

func repeatsNoRow(p *pass, s *syntax.Select, edits ...syntax.Edit) *assume.Assumption {
	all := p.Edited(syntax.Span{Pos: s.Cores[0].Pos, End: edit.Tail(s).Pos}, edits...)
	return p.noRows(s, "SELECT 1 WHERE (SELECT COUNT(*) FROM ("+all+")) > (SELECT COUNT(*) FROM (SELECT DISTINCT * FROM ("+all+")))")
}
