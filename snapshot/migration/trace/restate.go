package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// This file writes each table's rows, and each data step, as SQL on the old schema.

// maxRowsBytes bounds the SQL for a table's rows. Past it, later steps are left out.
const maxRowsBytes = 16 << 10

func listOf(columns []*schema.Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = schema.Quote(c.Name)
	}
	return strings.Join(names, ", ")
}

// project returns a SELECT of t's columns. Value gives the SQL of one, or "" for its default.
func (t *table) project(from string, value func(*schema.Column) string) string {
	var results []string
	for _, c := range t.shape.Columns {
		if !c.Hidden {
			results = append(results, cmp.Or(value(c), "("+cmp.Or(c.Default, "NULL")+")")+" AS "+schema.Quote(c.Name))
		}
	}
	return "SELECT " + strings.Join(results, ", ") + " " + from
}

func (t *table) setRows(query string) {
	if len(query) <= maxRowsBytes {
		t.rows = "(" + query + ")"
	}
}

// reshapeRows follows an ALTER TABLE. Kept are the columns, as they were, that the table's first ones come from.
func (t *table) reshapeRows(kept []*schema.Column) {
	if t.rows == "" {
		return
	}
	t.setRows(t.project("FROM "+t.rows, func(c *schema.Column) string {
		if c.Index < len(kept) {
			return schema.Quote(kept[c.Index].Name)
		}
		return ""
	}))
}

// asSource returns what stands for the table in a FROM clause.
func (t *table) asSource() string {
	return cmp.Or(t.rows, "("+t.project("WHERE 0", func(*schema.Column) string { return "" })+")")
}

// restate notes a data step as a statement on the old schema, and what it makes of its target's rows.
func (m *model) restate(q *syntax.Query, target *table) {
	w := q.Writes[0]
	edits, readsOld := m.sourceEdits(q)
	text := func(s syntax.Span) string { return q.Edited(s, edits...) }
	with := text(syntax.Span{Pos: w.Pos, End: w.Block().Pos})
	if target.origin != nil && len(edits) == 0 {
		m.Restated = append(m.Restated, q.SQL)
	}
	if w.Kind == syntax.InsertRows {
		if w.Input == nil || !readsOld {
			return
		}
		input := with + "SELECT * FROM (" + text(w.Input.Span) + ")"
		if len(w.Input.Blocks[0].From) > 0 {
			m.Restated = append(m.Restated, input)
		}
		target.insertRows(w, input)
		return
	}
	block, results, from := w.Block(), []string{"1"}, fromOf(w, text)
	for _, r := range block.Outputs[:min(len(block.Outputs), len(w.Set))] {
		results = append(results, text(r.Expr.Outer))
	}
	where := ""
	if block.Where != nil {
		where = " WHERE " + text(block.Where.Outer)
	}
	if readsOld && len(edits) > 0 {
		m.Restated = append(m.Restated, with+"SELECT "+strings.Join(results, ", ")+" "+from+where)
	}
	if w.Kind == syntax.UpdateRows && target.rows != "" && len(block.From) == 1 {
		target.setRows(with + target.project(from, func(c *schema.Column) string {
			i := slices.IndexFunc(w.Set, func(a *syntax.Assignment) bool { return a.Column == c })
			// An UPDATE of some old values cleans up, and the states to aim at are those that need it.
			if i < 0 || block.Where != nil && len(target.columns[c.Index].sources) > 0 {
				return schema.Quote(c.Name)
			}
			return text(w.Set[i].Expr.Outer)
		}))
	}
}

// fromOf returns a FROM clause for the rows that an UPDATE or a DELETE meets.
func fromOf(w *syntax.Write, text func(syntax.Span) string) string {
	from := "FROM " + text(w.Target.Span)
	if block := w.Block(); len(block.From) > 1 {
		from += ", " + text(syntax.Span{Pos: block.From[1].JoinSpan.End, End: block.FromEnd})
	}
	return from
}

// sourceEdits puts each table's rows in the place of its name, where that is not the old schema's already.
func (m *model) sourceEdits(q *syntax.Query) (edits []syntax.Edit, readsOld bool) {
	for _, block := range q.Blocks {
		for _, s := range block.From {
			t := m.find(s.TableName)
			if s.Table == nil || t == nil || block.Select.Role == syntax.RoleUpsert {
				continue
			}
			readsOld = readsOld || t.rows != ""
			source := t.asSource()
			if source == schema.Quote(t.shape.Name) {
				continue
			}
			if !s.Aliased {
				source += " AS " + schema.Quote(s.Name)
			}
			edits = append(edits, s.NameSpan.Replace(source))
		}
	}
	return edits, readsOld
}

// insertRows adds the rows of an INSERT's input.
func (t *table) insertRows(w *syntax.Write, input string) {
	// Rows of constants would only hide the old ones from the steps that follow.
	if len(w.Input.Blocks[0].From) == 0 && t.origin != nil && t.rows == schema.Quote(t.shape.Name) {
		return
	}
	names := make([]string, len(w.Inserted))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	added := "WITH cf_input (" + strings.Join(names, ", ") + ") AS (" +
		input + ") " + t.project("FROM cf_input", func(c *schema.Column) string {
		if i := slices.IndexFunc(w.Inserted, func(a *syntax.Assignment) bool { return a.Column == c }); i >= 0 {
			return names[i]
		}
		return ""
	})
	if t.rows != "" {
		added = "SELECT * FROM " + t.rows + " UNION ALL SELECT * FROM (" + added + ")"
	}
	t.setRows(added)
}
