package loss

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// fate is what becomes of one value.
type fate int

const (
	valueKept fate = iota
	valueLost
	// valueConverted is for the user's rows, of which no twins are made.
	valueConverted
)

// values judges those of a row that is still somewhere. A NULL has nothing to lose.
func (c *comparison) values(r row) {
	for _, column := range r.table.Columns {
		old := column.Old
		switch {
		case r.before[old.Index].IsNull(), c.explained[cell{old, r.position}]:
			continue
		case old.Generated && (column.New == nil || column.New.Generated):
			continue // It stores nothing of its own, unless a plain column takes its place.
		case c.Only != nil && c.Only.Part != old.Name:
			continue
		case isKey(old) && r.into == nil, old == old.Table.RowID && r.into != r.table.New:
			continue // A row that moves to another table takes that table's key.
		}
		intact := func() string { return c.valueIntact(r, column) }
		if home, misplaced := c.misplaced(r, column); misplaced {
			h := harm.Harm{Cause: harm.ValuesMisplaced, Table: old.Table.Name, Part: old.Name, Other: home.Column.Name, Step: home.Step}
			c.report(harm.Finding{Harm: h}, intact)
		} else if f := c.fateOf(r, column); f != valueKept {
			found := harm.Finding{Harm: c.whyChanged(r, column), Unsure: f == valueConverted}
			if other, has := c.twins[cell{old, r.position}]; has && !other.IsNull() {
				found.Twin = &harm.Twin{Value: r.before[old.Index], Other: other}
			}
			c.report(found, intact)
		}
	}
}

// misplaced finds a value that is copied past its own column: into one that belongs to another, or by position alone.
func (c *comparison) misplaced(r row, column *trace.Column) (trace.Home, bool) {
	v := r.before[column.Old.Index]
	if column.New == nil || r.into != column.New.Table {
		return swapped(r.table, column)
	}
	if r.table.InPlace || same(v, r.after[column.New.Index]) || goesTo(column, column.New) {
		return trace.Home{}, false
	}
	// A key may step aside for a new one that SQLite numbers.
	stepsAside := column.New == r.into.RowID &&
		!slices.ContainsFunc(r.table.Columns, func(other *trace.Column) bool { return goesTo(other, column.New) })
	for _, home := range column.Homes {
		belongs := slices.ContainsFunc(r.table.Columns, func(other *trace.Column) bool { return other.New == home.Column })
		namedAfter := strings.Contains(schema.Fold(home.Column.Name), schema.Fold(column.Old.Name)) // As old_id is after id.
		if home.Verbatim && home.Column.Table == r.into && (belongs || home.Positional && !namedAfter && !stepsAside) {
			return home, true
		}
	}
	return trace.Home{}, false
}

func goesTo(from *trace.Column, into *schema.Column) bool {
	return into != nil && slices.ContainsFunc(from.Homes, func(h trace.Home) bool { return h.Column == into })
}

// swapped finds a column that moves to another table, and there takes the place of a neighbour that moves with it, and not that of its namesake.
func swapped(t *trace.Table, column *trace.Column) (trace.Home, bool) {
	for _, home := range column.Homes {
		namesake, neighbour := home.Column.Table.Column(column.Old.Name), t.Old.Column(home.Column.Name)
		if home.Verbatim && neighbour != nil && !goesTo(column, namesake) && goesTo(t.Columns[neighbour.Index], namesake) {
			return home, true
		}
	}
	return trace.Home{}, false
}

func (c *comparison) fateOf(r row, column *trace.Column) fate {
	v := r.before[column.Old.Index]
	if own := r.namesake(column); own != nil && same(v, r.after[own.Index]) {
		return valueKept
	}
	converts, elsewhere := column.Consulted, false
	for _, home := range column.Homes {
		converts = converts || home.Column.Affinity != column.Old.Affinity
		if home.Column.Table == r.into {
			if equivalent(v, r.after[home.Column.Index]) {
				return valueKept
			}
		} else if len(c.find(c.After, home.Column.Table, []int{home.Column.Index}, false, value.NewRow(canonical(v)))) > 0 {
			elsewhere = true
		}
	}
	switch outcome, known := r.outcome(column); {
	case elsewhere && c.Twin != nil && c.isUntied(r, column):
		return valueLost
	case elsewhere:
		return valueKept
	case !converts:
		return valueLost
	case c.Twin == nil && known && outcome.IsNull():
		return valueLost
	case c.Twin == nil:
		return valueConverted
	case c.hasTwin(r, column):
		return valueLost
	}
	return valueKept
}

// outcome returns what stands in a value's place in its new row, if one column does.
func (r row) outcome(column *trace.Column) (value.Value, bool) {
	if into := r.columnFor(column); into != nil {
		return r.after[into.Index], true
	}
	return value.Value{}, false
}

// namesake returns the column that stands for an old one in its new row: its successor, or in another table the one of its name.
func (r row) namesake(column *trace.Column) *schema.Column {
	switch r.into {
	case nil:
		return nil
	case r.table.New:
		return column.New
	}
	return r.into.Column(column.Old.Name)
}

func (r row) columnFor(column *trace.Column) (into *schema.Column) {
	if column.New != nil && column.New.Table == r.into {
		return column.New
	}
	for _, home := range column.Homes {
		if home.Column.Table != r.into {
			continue
		}
		if into != nil && into != home.Column {
			return nil
		}
		into = home.Column
	}
	return into
}

// whyChanged names the cause of a lost value.
func (c *comparison) whyChanged(r row, column *trace.Column) harm.Harm {
	t, v := r.table, r.before[column.Old.Index]
	h := harm.Harm{Table: t.Old.Name, Part: column.Old.Name}
	outcome, known := r.outcome(column)
	nulled := known && outcome.IsNull()
	converted := slices.IndexFunc(column.Homes, func(h trace.Home) bool {
		return h.Step != trace.Never && (!h.Verbatim || h.Column.Affinity != column.Old.Affinity)
	})
	ran := slices.IndexFunc(column.Updates, func(u trace.Update) bool {
		return c.firstWrite(t, false, func(step int) bool { return step == u.Step }) != trace.Never
	})
	dropped := harm.ColumnDropped
	if slices.ContainsFunc(column.Homes, func(h trace.Home) bool { return h.Step != trace.Never }) {
		dropped = harm.ColumnPartlyMoved
	}
	switch emptied := c.homeEmptiedByDrop(t, column); {
	case emptied != nil:
		h.Cause, h.Step, h.Other = harm.ValuesMovedInVain, emptied.Step, emptied.Table
	case column.Dropped != trace.Never:
		h.Cause, h.Step, h.Stated = dropped, column.Dropped, true
	case t.Dropped != trace.Never && !t.Rebuilt:
		h.Cause, h.Step, h.Stated = dropped, t.Dropped, true
	case r.into != t.New && len(t.Deletes) > 0:
		h.Cause, h.Step, h.Stated = dropped, t.Deletes[0], true
	case ran >= 0 && nulled && !slices.ContainsFunc(column.Updates, func(u trace.Update) bool { return u.Clears }):
		h.Cause, h.Step = harm.ValuesNulled, column.Updates[ran].Step
	case ran >= 0:
		h.Cause, h.Step, h.Stated = harm.ValuesUpdated, column.Updates[ran].Step, true
	case converted >= 0 && known && c.maps(column.Homes[converted].Step, v, outcome):
		h.Cause, h.Step, h.Stated = harm.ValuesUpdated, column.Homes[converted].Step, true
	case converted >= 0 && nulled:
		h.Cause, h.Step = harm.ValuesNulled, column.Homes[converted].Step
	case converted >= 0:
		h.Cause, h.Step = harm.ValuesMerged, column.Homes[converted].Step
	case !goesTo(column, column.New):
		h.Cause, h.Step = harm.ColumnNotCopied, copyStep(t)
		if column.New != nil && column.New == t.New.RowID {
			h.Cause = harm.KeysRenumbered
		}
	default:
		return c.whyOverwritten(t, column.Old, h)
	}
	return h
}

// homeEmptiedByDrop finds a DROP TABLE that cascades into another table after a column's values were moved there, or returns nil.
func (c *comparison) homeEmptiedByDrop(t *trace.Table, column *trace.Column) *Write {
	for i, w := range c.Writes {
		isHome := func(h trace.Home) bool {
			return h.Column.Table != t.New && h.Step < w.Step && schema.Fold(h.Column.Table.Name) == w.Table
		}
		if column.Leaves() && w.Deletes && slices.ContainsFunc(column.Homes, isHome) &&
			!slices.Contains([]string{"", w.Table}, schema.Fold(c.droppedAt(w.Step))) {
			return &c.Writes[i]
		}
	}
	return nil
}

// whyOverwritten completes the harm of a value that no step assigns to.
func (c *comparison) whyOverwritten(t *trace.Table, old *schema.Column, h harm.Harm) harm.Harm {
	h.Cause, h.Step = harm.ValuesOverwritten, c.firstWrite(t, false, func(int) bool { return true })
	// A column keeps its position unless another is dropped or the table is rebuilt.
	if i := slices.IndexFunc(c.Writes, func(w Write) bool {
		return slices.Contains(t.Names, w.Table) && old.Index < len(w.changed) && w.changed[old.Index]
	}); i >= 0 {
		h.Step = c.Writes[i].Step
	}
	if h.Step == trace.Never {
		h.Step = max(copyStep(t), c.firstWrite(t, true, func(step int) bool { return step != t.Dropped }))
	}
	switch {
	case h.Step == trace.Never:
	case c.replaces(h.Step, t):
		h.Cause = harm.ValuesReplaced
	case c.droppedAt(h.Step) != "":
		h.Cause, h.Other = harm.ValuesDroppedAlong, c.droppedAt(h.Step)
	}
	return h
}

// maps reports whether a step spells out both a value and what it becomes. Such a copy is an UPDATE in all but name.
func (c *comparison) maps(step int, from, to value.Value) bool {
	words, literals := syntax.Words(c.script.Steps[step].SQL)
	if to.Kind() == value.KindBlob && !slices.Contains(literals, to) {
		to = value.Text(to.String())
	}
	return slices.Contains(literals, from) &&
		(slices.Contains(literals, to) || to.IsNull() && (slices.Contains(words, "null") || slices.Contains(words, "nullif")))
}
