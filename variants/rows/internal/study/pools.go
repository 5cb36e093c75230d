package study

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// fillPools turns the hints of each column, and of its class, into values on and around every boundary.
func (s *Study) fillPools(queries []*syntax.Query) {
	// A constant that only some of the queries have is the likeliest to part them, so it comes first.
	uses := countUses(queries)
	for _, t := range s.model.Tables {
		for _, c := range t.Columns {
			slices.SortStableFunc(c.Hints.Literals, func(a, b value.Value) int { return uses[a.String()] - uses[b.String()] })
			slices.SortStableFunc(c.Hints.Pieces, func(a, b domain.Piece) int { return uses[a.Text] - uses[b.Text] })
		}
	}
	shared := map[*model.Class]*domain.Hints{}
	for _, t := range s.model.Tables {
		for _, c := range t.Columns {
			if shared[c.Class] == nil {
				shared[c.Class] = hintsOf(c.Class)
			}
			s.fillPool(c, *shared[c.Class])
		}
	}
}

// countUses returns how many of the queries have each literal.
func countUses(queries []*syntax.Query) map[string]int {
	uses := map[string]int{}
	for _, q := range queries {
		var own []string
		for _, e := range q.Exprs {
			if e.Kind == syntax.Literal {
				own = append(own, e.Value.String())
			}
		}
		for _, text := range lists.Distinct(own) {
			uses[text]++
		}
	}
	return uses
}

func hintsOf(class *model.Class) *domain.Hints {
	all := &domain.Hints{}
	for _, c := range class.Columns {
		all.Merge(c.Hints)
	}
	return all
}

func (s *Study) fillPool(c *model.Column, shared domain.Hints) {
	h := domain.Hints{Cuts: c.Hints.Cuts, Shifts: c.Hints.Shifts}
	h.Merge(c.Hints)
	h.Merge(shared)
	c.Offer(c.Domain().Around(h)...)
	c.Relaxed = c.Domain().Relaxed(h)
	malformed := textValues(c.Name+" A", "")
	if s.doubted[c] {
		c.Relaxed = malformed
	}
	if c.Hints.Uses.Has(domain.InValidityTest) && c.Format().Class() == value.KindText && !c.Linked {
		c.Pool = append(c.Pool, malformed...)
	}
	if c.IsParameter() {
		s.offerForPlace(c)
	}
	if s.mayBeLeftOut(c) {
		c.Relaxed = append(c.Relaxed, value.Value{})
	}
	c.Pool = lists.Distinct(c.Pool)
}
