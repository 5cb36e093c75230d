package operation

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A statement is an operation whose names were found in a schema.
type statement struct {
	kind          string
	table         *schema.Table
	values, where []term
}

// A term is a column, which is nil for the rowid, and its value.
type term struct {
	name   string
	column *schema.Column
	value  value.Value
}

func (t term) position() int {
	if t.column == nil {
		return -1
	}
	return t.column.Index
}

func (o Operation) resolve(s *schema.Schema) (st statement, refusal *verb.Error) {
	st = statement{kind: o.Kind, table: s.Table(o.Table)}
	switch {
	case o.Kind != Insert && o.Kind != Update && o.Kind != Delete:
		return st, verb.Errorf(InvalidMutation, "kind must be insert, update or delete").
			WithHint(verb.Suggest(o.Kind, []string{Insert, Update, Delete}))
	case st.table == nil:
		return st, verb.Errorf(InvalidMutation, "there is no table %.200q", o.Table).WithHint(suggest(o.Table, s.TableNames(), "Tables"))
	case st.table.View && !st.table.HasTriggers():
		return st, verb.Errorf(InvalidMutation, "%q is a view", st.table.Name).WithHint("Change the tables that it reads.")
	case st.table.Virtual && len(st.table.Columns) == 0:
		return st, verb.Errorf(InvalidMutation, "the virtual table %q needs a module that only the database's application has", st.table.Name)
	case o.Kind == Insert && len(o.Where) > 0:
		return st, verb.Errorf(InvalidMutation, "an insert takes no where")
	case o.Kind == Delete && len(o.Values) > 0:
		return st, verb.Errorf(InvalidMutation, "a delete takes no values")
	case o.Kind == Update && len(o.Values) == 0:
		return st, verb.Errorf(InvalidMutation, "an update needs values")
	case o.Kind != Insert && len(o.Where) == 0:
		return st, verb.Errorf(InvalidMutation, "where must name at least one column").WithHint(`To start with no rows, set base to "empty".`)
	}
	if st.values, refusal = terms(st.table, o.Values); refusal != nil {
		return st, refusal
	}
	for _, t := range st.values {
		if t.column != nil && t.column.Generated {
			return st, verb.Errorf(InvalidMutation, "%s is a generated column", t.column).WithHint("Leave it out; SQLite computes it.")
		}
	}
	st.where, refusal = terms(st.table, o.Where)
	return st, refusal
}

// terms finds the columns and puts them in the table's order.
func terms(table *schema.Table, values map[string]value.Value) ([]term, *verb.Error) {
	list := make([]term, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		t := term{name: name, column: table.Column(name), value: values[name]}
		switch {
		case t.column != nil && !t.column.Hidden:
			t.name = t.column.Name
		case t.column != nil || !table.NamesRowID(name):
			return nil, verb.Errorf(InvalidMutation, "table %q has no column %.200q", table.Name, name).
				WithHint(suggest(name, schema.Names(table.Columns), "Columns"))
		}
		list = append(list, t)
	}
	slices.SortStableFunc(list, func(a, b term) int { return cmp.Compare(a.position(), b.position()) })
	for i := 1; i < len(list); i++ {
		if list[i].column == list[i-1].column {
			return nil, verb.Errorf(InvalidMutation, "column %q is named twice", list[i].name)
		}
	}
	return list, nil
}

// suggest names the nearest name, or else the first few.
func suggest(typed string, names []string, label string) string {
	if hint := verb.Suggest(strings.Trim(typed, "\"`[] "), names); hint != "" || len(names) == 0 {
		return hint
	}
	const shown = 20
	if len(names) > shown {
		names = append(names[:shown:shown], "...")
	}
	return label + ": " + strings.Join(names, ", ")
}

// sql writes the statement, with whatever spell returns in place of each value, in order.
func (st statement) sql(spell func(value.Value) string) string {
	table := schema.Quote(st.table.Name)
	name := func(t term) string { return schema.Quote(t.name) }
	where := func() string {
		return " WHERE " + join(st.where, " AND ", func(t term) string { return name(t) + " IS " + spell(t.value) })
	}
	switch {
	case st.kind == Delete:
		return "DELETE FROM " + table + where()
	case st.kind == Update:
		set := join(st.values, ", ", func(t term) string { return name(t) + " = " + spell(t.value) })
		return "UPDATE " + table + " SET " + set + where()
	case len(st.values) == 0:
		return "INSERT INTO " + table + " DEFAULT VALUES"
	}
	return "INSERT INTO " + table + " (" + join(st.values, ", ", name) + ") VALUES (" +
		join(st.values, ", ", func(t term) string { return spell(t.value) }) + ")"
}

func join[T any](items []T, separator string, word func(T) string) string {
	var text strings.Builder
	for i, item := range items {
		if i > 0 {
			text.WriteString(separator)
		}
		text.WriteString(word(item))
	}
	return text.String()
}
