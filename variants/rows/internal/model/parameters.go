package model

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
)

// addParameters makes a column of each parameter: in one table of one row, or for a slice in a table of its own.
func (m *Model) addParameters(statements []Statement) {
	for _, statement := range statements {
		for _, p := range syntax.Placeholders(statement.SQL) {
			if m.Parameters[p.Name] == nil {
				t := m.tableFor(p)
				m.Parameters[p.Name] = t.add(&schema.Column{Table: t.Declared, Name: p.Name, Affinity: schema.Blob, NotNull: true})
			}
			c := m.Parameters[p.Name]
			c.Read = true
			if p.Nullable {
				c.Hints.Uses |= domain.InNullTest
			}
		}
	}
}

func (m *Model) tableFor(p syntax.Placeholder) *Table {
	if !p.Slice && m.Arguments != nil {
		return m.Arguments
	}
	t := newTable(&schema.Table{Name: "parameters"}, Slice)
	t.Read = true
	if !p.Slice {
		t.Role = Scalars
		m.Arguments = t
	}
	m.Tables = append(m.Tables, t)
	return t
}

// ParametersOf returns the value that a state gives each parameter, or nil if there are none.
func (m *Model) ParametersOf(s State) value.Parameters {
	if len(m.Parameters) == 0 {
		return nil
	}
	parameters := make(value.Parameters, len(m.Parameters))
	for name, c := range m.Parameters {
		if c.Table.Role == Slice {
			parameters[name] = c.sliceIn(s)
		}
	}
	for _, r := range s.Rows {
		if r.Table.Role == Scalars {
			for _, c := range r.Table.Columns {
				parameters[c.Name] = value.Argument{Value: r.Get(c)}
			}
		}
	}
	return parameters
}

// sliceIn returns the elements that a state has or, if a rule lists whole slices, the one most like them.
func (c *Column) sliceIn(s State) value.Argument {
	own := []value.Value{}
	for _, r := range s.Rows {
		if r.Table == c.Table && len(own) < value.MaxSlice {
			own = append(own, r.Get(c))
		}
	}
	if c.Lists == nil {
		return value.Argument{List: own}
	}
	i := slices.IndexFunc(c.Lists, func(a value.Argument) bool { return slices.Equal(a.List, own) })
	if i < 0 && len(own) > 0 {
		i = slices.IndexFunc(c.Lists, func(a value.Argument) bool { return slices.Contains(a.List, own[0]) })
	}
	return c.Lists[max(i, 0)]
}

// OrdinaryParameters returns the first ordinary value of each parameter.
func (m *Model) OrdinaryParameters() value.Parameters {
	parameters := value.Parameters{}
	for name, c := range m.Parameters {
		if c.Table.Role == Slice {
			parameters[name] = value.Argument{List: []value.Value{c.Ordinary(0)}}
		} else {
			parameters[name] = value.Argument{Value: c.Ordinary(0)}
		}
	}
	return parameters
}
