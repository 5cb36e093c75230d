package build

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Value is what a parameter, or a column in the row of a source, is to hold. The rest of a state is built around it.
type Value struct {
	Column *model.Column
	// Source is nil for a parameter, and where any row of the column's table will do.
	Source *syntax.Source
	Value  value.Value
}

func (f *filler) placeParameters() {
	f.placed = make([]*sketch, len(f.Values))
	for _, v := range f.Values {
		if v.Column.IsParameter() {
			f.SetParameter(v.Column, v.Value)
		}
	}
	// The page that the statement returns is not to hide what the LIMIT of a subquery cuts.
	root := f.plan.Root
	cutsWithin := f.Goal != nil && f.Goal.Need == coverage.LimitCuts && f.Goal.Block.Select != root
	if cutsWithin && root.Limit != nil && f.Repeats > 0 {
		f.suggest(root.Limit.Count, f.Repeats)
		f.suggest(root.Limit.Offset, 0)
	}
}

// suggest gives a number to an expression that is a parameter and has no value yet. The expression may be nil.
func (f *filler) suggest(e *syntax.Expr, n int) {
	if e == nil || e.Kind != syntax.Parameter {
		return
	}
	c := f.model.Parameters[e.Name]
	if v, ok := c.Accept(value.Integer(int64(n))); ok {
		f.SetParameter(c, v)
	}
}

// place gives a source's row the values that are meant for it. A key can be given only once.
func (f *filler) place(row *sketch, source *syntax.Source) {
	for i, v := range f.Values {
		isMeant := v.Column.Table == row.table && (v.Source == nil || v.Source == source)
		if !isMeant || f.placed[i] != nil && (!f.EveryRow || v.Column.InKey) {
			continue
		}
		row.cell(v.Column).assign(v.Value)
		if f.placed[i] == nil {
			f.placed[i] = row
		}
	}
}

// placeRest gives the values whose source got no row to another row of their table, or to a new one.
func (f *filler) placeRest(added []*sketch) {
	for i, v := range f.Values {
		if f.placed[i] != nil || v.Column.IsParameter() {
			continue
		}
		at := slices.IndexFunc(added, func(s *sketch) bool { return s.cell(v.Column).isOpen() })
		if at < 0 {
			at = len(added)
			added = append(slices.Clip(added), f.add(v.Column.Table))
		}
		f.placed[i] = added[at]
		added[at].cell(v.Column).assign(v.Value)
	}
}

// SatisfyWithTwins is Satisfy that also copies each row that takes one of the request's values.
// The copies take others, which are listed in the same order.
func (d *Draft) SatisfyWithTwins(p *Plan, r Request, others []Value) {
	f := d.filler(p, r)
	f.fill()
	for _, row := range lists.Distinct(slices.Clone(f.placed)) {
		if row == nil {
			continue
		}
		twin := d.add(row.table)
		var own []*model.Column
		for i, v := range others {
			if f.placed[i] == row && v.Value != r.Values[i].Value {
				twin.cell(v.Column).assign(v.Value)
				own = append(own, v.Column)
			}
		}
		twin.dropped = len(own) == 0
		for _, key := range row.table.Keys {
			if !overlap(key, own) {
				own = append(own, dice.Pick(d.rand, key))
			}
		}
		for _, c := range row.table.Columns {
			if !slices.Contains(own, c) {
				merge(row.cell(c), twin.cell(c))
			}
		}
	}
}

func overlap(a, b []*model.Column) bool {
	return slices.ContainsFunc(a, func(c *model.Column) bool { return slices.Contains(b, c) })
}
