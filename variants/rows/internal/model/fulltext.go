package model

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const rowIDName = "rowid"

// Mirror shows the rows of another table: a full-text index, through external content or a trigger, or a view
// that is written to. It gets no rows of its own, since the two would then be out of step.
type Mirror struct {
	Declared *schema.Table
	source   *schema.Table
	content  *Table
	// from names the content's column for each of the index's own, in lower case, and for its rowid.
	from map[string]*schema.Column
	// columns is the same for those that get a value, and texts lists all of them but the rowid's.
	columns map[string]*Column
	texts   []*Column
	// fed is set if a trigger fills it. Otherwise the application does, and so must a state.
	fed bool
}

// indexOf returns the full-text index that a table is, or nil.
func (m *Model) indexOf(t *schema.Table) *Mirror {
	if x, known := m.mirrors[t]; known || !t.Virtual {
		return x
	}
	module := syntax.ModuleOf(t)
	x := &Mirror{Declared: t, source: m.Schema.Table(module.Options["content"]), from: map[string]*schema.Column{}}
	if x.source != nil {
		for _, c := range t.Columns {
			x.from[schema.Fold(c.Name)] = x.source.Column(c.Name)
		}
		x.from[rowIDName] = x.source.Column(module.Options["content_rowid"])
	}
	for _, source := range m.Schema.Tables {
		if !x.fed && (x.source == nil || x.source == source) && slices.Contains(m.writtenBy(source), t) {
			x.readTriggers(m.Schema, source)
		}
	}
	if x.source == nil || x.source.View || !module.IsFullText() {
		x = nil
	} else if x.from[rowIDName] == nil {
		x.from[rowIDName] = x.source.RowID
	}
	m.mirrors[t] = x
	return x
}

// readTriggers finds which columns of a new row a trigger puts into the index.
func (x *Mirror) readTriggers(s *schema.Schema, source *schema.Table) {
	for _, step := range TriggerSteps(s, source) {
		if step.Event != "INSERT" || len(step.Writes) == 0 || step.Writes[0].Target.Table != x.Declared {
			continue
		}
		x.source, x.fed = source, true
		for _, a := range step.Writes[0].Inserted {
			a.Expr.Walk(func(e *syntax.Expr) bool {
				if isNew(e) {
					x.from[schema.Fold(a.Name)] = e.Column
				}
				return true
			})
		}
	}
}

func (x *Mirror) columnNames() []string {
	return append([]string{rowIDName}, schema.Names(x.Declared.Columns)...)
}

// markRead brings in the content table, with every column that the index holds.
func (x *Mirror) markRead(m *Model) {
	if x.content != nil {
		return
	}
	m.markRead(x.source, nil)
	x.content = m.add(x.source)
	x.columns = map[string]*Column{}
	for _, name := range x.columnNames() {
		name = schema.Fold(name)
		m.markRead(x.source, x.from[name])
		c := x.content.Column(x.from[name])
		if c == nil {
			continue
		}
		x.columns[name] = c
		if name != rowIDName {
			x.texts = append(x.texts, c)
		}
	}
	if !x.fed {
		x.content.Indexes = append(x.content.Indexes, x)
	}
}

// Entry returns the names and values with which a row of the content goes into the index.
func (x *Mirror) Entry(r Row) (names []string, values []value.Value) {
	for _, name := range x.columnNames() {
		if c := x.columns[schema.Fold(name)]; c != nil {
			names = append(names, name)
			values = append(values, r.Get(c))
		}
	}
	return names, values
}
