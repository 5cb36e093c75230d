// Package choice finds what SQL leaves open in a query, and respells the query so that those
// choices fall another way: the order of tied rows, the rows that a LIMIT or a scalar subquery
// keeps, the row behind a bare column, and the order inside group_concat or a window, the order in
// which a write meets its rows, and the row that feeds an UPDATE ... FROM.
//
// Every answer of a respelled query is an answer that the original may give. Only a strict
// respelling of a write's row order, which imitates it row by row, may have others too.
package choice

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// plan lists the open choices of one query.
type plan struct {
	// Outer is set if the outermost ORDER BY or LIMIT may meet ties, and Inner if anything else is open.
	Outer, Inner bool
	// Opaque is set if the query does not parse and may have choices that nobody can list.
	Opaque bool
	// Folds is set if a set operator merges texts that differ in case or padding. No respelling
	// can choose which of them stays.
	Folds bool

	query *syntax.Query
	cuts  []*syntax.Select
	bare  []bareCore
	calls []*syntax.Expr
	// shuffle is set for choices that only another order of the stored rows can move.
	shuffle bool
	// openWrites are the UPDATEs and DELETEs that have a choice of their own.
	openWrites []openWrite
	// ordered is set for a script whose rows come from one SELECT, in an order that counts.
	ordered   bool
	groupKeys map[*syntax.Core]syntax.ExprSet
}

func analyze(sql string, s *schema.Schema, ordered bool) plan {
	p := plan{groupKeys: map[*syntax.Core]syntax.ExprSet{}}
	q, err := syntax.Parse(sql, s)
	if err != nil {
		p.Opaque = true
		return p
	}
	q = q.Inlined()
	p.query = q
	outermost := q.Root
	if len(q.Writes) > 0 {
		outermost = nil // Every choice of a script is an inner one.
	}
	p.Outer = outermost != nil && (ordered || outermost.Limit != nil) && !settled(outermost)
	for _, c := range q.Cores {
		p.findBare(c)
	}
	for _, e := range q.Exprs {
		if e.Kind == syntax.Call && (concatenates(e) || countsPeersApart(e)) {
			p.calls = append(p.calls, e)
		}
		p.shuffle = p.shuffle || e.Window != nil && (concatenates(e) || picksValue(e) || e.Window.Frame == "ROWS" && excludesPeers(e.Window))
	}
	orderMatters := p.findInWrites(ordered)
	for _, s := range q.Selects {
		cut := s.Limit != nil && s.Role != syntax.RoleExists || s.Role == syntax.RoleScalar
		handsOnOrder := len(s.OrderBy) > 0 && (p.Outer || len(p.calls)+len(orderMatters) > 0)
		if s != outermost && (cut || handsOnOrder || orderMatters[s]) && !settled(s) {
			p.cuts = append(p.cuts, s)
		}
		p.Folds = p.Folds || slices.ContainsFunc(s.Ops, func(op syntax.SetOp) bool { return op.Op != "UNION ALL" }) &&
			slices.ContainsFunc(s.Cores, returnsCollated)
		p.shuffle = p.shuffle || (cut || ordered) && sortsByUnselected(s)
	}
	p.shuffle = p.shuffle || mergesByCollation(q)
	p.Inner = p.shuffle || len(p.cuts)+len(p.bare)+len(p.calls)+len(p.openWrites) > 0
	return p
}

// Choices outlines the open choices. Two statements for which it is the same are likely to leave the same things open.
func (p *plan) Choices() string {
	if p.Opaque {
		return ""
	}
	spelled := fmt.Sprint(p.Outer, p.shuffle, len(p.bare), len(p.calls), len(p.openWrites))
	for _, s := range append([]*syntax.Select{p.query.Root}, p.cuts...) {
		end := s.Cores[len(s.Cores)-1].End
		spelled += ";" + syntax.Normal(p.query.Text(syntax.Span{Pos: end, End: max(end, s.End)}))
	}
	return spelled
}

// Syntax returns the parsed query with its views inlined, or nil if the plan is opaque.
func (p *plan) Syntax() *syntax.Query { return p.query }

func concatenates(e *syntax.Expr) bool {
	return len(e.Args) > 0 && slices.Contains([]string{
		"group_concat", "string_agg", "json_group_array", "json_group_object", "jsonb_group_array", "jsonb_group_object",
	}, e.Name)
}

func picksValue(e *syntax.Expr) bool {
	return e.Name == "first_value" || e.Name == "last_value" || e.Name == "nth_value"
}

// countsPeersApart reports whether a window call treats tied rows one by one.
func countsPeersApart(e *syntax.Expr) bool {
	switch {
	case e.Window == nil, slices.Contains([]string{"rank", "dense_rank", "percent_rank", "cume_dist"}, e.Name):
		return false
	case e.Name == "first_value" && e.Window.Frame == "":
		return true
	}
	return e.Window.Frame == "ROWS" && !excludesPeers(e.Window) || slices.Contains([]string{"row_number", "ntile", "lag", "lead"}, e.Name)
}

// excludesPeers reports whether a frame depends on which rows are tied, which one more sort term would change.
func excludesPeers(w *syntax.Window) bool { return w.Exclude == "GROUP" || w.Exclude == "TIES" }

// settled reports whether a select's rows come in one order on every state.
func settled(s *syntax.Select) bool {
	c := s.Cores[len(s.Cores)-1]
	if c.Values || s.Recursive || len(s.OrderBy) == 0 && len(c.From) == 1 && c.From[0].Select != nil && c.From[0].Select.Recursive && !c.Grouped() {
		return true // The order of a recursion is defined, and sorting an endless one would never end.
	}
	if len(s.Cores) > 1 {
		return false
	}
	if len(c.From) == 0 || len(c.GroupBy) == 0 && c.Grouped() {
		return true
	}
	var keys []*syntax.Expr
	for _, term := range s.OrderBy {
		keys = append(keys, term.Expr.Unaliased())
	}
	sorted := syntax.NewExprSet(keys...)
	unsorted := func(e *syntax.Expr) bool { return !sorted.Has(e) || e.Has(collates) }
	switch {
	case !slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return unsorted(r.Expr) }):
		return true
	case c.Grouped():
		return !slices.ContainsFunc(c.GroupBy, unsorted)
	}
	return syntax.Sound.Fix(c, keys).All(c.From)
}

func collates(e *syntax.Expr) bool { return e.Collated() }

// sortsByUnselected finds SELECT DISTINCT a ... ORDER BY b, where any row's b may stand for its duplicates.
func sortsByUnselected(s *syntax.Select) bool {
	c := s.Cores[0]
	if !c.Distinct || len(s.Cores) > 1 {
		return false
	}
	selected := syntax.NewExprSet()
	for _, r := range c.Outputs {
		selected.Add(r.Expr)
	}
	return slices.ContainsFunc(s.OrderBy, func(t *syntax.Term) bool { return !selected.Has(t.Expr) })
}

// mergesByCollation finds a query in which 'a' and 'A' may become one row, spelled either way.
func mergesByCollation(q *syntax.Query) bool {
	return slices.ContainsFunc(q.Cores, func(c *syntax.Core) bool {
		return (c.Distinct || c.Grouped() || len(c.Select.Cores) > 1) && returnsCollated(c)
	})
}

func returnsCollated(c *syntax.Core) bool {
	return slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return r.Expr.Has(collates) })
}
