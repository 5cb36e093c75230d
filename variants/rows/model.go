package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// model is the part of a schema that is in play, and what the statements ask of its values.
type model struct {
	schema *schema.Schema
	// tables has parents before their children, and the tables of parameters last.
	tables []*table
	byName map[*schema.Table]*table
	// indexes are the full-text tables whose rows belong to another table.
	indexes map[*schema.Table]*index
	// parameters holds the column of each parameter. Those that are no slices make up arguments, which may be nil.
	parameters map[string]*column
	arguments  *table
	// joins are the equalities between columns that the statements use and no foreign key declares.
	joins []*link

	// counts are the numbers of rows that the statements care about, and countIn those of single conditions.
	counts  []int
	countIn map[*syntax.Expr]int
	// loadAll is set if tables that no statement reads matter too: to a trigger, an assumption or a write.
	loadAll                            bool
	recursive, wide, comparesAggregate bool
}

// table is a table that a statement reads, one that a row may need as a parent, or one that holds parameters.
type table struct {
	*schema.Table
	role role
	read bool
	// columns are those that get a value. The rest are left to their defaults.
	columns  []*column
	byColumn map[*schema.Column]*column
	keys     [][]*column
	// foreign are its foreign keys that have no link yet.
	foreign           []*schema.ForeignKey
	parents, children []*link
	indexes           []*index

	checkSQL  []string
	generated map[*schema.Column]string
	// checks are the conditions on several columns that every row must keep.
	checks []*atom
	// entry are conditions that a trigger puts on new rows only. An UPDATE may lead to a row that fails them.
	entry []*atom
	// admissions are conditions that a trigger puts on other rows, and consulted the tables of those.
	admissions []*plan
	consulted  []*table
	// empty is set if an assumption allows it no row, and obstacle is the last reason why a row was not made.
	empty    bool
	obstacle *sandbox.Failure
}

// role says what the rows of a table stand for.
type role int

const (
	stored role = iota
	// The one row of scalars has a column for each parameter, and a slice has a row for each element.
	scalars
	slice
)

// column is a column that gets a value.
type column struct {
	*schema.Column
	table *table
	slot  int
	// read is set if a statement can see the column; only then is it worth varying.
	read, nullable, inKey, linked, referenced bool
	// guarded is set if a CHECK or a trigger names the column.
	guarded bool
	format  format
	hints   hints
	// pool holds the values that the statements make interesting, and relaxed those that break a format
	// for which today's data gives little evidence.
	pool, relaxed []sandbox.Value
	// only lists the values to use if a CHECK refuses ordinary invented ones, and template makes more.
	only     []sandbox.Value
	template *template
	checks   []*atom
	plain    []sandbox.Value
	// kin are the columns that this one is compared with, directly or not, itself included.
	kin *[]*column
	// meets is the column whose ordinary values a parameter takes, and listed are all that its rule allows.
	meets  *column
	listed []sandbox.Value
	// lists are the only values of a slice, if its rule gives whole lists.
	lists []value.Argument
}

// link is a foreign key, declared or assumed. A soft one is declared badly, so SQLite does not enforce it.
type link struct {
	child, parent *table
	from, to      []*column
	soft          bool
}

func newModel(s *schema.Schema) *model {
	return &model{
		schema: s, byName: map[*schema.Table]*table{}, indexes: map[*schema.Table]*index{},
		parameters: map[string]*column{}, countIn: map[*syntax.Expr]int{},
	}
}

func (m *model) table(t *schema.Table) *table {
	if known := m.byName[t]; known != nil {
		return known
	}
	made := &table{Table: t, byColumn: map[*schema.Column]*column{}}
	made.checkSQL, made.generated = syntax.Constraints(t)
	m.byName[t], m.tables = made, append(m.tables, made)
	return made
}

// tableOf returns the table whose rows a source shows, or nil.
func (m *model) tableOf(source *syntax.Source) *table {
	if x := m.indexes[source.Table]; x != nil {
		return x.content
	}
	return m.byName[source.Table]
}

// column returns nil for a column that takes no value of its own.
func (t *table) column(c *schema.Column) *column {
	if known := t.byColumn[c]; known != nil || c.Generated || c.Hidden {
		return known
	}
	made := &column{Column: c, table: t, slot: len(t.columns), nullable: !c.NotNull}
	made.kin, t.columns, t.byColumn[c] = &[]*column{made}, append(t.columns, made), made
	return made
}

// columnsOf returns nil if one of the columns takes no value of its own.
func (t *table) columnsOf(list []*schema.Column) []*column {
	var columns []*column
	for _, c := range list {
		columns = append(columns, t.column(c))
	}
	if slices.Contains(columns, nil) {
		return nil
	}
	return columns
}

// mentioned returns the table's columns whose names occur in a piece of SQL.
func (t *table) mentioned(sql string) []*schema.Column {
	names, _ := syntax.Words(sql)
	var columns []*schema.Column
	for _, name := range distinct(names) {
		if c := t.Column(name); c != nil {
			columns = append(columns, c)
		}
	}
	slices.SortFunc(columns, func(a, b *schema.Column) int { return a.Index - b.Index })
	return columns
}

// inputsOf returns the columns from which a column's value comes: itself, or those behind its formula.
func (t *table) inputsOf(c *schema.Column) []*schema.Column {
	inputs := []*schema.Column{c}
	for i := 0; i < len(inputs); i++ {
		switch {
		case inputs[i].Generated:
			inputs = appendNew(inputs, t.mentioned(t.generated[inputs[i]])...)
		case inputs[i].Hidden:
			inputs = appendNew(inputs, t.Columns...)
		}
	}
	return slices.DeleteFunc(inputs, func(input *schema.Column) bool { return input.Generated || input.Hidden })
}

// columnOf returns the column that an expression names, through subqueries and aliases, or nil.
func (m *model) columnOf(e *syntax.Expr) *column {
	switch e = e.Origin(); {
	case e.Kind == syntax.Parameter:
		return m.parameters[e.Name]
	case e.Source == nil || e.Source.Table == nil:
		return nil
	case m.indexes[e.Source.Table] != nil:
		return m.indexes[e.Source.Table].columns[schema.Fold(e.Name)]
	case m.byName[e.Source.Table] == nil:
		return nil
	}
	t := m.byName[e.Source.Table]
	if e.Column == nil && t.Virtual {
		return t.byColumn[rowID]
	}
	return t.byColumn[e.Column]
}

// columnsIn returns the columns whose values flow into an expression.
func (m *model) columnsIn(e *syntax.Expr) []*column {
	var columns []*column
	followed := map[*syntax.Expr]bool{}
	var visit func(x *syntax.Expr) bool
	follow := func(x *syntax.Expr) {
		if !followed[x] {
			followed[x] = true
			x.Walk(visit)
		}
	}
	visit = func(x *syntax.Expr) bool {
		switch c := m.columnOf(x); {
		case c != nil:
			columns = append(columns, c)
		case x.Target != nil:
			follow(x.Target)
		case x.Column != nil && m.indexes[x.Column.Table] != nil:
			columns = append(columns, m.indexes[x.Column.Table].texts...)
		case x.Column != nil && m.byName[x.Column.Table] != nil:
			t := m.byName[x.Column.Table]
			for _, input := range t.inputsOf(x.Column) {
				if t.byColumn[input] != nil {
					columns = append(columns, t.byColumn[input])
				}
			}
		case x.Source != nil && len(x.Source.Args) > 0:
			follow(x.Source.Args[0])
		case x.Kind == syntax.Subquery, x.Kind == syntax.In && x.Select != nil:
			for _, core := range x.Select.Cores {
				for _, r := range core.Outputs {
					follow(r.Expr)
				}
			}
		}
		return x.Name != "count" || x.Kind != syntax.Call
	}
	e.Walk(visit)
	if len(columns) < 2 {
		return columns
	}
	return distinct(columns)
}

// relate makes two columns kin.
func relate(a, b *column) {
	if a.kin == b.kin {
		return
	}
	for _, c := range *b.kin {
		*a.kin, c.kin = append(*a.kin, c), a.kin
	}
}

// padded reports whether trailing spaces may matter to the column, or to one that it is compared with.
func (c *column) padded() bool {
	return slices.ContainsFunc(*c.kin, func(k *column) bool { return k.hints.trimmed || strings.EqualFold(k.Collation, "rtrim") })
}

// collated returns a value in the form that stands for all that the column's collation takes for the same.
func (c *column) collated(v sandbox.Value) sandbox.Value {
	switch {
	case c.Collation == "" || c.Recollated || v.Kind() != sandbox.KindText:
		return v
	case strings.EqualFold(c.Collation, "nocase"):
		return sandbox.Text(schema.Fold(v.String()))
	case strings.EqualFold(c.Collation, "rtrim"):
		return sandbox.Text(strings.TrimRight(v.String(), " "))
	}
	return v
}
