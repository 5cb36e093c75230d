package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// state holds the rows of some tables. A row is its rowid, or NULL, and then a value for each column.
type state map[*schema.Table][][]value.Value

// store reads and loads the tables of one connection.
type store struct {
	conn             *sandbox.Conn
	selects, inserts map[*schema.Table]*sandbox.Stmt
}

func newStore(conn *sandbox.Conn) *store {
	return &store{conn: conn, selects: map[*schema.Table]*sandbox.Stmt{}, inserts: map[*schema.Table]*sandbox.Stmt{}}
}

// read returns the rows of some tables. One that needs a missing module or function has none.
func (s *store) read(tables []*schema.Table) (state, error) {
	rows := state{}
	for _, t := range tables {
		stmt, prepared := s.selects[t]
		if !prepared {
			var err error
			if stmt, err = s.conn.Prepare(selectSQL(t)); err != nil && sandbox.AsFailure(err) == nil {
				return nil, err
			}
			s.selects[t] = stmt
		}
		if stmt == nil {
			continue
		}
		result, err := stmt.Query()
		if err != nil {
			return nil, err
		}
		for _, row := range result.Rows {
			rows[t] = append(rows[t], row.Values())
		}
	}
	return rows, nil
}

func selectSQL(t *schema.Table) string {
	list := []string{"NULL"}
	if t.HasRowID() && t.RowIDName() != "" {
		list[0] = schema.Quote(t.RowIDName())
	}
	for _, c := range t.Columns {
		if c.Hidden {
			list = append(list, "NULL")
		} else {
			list = append(list, schema.Quote(c.Name))
		}
	}
	sql := fmt.Sprintf("SELECT %s FROM %s", strings.Join(list, ", "), schema.Quote(t.Name))
	if options := syntax.ModuleOf(t).Options; options["content"] != "" && options["columnsize"] != "0" && options["matchinfo"] == "" {
		// Such a table lists all of its content, even what its triggers left out of the index.
		sql += " WHERE rowid IN (SELECT rowid FROM " + schema.Quote(t.Name+"_docsize") + ")"
	}
	return sql
}

// source gives the SQL for a column's value, in which ?1 is the rowid and ?2 onwards are the row's values.
// It returns "" to leave the column out.
type source func(*schema.Column) string

// itself is the source of a row that is already in the table's own shape.
func itself(c *schema.Column) string { return fmt.Sprint("?", c.Index+2) }

// load inserts rows just as they are: no trigger runs.
func (s *store) load(t *schema.Table, rows [][]value.Value, from source) error {
	if len(rows) == 0 {
		return nil
	}
	return s.conn.Untriggered(func() (err error) {
		if s.inserts[t] == nil {
			if s.inserts[t], err = s.conn.Prepare(insertSQL(t, from, len(rows[0]))); err != nil {
				return err
			}
		}
		for i, row := range rows {
			if err := s.inserts[t].Exec(append(slices.Clip(row), value.Integer(int64(i+1)))...); err != nil {
				return err
			}
		}
		return nil
	})
}

// insertSQL takes a row of some width, and then its place.
func insertSQL(t *schema.Table, from source, width int) string {
	var names, values []string
	for _, c := range storedColumns(t) {
		if sql := from(c); sql != "" {
			names = append(names, schema.Quote(c.Name))
			values = append(values, sql)
		}
	}
	if t.HasRowID() && t.RowIDName() != "" && (t.RowID == nil || from(t.RowID) == "") {
		names = append(names, schema.Quote(t.RowIDName()))
		values = append(values, "?1")
	}
	place := fmt.Sprint("?", width+1)
	list := strings.ReplaceAll(strings.Join(values, ", "), rowNumber, place)
	return fmt.Sprintf("INSERT OR ABORT INTO %s (%s) SELECT %s WHERE %s", schema.Quote(t.Name), strings.Join(names, ", "), list, place)
}

func literalInsert(t *schema.Table, row []value.Value) string {
	var names, values []string
	if t.Virtual {
		names, values = []string{rowID}, []string{row[0].SQL()}
	}
	for _, c := range storedColumns(t) {
		names = append(names, syntax.Name(c.Name))
		values = append(values, row[c.Index+1].SQL())
	}
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s);\n", syntax.Name(t.Name), strings.Join(names, ", "), strings.Join(values, ", "))
}

// copied is the source of a new table's rows that are those of the old one.
func (u *Upgrade) copied(c *schema.Column) string {
	switch {
	case u.columns[c] != nil:
		return itself(u.columns[c])
	case c == c.Table.RowID:
		return ""
	}
	return u.fills[c][0]
}

// copyInto loads some new tables with the rows of the old. A full-text index that is new is built from its content.
func (u *Upgrade) copyInto(target *store, tables []*schema.Table, old state) error {
	for _, t := range tables {
		if err := target.load(t, old[u.tables[t]], u.copied); err != nil {
			return err
		}
	}
	for _, t := range tables {
		if u.tables[t] == nil && syntax.ModuleOf(t).Options["content"] != "" {
			if err := target.conn.Exec(fmt.Sprintf("INSERT INTO %s (%[1]s) VALUES ('rebuild')", schema.Quote(t.Name))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *store) loadAll(tables []*schema.Table, rows state) error {
	for _, t := range tables {
		if err := s.load(t, rows[t], itself); err != nil {
			return err
		}
	}
	return nil
}
