package rows

import (
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// This file turns states into operations and values for parameters, and back.

// Operations returns the operations that make the state from the empty database: inserts, parents
// first, and an update wherever a trigger lets no row begin as the state has it.
//
// With fillUnread they also fill the columns that no statement reads but that today's rows always fill,
// in tables narrow enough to stay readable. Nobody has tried those values, so replay the result.
func (g *Generator) Operations(s State, fillUnread bool) ([]operation.Operation, error) {
	filled := map[*model.Table][]*model.Column{}
	for _, r := range s.state.Rows {
		if _, known := filled[r.Table]; known || !fillUnread || !r.Table.IsStored() {
			continue
		}
		unread, err := g.study.Unread(r.Table)
		if err != nil {
			return nil, err
		}
		filled[r.Table] = unread
	}
	return g.loader.Operations(s.state, filled)
}

// Parameters returns the value that a state gives each parameter, or nil if there are none.
func (g *Generator) Parameters(s State) value.Parameters { return g.model.ParametersOf(s.state) }

// importedRow holds the values that some operations give a row.
type importedRow struct {
	table  *model.Table
	values map[*model.Column]value.Value
}

// Import returns the state that some operations make, as far as the statements can see it,
// with whatever else its rows need and with values for some of the parameters.
func (g *Generator) Import(operations []operation.Operation, parameters value.Parameters) State {
	g.builder.Mix = build.PlainMix
	g.builder.BeginTrial()
	var imported []importedRow
	for _, o := range operations {
		declared := g.model.Schema.Table(o.Table)
		switch t := g.model.Table(declared); {
		case t == nil || t.Declared != declared:
		case o.Kind == operation.Insert:
			imported = append(imported, importInsert(t, o))
		case o.Kind == operation.Update:
			importUpdate(imported, t, o)
			g.builder.Mix.Aged = g.builder.Mix.Aged || len(t.Stamped) > 0
		}
	}
	d := g.builder.Draft(model.State{})
	for _, r := range imported {
		d.AddRow(r.table, r.values, true)
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		c, given := g.model.Parameters[name], parameters[name]
		if c != nil && c.Table.Role == model.Scalars {
			d.SetParameter(c, given.Value)
		} else if c != nil {
			for _, v := range given.List {
				d.SetParameter(c, v)
			}
		}
	}
	return State{d.Finish()}
}

func importInsert(t *model.Table, o operation.Operation) importedRow {
	r := importedRow{t, map[*model.Column]value.Value{}}
	for _, c := range t.Columns {
		if v, given := o.Values[c.Name]; given || c.Nullable && c.Declared.Default == "" {
			r.values[c] = v
		}
	}
	return r
}

func importUpdate(imported []importedRow, t *model.Table, o operation.Operation) {
	for _, r := range imported {
		misses := func(c *model.Column) bool {
			v, named := o.Where[c.Name]
			return named && r.values[c] != v
		}
		if r.table != t || slices.ContainsFunc(t.Columns, misses) {
			continue
		}
		for _, c := range t.Columns {
			if v, given := o.Values[c.Name]; given {
				r.values[c] = v
			}
		}
	}
}

// Arguments invents up to n sets of values for the parameters, each of which keeps what is given.
func (g *Generator) Arguments(given value.Parameters, n int) ([]value.Parameters, error) {
	same := func(a, b value.Argument) bool { return a.SQL() == b.SQL() }
	var sets []value.Parameters
	for attempt := 0; attempt < emptyTrial && len(sets) < n; attempt++ {
		set := value.Parameters{}
		maps.Copy(set, g.Parameters(g.Next()))
		maps.Copy(set, given)
		valid, err := g.Allows(set)
		if err != nil {
			return nil, err
		}
		if valid && !slices.ContainsFunc(sets, func(other value.Parameters) bool { return maps.EqualFunc(set, other, same) }) {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// Allows reports whether values keep the rules for parameters. It leaves other values bound to the connection.
func (g *Generator) Allows(values value.Parameters) (bool, error) {
	if len(g.config.Parameters) == 0 {
		return true, nil
	}
	broken, err := g.config.Parameters.Broken(g.conn, values)
	return broken == "" && err == nil, err
}
