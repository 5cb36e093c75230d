package canon

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// maxOrders bounds the numberings tried for sources that look alike, such as those of a self-join.
const maxOrders = 24

type shaped struct {
	*algebra.Source
	shape string
}

// orders calls try with each order of a join's sources that sorts them by shape.
func orders(j algebra.Join, try func([]shaped)) {
	sources := shapes(j, "")
	slices.SortStableFunc(sources, func(a, b shaped) int { return cmp.Compare(a.shape, b.shape) })
	left := maxOrders
	var permute func(at int)
	permute = func(at int) {
		if at == len(sources) {
			left--
			try(sources)
			return
		}
		for i := at; i < len(sources) && sources[i].shape == sources[at].shape && left > 0; i++ {
			sources[at], sources[i] = sources[i], sources[at]
			permute(at + 1)
			sources[at], sources[i] = sources[i], sources[at]
		}
	}
	permute(0)
}

func shapes(j algebra.Join, prefix string) (all []shaped) {
	for _, s := range j.From {
		shape := prefix + shapeOf(s)
		all = append(all, shaped{s, shape})
		if s.Optional != nil {
			all = append(all, shapes(*s.Optional, shape)...)
		}
	}
	return all
}

// shapeOf sums a source up without regard to names or order.
func shapeOf(s *algebra.Source) string {
	if s.Table != nil {
		return s.Table.Name
	}
	var parts []string
	if s.Optional != nil {
		for _, inner := range s.Optional.From {
			parts = append(parts, shapeOf(inner))
		}
		return "?" + bag(parts)
	}
	for _, arm := range s.Arms {
		parts = append(parts, strconv.FormatBool(arm.Grouped))
		for _, inner := range arm.From {
			parts = append(parts, shapeOf(inner))
		}
	}
	return bag(parts)
}

// Shape sums up how a statement joins, groups and nests its tables, and little of its expressions.
func Shape(root *algebra.Query) string {
	var blocks []string
	root.Queries(func(q *algebra.Query, _ *algebra.Expr) {
		shape := shapeOf(&algebra.Source{Arms: []*algebra.Query{q}}) + strconv.Itoa(len(q.Windows))
		// A condition may move between an aggregate's argument and the WHERE or an ON, or from the HAVING.
		for _, s := range q.From {
			if s.Optional != nil && len(s.Optional.Where) > 1 && len(q.Aggregates) > 0 {
				shape += " on"
			}
		}
		if q.Keyless() {
			shape += " where " + strconv.Itoa(len(q.Where))
		} else if len(q.Having) > 0 {
			shape += " having"
		}
		blocks = append(blocks, shape)
	})
	return bag(blocks)
}
