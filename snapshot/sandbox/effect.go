package sandbox

import (
	"slices"
	"strings"
	"unsafe"

	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// changeLog follows each row that a write touches, at a cost that does not depend on the other rows.
type changeLog struct {
	conn    *Conn
	tables  map[string]*writtenTable
	running *Stmt
	touched []*touchedTable
	rows    int
	bytes   int64
	// err is set once the changes have passed a limit.
	err error
}

type touchedTable struct {
	*writtenTable
	rows []value.RowHistory
	// living finds the history of a row that is in the table now, by its identity.
	living map[value.Value]int
}

func (l *changeLog) record(change Change) {
	written := l.tables[change.Table]
	if written == nil || l.err != nil {
		return
	}
	place := slices.IndexFunc(l.touched, func(t *touchedTable) bool { return t.writtenTable == written })
	if place < 0 {
		place, l.touched = len(l.touched), append(l.touched, &touchedTable{writtenTable: written, living: map[value.Value]int{}})
	}
	t := l.touched[place]
	before, after := t.visible(change.Old, change.OldRowID), t.visible(change.New, change.RowID)
	if written.indexOnly && after != nil {
		l.indexed(after[1:])
	}
	i, known := 0, false
	if before != nil {
		id := t.identity(before, change.OldRowID)
		i, known = t.living[id]
		delete(t.living, id)
	}
	if !known {
		i, t.rows = len(t.rows), append(t.rows, value.RowHistory{Before: before})
		l.rows++
		l.charge(before)
	}
	if t.rows[i].After = after; after != nil {
		t.living[t.identity(after, change.RowID)] = i
		l.charge(after)
	}
	if !t.withoutRowID {
		t.rows[i].RowID = value.Integer(change.RowID)
	}
}

// indexed reads the texts that a full-text table is being given, from the arguments of its update
// method: the old rowid, the new one, and the columns. A table without content keeps them nowhere.
func (l *changeLog) indexed(columns []value.Value) {
	if at[lib.Tsqlite3](l.conn.db).FnVdbeExec != 2 {
		return // The method was not called by the user's statement itself.
	}
	for i := range columns {
		v, _ := l.conn.view(argument(at[lib.TVdbe](l.running.handle).FapArg, 2+i))
		columns[i] = v.Clone()
	}
}

// charge counts a row that is kept against the limits of a result.
func (l *changeLog) charge(row []value.Value) {
	for _, v := range row {
		l.bytes += int64(unsafe.Sizeof(v)) + int64(v.Size())
	}
	switch c := l.conn; {
	case l.err != nil:
	case l.rows > c.limits.Rows:
		l.err = failuref(RowLimit, "the write changes more than the limit of %d rows", c.limits.Rows)
	case l.bytes > c.limits.Bytes:
		l.err = failuref(OutputLimit, "the rows that the write changes are larger than the limit of %d bytes", c.limits.Bytes)
	case l.bytes > largeResultBytes && !c.large:
		l.err = c.awaitRoom()
	}
}

// follow completes the rows as the write left them. It is called before the write is undone.
func (l *changeLog) follow() error {
	return l.fill(func(row value.RowHistory) []value.Value { return row.After })
}

func (l *changeLog) fill(side func(value.RowHistory) []value.Value) error {
	for _, t := range l.touched {
		for i := 0; t.fetch != nil && l.err == nil && i < len(t.rows); i++ {
			l.err = t.fill(side(t.rows[i]))
			l.charge(side(t.rows[i]))
		}
	}
	l.conn.end()
	return l.err
}

// conclude fills in the effect, once the write is undone.
func (l *changeLog) conclude(effect *value.Effect) error {
	if err := l.fill(func(row value.RowHistory) []value.Value { return row.Before }); err != nil {
		return err
	}
	slices.SortFunc(l.touched, func(a, b *touchedTable) int { return strings.Compare(a.name, b.name) })
	for _, t := range l.touched {
		t.rows = slices.DeleteFunc(t.rows, func(row value.RowHistory) bool { return row.Before == nil && row.After == nil })
		history := value.History{Table: t.name, Columns: t.columns, Key: -1, Rows: t.rows}
		if len(t.key) == 1 {
			history.Key = t.key[0]
		}
		effect.Histories = append(effect.Histories, history)
		if net := history.Net(t.key); !net.IsEmpty() {
			effect.Tables = append(effect.Tables, net)
		}
	}
	return nil
}
