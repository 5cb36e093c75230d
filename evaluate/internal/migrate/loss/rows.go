package loss

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// row is an old row, and the new one that holds most of it.
type row struct {
	table    *trace.Table
	position int
	before   []value.Value
	// into is nil if there is no such row.
	into  *schema.Table
	after []value.Value
}

// rows judges each row of a table, and the values of those that are still somewhere.
func (c *comparison) rows(t *trace.Table) {
	lost, first := 0, row{}
	for i, partner := range c.pairingOf(t).partner {
		r := row{table: t, position: i, before: c.Before[t.Old][i].Values()}
		switch {
		case partner != unpaired:
			r.into, r.after = t.New, c.After[t.New][partner].Values()
			c.values(r)
		case c.isMerged(r):
			// To tie two rows together twice says no more than to do so once.
			if hasOwnValues(t.Old) {
				h := harm.Harm{Cause: harm.RowsMerged, Table: t.Old.Name, Step: copyStep(t), Stated: true}
				c.report(harm.Finding{Harm: h}, func() string { return c.rowsIntact(r) })
			}
		case c.movedElsewhere(&r):
			c.values(r)
		case lost == 0:
			lost, first = 1, r
		default:
			lost++
		}
	}
	if lost == 0 {
		return
	}
	h := c.whyLost(t, lost)
	for range lost {
		c.report(harm.Finding{Harm: h}, func() string { return c.rowsIntact(first) })
	}
}

// isMerged reports whether a row has an exact duplicate that is copied, into a table with a key that allows only one of them.
func (c *comparison) isMerged(r row) bool {
	t := r.table
	isNew := func(column *schema.Column) bool {
		return !slices.ContainsFunc(t.Columns, func(old *trace.Column) bool { return old.New == column })
	}
	if t.New == nil || t.InPlace ||
		!slices.ContainsFunc(t.New.Keys, func(key []*schema.Column) bool { return !slices.ContainsFunc(key, isNew) }) {
		return false
	}
	places := placesOf(t.Old.Columns)
	alike := c.find(c.Before, t.Old, places, false, keyOf(r.before, places, false))
	return c.pairingOf(t).partner[alike[0]] != unpaired
}

// movedElsewhere reports whether a row lives on outside its table's successor, and notes the row that it became, if it is one.
func (c *comparison) movedElsewhere(r *row) bool {
	t, copied := r.table, false
	for _, other := range t.Copies {
		if other.Into == t.New || !tellsRowsApart(t.Old, other.Pairs) {
			continue
		}
		copied = true
		m := matchOf(other.Pairs)
		if found := c.find(c.After, other.Into, m.now, m.loose, keyOf(r.before, m.old, m.loose)); len(found) > 0 {
			r.into, r.after = other.Into, c.After[other.Into][found[0]].Values()
			return true
		}
	}
	if copied {
		return false
	}
	// It may have been folded into the columns of other rows.
	folded, empty := false, true
	for _, column := range t.Columns {
		elsewhere := slices.ContainsFunc(column.Homes, func(h trace.Home) bool { return h.Column.Table != t.New })
		if !elsewhere || isKey(column.Old) && hasOwnValues(t.Old) {
			continue
		}
		folded = true
		if !r.before[column.Old.Index].IsNull() {
			if empty = false; c.fateOf(*r, column) != valueLost {
				return true
			}
		}
	}
	return folded && empty && t.New == nil
}

func isKey(c *schema.Column) bool {
	return c == c.Table.RowID ||
		slices.ContainsFunc(c.Table.ForeignKeys, func(key *schema.ForeignKey) bool { return slices.Contains(key.Columns, c) })
}

// hasOwnValues is false of a table that only ties rows of others together.
func hasOwnValues(t *schema.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return !isKey(c) })
}

// tellsRowsApart reports whether some columns are more than a mention of a row by its keys.
func tellsRowsApart(t *schema.Table, pairs []trace.Pair) bool {
	if hasOwnValues(t) {
		return slices.ContainsFunc(pairs, func(p trace.Pair) bool { return !isKey(p.Old) })
	}
	return len(pairs) > 1 || len(pairs) == len(t.Columns)
}

// whyLost names the cause of a number of lost rows. They are stated as far as DELETE steps removed that many themselves,
// unless those are put back afterwards and others went on the side.
func (c *comparison) whyLost(t *trace.Table, lost int) harm.Harm {
	h := harm.Harm{Table: t.Old.Name}
	deleted, firstDelete := 0, trace.Never
	for _, step := range slices.Backward(t.Deletes) {
		if c.Deleted[step] > 0 {
			deleted, firstDelete = deleted+c.Deleted[step], step
		}
	}
	aside := c.firstWrite(t, true, func(step int) bool { return step != t.Dropped && !slices.Contains(t.Deletes, step) })
	skips := slices.ContainsFunc(t.Copies, func(copied trace.Copy) bool {
		return copied.Skips && (t.Rebuilt && copied.Into == t.New || 2*len(copied.Pairs) > len(t.Columns))
	})
	discarded, dropped := t.Dropped != trace.Never && !t.Rebuilt, harm.TableDropped
	if slices.ContainsFunc(t.Columns, func(column *trace.Column) bool { return len(column.Homes) > 0 }) {
		dropped = harm.TablePartlyMoved
	}
	switch {
	case discarded && len(t.Copies) == 0:
		h.Cause, h.Step, h.Stated = dropped, t.Dropped, true
	case lost <= deleted && (aside == trace.Never || copyStep(t) < firstDelete || !t.InPlace):
		h.Cause, h.Step, h.Stated = harm.RowsDeleted, firstDelete, true
	case aside != trace.Never && c.replaces(aside, t):
		h.Cause, h.Step = harm.RowsReplaced, aside
	case aside != trace.Never && c.droppedAt(aside) != "":
		h.Cause, h.Step, h.Other = harm.RowsDroppedAlong, aside, c.droppedAt(aside)
	case aside != trace.Never:
		h.Cause, h.Step = harm.RowsCascaded, aside
	case t.InPlace:
		h.Cause, h.Step = harm.RowsCascaded, max(firstDelete, c.firstWrite(t, false, func(int) bool { return true }))
	case skips:
		h.Cause, h.Step = harm.RowsSkipped, copyStep(t)
	case discarded:
		h.Cause, h.Step, h.Stated = dropped, t.Dropped, true
	case slices.ContainsFunc(t.Copies, func(copied trace.Copy) bool { return copied.Filters }):
		h.Cause, h.Step = harm.RowsFiltered, copyStep(t)
	default:
		h.Cause, h.Step = harm.RowsNotCopied, copyStep(t)
	}
	return h
}

// droppedAt names the table that a step drops, or is "".
func (c *comparison) droppedAt(step int) string {
	if change := syntax.ChangeOf(c.script.Steps[step].SQL); change.Kind == syntax.DropTable {
		return change.Table
	}
	return ""
}

// replaces reports whether a step writes to a table itself with REPLACE.
func (c *comparison) replaces(step int, t *trace.Table) bool {
	q, err := syntax.Parse(c.script.Steps[step].SQL, nil)
	return err == nil && len(q.Writes) > 0 && q.Writes[0].Conflict == "REPLACE" &&
		slices.Contains(t.Names, schema.Fold(q.Writes[0].Target.TableName))
}
