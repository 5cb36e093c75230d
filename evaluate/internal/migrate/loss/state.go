package loss

import (
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// State holds the rows of some tables. A row has a value for each column, which is NULL for a hidden one, and then its rowid.
type State map[*schema.Table][]value.Row

// Read reads tables whole, within the connection's limits.
func Read(conn *sandbox.Conn, tables []*schema.Table) (State, error) {
	state := State{}
	for _, t := range tables {
		query := "SELECT "
		for _, c := range t.Columns {
			if c.Hidden {
				query += "NULL, "
			} else {
				query += schema.Quote(c.Name) + ", "
			}
		}
		rowID := t.RowIDName()
		if rowID == "" {
			rowID = "NULL"
		}
		result, err := conn.Query(query + rowID + " FROM main." + schema.Quote(t.Name))
		if err != nil {
			return nil, err
		}
		state[t] = result.Rows
	}
	return state, nil
}

// Equal reports whether two states of the same tables have the same rows.
func (s State) Equal(other State) bool {
	return maps.EqualFunc(s, other, func(a, b []value.Row) bool {
		return slices.Equal(withoutRowIDs(a), withoutRowIDs(b))
	})
}

func withoutRowIDs(rows []value.Row) []value.Row {
	bare := make([]value.Row, len(rows))
	for i, row := range rows {
		values := row.Values()
		bare[i] = value.NewRow(values[:len(values)-1]...)
	}
	slices.Sort(bare)
	return bare
}

// Events is what was seen while a migration ran.
type Events struct {
	// Deleted counts the rows that each DELETE removed itself, by its step.
	Deleted map[int]int
	// Writes lists, once each, the steps at which rows of a table were deleted or updated for any reason.
	Writes []Write
}

// Write is a step's effect on a table, which goes by its folded name at that step.
type Write struct {
	Step    int
	Table   string
	Deletes bool
	// changed marks the positions of the columns that an update gave other values.
	changed []bool
}

// Note records a change that a step makes.
func (e *Events) Note(step int, change sandbox.Change) {
	if change.Old == nil {
		return
	}
	table, deletes := schema.Fold(change.Table), change.New == nil
	i := slices.IndexFunc(e.Writes, func(w Write) bool { return w.Step == step && w.Table == table && w.Deletes == deletes })
	if i < 0 {
		i, e.Writes = len(e.Writes), append(e.Writes, Write{Step: step, Table: table, Deletes: deletes, changed: make([]bool, len(change.New))})
	}
	for place, v := range change.New {
		if v != change.Old[place] {
			e.Writes[i].changed[place] = true
		}
	}
}
