package trace

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// model holds the tables that exist between two steps.
type model struct {
	*Trace
	live []*table
	// current describes them for the parser. It is nil after a change.
	current *schema.Schema
	// gone holds the old tables as they were when they were dropped.
	gone     map[*Table]*table
	contents contents
}

// table is a table or a view at one moment.
type table struct {
	// shape has its name and columns, and columns has an entry for each of those.
	shape   *schema.Table
	columns []*column
	// origin is nil for a table that the migration makes, at the step created.
	origin                *Table
	created, written      int
	temporary, fromSelect bool
	filled, filtered      bool
	feeds                 []*feed
	// rows is what Result.Rows describes.
	rows string
}

// column is a column at one moment.
type column struct {
	// origin is nil for a column that the migration makes.
	origin *Column
	// names are all that it has had, folded.
	names   []string
	sources []source
}

// source is an old column from which a column's values may come.
type source struct {
	old                  *Column
	step                 int
	verbatim, positional bool
}

// feed says that a table holds rows of an old one.
type feed struct {
	from           *Table
	step           int
	skips, filters bool
	// pairs gives, for a column, the old one whose values it holds unchanged in those rows.
	pairs map[*column]*Column
}

func newModel(old *schema.Schema) *model {
	m := &model{Trace: &Trace{tables: map[*schema.Table]*Table{}}, gone: map[*Table]*table{}}
	m.contents = contents{rows: map[*table]Content{}, values: map[*column]Values{}}
	for _, shape := range old.Tables {
		t := &table{shape: shape, created: Never, written: Never, rows: schema.Quote(shape.Name)}
		m.live = append(m.live, t)
		if shape.View {
			continue
		}
		t.origin = &Table{Old: shape, Dropped: Never, Names: []string{schema.Fold(shape.Name)}}
		own := &feed{from: t.origin, step: Never, pairs: map[*column]*Column{}}
		for _, c := range shape.Columns {
			origin := &Column{Old: c, Dropped: Never}
			live := &column{origin: origin, names: []string{schema.Fold(c.Name)}, sources: []source{{old: origin, step: Never, verbatim: true}}}
			t.origin.Columns, t.columns, own.pairs[live] = append(t.origin.Columns, origin), append(t.columns, live), origin
		}
		t.feeds, m.Tables, m.tables[shape] = []*feed{own}, append(m.Tables, t.origin), t.origin
	}
	return m
}

// schema describes the live tables. A temporary one hides another of its name.
func (m *model) schema() *schema.Schema {
	if m.current == nil {
		m.current = &schema.Schema{}
		for _, t := range m.live {
			schema.Add(m.current, t.shape)
		}
	}
	return m.current
}

func (m *model) find(name string) *table {
	name = schema.Fold(name)
	for _, t := range slices.Backward(m.live) {
		if schema.Fold(t.shape.Name) == name {
			return t
		}
	}
	return nil
}

// column returns nil if c is nil, or belongs to a view.
func (t *table) column(c *schema.Column) *column {
	if c == nil || c.Index >= len(t.columns) {
		return nil
	}
	return t.columns[c.Index]
}

// take follows a step that has just run.
func (m *model) take(conn *sandbox.Conn, step int, sql string) error {
	change := syntax.ChangeOf(sql)
	if change.Kind == syntax.NoChange {
		m.write(step, sql)
		return m.noteContent(conn, sql)
	}
	defer func() { m.current = nil }()
	t := m.find(change.Table)
	switch change.Kind {
	case syntax.CreateTable, syntax.CreateView:
		if t == nil || change.Temporary && !t.temporary {
			return m.create(conn, step, sql, change)
		}
	case syntax.DropTable, syntax.DropView:
		m.drop(step, t)
	case syntax.RenameTable, syntax.RenameColumn, syntax.AddColumn, syntax.DropColumn:
		if t != nil {
			return m.alter(conn, step, t, change)
		}
	}
	return nil
}

func (m *model) create(conn *sandbox.Conn, step int, sql string, change syntax.SchemaChange) error {
	t := &table{created: step, written: step, temporary: change.Temporary, fromSelect: change.Select != ""}
	if change.Kind == syntax.CreateView {
		t.shape = &schema.Table{Name: change.Table, SQL: sql, View: true}
		m.live = append(m.live, t)
		return nil
	}
	var err error
	if t.shape, err = shapeOf(conn, change.Table); err != nil {
		return err
	}
	for _, c := range t.shape.Columns {
		t.columns = append(t.columns, &column{names: []string{schema.Fold(c.Name)}})
	}
	m.live, m.current = append(m.live, t), nil
	if t.fromSelect {
		m.write(step, "INSERT INTO "+schema.Quote(change.Table)+" ("+listOf(t.shape.Columns)+") "+change.Select)
	}
	return nil
}

func (m *model) drop(step int, t *table) {
	m.live = slices.DeleteFunc(m.live, func(other *table) bool { return other == t })
	if t != nil && t.origin != nil {
		t.origin.Dropped, m.gone[t.origin] = step, t
	}
}

func (m *model) alter(conn *sandbox.Conn, step int, t *table, change syntax.SchemaChange) error {
	before, name := t.shape, t.shape.Name
	if change.Kind == syntax.RenameTable {
		name = change.NewName
	}
	after, err := shapeOf(conn, name)
	if err != nil {
		return err
	}
	kept := slices.Clone(before.Columns)
	switch c := before.Column(change.Name); {
	case change.Kind == syntax.AddColumn:
		t.columns = append(t.columns, &column{names: []string{schema.Fold(change.Name)}})
		t.written = step
	case c == nil:
	case change.Kind == syntax.RenameColumn:
		t.columns[c.Index].names = append(t.columns[c.Index].names, schema.Fold(change.NewName))
	case change.Kind == syntax.DropColumn:
		// A column that is dropped from a copy is dropped just as plainly.
		for _, s := range t.columns[c.Index].sources {
			if s.verbatim {
				s.old.Dropped = step
			}
		}
		t.columns, kept = slices.Delete(t.columns, c.Index, c.Index+1), slices.Delete(kept, c.Index, c.Index+1)
	}
	if t.shape = after; change.Kind != syntax.RenameTable {
		t.reshapeRows(kept)
	}
	t.noteName()
	return nil
}

// noteName tells the old tables whose rows t holds that they now go by its name.
func (t *table) noteName() {
	name := schema.Fold(t.shape.Name)
	for _, f := range t.feeds {
		if !slices.Contains(f.from.Names, name) {
			f.from.Names = append(f.from.Names, name)
		}
	}
}

// shapeOf reads as much of a table as resolving names takes. Unlike a whole schema, it may be a temporary one.
func shapeOf(conn *sandbox.Conn, name string) (*schema.Table, error) {
	listed, err := conn.Query("PRAGMA table_xinfo(" + schema.Quote(name) + ")")
	if err != nil {
		return nil, err
	}
	t := &schema.Table{Name: name}
	for i, row := range listed.Rows {
		v := row.Values()
		c := &schema.Column{
			Table: t, Index: i, Name: v[1].String(), Type: v[2].String(),
			Default: v[4].String(), Hidden: v[6].Int() == 1, Generated: v[6].Int() > 1,
		}
		if t.Columns = append(t.Columns, c); v[5].Int() > 0 {
			t.PrimaryKey = append(t.PrimaryKey, c)
		}
	}
	if len(t.PrimaryKey) == 1 && schema.Fold(t.PrimaryKey[0].Type) == "integer" {
		t.RowID = t.PrimaryKey[0]
	}
	return t, nil
}
