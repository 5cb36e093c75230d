package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/internal/schema"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// Read describes the connection's database. A view or virtual table that SQLite cannot open
// is listed with no columns.
func Read(conn *sandbox.Conn) (*Schema, error) {
	r := reader{conn: conn, definitions: map[string]string{}}
	s := &Schema{}
	for _, row := range r.rows("PRAGMA encoding") {
		s.Encoding = row[0].String()
	}
	r.readObjects(s)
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

// reader keeps the first error, so that the steps read straight through.
type reader struct {
	conn *sandbox.Conn
	err  error
	// definitions holds the SQL of each table and index by its folded name.
	definitions map[string]string
}

func (r *reader) rows(sql string) [][]sandbox.Value {
	if r.err != nil {
		return nil
	}
	result, err := r.conn.Query(sql)
	if r.err = err; err != nil {
		return nil
	}
	rows := make([][]sandbox.Value, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = row.Values()
	}
	return rows
}

func (r *reader) readObjects(s *Schema) {
	traits := map[string][]sandbox.Value{}
	for _, row := range r.rows("PRAGMA main.table_list") {
		traits[Fold(row[1].String())] = row
	}
	var later []string
	objects := r.rows("SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY type = 'trigger', rowid")
	for _, row := range objects {
		if row[0].String() != "trigger" {
			r.definitions[Fold(row[1].String())] = row[3].String()
		}
	}
	for _, row := range objects {
		kind, name, owner, sql := row[0].String(), row[1].String(), Fold(row[2].String()), row[3].String()
		trait := traits[owner]
		if strings.HasPrefix(owner, "sqlite_") || trait == nil || trait[2].String() == "shadow" && r.isShadow(owner) {
			continue
		}
		if kind == "table" || kind == "view" {
			t := &Table{
				Name: name, SQL: sql, View: kind == "view", Virtual: trait[2].String() == "virtual",
				WithoutRowID: trait[4].Int() != 0, Strict: trait[5].Int() != 0,
			}
			r.readColumns(t)
			schema.Add(s, t)
			s.Definitions = append(s.Definitions, sql)
			continue
		}
		later = append(later, sql)
		if t := s.Table(owner); t != nil && kind == "trigger" {
			t.HasTriggers, t.Guards = true, append(t.Guards, sql)
		}
	}
	s.Definitions = append(s.Definitions, later...)
}

var (
	contentOption   = regexp.MustCompile(`(?i)[(,]\s*content\s*=`)
	unindexedOption = regexp.MustCompile(`(?i)[(,]\s*contentless_unindexed\s*=\W*1`)
	noSizesOption   = regexp.MustCompile(`(?i)[(,]\s*columnsize\s*=\W*0`)
)

// isShadow reports whether a virtual table made a table that SQLite, going by the name alone,
// takes for its shadow. Some options of a full-text table leave such a name free.
func (r *reader) isShadow(name string) bool {
	cut := strings.LastIndexByte(name, '_')
	switch owner := r.definitions[name[:max(0, cut)]]; name[cut+1:] {
	case "content":
		return !contentOption.MatchString(owner) || unindexedOption.MatchString(owner)
	case "docsize":
		return !noSizesOption.MatchString(owner)
	}
	return true
}

func (r *reader) readColumns(t *Table) {
	if r.err != nil {
		return
	}
	rows := r.rows("PRAGMA main.table_xinfo(" + Quote(t.Name) + ")")
	if (t.View || t.Virtual) && sandbox.AsFailure(r.err) != nil {
		r.err = nil
	}
	places := map[*Column]int{}
	for i, row := range rows {
		c := &Column{
			Table: t, Index: i, Name: row[1].String(), Type: row[2].String(), Default: row[4].String(),
			PrimaryKey: row[5].Int() > 0, Hidden: row[6].Int() == 1, Generated: row[6].Int() > 1,
		}
		c.NotNull, c.Affinity = row[3].Int() != 0 || c.PrimaryKey, schema.AffinityOf(c.Type)
		if t.Strict && Fold(c.Type) == "any" {
			c.Affinity = Blob
		}
		if collation := r.conn.Collation(t.Name, c.Name); Fold(collation) != "binary" {
			c.Collation = collation
		}
		if t.Columns = append(t.Columns, c); c.PrimaryKey {
			t.PrimaryKey, places[c] = append(t.PrimaryKey, c), int(row[5].Int())
		}
	}
	slices.SortFunc(t.PrimaryKey, func(a, b *Column) int { return places[a] - places[b] })
}

func (r *reader) readKeys(t *Table) {
	if len(t.PrimaryKey) > 0 {
		t.Keys = append(t.Keys, t.PrimaryKey)
	}
	// Every other primary key has an index.
	if len(t.PrimaryKey) == 1 {
		t.RowID = t.PrimaryKey[0]
	}
	for _, index := range r.rows("PRAGMA main.index_list(" + Quote(t.Name) + ")") {
		name, unique, origin, partial := index[1], index[2].Int() != 0, index[3].String(), index[4].Int() != 0
		if !unique {
			continue
		}
		var key, recollated []*Column
		for _, part := range r.rows("PRAGMA main.index_xinfo(" + Quote(name.String()) + ")") {
			switch place, collation, inKey := part[1].Int(), part[4].String(), part[5].Int() != 0; {
			case !inKey:
			case place < 0:
				partial = true
			default:
				c := t.Columns[place]
				if key = append(key, c); Fold(collation) != Fold(cmp.Or(c.Collation, "binary")) {
					recollated = append(recollated, c)
				}
			}
		}
		switch {
		case partial:
			t.Guards = append(t.Guards, r.definitions[Fold(name.String())])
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

func (r *reader) readForeignKeys(s *Schema, t *Table) {
	var keys []*ForeignKey
	for _, row := range r.rows("PRAGMA main.foreign_key_list(" + Quote(t.Name) + ")") {
		place := int(row[1].Int())
		if place == 0 {
			keys = append(keys, &ForeignKey{Child: t, Parent: s.Table(row[2].String()), OnUpdate: row[5].String(), OnDelete: row[6].String()})
		}
		key := keys[len(keys)-1]
		var parent *Column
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
		key.Sound = slices.ContainsFunc(key.Parent.Keys, func(unique []*Column) bool {
			return len(unique) == len(key.ParentColumns) &&
				!slices.ContainsFunc(unique, func(c *Column) bool { return !slices.Contains(key.ParentColumns, c) })
		})
		t.ForeignKeys, key.Parent.Children = append(t.ForeignKeys, key), append(key.Parent.Children, key)
	}
}

// canCheckKeys asks SQLite whether it finds a parent key for each of a table's foreign keys.
// The check is only compiled, so no row is read.
func (r *reader) canCheckKeys(t *Table) bool {
	check, err := r.conn.Prepare("PRAGMA main.foreign_key_check(" + Quote(t.Name) + ")")
	if err == nil {
		check.Close()
	} else if r.err == nil && sandbox.AsFailure(err) == nil {
		r.err = err
	}
	return err == nil
}
