package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var unionVsUnionAllEntry = entry{rewrite: unionVsUnionAll, Info: Info{
	Name:    "union_vs_union_all",
	Hazard:  true,
	Summary: "UNION removes repeated rows, also within one branch, and UNION ALL keeps them.",
	Title:   "UNION removes duplicates and UNION ALL keeps them",
	Rule: "When combining results, check whether the same row can come twice and whether both should count. Use UNION ALL " +
		"to keep both, as before a sum, and UNION to list each once.",
}}

func unionVsUnionAll(p *pass) {
	for s := range places(p.Selects, func(s *syntax.Select) bool { return s.Recursive }) {
		visitOnce(p, s)
	}
	for s := range p.selects() {
		if !analysis.Lists(s) {
			continue
		}
		for _, kind := range []string{"UNION", "UNION ALL"} {
			var edits []syntax.Edit
			overlap := false
			for i, op := range s.Ops {
				if op.Op == kind {
					edits = append(edits, op.Replace(map[string]string{"UNION": "UNION ALL", "UNION ALL": "UNION"}[kind]))
					overlap = overlap || sameRows(s.Blocks[i], s.Blocks[i+1])
				}
			}
			r := p.offer(edits...).merges(kind == "UNION ALL", s.Blocks[0])
			switch {
			case kind == "UNION ALL" && overlap:
				r.ask(repeatsNoRow(p, s))
			case kind == "UNION" && slices.ContainsFunc(s.Blocks[0].Outputs, isAmount):
				// A UNION of keys, names or days is a way to list each once.
				r.ask(repeatsNoRow(p, s, edits...))
			}
		}
	}
}

// visitOnce makes a recursion skip what it has seen. The reverse is not tried, as it might never end.
func visitOnce(p *pass, s *syntax.Select) {
	if len(s.Ops) == 0 || s.Ops[len(s.Ops)-1].Op != "UNION ALL" {
		return
	}
	step := s.Blocks[len(s.Blocks)-1]
	for _, link := range analysis.Links(step) {
		edges := link.Far.Source
		if link.Near.Source.Select != s || edges.Table == nil {
			continue
		}
		r := p.offer(s.Ops[len(s.Ops)-1].Replace("UNION")).
			ifYes("Should what is reached in two ways through the %s count only once?", aside{many{edges}})
		// In a tree each row has one way to it, and a depth or a path tells two ways apart on purpose.
		plain := !slices.ContainsFunc(analysis.Outputs(step), func(e *syntax.Expr) bool { return e.Kind != syntax.Column })
		if plain && !link.ToOne() && !edges.Table.IsKey(analysis.ColumnsOf(edges, analysis.Outputs(step))...) {
			r.ask(nil)
		}
	}
}

// isAmount reports whether a result column is a quantity, which two different rows can well share.
func isAmount(r *syntax.Result) bool {
	return r.Expr.Origin().Has(func(e *syntax.Expr) bool {
		c := e.Origin().Column
		return analysis.IsCall(e, "count") ||
			c != nil && c.Affinity != schema.Text && !c.PrimaryKey &&
				analysis.Parent(c) == nil && !analysis.IsKeyName(c.Name) && !facts.NamedLikeTime(c.Name, c)
	})
}

// sameRows reports whether two branches list rows of the same tables by their keys, so that a repeat
// is one row twice. Rows that only look alike are what UNION ALL is there to keep.
func sameRows(a, b *syntax.Block) bool {
	byKey := func(c *syntax.Block) bool {
		return len(c.From) > 0 && !c.Grouped() && analysis.Fix(c, analysis.Outputs(c)).All(c.From)
	}
	return byKey(a) && byKey(b) && slices.EqualFunc(a.Outputs, b.Outputs, func(x, y *syntax.Result) bool {
		return analysis.Canon(x.Expr) == analysis.Canon(y.Expr)
	})
}

func repeatsNoRow(p *pass, s *syntax.Select, edits ...syntax.Edit) *assume.Assumption {
	all := p.Edited(syntax.Span{Pos: s.Blocks[0].Pos, End: edit.Tail(s).Pos}, edits...)
	return p.noRows(s, "SELECT 1 WHERE (SELECT COUNT(*) FROM ("+all+")) > (SELECT COUNT(*) FROM (SELECT DISTINCT * FROM ("+all+")))")
}
