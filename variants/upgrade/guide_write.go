package upgrade

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// oldName returns what the old schema calls an assigned column, or "" if it lacks it.
func (u *Upgrade) oldName(a *syntax.Assignment) string {
	if a.Column == nil || a.Column.Table.View {
		return syntax.Name(a.Name)
	}
	if old := u.Origin(a.Column); old != nil && old.Table == u.tables[a.Column.Table] {
		return syntax.Name(old.Name)
	}
	return ""
}

func (u *Upgrade) writeEdits(w *syntax.Write) []syntax.Edit {
	edits := slices.Concat(u.setEdits(w, w.Set), u.insertEdits(w))
	for _, upsert := range w.Upserts {
		edits = append(edits, u.setEdits(w, upsert.Set)...)
		// The old schema may lack the key, and without one the clause takes any conflict.
		old := u.tables[w.Target.Table]
		if len(upsert.Key) > 0 && old != nil && len(changedClauses(old, w.Target.Table)) > 0 && !u.isOldKey(upsert.Key) {
			edits = append(edits, syntax.Span{Pos: upsert.Pos, End: upsert.Action.Pos}.Replace("ON CONFLICT "))
		}
	}
	return edits
}

func (u *Upgrade) isOldKey(key []*syntax.Expr) bool {
	var columns []*schema.Column
	for _, e := range key {
		old := u.columns[e.Column]
		if old == nil {
			return false
		}
		columns = append(columns, old)
	}
	return columns[0].Table.IsKey(columns...)
}

func (u *Upgrade) setEdits(w *syntax.Write, set []*syntax.Assignment) (edits []syntax.Edit) {
	var spans []syntax.Span
	var kept []bool
	for _, a := range set {
		name := u.oldName(a)
		spans, kept = append(spans, a.Span), append(kept, name != "")
		if name != "" && !sameName(name, syntax.Name(a.Name)) {
			edits = append(edits, syntax.Span{Pos: a.Pos, End: a.Expr.Outer.Pos}.Replace(name+" = "))
		}
	}
	if old := u.tables[w.Target.Table]; len(set) > 0 && old != nil && !slices.Contains(kept, true) {
		name := syntax.Name(storedColumns(old)[0].Name)
		return []syntax.Edit{syntax.Span{Pos: set[0].Pos, End: set[len(set)-1].End}.Replace(name + " = " + name)}
	}
	return append(edits, dropItems(spans, kept)...)
}

func (u *Upgrade) insertEdits(w *syntax.Write) (edits []syntax.Edit) {
	if w.Input == nil {
		return nil
	}
	var names []string
	var kept []bool
	for _, a := range w.Inserted {
		name := u.oldName(a)
		kept = append(kept, name != "")
		if name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	first, last := w.Inserted[0], w.Inserted[len(w.Inserted)-1]
	if list := strings.Join(names, ", "); first.Pos < first.End {
		edits = append(edits, syntax.Span{Pos: first.Pos, End: last.End}.Replace(list))
	} else {
		edits = append(edits, syntax.Insert(w.Input.Pos, "("+list+") "))
	}
	for _, spans := range valueLists(w.Input) {
		if len(spans) == len(kept) {
			edits = append(edits, dropItems(spans, kept)...)
		}
	}
	return edits
}

// valueLists returns where the values of each row or arm of an INSERT are written.
func valueLists(input *syntax.Select) (lists [][]syntax.Span) {
	for _, block := range input.Blocks {
		for _, row := range block.Rows {
			var spans []syntax.Span
			for _, e := range row {
				spans = append(spans, e.Outer)
			}
			lists = append(lists, spans)
		}
		if !block.Values {
			var spans []syntax.Span
			for _, r := range block.Results {
				spans = append(spans, r.Span)
			}
			lists = append(lists, spans)
		}
	}
	return lists
}

// dropItems removes items of a list with their commas. At least one must be kept.
func dropItems(items []syntax.Span, kept []bool) (edits []syntax.Edit) {
	first := slices.Index(kept, true)
	if first > 0 {
		edits = append(edits, syntax.Span{Pos: items[0].Pos, End: items[first].Pos}.Replace(""))
	}
	for i := first + 1; first >= 0 && i < len(items); i++ {
		if !kept[i] {
			edits = append(edits, syntax.Span{Pos: items[i-1].End, End: items[i].End}.Replace(""))
		}
	}
	return edits
}

// DropsValue reports whether a piece of an old write only gives a value to a column that the new schema lacks.
func (u *Upgrade) DropsValue(q *syntax.Query, piece syntax.Span) bool {
	holds := func(a *syntax.Assignment) bool {
		return a.Expr != nil && a.Expr.Pos <= piece.Pos && piece.End <= a.Expr.End && a.Column != nil && u.Column(a.Column) == nil
	}
	return slices.ContainsFunc(q.Writes, func(w *syntax.Write) bool {
		return slices.ContainsFunc(slices.Concat(w.Set, w.Inserted), holds) ||
			slices.ContainsFunc(w.Upserts, func(upsert *syntax.Upsert) bool { return slices.ContainsFunc(upsert.Set, holds) })
	})
}
