package operation

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// A ledger keeps, of the rows that the change hook reports, only what the checks need.
type ledger struct {
	schema *schema.Schema
	// operation is the index of the one that is running.
	operation int
	rows      int
	// sum adds the hash of each row written and subtracts that of each row replaced.
	sum      [4]uint64
	tables   []*tableLedger
	byTable  map[*schema.Table]*tableLedger
	keys     []*keyLedger
	actions  []action
	mistyped []string
	// locate says to remember where the written rows are.
	locate bool
	// enforced is set while SQLite carries out the foreign key actions itself.
	enforced bool
}

type tableLedger struct {
	table *schema.Table
	// given and taken say, by column, whether some row gained a value there or lost one.
	given, taken []bool
	// places holds the rowid of each row written, or its primary key if there is no rowid.
	places []value.Row
	// nullKeys is how many more rows have a NULL in their primary key than at the start.
	nullKeys tally
}

// A tally is a net count, and the last operation that raised and lowered it.
type tally struct{ net, raisedBy, loweredBy int }

func (t *tally) add(n, operation int) {
	if t.net += n; n > 0 {
		t.raisedBy = operation
	} else {
		t.loweredBy = operation
	}
}

func newLedger(s *schema.Schema, locate bool) *ledger {
	return &ledger{schema: s, locate: locate, byTable: map[*schema.Table]*tableLedger{}}
}

// find returns the ledger of a table, or nil if the table was not written.
func (l *ledger) find(table *schema.Table) *tableLedger { return l.byTable[table] }

func (l *ledger) written(table *schema.Table) *tableLedger {
	t := l.find(table)
	if t == nil {
		t = &tableLedger{table: table, given: make([]bool, len(table.Columns)), taken: make([]bool, len(table.Columns))}
		l.tables, l.byTable[table] = append(l.tables, t), t
	}
	return t
}

func (l *ledger) record(change sandbox.Change) {
	table := l.schema.Table(change.Table)
	if table == nil {
		l.recordShadow(change)
		return
	}
	before, after := stored(table, change.Old), stored(table, change.New)
	t := l.written(table)
	if l.locate && after != nil {
		place := value.NewRow(value.Integer(change.RowID))
		if table.WithoutRowID {
			place, _ = project(after, table.PrimaryKey)
		}
		t.places = append(t.places, place)
	}
	if before != nil && after != nil && slices.Equal(before, after) {
		return
	}
	l.rows++
	for i, column := range table.Columns {
		if before != nil && after != nil && before[i] == after[i] && !column.Generated {
			continue
		}
		t.given[i], t.taken[i] = t.given[i] || after != nil, t.taken[i] || before != nil
		if after != nil && after[i].Kind() >= value.KindText && (column.Affinity == schema.Integer || column.Affinity == schema.Real) &&
			!slices.Contains(l.mistyped, column.String()) {
			l.mistyped = append(l.mistyped, column.String())
		}
	}
	for i, row := range [][]value.Value{before, after} {
		if row != nil {
			sign := 2*i - 1
			l.hash(table.Name, row, sign)
			if _, whole := project(row, table.PrimaryKey); !whole {
				t.nullKeys.add(sign, l.operation)
			}
		}
	}
	l.recordKeys(table, before, after)
}

// recordShadow notes a write to one of the tables in which a virtual table keeps its rows.
func (l *ledger) recordShadow(change sandbox.Change) {
	if owner := l.schema.Table(change.Table[:max(0, strings.LastIndexByte(change.Table, '_'))]); owner != nil {
		l.written(owner)
	}
	if change.Old != nil {
		l.hash(change.Table, change.Old, -1)
	}
	if change.New != nil {
		l.hash(change.Table, change.New, 1)
	}
}

// stored makes a reported row the same however SQLite came by it: a whole real may arrive as an
// integer, and a generated column with or without its value.
func stored(table *schema.Table, row []value.Value) []value.Value {
	for i, v := range row {
		if column := table.Columns[i]; column.Generated {
			row[i] = value.Value{}
		} else if column.Affinity == schema.Real && v.Kind() == value.KindInteger {
			row[i] = value.Real(v.Float())
		}
	}
	return row
}

// project returns some columns of a row, and whether there is a row and none of them is NULL.
func project(row []value.Value, columns []*schema.Column) (part value.Row, whole bool) {
	if row == nil {
		return "", false
	}
	values := make([]value.Value, len(columns))
	for i, column := range columns {
		values[i] = row[column.Index]
	}
	return value.NewRow(values...), !slices.ContainsFunc(values, value.Value.IsNull)
}

func (l *ledger) hash(table string, row []value.Value, sign int) {
	hash := sha256.Sum256([]byte(table + "\x00" + string(value.NewRow(row...))))
	for i := range l.sum {
		l.sum[i] += uint64(sign) * binary.BigEndian.Uint64(hash[8*i:])
	}
}

func (l *ledger) tableNames() []string {
	names := make([]string, len(l.tables))
	for i, t := range l.tables {
		names[i] = t.table.Name
	}
	return names
}

func (l *ledger) effect() Effect {
	e := Effect{Rows: l.rows, Tables: l.tableNames(), Mistyped: l.mistyped}
	if l.sum != [4]uint64{} {
		e.Digest = fmt.Sprintf("%016x%016x%016x%016x", l.sum[0], l.sum[1], l.sum[2], l.sum[3])
	}
	return e
}
