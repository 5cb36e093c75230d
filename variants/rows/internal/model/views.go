package model

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// markWrittenView lets a view that a statement writes to stand for the first table whose columns it shows.
// A view that is only read needs none of this, since its body takes the place of its name.
func (m *Model) markWrittenView(view *schema.Table) {
	q, err := syntax.Parse("SELECT * FROM "+schema.Quote(view.Name), m.Schema)
	if err != nil || m.mirrors[view] != nil {
		return
	}
	q = q.Inlined()
	x := &Mirror{Declared: view, from: map[string]*schema.Column{}, fed: true}
	for i, result := range q.Root.Blocks[0].Outputs {
		shown := Carried(result.Expr).Column
		if shown == nil || shown.Table.View || i >= len(view.Columns) {
			continue
		}
		if x.source == nil {
			x.source = shown.Table
		}
		if shown.Table == x.source {
			x.from[schema.Fold(view.Columns[i].Name)] = shown
		}
	}
	if x.source != nil && m.indexOf(x.source) == nil {
		m.mirrors[view] = x
		m.WrittenViews = append(m.WrittenViews, q)
		x.markRead(m)
	}
}

// Assigned returns the column that takes the value of an assignment, or nil.
func (m *Model) Assigned(a *syntax.Assignment) *Column {
	if a.Column == nil {
		return nil
	}
	if x := m.mirrors[a.Column.Table]; x != nil {
		return x.columns[schema.Fold(a.Column.Name)]
	}
	if t := m.tables[a.Column.Table]; t != nil {
		return t.Column(a.Column)
	}
	return nil
}
