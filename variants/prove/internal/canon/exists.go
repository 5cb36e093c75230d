package canon

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/diagram"
)

// search is a join: its sources with the equalities between them, and its other conditions.
// Two with the same sources look through the same rows, so their conditions can be compared.
type search struct {
	sources string
	where   *diagram.Node
	// name prints where, but only where the outer query's conditions hold.
	name string
}

func (s *Printer) searchOf(sources string, outer, where *diagram.Node) search {
	return search{sources, s.Both(outer, where), s.Within(outer, where).Name()}
}

func (j search) text() string { return j.sources + " where " + j.name }

func (j search) body() string { return diagram.Shorten("(" + j.text() + ")") }

// finds returns whether the join has a row.
func (s *Printer) finds(j search) *diagram.Node {
	if j.where == s.False {
		return s.False
	}
	return s.opaque("exists"+j.body(), algebra.Bit)
}

// searched returns the query of an EXISTS or NOT EXISTS that only joins and filters, or nil.
func searched(c *algebra.Expr) *algebra.Query {
	if c.Op == algebra.OpNot {
		c = c.Args[0]
	}
	if c.Op == algebra.OpExists && c.Query.Plain() {
		return c.Query
	}
	return nil
}

// searches returns True where all the conditions hold, each of which is searched. Of those with the same
// sources, the NOT EXISTS become one, whose rows no EXISTS need look at; and an EXISTS that another implies goes.
func (s *Printer) searches(conditions []*algebra.Expr) *diagram.Node {
	var some, none []search
	for _, c := range conditions {
		j := s.block(searched(c), s.path+"s", true).search
		if c.Op == algebra.OpExists {
			some = append(some, j)
		} else if i := slices.IndexFunc(none, j.beside); i < 0 {
			none = append(none, j)
		} else {
			none[i] = s.searchOf(j.sources, s.given, s.If(j.where, s.True, none[i].where))
		}
	}
	n := s.True
	for _, absent := range none {
		n = s.If(s.finds(absent), s.False, n)
		for i, j := range some {
			if j.beside(absent) {
				some[i] = s.searchOf(j.sources, s.given, s.If(absent.where, s.False, j.where))
			}
		}
	}
	for _, j := range some {
		narrower := func(k search) bool { return k.beside(j) && k.where != j.where && s.Both(k.where, j.where) == k.where }
		if !slices.ContainsFunc(some, narrower) {
			n = s.Both(s.finds(j), n)
		}
	}
	return n
}

func (j search) beside(k search) bool { return j.sources == k.sources }
