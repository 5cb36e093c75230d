package sandbox

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// ReadSchema describes the connection's database. A view or virtual table that SQLite cannot open
// is listed with no columns.
func ReadSchema(conn *Conn) (*schema.Schema, error) {
	r := schemaReader{conn: conn, definitions: map[string]string{}}
	s := &schema.Schema{}
	for _, row := range r.rows("PRAGMA encoding") {
		s.Encoding = row[0].String()
	}
	r.readObjects(s)
	r.readViews(s)
	for _, t := range s.Tables {
		if !t.View && !t.Virtual {
			r.readKeys(t)
		}
	}
	for _, t := range s.Tables {
		if !t.View && !t.Virtual {
			r.readForeignKeys(s, t)
		}
	}
	return s, r.err
}

// schemaReader keeps the first error, so that the steps read straight through.
type schemaReader struct {
	conn *Conn
	err  error
	// definitions holds the SQL of each table and index by its folded name.
	definitions map[string]string
}

func (r *schemaReader) rows(sql string) [][]value.Value {
	if r.err != nil {
		return nil
	}
	result, err := r.conn.Query(sql)
	if r.err = err; err != nil {
		return nil
	}
	rows := make([][]value.Value, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = row.Values()
	}
	return rows
}

func (r *schemaReader) readObjects(s *schema.Schema) {
	var later []string
	objects := r.rows("SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY type = 'trigger', rowid")
	kinds := r.conn.tableKinds()
	for _, row := range objects {
		if row[0].String() != "trigger" {
			r.definitions[schema.Fold(row[1].String())] = row[3].String()
		}
	}
	for _, row := range objects {
		kind, name, owner, sql := row[0].String(), row[1].String(), schema.Fold(row[2].String()), row[3].String()
		loaded, found := kinds[owner]
		if strings.HasPrefix(owner, "sqlite_") || !found || loaded.shadow && r.isShadow(owner) {
			continue
		}
		if kind == "table" || kind == "view" {
			t := &schema.Table{
				Name: name, SQL: sql, View: loaded.view, Virtual: loaded.virtual, WithoutRowID: loaded.withoutRowID, Strict: loaded.strict,
			}
			if !t.View {
				r.readColumns(t)
			}
			schema.Add(s, t)
			s.Definitions = append(s.Definitions, sql)
			continue
		}
		later = append(later, sql)
		if t := s.Table(owner); t != nil && kind == "trigger" {
			t.Triggers = append(t.Triggers, sql)
		}
	}
	s.Definitions = append(s.Definitions, later...)
}

// isShadow reports whether a virtual table made a table that SQLite, going by the name alone,
// takes for its shadow. Some options of a full-text table leave such a name free.
func (r *schemaReader) isShadow(name string) bool {
	cut := strings.LastIndexByte(name, '_')
	options := syntax.ParseModule(r.definitions[name[:max(0, cut)]]).Options
	switch name[cut+1:] {
	case "content":
		_, external := options["content"]
		return !external || options["contentless_unindexed"] == "1"
	case "docsize":
		return options["columnsize"] != "0"
	}
	return true
}

func (r *schemaReader) readColumns(t *schema.Table) {
	if r.err != nil {
		return
	}
	rows := r.rows("PRAGMA main.table_xinfo(" + schema.Quote(t.Name) + ")")
	if (t.View || t.Virtual) && AsFailure(r.err) != nil {
		r.err = nil
	}
	places := map[*schema.Column]int{}
	for i, row := range rows {
		c := &schema.Column{
			Table: t, Index: i, Name: row[1].String(), Type: row[2].String(), Default: row[4].String(),
			PrimaryKey: row[5].Int() > 0, Hidden: row[6].Int() == 1, Generated: row[6].Int() > 1,
		}
		c.NotNull, c.Affinity = row[3].Int() != 0 || c.PrimaryKey, schema.AffinityOf(c.Type)
		if t.Strict && schema.Fold(c.Type) == "any" {
			c.Affinity = schema.Blob
		}
		if collation := r.conn.Collation(t.Name, c.Name); schema.Fold(collation) != "binary" {
			c.Collation = collation
		}
		if t.Columns = append(t.Columns, c); c.PrimaryKey {
			t.PrimaryKey, places[c] = append(t.PrimaryKey, c), int(row[5].Int())
		}
	}
	slices.SortFunc(t.PrimaryKey, func(a, b *schema.Column) int { return places[a] - places[b] })
}

func (r *schemaReader) readKeys(t *schema.Table) {
	if len(t.PrimaryKey) > 0 {
		t.Keys = append(t.Keys, t.PrimaryKey)
	}
	// Every other primary key has an index.
	if len(t.PrimaryKey) == 1 {
		t.RowID = t.PrimaryKey[0]
	}
	for _, index := range r.rows("PRAGMA main.index_list(" + schema.Quote(t.Name) + ")") {
		name, unique, origin, partial := index[1], index[2].Int() != 0, index[3].String(), index[4].Int() != 0
		if !unique {
			continue
		}
		var key, recollated []*schema.Column
		for _, part := range r.rows("PRAGMA main.index_xinfo(" + schema.Quote(name.String()) + ")") {
			switch place, collation, inKey := part[1].Int(), part[4].String(), part[5].Int() != 0; {
			case !inKey:
			case place < 0:
				partial = true
			default:
				c := t.Columns[place]
				if key = append(key, c); schema.Fold(collation) != schema.Fold(cmp.Or(c.Collation, "binary")) {
					recollated = append(recollated, c)
				}
			}
		}
		switch {
		case partial:
			t.PartialKeys = append(t.PartialKeys, r.definitions[schema.Fold(name.String())])
			continue
		case origin == "pk":
			t.RowID = nil
		default:
			t.Keys = append(t.Keys, key)
		}
		for _, c := range recollated {
			c.Recollated = true
		}
	}
}

func (r *schemaReader) readForeignKeys(s *schema.Schema, t *schema.Table) {
	var keys []*schema.ForeignKey
	for _, row := range r.rows("PRAGMA main.foreign_key_list(" + schema.Quote(t.Name) + ")") {
		place := int(row[1].Int())
		if place == 0 {
			keys = append(keys,
				&schema.ForeignKey{Child: t, Parent: s.Table(row[2].String()), OnUpdate: row[5].String(), OnDelete: row[6].String()})
		}
		key := keys[len(keys)-1]
		var parent *schema.Column
		switch {
		case key.Parent == nil:
		case !row[4].IsNull():
			parent = key.Parent.Column(row[4].String())
		case place < len(key.Parent.PrimaryKey):
			parent = key.Parent.PrimaryKey[place]
		}
		key.Columns, key.ParentColumns = append(key.Columns, t.Column(row[3].String())), append(key.ParentColumns, parent)
	}
	enforced := len(keys) == 0 || r.canCheckKeys(t)
	// SQLite lists the keys last first.
	for _, key := range slices.Backward(keys) {
		t.Mismatched = t.Mismatched || !enforced || key.Parent == nil
		if !enforced && key.Parent != nil {
			key.Parent.Mismatched = true
		}
		if slices.Contains(key.Columns, nil) || slices.Contains(key.ParentColumns, nil) || key.Parent.View {
			continue
		}
		key.Sound = slices.ContainsFunc(key.Parent.Keys, func(unique []*schema.Column) bool {
			return len(unique) == len(key.ParentColumns) &&
				!slices.ContainsFunc(unique, func(c *schema.Column) bool { return !slices.Contains(key.ParentColumns, c) })
		})
		t.ForeignKeys, key.Parent.Children = append(t.ForeignKeys, key), append(key.Parent.Children, key)
	}
}

// canCheckKeys asks SQLite whether it finds a parent key for each of a table's foreign keys.
// The check is only compiled, so no row is read.
func (r *schemaReader) canCheckKeys(t *schema.Table) bool {
	check, err := r.conn.Prepare("PRAGMA main.foreign_key_check(" + schema.Quote(t.Name) + ")")
	if err == nil {
		check.Close()
	} else if r.err == nil && AsFailure(err) == nil {
		r.err = err
	}
	return err == nil
}
