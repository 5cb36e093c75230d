package sandbox

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// writtenTable says how the changes of one table are read.
type writtenTable struct {
	name    string
	columns []string
	// places are the positions of the columns in a Change. Generated columns are left out.
	places []int
	// key lists the columns of the primary key.
	key                   []int
	withoutRowID, virtual bool
	// fetch reads one row of a virtual table. SQLite reports only the changes of its shadow tables.
	fetch *Stmt
	// indexOnly is set for a full-text table that has no content of its own.
	indexOnly bool
}

// The shadow tables that have a row for each row of a full-text or R*Tree table, under its rowid.
var rowShadows = []string{"_content", "_docsize", "_rowid"}

// describeWritten adds the table that a write changes to tables, or says why it may not be changed.
func (c *Conn) describeWritten(write Write, kinds map[string]tableKind, tables map[string]*writtenTable) error {
	name := write.Table
	if t := tables[name]; t != nil && t.name == name && !t.virtual {
		return nil
	}
	kind, found := kinds[schema.Fold(name)]
	shadow, err := c.isShadow(name, kinds)
	switch {
	case err != nil, kind.view:
		return err
	case !found || shadow || name == "sqlite_master":
		return refusal(QueryNotAllowed, "%s is one of SQLite's own tables, which no write may change", name)
	case tables[name] == nil:
		t := &writtenTable{name: name, withoutRowID: kind.withoutRowID, virtual: kind.virtual}
		tables[name] = t
		if t.virtual {
			err = c.describeVirtual(t, kinds, tables)
		} else {
			err = c.describeColumns(t)
		}
		if err != nil {
			return err
		}
	}
	if t := tables[name]; t.virtual && t.fetch == nil && write.Trigger == "" {
		return refusal(Unsupported, "the changes of the virtual table %s cannot be observed", name)
	}
	return nil
}

func (c *Conn) describeColumns(t *writtenTable) error {
	columns, err := c.Query("PRAGMA main.table_xinfo(" + schema.Quote(t.name) + ")")
	if err != nil {
		return err
	}
	for place, row := range columns.Rows {
		column := row.Values()
		name, inKey, hidden := column[1].String(), column[5].Int() > 0, column[6].Int() != 0
		if hidden {
			continue
		}
		if inKey {
			t.key = append(t.key, len(t.columns))
		}
		t.places, t.columns = append(t.places, place), append(t.columns, name)
	}
	return nil
}

func (c *Conn) describeVirtual(t *writtenTable, kinds map[string]tableKind, tables map[string]*writtenTable) error {
	for _, suffix := range rowShadows {
		shadow, err := c.isShadow(t.name+suffix, kinds)
		if err != nil {
			return err
		}
		if !shadow {
			continue
		}
		t.fetch, err = c.Prepare(`SELECT rowid AS rowid, * FROM main."` + strings.ReplaceAll(t.name, `"`, `""`) + `" WHERE rowid = ?`)
		if err == nil {
			tables[t.name+suffix], t.columns, t.key, t.indexOnly = t, t.fetch.columns, []int{0}, suffix == "_docsize"
		}
		return err
	}
	return nil
}

// isShadow reports whether a table belongs to a virtual one. SQLite goes by the name alone,
// but the user's own docs_content may be the external content of docs.
func (c *Conn) isShadow(name string, kinds map[string]tableKind) (bool, error) {
	folded := schema.Fold(name)
	if !kinds[folded].shadow || !strings.HasSuffix(folded, "content") {
		return kinds[folded].shadow, nil
	}
	found, err := c.Query(`SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE
		AND sql GLOB '*(id INTEGER PRIMARY KEY, c[0-9]*'`, value.Text(name))
	return err == nil && len(found.Rows) > 0, err
}

// visible returns the columns of a changed row that count. A virtual table's are fetched later.
func (t *writtenTable) visible(row []value.Value, rowID int64) []value.Value {
	switch {
	case row == nil:
		return nil
	case t.fetch != nil:
		row = make([]value.Value, len(t.columns))
		row[0] = value.Integer(rowID)
	case len(row) > len(t.places):
		for i, place := range t.places {
			row[i] = row[place]
		}
		row = row[:len(t.places)]
	}
	return row
}

// identity tells a stored row from all others.
func (t *writtenTable) identity(row []value.Value, rowID int64) value.Value {
	if t.withoutRowID {
		return value.Text(string(value.KeyOf(row, t.key)))
	}
	return value.Integer(rowID)
}

// fill reads the columns of a virtual table's row, as they are now, unless they are known. The row may be nil.
func (t *writtenTable) fill(row []value.Value) error {
	if row == nil || slices.ContainsFunc(row[1:], func(v value.Value) bool { return !v.IsNull() }) {
		return nil
	}
	found, err := t.fetch.Query(row[0])
	if err == nil && len(found.Rows) > 0 {
		copy(row, found.Rows[0].Values())
	}
	return err
}
