package choice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// FixesKeys reports whether the statement may say which new row gets which rowid: it gives them, or sorts the rows.
func (p *plan) FixesKeys() bool {
	return len(p.keysInOrder) > 0 || p.inserts(func(w *syntax.Write) bool { return numbering(w, nil) != facts.Always })
}

// LeavesKeysOpen reports whether the statement may have rows numbered in an order that it leaves open.
func (p *plan) LeavesKeysOpen() bool {
	return p.inserts(func(w *syntax.Write) bool {
		return !p.keysInOrder[w.Target.Table] && w.Input != nil && !w.Input.Blocks[0].Values && numbering(w, nil) != facts.Never
	})
}

// numberInOrder notes that it counts which row of an INSERT gets which automatic key, in its table and in those
// that its triggers add rows to. It reports whether there is any such key.
func (p *plan) numberInOrder(w *syntax.Write) (found bool) {
	tables := []*schema.Table{w.Target.Table}
	for i := 0; i < len(tables); i++ {
		t := tables[i]
		if (t.RowID != nil || p.mayReadRowID(t)) && (i > 0 || numbering(w, nil) != facts.Never) {
			p.keysInOrder[t], found = true, true
		}
		for _, trigger := range syntax.Triggers(t) {
			for _, write := range trigger.Uses.Writes {
				into := p.schema.Table(write.Table)
				if trigger.Event == "INSERT" && write.Verb == "insert" && into != nil && !slices.Contains(tables, into) {
					tables = append(tables, into)
				}
			}
		}
	}
	return found
}

// inserts reports whether an INSERT into a table with an INTEGER PRIMARY KEY passes a test.
func (p *plan) inserts(test func(*syntax.Write) bool) bool {
	return p.query != nil && slices.ContainsFunc(p.query.Writes, func(w *syntax.Write) bool {
		return w.Kind == syntax.InsertRows && w.Target.Table != nil && w.Target.Table.RowID != nil && test(w)
	})
}

// annotate says which rows SQLite has numbered, and where the values come from.
func (q *Query) annotate(effect *value.Effect) error {
	for i := range effect.Histories {
		h := &effect.Histories[i]
		t := q.schema.Table(h.Table)
		if t == nil {
			continue
		}
		h.Origins, h.KeysInOrder = q.originsOf(t, h), q.keysInOrder[t]
		if err := q.markNumbered(t, h); err != nil {
			return err
		}
	}
	return nil
}

func isNew(row value.RowHistory) bool { return row.Before == nil && !row.RowID.IsNull() }

func (q *Query) markNumbered(t *schema.Table, h *value.History) error {
	if !slices.ContainsFunc(h.Rows, isNew) || t.RowID == nil && !t.Virtual && !q.mayReadRowID(t) {
		return nil
	}
	often := q.numberingOf(t)
	next := map[int64]bool{}
	if often == facts.Sometimes {
		var err error
		if next, err = q.firstNumbers(t, h); err != nil {
			return err
		}
	}
	for i, row := range h.Rows {
		if isNew(row) {
			// A given key that is the very one which SQLite would choose cannot be told from it.
			h.Rows[i].Numbered = often == facts.Always || next[row.RowID.Int()]
			next[row.RowID.Int()+1] = often == facts.Sometimes
		}
	}
	return nil
}

// mayReadRowID reports whether the statement, or one of a table's triggers, may see a rowid that no column holds.
func (p *plan) mayReadRowID(t *schema.Table) bool {
	if p.query == nil {
		return true
	}
	return slices.ContainsFunc(append([]string{p.query.SQL}, t.Triggers...), func(sql string) bool {
		names, _ := syntax.Words(sql)
		return slices.ContainsFunc(names, func(name string) bool { return schema.IsRowIDName(name) || name == "last_insert_rowid" })
	})
}

// firstNumbers returns the rowids that SQLite may have chosen for the first new row of a table.
func (q *Query) firstNumbers(t *schema.Table, h *value.History) (map[int64]bool, error) {
	deleted := map[int64]bool{}
	if slices.ContainsFunc(q.Stmt.Writes(), func(w sandbox.Write) bool { return w.Table == t.Name && w.Verb == "DELETE" }) {
		for _, row := range h.Rows {
			deleted[row.RowID.Int()] = deleted[row.RowID.Int()] || row.After == nil
		}
	}
	if t.RowIDName() == "" {
		return map[int64]bool{}, nil
	}
	highest, err := q.conn.Query(fmt.Sprintf("SELECT %s FROM main.%s ORDER BY 1 DESC LIMIT %d",
		t.RowIDName(), schema.Quote(t.Name), len(deleted)+1))
	if err != nil {
		return nil, err
	}
	next, emptied := map[int64]bool{}, true
	for i := 0; emptied && i < len(highest.Rows); i++ {
		rowID := highest.Rows[i].Values()[0].Int()
		next[rowID+1], emptied = true, deleted[rowID]
	}
	next[1] = next[1] || emptied
	if !strings.Contains(schema.Fold(t.SQL), "autoincrement") {
		return next, nil
	}
	// The word may stand in a comment, and then there may be no such table.
	counters, err := q.conn.Query("SELECT name, seq FROM sqlite_sequence")
	if failure := sandbox.AsFailure(err); failure != nil && failure.Reason == sandbox.QueryFailed {
		return next, nil
	} else if err != nil {
		return nil, err
	}
	for _, row := range counters.Rows {
		if counter := row.Values(); counter[0].String() == t.Name {
			next[counter[1].Int()+1] = true
		}
	}
	return next, nil
}

// numberingOf tells how often SQLite numbers the rows that the statement adds to a table.
func (q *Query) numberingOf(t *schema.Table) facts.Frequency {
	byTrigger := func(w sandbox.Write) bool { return w.Table == t.Name && w.Verb == "INSERT" && w.Trigger != "" }
	if q.query == nil || slices.ContainsFunc(q.Stmt.Writes(), byTrigger) {
		return facts.Sometimes
	}
	var each []facts.Frequency
	for _, w := range q.query.Writes {
		if w.Kind == syntax.InsertRows && w.Target.Table == t {
			each = append(each, numbering(w, q.conn.Bound))
		}
	}
	return overall(each)
}

// numbering tells how often an INSERT leaves the rowid to SQLite. Bound gives the parameters, and may be nil.
func numbering(w *syntax.Write, bound func(name string) value.Value) facts.Frequency {
	place := slices.IndexFunc(w.Inserted, func(a *syntax.Assignment) bool { return w.Target.Table.NamesRowID(a.Name) })
	if place < 0 || w.Input == nil {
		return facts.Always
	}
	var each []facts.Frequency
	for _, e := range valuesAt(w, place) {
		switch {
		case e == nil, e.Kind == syntax.Parameter && bound == nil:
			return facts.Sometimes
		default:
			each = append(each, facts.NullFrequency(e, bound))
		}
	}
	return overall(each)
}

// valuesAt returns what each arm and row of an INSERT gives one of its columns. An entry is nil behind a star that is not known.
func valuesAt(w *syntax.Write, place int) []*syntax.Expr {
	var values []*syntax.Expr
	for _, c := range w.Input.Blocks {
		switch {
		case len(c.Outputs) != len(w.Inserted):
			values = append(values, nil)
		case !c.Values:
			values = append(values, c.Outputs[place].Expr)
		}
		for _, row := range c.Rows {
			if place < len(row) {
				values = append(values, row[place])
			}
		}
	}
	return values
}

func overall(each []facts.Frequency) facts.Frequency {
	if len(each) == 0 {
		return facts.Never
	}
	if slices.Min(each) != slices.Max(each) {
		return facts.Sometimes
	}
	return each[0]
}
