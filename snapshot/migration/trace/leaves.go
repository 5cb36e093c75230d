package trace

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// maxNesting bounds the walks through subqueries, since a CTE may read itself.
const maxNesting = 8

// behind returns the expressions that a reference to a subquery's column, or a subquery itself, stands for: one for each of its blocks.
func behind(e *syntax.Expr) (inner []*syntax.Expr) {
	from, place := e.Select, 0
	switch {
	case e.Kind == syntax.Subquery:
	case e.Target == nil:
		return nil
	case e.Source == nil || e.Source.Select == nil:
		return []*syntax.Expr{e.Target}
	default:
		from = e.Source.Select
		place = slices.IndexFunc(from.Blocks[0].Outputs, func(r *syntax.Result) bool { return r.Expr == e.Target })
	}
	for _, block := range from.Blocks {
		if place >= 0 && place < len(block.Outputs) {
			inner = append(inner, block.Outputs[place].Expr)
		}
	}
	return inner
}

func isLeaf(e *syntax.Expr) bool {
	return e.Kind == syntax.Column && e.Column != nil && e.Source != nil
}

// plainLeaves returns the references to tables' columns whose values an expression hands on as they are.
func plainLeaves(e *syntax.Expr, depth int) (found []*syntax.Expr) {
	if isLeaf(e) {
		return []*syntax.Expr{e}
	}
	if depth < maxNesting {
		for _, inner := range behind(e) {
			found = append(found, plainLeaves(inner, depth+1)...)
		}
	}
	return found
}

// leaves returns the references to tables' columns whose values flow into an expression in any way.
func leaves(e *syntax.Expr, seen map[*syntax.Expr]bool) (found []*syntax.Expr) {
	e.Walk(func(x *syntax.Expr) bool {
		if seen[x] {
			return false
		}
		if seen[x] = true; isLeaf(x) {
			found = append(found, x)
		}
		inner := behind(x)
		if x.Source != nil {
			inner = append(inner, x.Source.Args...)
		}
		for _, y := range inner {
			found = append(found, leaves(y, seen)...)
		}
		return true
	})
	return found
}

// eachTable visits the tables whose rows a block hands on. Joined says that an inner join may hold some back.
func eachTable(block *syntax.Block, joined bool, depth int, visit func(s *syntax.Source, joined bool)) {
	required := 0
	for _, s := range block.From {
		if !s.Optional {
			required++
		}
	}
	for _, s := range block.From {
		switch {
		case s.Table != nil:
			visit(s, joined || required > 1)
		case s.Select != nil && depth < maxNesting && s.Select != block.Select:
			for _, inner := range s.Select.Blocks {
				eachTable(inner, joined || required > 1, depth+1, visit)
			}
		}
	}
}
