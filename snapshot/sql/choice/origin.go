package choice

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// keyFlow follows the keys of new rows through a script, from one statement to the next.
type keyFlow struct {
	// holders are the columns that may hold a new key, or something made of one. A holder's table, if it
	// has one, is the table of which every value written there is a key.
	holders map[*schema.Column]*schema.Table
	// tables are those that have a holder or a new row, and last is that of the latest INSERT.
	tables map[*schema.Table]bool
	last   *schema.Table
	// reads is set if the current statement reads one of those tables, or asks for the last key.
	reads bool
}

// originsOf says of each column of a table whether the statement may put new keys there.
func (q *Query) originsOf(t *schema.Table, h *value.History) []value.Origin {
	if origins, known := q.origins[t.Name]; known || q.query == nil {
		return origins
	}
	if q.origins == nil {
		q.origins, q.flow = map[string][]value.Origin{}, q.followKeys()
	}
	origins := make([]value.Origin, len(h.Columns))
	for i, name := range h.Columns {
		c := t.Column(name)
		source, holds := q.flow.holders[c]
		origins[i].Plain = c != nil && !holds
		if source != nil {
			origins[i].Link = source.Name
		} else if i == h.Key {
			origins[i].Link = t.Name
		}
	}
	for _, k := range t.ForeignKeys {
		i := slices.Index(h.Columns, k.Columns[0].Name)
		if i >= 0 && len(k.Columns) == 1 && slices.Equal(k.ParentColumns, k.Parent.PrimaryKey) {
			origins[i].Link = k.Parent.Name
		}
	}
	q.origins[t.Name] = origins
	return origins
}

func (q *Query) followKeys() *keyFlow {
	f := &keyFlow{holders: map[*schema.Column]*schema.Table{}, tables: map[*schema.Table]bool{}}
	byTrigger := map[*schema.Table]bool{}
	for _, w := range q.Stmt.Writes() {
		if t := q.schema.Table(w.Table); t != nil && w.Trigger != "" && w.Verb != "DELETE" {
			byTrigger[t] = true
		}
	}
	for t := range byTrigger {
		f.tables[t] = true
		for _, c := range t.Columns {
			f.holders[c] = nil
		}
	}
	written := map[*schema.Column]bool{}
	for _, w := range q.query.Writes {
		t := w.Target.Table
		if t == nil {
			continue
		}
		f.reads = f.isReadIn(q.query, w)
		for i := 0; w.Input != nil && i < len(w.Inserted); i++ {
			c := w.Inserted[i].Column
			f.assign(c, valuesAt(w, i), !written[c] && !byTrigger[t])
			written[c] = true
		}
		if w.Kind == syntax.InsertRows {
			f.tables[t], f.last = true, t
			f.holdKey(t)
		}
		set := slices.Clone(w.Set)
		for _, u := range w.Upserts {
			set, f.reads = append(set, u.Set...), true
		}
		for _, a := range set {
			f.assign(a.Column, []*syntax.Expr{a.Expr}, false)
		}
	}
	return f
}

func (f *keyFlow) isReadIn(q *syntax.Query, w *syntax.Write) bool {
	holds := func(s *syntax.Source) bool {
		return f.tables[s.Table] && (s != w.Target || w.Kind != syntax.InsertRows) || s.Table != nil && s.Table.View
	}
	return slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool { return within(c.Span, w.Span) && slices.ContainsFunc(c.From, holds) }) ||
		slices.ContainsFunc(q.Exprs, func(e *syntax.Expr) bool { return within(e.Span, w.Span) && e.Is(function.Session) })
}

func (f *keyFlow) holdKey(t *schema.Table) {
	if _, holds := f.holders[t.RowID]; t.RowID != nil && !holds {
		f.holders[t.RowID] = nil
	}
}

// assign notes that a column is given some values. Alone says that it has been given no others.
func (f *keyFlow) assign(c *schema.Column, values []*syntax.Expr, alone bool) {
	_, holds := f.holders[c]
	if c == nil || !holds && !slices.ContainsFunc(values, f.mayHoldKey) {
		return
	}
	var source *schema.Table
	if alone && len(values) == 1 {
		source = f.keyOf(values[0])
	}
	f.holders[c], f.tables[c.Table] = source, true
}

// keyOf returns the table of whose rowid an expression is a plain copy, or nil.
func (f *keyFlow) keyOf(e *syntax.Expr) *schema.Table {
	switch {
	case e == nil:
	case e.Column != nil && e.Column == e.Column.Table.RowID:
		return e.Column.Table
	case e.Kind == syntax.Call && e.Name == "last_insert_rowid" && e.Block.Values:
		return f.last
	}
	return nil
}

// mayHoldKey reports whether an expression, which is nil if it is not known, may depend on a new key.
func (f *keyFlow) mayHoldKey(e *syntax.Expr) bool {
	return e == nil || e.Has(func(x *syntax.Expr) bool {
		switch {
		case x.Is(function.Session):
			return true
		case x.Column != nil && !x.Column.Generated && !x.Column.Table.View:
			_, holds := f.holders[x.Column]
			return holds
		}
		return f.reads && (x.Select != nil || x.Kind == syntax.Column || x.Kind == syntax.Other)
	})
}
