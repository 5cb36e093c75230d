package syntax

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Sorts reports whether the order of a statement's rows means something. It does under ORDER BY, if the statement
// reads nothing but a sorted subquery, CTE or view, or joins such arms by UNION ALL, and in a script that returns
// rows from several statements. The schema may be nil.
func Sorts(sql string, s *schema.Schema) bool {
	q, err := Parse(sql, s)
	if err != nil {
		return hasOuterOrderBy(sql)
	}
	q = q.Inlined()
	returning := len(q.Statements)
	for _, w := range q.Writes {
		if len(w.Returning) == 0 {
			returning--
		}
	}
	return returning > 1 || slices.ContainsFunc(q.Statements, (*Select).sorts)
}

func (s *Select) sorts() bool {
	switch {
	case s.Blocks[0].Write != nil:
		return false
	case len(s.OrderBy) > 0:
		return true
	case len(s.Blocks) == 1:
		return s.Blocks[0].keepsSort()
	}
	isList := !s.Recursive && !slices.ContainsFunc(s.Ops, func(op SetOp) bool { return op.Op != "UNION ALL" })
	// An arm that sorts only to pick one row says nothing of the order.
	return isList && slices.ContainsFunc(s.Blocks, func(c *Block) bool { return c.keepsSort() && !c.From[0].Select.picksOne() })
}

func (s *Select) picksOne() bool { return s.Limit != nil && s.Limit.Count.Value.Int() == 1 }

// keepsSort reports whether a block gives the rows of one sorted source in their order.
func (c *Block) keepsSort() bool {
	if len(c.From) != 1 || c.Grouped() {
		return false
	}
	only := c.From[0].Select
	windowed := slices.ContainsFunc(c.Outputs, func(r *Result) bool {
		return r.Expr.Has(func(e *Expr) bool { return e.Window != nil })
	})
	return only != nil && only != c.Select && !windowed && only.sorts()
}

// hasOuterOrderBy is for SQL that only SQLite can read.
func hasOuterOrderBy(sql string) bool {
	depth := 0
	for _, t := range Code(sql) {
		switch {
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		case t.Text == "order" && depth == 0:
			return true
		}
	}
	return false
}
